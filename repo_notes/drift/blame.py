"""Finding the commit that made a hunk, among the recent commits to some files."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.fragments import decoded
from repo_notes.git import GitError

_MAX_COMMITS = 400


class _Patch(NamedTuple):
    """A commit's short id and subject, and its removed and added lines, with their signs."""

    title: str
    lines: frozenset[str]


class RecentPatches:
    """The latest commits to some `paths`, from one call of git. If time runs out, it has none.

    It goes no further back than to what all the commits in `since` have in common.
    """

    def __init__(self, tree: Tree, paths: Collection[str], since: Collection[str]) -> None:
        self._patches: list[_Patch] = []
        if not paths or not tree.checkout.head:
            return
        with suppress(GitError):
            base = tree.git("merge-base", "--octopus", "HEAD", *since, ok=(0, 1, 128)).decode()
            commits = f"{base.strip()}..HEAD" if base else "HEAD"
            options = ("--format=%x00%h %s", "-p", "-U0", "--no-ext-diff", "--no-textconv")
            log = tree.git("log", *options, f"-n{_MAX_COMMITS}", commits, "--", *paths)
            for record in decoded(log).split("\0")[1:]:
                title, _, patch = record.partition("\n")
                lines = re.findall(r"(?m)^[-+].*", patch)
                self._patches.append(_Patch(title, frozenset(map(_without_indent, lines))))

    def commit_of(self, changed: list[str]) -> str:
        """The short id and subject of the commit that made a change; "" if none did.

        `changed` are its removed and added lines, each with its sign, the most telling first.
        """
        for line in map(_without_indent, changed):
            if re.search(r"\w\w", line):  # a bracket alone is in every commit
                for patch in self._patches:
                    if line in patch.lines:
                        return patch.title
        return ""


def _without_indent(signed_line: str) -> str:
    return signed_line[0] + signed_line[1:].strip()
