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
from repo_notes.drift.fragments import best_occurrence, decoded
from repo_notes.git import GitError

_MAX_RENAMES_IN_A_ROW = 5
_VERSIONS_PER_CALL = 50


class Loss(NamedTuple):
    """A file or folder that is gone from `path`, or a name or evidence that is gone from it."""

    path: str
    name: str  # empty unless a name is lost
    verified: str | None  # a commit that is likely to have had it
    fragment: str = ""  # empty unless evidence is lost

    @property
    def is_whole_path(self) -> bool:
        return not self.name and not self.fragment


class CodeHistory:
    """What the current branch's history says of cited paths and names that are now missing.

    Creating one runs git. `was_on_branch` then says for each of `losses` whether the branch ever
    had that path or name. A loss is left out when git cannot tell, as in a shallow clone or when
    time ran out. `held_at` and `held_text` give a commit that had it, and the file's content there.
    """

    def __init__(self, tree: Tree, losses: Collection[Loss]) -> None:
        self.was_on_branch: dict[Loss, bool] = {}
        self._tree = tree
        self.held_at: dict[Loss, str] = {}
        self.held_text: dict[Loss, bytes] = {}
        if not losses or not tree.checkout.head:
            self.was_on_branch = dict.fromkeys(losses, True)
            return
        tree.extend_deadline()
        with suppress(GitError):
            self._look_in_likely_commits(losses)
            self._look_in_every_version([loss for loss in losses if loss not in self.held_at])

    @cached_property
    def new_paths(self) -> dict[str, str]:
        """The latest path of each missing file or folder that git saw renamed, by its old path."""
        lost = [loss for loss in self.held_at if loss.is_whole_path]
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
            text = texts[f"{commit}:{loss.path}"]
            if loss not in self.held_at and holds(loss, text):
                self._found(loss, commit, text or b"")

    def _found(self, loss: Loss, commit: str, text: bytes) -> None:
        """Record that `commit`, on this branch, had what is lost, in a file that held `text`."""
        self.was_on_branch[loss] = True
        self.held_at[loss] = commit
        self.held_text[loss] = text

    def _look_in_every_version(self, losses: list[Loss]) -> None:
        """Set `was_on_branch` for each missing path or name, from all past versions of its path.

        It stays unset for one that is not found, if the clone is shallow or lacks some versions.
        """
        if not losses:
            return
        versions = self._versions({loss.path for loss in losses})
        for loss in losses:
            is_complete = self._look_in_versions(loss, versions[loss.path])
            if loss not in self.held_at and is_complete and not self._tree.checkout.is_shallow:
                self.was_on_branch[loss] = False

    def _versions(self, paths: set[str]) -> dict[str, dict[str, str]]:
        """Every blob that this branch has had at or under each path, newest first.

        Each is given by its id, with a commit that had it.
        """
        options = ("--format=%H", "--raw", "-z", "--no-abbrev", "--no-renames", "--full-history")
        fields = iter(_fields(self._tree.git("log", *options, "--root", "HEAD", "--", *paths)))
        blobs: dict[str, dict[str, str]] = {path: {} for path in paths}
        commit = ""
        for field in fields:
            if ":" not in field:
                commit = field.strip()
                continue
            old_id, new_id = field.split()[2:4]
            changed_file = next(fields)
            ids = {new_id: commit, old_id: f"{commit}^"}
            for path in paths:
                if changed_file == path or changed_file.startswith(path.rstrip("/") + "/"):
                    for blob in ids:
                        if blob.strip("0"):  # zeros mean no file
                            blobs[path].setdefault(blob, ids[blob])
        return blobs

    def _look_in_versions(self, loss: Loss, versions: dict[str, str]) -> bool:
        """Record the first of `versions`, the commit of each blob id, that has what is lost.

        Returns False if a partial clone lacks some of the blobs that were tried.
        """
        blobs = list(versions)
        if loss.is_whole_path and blobs:
            self._found(loss, versions[blobs[0]], b"")
            return True
        is_complete = True
        for start in range(0, len(blobs), _VERSIONS_PER_CALL):
            batch = blobs[start : start + _VERSIONS_PER_CALL]
            for blob, text in zip(batch, self._tree.objects(batch)):
                is_complete = is_complete and text is not None
                if holds(loss, text):
                    self._found(loss, versions[blob], text or b"")
                    return is_complete
        return is_complete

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

        It is `HEAD`, the whole history, if the commits that had them have no ancestor in common.
        """
        commits = {self.held_at[loss] for loss in losses}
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


def holds(loss: Loss, text: bytes | None) -> bool:
    """Whether one version of `loss.path`, with the content `text`, still had what is now missing.

    That is its name, its fragment or else the path itself. `text` is None if there was no file.
    """
    if text is None:
        return False
    if loss.fragment:
        return best_occurrence(loss.fragment, decoded(text)) is not None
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
