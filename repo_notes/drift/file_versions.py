"""Comparing the file versions that lines were checked against with the code as it is now."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import Enum, auto

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree, may_be_truncated
from repo_notes.drift.code_history import CodeHistory, Loss
from repo_notes.drift.fragments import decoded
from repo_notes.git import GitError
from repo_notes.notes.baselines import FileVersion, checksum

_ID_LENGTH = 12


class Difference(Enum):
    """How a file compares with the version that a line was checked against."""

    NONE = auto()
    CHANGED = auto()  # or deleted
    UNMERGED = auto()  # that version is another branch's, and this one has left the file alone
    UNKNOWN = auto()  # the version is only a commit, which this clone lacks
    UNCHECKED = auto()  # time ran out


def current_version(tree: Tree, path: str) -> FileVersion:
    """The version of the file at `path` that the checkout has now, committed or not."""
    from hashlib import sha1  # slow to import, and only a save needs it

    text = file_text(tree, path) or b""
    blob = sha1(b"blob %d\0%s" % (len(text), text), usedforsecurity=False).hexdigest()
    commit = tree.checkout.head or ""
    branch = branch_checksum(tree.checkout)
    return FileVersion(path, checksum(text), blob[:_ID_LENGTH], commit[:_ID_LENGTH], branch)


def branch_checksum(checkout: Checkout) -> str:
    """What a `FileVersion` that is made now holds as its `branch`."""
    name = checkout.feature_branch
    return checksum(name.encode()) if name else ""


def file_text(tree: Tree, path: str) -> bytes | None:
    """The content of a file in the checkout, with LF line endings; None if it has none."""
    if tree.is_on_disk(path):
        return _with_lf(tree.text_on_disk(path))
    if tree.is_only_in_git(path):
        return _with_lf(tree.text(path))
    return None


class VersionComparison:
    """How some file versions compare with the checkout. `differences` has the answer for each.

    Contents are compared, and not commit ids, because a squash or a rebase changes only the ids.
    Git runs only for the files that differ, and for versions that have no digest.
    """

    def __init__(self, tree: Tree, versions: Iterable[FileVersion]) -> None:
        self.tree = tree
        self.differences = dict.fromkeys(versions, Difference.UNCHECKED)
        self._texts: dict[str, bytes | None] = {}
        self._decoded: dict[str, str] = {}
        self._digests: dict[str, str] = {}
        self._new_paths: dict[str, str] = {}
        self._forks: dict[str, list[str]] = {}
        with suppress(GitError):  # what was compared in time still counts
            self._compare(self.differences)
            self._follow_renames()
            self._find_unmerged()

    def path_now(self, version: FileVersion) -> str:
        """The path that a version's file has now: its own, unless git saw it renamed."""
        return self._new_paths.get(version.path, version.path)

    def text_now(self, version: FileVersion) -> bytes | None:
        """The content that a version's file has now, with LF line endings; None if it is gone."""
        return self._text_at(self.path_now(version))

    def decoded_now(self, version: FileVersion) -> str:
        """The text that a version's file has now; "" if it is gone."""
        return self.decoded_at(self.path_now(version))

    def decoded_at(self, path: str) -> str:
        """The text of the checkout's file at `path`; "" if it has none."""
        if path not in self._decoded:
            self._decoded[path] = decoded(self._text_at(path))
        return self._decoded[path]

    def old_texts(self, versions: Collection[FileVersion]) -> dict[FileVersion, bytes]:
        """The content of each version that git has. Raises `GitError` if time runs out.

        For content that was never committed, it is the file's at the version's commit.
        """
        texts = {}
        by_blob = [version for version in versions if version.blob]
        for version, text in zip(by_blob, self._objects([version.blob for version in by_blob])):
            if text is not None and checksum(text) == version.digest:
                texts[version] = text
        others = [version for version in versions if version not in texts]
        return texts | self.texts_at_commit(others)

    def texts_at_commit(self, versions: Collection[FileVersion]) -> dict[FileVersion, bytes]:
        """What each version's file held at the version's commit, where git has that."""
        known = [version for version in versions if version.commit]
        texts = self._objects([f"{version.commit}:{version.path}" for version in known])
        return {version: text for version, text in zip(known, texts) if text is not None}

    def is_on_other_branch(self, version: FileVersion) -> bool:
        """Whether the commit of a version that differs is in this clone, but not on this branch."""
        return version.commit in self._forks

    def _text_at(self, path: str) -> bytes | None:
        if path not in self._texts:
            self._texts[path] = file_text(self.tree, path)
        return self._texts[path]

    def _objects(self, names: list[str]) -> list[bytes | None]:
        if not self.tree.checkout.is_git:
            return [None] * len(names)
        return [text and _with_lf(text) for text in self.tree.objects(names)]

    def _with(self, difference: Difference) -> list[FileVersion]:
        return [version for version, found in self.differences.items() if found is difference]

    def _compare(self, versions: Collection[FileVersion]) -> None:
        """Set the difference of each version, by its digest or else by its commit."""
        without_digest = [version for version in versions if not version.digest]
        for version in versions:
            if version.digest:
                is_same = version.digest == self._digest_now(version)
                self.differences[version] = Difference.NONE if is_same else Difference.CHANGED
        old_texts = self.texts_at_commit(without_digest)
        for version in without_digest:
            if version not in old_texts:
                self.differences[version] = Difference.UNKNOWN
            elif self._is_still(version, old_texts[version]):
                self.differences[version] = Difference.NONE
            else:
                self.differences[version] = Difference.CHANGED

    def _digest_now(self, version: FileVersion) -> str:
        path = self.path_now(version)
        if path not in self._digests:
            text = self.text_now(version)
            self._digests[path] = "" if text is None else checksum(text)
        return self._digests[path]

    def _is_still(self, version: FileVersion, in_git: bytes | None) -> bool:
        """Whether a version's file now has the content `in_git`, where None is no file.

        A symlink or a Git LFS file that is still there counts as the same.
        """
        now = self.text_now(version)
        if now is None or in_git is None:
            return now == in_git
        is_link = self.tree.is_link(self.path_now(version))
        if is_link or in_git.startswith(b"version https://git-lfs"):
            return True  # git holds a pointer, not what is read here
        return in_git.startswith(now) if may_be_truncated(now) else in_git == now

    def _follow_renames(self) -> None:
        """Compare again each version whose file is gone, with the file that it was renamed to."""
        gone = [one for one in self._with(Difference.CHANGED) if self.text_now(one) is None]
        if gone:
            losses = {Loss(version.path, "", version.commit or None) for version in gone}
            self._new_paths = CodeHistory(self.tree, losses).new_paths
            self._compare([version for version in gone if version.path in self._new_paths])

    def _find_unmerged(self) -> None:
        """Mark each changed version from another branch, if this one has not touched its file."""
        changed = [version for version in self._with(Difference.CHANGED) if version.commit]
        if not changed or not self.tree.checkout.is_git:
            return
        self._forks = _fork_points(self.tree, {version.commit for version in changed})
        tries = [(one, fork) for one in changed for fork in self._forks.get(one.commit, [])]
        at_fork = self._objects([f"{fork}:{version.path}" for version, fork in tries])
        as_at_fork: dict[str, set[FileVersion]] = {}
        for (version, _), text in zip(tries, at_fork):
            if self._is_still(version, text):
                as_at_fork.setdefault(version.commit, set()).add(version)

        # A change that was squashed into this branch and then reverted also leaves it as it was.
        for commit, versions in as_at_fork.items():
            options = ("--format=", "--name-only", "-z", "--no-renames", f"{commit}..HEAD")
            log = self.tree.git("log", *options, "--", *{version.path for version in versions})
            touched = os.fsdecode(log).split("\0")
            for version in versions:
                if version.path not in touched:
                    self.differences[version] = Difference.UNMERGED


def _fork_points(tree: Tree, commits: set[str]) -> dict[str, list[str]]:
    """For each of `commits` that is on another branch, where that branch parts from this one.

    `commits` may be short ids. Those on this branch, or not in this clone, are left out.
    """
    listing = tree.git("rev-list", "--parents", "--ignore-missing", *commits, "^HEAD", "--")
    parents = {ids[0]: ids[1:] for ids in map(str.split, listing.decode().splitlines())}
    forks = {}
    for commit in commits:
        pending = [full_id for full_id in parents if full_id.startswith(commit)]
        reached = set(pending)
        while pending:
            new = set(parents.get(pending.pop(), [])) - reached
            reached |= new
            pending += new
        if reached:
            forks[commit] = sorted(reached - parents.keys())
    return forks


def _with_lf(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n")
