"""Asking git's history about code that a note cites and the checkout no longer has."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.code_names import Grade, grade_in_file, holds_name
from repo_notes.git import GitError

_MAX_RENAMES_IN_A_ROW = 5
_VERSIONS_PER_CALL = 50


class Loss(NamedTuple):
    """A cited file or folder that is gone from `path`, or a cited name that is gone from it."""

    path: str
    name: str  # empty when the path itself is lost
    verified: str | None  # the commit at which the note was last verified


class CodeHistory:
    """What the current branch's history says of cited paths and names that are now missing.

    Creating one runs git. `was_on_branch` then says for each of `losses` whether the branch ever
    had that path or name. A loss is left out when git cannot tell, as in a shallow clone or when
    time ran out.
    """

    def __init__(self, tree: Tree, losses: Collection[Loss]) -> None:
        self.was_on_branch: dict[Loss, bool] = {}
        self._tree = tree
        self._held_at: dict[Loss, str] = {}  # a commit of this branch that had it, if one is known
        if not losses or not tree.checkout.head:
            self.was_on_branch = dict.fromkeys(losses, True)
            return
        tree.extend_deadline()
        with suppress(GitError):
            self._look_in_likely_commits(losses)
            self._look_in_every_version([loss for loss in losses if loss not in self._held_at])

    @cached_property
    def new_paths(self) -> dict[str, str]:
        """The latest path of each missing file or folder that git saw renamed, by its old path."""
        lost = [loss for loss, was_held in self.was_on_branch.items() if was_held and not loss.name]
        if not lost or not self._tree.checkout.head:
            return {}
        latest = {loss.path: loss.path for loss in lost}
        with suppress(GitError):  # the renames that were followed in time still count
            for moved in self._rounds_of_renames(lost):
                latest = {old: moved.get(now, now) for old, now in latest.items()}
        return {old: now for old, now in latest.items() if now != old}

    def was_defined_in(self, loss: Loss, path: str) -> bool:
        """Whether the file `path` already defined `loss.name` when the note was verified.

        If so, that is another definition with the same name, and the missing one did not move
        there. False when git cannot tell.
        """
        if not loss.verified:
            return False
        try:
            [text] = self._tree.objects([f"{loss.verified}:{path}"])
        except GitError:
            return False
        return grade_in_file(path, text or b"", loss.name) == Grade.DEFINED

    def _look_in_likely_commits(self, losses: Collection[Loss]) -> None:
        """Look for each missing path or name in HEAD, and in its note's verified commit.

        Each one that is found is set to True in `was_on_branch`, which usually spares a walk of the
        log. A verified commit that is not on this branch is skipped.
        """
        verified = {loss.verified for loss in losses if loss.verified}
        on_other_branches = self._tree.git("rev-list", "--ignore-missing", *verified, "^HEAD", "--")
        tries = [(loss, "HEAD") for loss in losses]
        for loss in losses:
            if loss.verified and loss.verified.encode() not in on_other_branches:
                tries.append((loss, loss.verified))

        names = list({f"{commit}:{loss.path}" for loss, commit in tries})
        texts = dict(zip(names, self._tree.objects(names)))
        for loss, commit in tries:
            if _holds(loss, texts[f"{commit}:{loss.path}"]):
                self._held_at.setdefault(loss, commit)
                self.was_on_branch[loss] = True

    def _look_in_every_version(self, losses: list[Loss]) -> None:
        """Set `was_on_branch` for each missing path or name, from all past versions of its path.

        It stays unset for one that is not found, if the clone is shallow or lacks some versions.
        """
        if not losses:
            return
        versions = self._versions({loss.path for loss in losses})
        for loss in losses:
            was_held = self._is_in_any(loss, versions[loss.path])
            if was_held:
                self.was_on_branch[loss] = True
            elif was_held is False and not self._tree.checkout.is_shallow:
                self.was_on_branch[loss] = False

    def _versions(self, paths: set[str]) -> dict[str, list[str]]:
        """The id of every blob that this branch has had at or under each path, newest first."""
        options = ("--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--full-history")
        fields = _fields(self._tree.git("log", *options, "--root", "HEAD", "--", *paths))
        blobs: dict[str, list[str]] = {path: [] for path in paths}
        for change, changed_file in zip(fields[::2], fields[1::2]):
            old_id, new_id = change.split()[2:4]
            ids = [blob for blob in (new_id, old_id) if blob.strip("0")]  # zeros mean no file
            for path in paths:
                if changed_file == path or changed_file.startswith(path.rstrip("/") + "/"):
                    blobs[path] += ids
        return {path: list(dict.fromkeys(ids)) for path, ids in blobs.items()}

    def _is_in_any(self, loss: Loss, versions: list[str]) -> bool | None:
        """Whether the missing name is in any of `versions`, the blob ids that its file has had.

        For a missing path, any version at all is enough. None if the name is not found and a
        partial clone lacks some of the blobs.
        """
        if not loss.name:
            return bool(versions)
        some_are_missing = False
        for start in range(0, len(versions), _VERSIONS_PER_CALL):
            texts = self._tree.objects(versions[start : start + _VERSIONS_PER_CALL])
            if any(_holds(loss, text) for text in texts):
                return True
            if None in texts:
                some_are_missing = True
        return None if some_are_missing else False

    def _rounds_of_renames(self, losses: list[Loss]) -> Iterator[dict[str, str]]:
        """Follow the renames of missing paths, and yield `{old path: new path}` for each step.

        For `a` renamed to `b` and then to `c`, it yields `{a: b}` and then `{b: c}`. A path is
        followed until it is on disk, for at most `_MAX_RENAMES_IN_A_ROW` steps.
        """
        staged = self._renames("diff-index", "--cached", "HEAD")
        commits = self._commits_since_held(losses)
        lost = {loss.path for loss in losses}
        for _ in range(_MAX_RENAMES_IN_A_ROW):
            renames = self._renames("log", "--full-diff", commits, "--", *lost) | staged
            moved = {}
            for path in lost:
                if new_path := _renamed(path, renames):
                    moved[path] = new_path
            yield moved
            lost = {path for path in moved.values() if not self._tree.is_on_disk(path)}
            if not lost:
                break

    def _commits_since_held(self, losses: list[Loss]) -> str:
        """A range for `git log`, `BASE..HEAD`, within which all these paths went missing.

        It is `HEAD`, the whole history, unless each is known to have been in some commit.
        """
        if any(loss not in self._held_at for loss in losses):
            return "HEAD"
        commits = {self._held_at[loss] for loss in losses}
        base = self._tree.git("merge-base", "--octopus", *commits, ok=(0, 1)).decode().strip()
        return f"{base}..HEAD" if base else "HEAD"

    def _renames(self, command: str, *args: str) -> dict[str, str]:
        """Run `git <command> <args>`, a log or a diff, and return `{old path: new path}`.

        Only renamed files are included.
        """
        options = ("--format=", "-M", "--diff-filter=R", "--name-status", "-z")
        fields = _fields(self._tree.git(command, *options, *args))
        newest_first = list(zip(fields[1::3], fields[2::3]))
        return dict(reversed(newest_first))  # of two renames of one path, the newest wins


def _holds(loss: Loss, text: bytes | None) -> bool:
    """Whether one version of `loss.path`, with the content `text`, still had what is now missing.

    That is `loss.name` or, with no name, the path itself. `text` is None if the path did not exist.
    """
    if text is None:
        return False
    return not loss.name or holds_name(loss.path, text, loss.name)


def _fields(output: bytes) -> list[str]:
    """Split git's `-z` output into its NUL-terminated fields."""
    return os.fsdecode(output).split("\0")[:-1]


def _renamed(path: str, renames: dict[str, str]) -> str | None:
    """The new path of a file or folder, given the `{old: new}` paths of renamed files.

    A folder, which ends in `/`, gets the folder that most of its renamed files went to. None if it
    was not renamed.
    """
    if not path.endswith("/"):
        return renames.get(path)
    votes: Counter[str] = Counter()
    for old, new in renames.items():
        within = old[len(path) :]
        if old.startswith(path) and new.endswith(f"/{within}"):
            votes[new[: -len(within)]] += 1
    return votes.most_common(1)[0][0] if votes else None
