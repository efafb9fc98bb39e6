"""What this branch's history says of code that is no longer there."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.code_names import DEFINED, grade, holds
from repo_notes.git import GitError

_MAX_HOPS = 5


class Loss(NamedTuple):
    """A path, or a name in it, that a note recorded and the checkout lacks."""

    path: str
    name: str
    verified: str | None


class History:
    def __init__(self, tree: Tree, losses: Collection[Loss]) -> None:
        self.tree = tree
        self.losses = losses
        self._witnesses: dict[Loss, str] = {}  # a commit of this branch that held each

    def once_held(self) -> dict[Loss, bool]:
        """Whether this branch ever held each loss. Left out where git cannot tell."""
        if not self.losses or not self.tree.checkout.head:
            return dict.fromkeys(self.losses, True)
        held: dict[Loss, bool] = {}
        self.tree.extend_deadline()
        with suppress(GitError):
            self._find_witnesses()
            held.update(dict.fromkeys(self._witnesses, True))
            for loss, versions in self._versions([x for x in self.losses if x not in held]).items():
                answer = self._is_in_any(loss, versions)
                if answer or (answer is False and not self.tree.checkout.is_shallow):
                    held[loss] = answer
        return held

    def moves(self, losses: Collection[Loss]) -> dict[str, str]:
        """Where each lost file or folder is now, as far as git follows it in time."""
        places = {loss.path: loss.path for loss in losses}
        if not places or not self.tree.checkout.head:
            return {}
        with suppress(GitError):
            staged = self._renames("diff-index", "--cached", "HEAD")
            span = self._span(losses)
            lost = set(places)
            for _ in range(_MAX_HOPS):
                renames = {**self._renames("log", "--full-diff", span, "--", *lost), **staged}
                moved = {path: to for path in lost if (to := _follow(path, renames))}
                places = {old: moved.get(now, now) for old, now in places.items()}
                lost = {path for path in moved.values() if not self.tree.is_on_disk(path)}
                if not lost:
                    break
        return {old: now for old, now in places.items() if now != old}

    def was_defined_in(self, loss: Loss, path: str) -> bool:
        """Whether `path` had a name of its own like the lost one, which then did not move there."""
        with suppress(GitError):
            texts = self.tree.objects([f"{loss.verified}:{path}"] if loss.verified else [])
            return any(text and grade(path, text, loss.name) == DEFINED for text in texts)
        return False

    def _find_witnesses(self) -> None:
        """Most losses were there when their note was verified, which spares a walk of the log."""
        commits = {loss.verified for loss in self.losses if loss.verified}
        foreign = self.tree.git("rev-list", "--ignore-missing", *commits, "^HEAD", "--").decode()
        asked = [(loss, "HEAD") for loss in self.losses]
        asked += [(x, x.verified) for x in self.losses if x.verified and x.verified not in foreign]
        objects = list({f"{commit}:{loss.path}" for loss, commit in asked})
        texts = dict(zip(objects, self.tree.objects(objects)))
        for loss, commit in asked:
            text = texts[f"{commit}:{loss.path}"]
            if text is not None and (not loss.name or holds(loss.path, text, loss.name)):
                self._witnesses.setdefault(loss, commit)

    def _versions(self, losses: list[Loss]) -> dict[Loss, list[str]]:
        """Every blob that this branch has had at each path, newest first."""
        if not losses:
            return {}
        options = ("--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--full-history")
        paths = {loss.path for loss in losses}
        fields = _fields(self.tree.git("log", *options, "--root", "HEAD", "--", *paths))
        blobs: dict[str, dict[str, None]] = {path: {} for path in paths}
        for change, changed in zip(fields[::2], fields[1::2]):
            ids = dict.fromkeys(blob for blob in change.split()[3:1:-1] if blob.strip("0"))
            for path in paths:
                if changed == path or changed.startswith(path.rstrip("/") + "/"):
                    blobs[path].update(ids)
        return {loss: list(blobs[loss.path]) for loss in losses}

    def _is_in_any(self, loss: Loss, versions: list[str]) -> bool | None:
        if not loss.name:
            return bool(versions)
        is_complete = True
        for start in range(0, len(versions), 50):
            texts = self.tree.objects(versions[start : start + 50])
            if any(text is not None and holds(loss.path, text, loss.name) for text in texts):
                return True
            is_complete = is_complete and None not in texts  # a partial clone lacks old blobs
        return False if is_complete else None

    def _span(self, losses: Iterable[Loss]) -> str:
        """The commits in which these can have moved."""
        commits = {self._witnesses.get(loss, "") for loss in losses}
        if "" in commits:
            return "HEAD"
        base = self.tree.git("merge-base", "--octopus", *commits, ok=(0, 1)).decode().strip()
        return f"{base}..HEAD" if base else "HEAD"

    def _renames(self, command: str, *args: str) -> dict[str, str]:
        options = ("--format=", "-M", "--diff-filter=R", "--name-status", "-z")
        fields = _fields(self.tree.git(command, *options, *args))
        return dict(reversed([*zip(fields[1::3], fields[2::3])]))  # the newest wins


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _follow(path: str, renames: dict[str, str]) -> str | None:
    """A folder went where most of its files did."""
    if not path.endswith("/"):
        return renames.get(path)
    inside = ((old[len(path) :], new) for old, new in renames.items() if old.startswith(path))
    votes = Counter(new[: -len(rest)] for rest, new in inside if new.endswith(f"/{rest}"))
    return votes.most_common(1)[0][0] if votes else None
