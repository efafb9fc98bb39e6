"""The files of a work tree or of a commit, read without ever leaving the checkout."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from repo_notes.checkout.repo import Checkout
from repo_notes.git import GitError, GitTimeout, as_text, git_bytes, read_objects

MAX_BYTES = 8 * 1024 * 1024
_FIRST_READ_BYTES = 64 * 1024
# What stays behind in a folder that git has emptied, and what a plain folder cannot ignore.
LITTER = frozenset(
    (".git", ".DS_Store", "__pycache__", "node_modules", ".venv", "venv", ".tox", ".mypy_cache")
)
_TRACKED, _UNTRACKED, _ONLY_IN_GIT = "H?S"
_LARGE = 30_000  # files
_OPEN = os.O_RDONLY | sum(getattr(os, f"O_{f}", 0) for f in ("NOFOLLOW", "NONBLOCK", "BINARY"))


class Tree:
    """The work tree with its uncommitted files, or the commit `at`. Lookups share a deadline."""

    def __init__(self, checkout: Checkout, at: str | None = None, patience: float = 1) -> None:
        self.checkout = checkout
        self.at = at
        self._top = f"{checkout.top}{os.sep}"
        self._texts: dict[str, bytes] = {}
        self._plain_folders = {"": True}
        self.is_large = _tracked_files(checkout) > _LARGE
        self._allowed = _seconds_allowed(self.is_large)
        self._deadline = time.monotonic() + patience * self._allowed

    def time_left(self) -> float:
        """Seconds to the deadline. Raises `GitTimeout` once it has passed."""
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise GitTimeout("The code took too long to search.", "Try again.")
        return seconds

    def extend_deadline(self) -> None:
        """Keep some time for what follows a search that may have used it all."""
        self._deadline = max(self._deadline, time.monotonic() + self._allowed / 4)

    def git(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        return git_bytes(self.checkout.top, *args, stdin=stdin, ok=ok, timeout=self.time_left())

    @cached_property
    def listing(self) -> dict[str, str]:
        """Each file that git does not ignore, with the tag that `ls-files -t` gives it."""
        if not self.checkout.is_git:
            return {
                path: _UNTRACKED
                for path in self.walk("")
                if self.time_left() and path.isprintable()
            }
        if self.at:
            listed = git_bytes(self.checkout.top, "ls-tree", "-rz", "--name-only", self.at, "--")
            return dict.fromkeys(as_text(listed).split("\0")[:-1], _ONLY_IN_GIT)
        listed = git_bytes(self.checkout.top, "ls-files", "-ztco", "--exclude-standard")
        return {entry[2:].rstrip("/"): entry[0] for entry in as_text(listed).split("\0")[:-1]}

    def is_only_in_git(self, path: str) -> bool:
        """True of a commit's files, and of those that a sparse checkout leaves out."""
        return self.listing.get(path) == _ONLY_IN_GIT

    def plainly_has(self, path: str) -> bool:
        """Whether a large tree tracks this file, which spares the walk that `listing` takes."""
        return self.is_large and self.is_on_disk(path) and os.fsencode(path) in self._tracked

    @cached_property
    def _tracked(self) -> set[bytes]:
        return set(git_bytes(self.checkout.top, "ls-files", "-z").split(b"\0"))

    def has(self, path: str) -> bool:
        """Whether a listed file is still there."""
        return self.is_only_in_git(path) or self.is_on_disk(path)

    def without_any(self, words: Iterable[bytes]) -> set[str]:
        """Files that hold none of the ASCII `words`, as far as git's threaded search can tell."""
        tracked = {path for path, tag in self.listing.items() if tag == _TRACKED}
        pattern = rf"\b(?:{b'|'.join(words).decode()})\b"
        search = ("grep", "-lzP", "--no-recurse-submodules", "-e", pattern)
        try:
            output = self.git(*search, ok=(0, 1)) if tracked else b""
        except GitError:
            return set()  # not every git is built with PCRE
        return tracked.difference(os.fsdecode(output).split("\0"))

    def is_on_disk(self, path: str) -> bool:
        """Whether a file is there, or for `path/`, a folder that holds one. Starts no git."""
        if self.at or not self._is_inside(path):
            return False
        return any(self.walk(path)) if path.endswith("/") else os.path.lexists(self._top + path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(self._top + path)

    def walk(self, folder: str) -> Iterator[str]:
        for parent, folders, files in os.walk(self._top + folder):
            folders[:] = sorted(set(folders) - LITTER)
            prefix = os.path.join(parent, "")[len(self._top) :].replace(os.sep, "/")
            yield from (prefix + name for name in sorted(files) if name not in LITTER)

    def text_on_disk(self, path: str) -> bytes:
        """A file's bytes, read once; empty when it is not there. Starts no git."""
        if path not in self._texts:
            self._texts[path] = b"" if self.at else self._read(path)
        return self._texts[path]

    def text(self, path: str) -> bytes:
        """A file's bytes, read once, from git where the disk lacks it by design."""
        if not self.text_on_disk(path) and self.is_only_in_git(path):
            self._texts.update(self.texts([path]))
        return self.text_on_disk(path)

    def texts(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of listed files, in order. Raises `GitTimeout` at the deadline."""
        for start in range(0, len(paths), 500):
            batch = paths[start : start + 500]
            held = [path for path in batch if self.is_only_in_git(path)]
            blobs = dict(zip(held, self.objects([f"{self.at or 'HEAD'}:{p}" for p in held])))
            for path in batch:
                self.time_left()
                yield path, (blobs[path] or b"") if path in blobs else self._read(path)

    def objects(self, names: Sequence[str]) -> list[bytes | None]:
        """The content of each git object, such as `commit:path`; None where there is none."""
        return [found.content if found else None for found in read_objects(self.git, names)]

    def _read(self, path: str) -> bytes:
        if not self._is_inside(path):
            return b""
        try:
            file = os.open(self._top + path, _OPEN)
        except OSError:
            return b""
        try:
            text = os.read(file, _FIRST_READ_BYTES)
            is_long = len(text) == _FIRST_READ_BYTES and b"\0" not in text
            return text + os.read(file, MAX_BYTES) if is_long else text
        except OSError:
            return b""
        finally:
            os.close(file)

    def _is_inside(self, path: str) -> bool:
        """A note's value may lead out of the checkout, by `..` or through a linked folder."""
        folder, _, name = path.rpartition("/")
        if folder not in self._plain_folders:
            is_plain = is_relative(folder) and not self.is_link(folder)
            self._plain_folders[folder] = is_plain and self._is_inside(folder)
        return self._plain_folders[folder] and name != ".." and "\\" not in name and path[:1] != "/"


def is_only_the_start(text: bytes) -> bool:
    """Whether `Tree` may have stopped reading this file early, as it does a binary or huge one."""
    return len(text) >= _FIRST_READ_BYTES and (b"\0" in text or len(text) > MAX_BYTES)


def is_relative(path: str) -> bool:
    """Whether `path` is spelled as git spells the files of a checkout."""
    parts = path.removesuffix("/").replace("\\", "/").split("/")
    return len(parts) < 100 and {"", ".", "..", ".git"}.isdisjoint(parts)


def _seconds_allowed(is_large: bool) -> float:
    """A large checkout is cut short. A smaller one is slow only on a busy machine."""
    return 1.3 if is_large else 10


def _tracked_files(checkout: Checkout) -> int:
    try:
        with open((checkout.common_dir or checkout.top / ".git") / "index", "rb") as index:
            return int.from_bytes(index.read(12)[8:], "big")
    except OSError:
        return 0
