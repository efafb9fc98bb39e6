"""The files of a work tree or of a commit, read without ever leaving the checkout."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from repo_notes.checkout.repo import Checkout
from repo_notes.git import GitError, GitTimeout, as_text, git_bytes, read_objects, split_z

# Names that are not the project's own. They stay behind in a folder that git has emptied, and a
# plain folder has no ignore rules to hide them.
IGNORED_NAMES = frozenset(
    (".git", ".DS_Store", "__pycache__", "node_modules", ".venv", "venv", ".tox", ".mypy_cache")
)

# The tags that `git ls-files -t` gives to files.
_TRACKED = "H"
_UNTRACKED = "?"
_ONLY_IN_GIT = "S"

_LARGE_FILE_COUNT = 30_000  # a checkout that tracks more files than this is large
_MAX_DEPTH = 100  # of a path, which is checked by recursion
_FILES_PER_BATCH = 500
_FIRST_READ_BYTES = 64 * 1024
_SECOND_READ_BYTES = 8 * 1024 * 1024
# Follow no symlink, wait on no pipe and convert no line ends. No system has all three flags.
_OPEN_FLAGS = (
    os.O_RDONLY
    | getattr(os, "O_NOFOLLOW", 0)
    | getattr(os, "O_NONBLOCK", 0)
    | getattr(os, "O_BINARY", 0)
)


class Tree:
    """Lists and reads the files of the work tree, uncommitted ones too, or of the commit `at`.

    Paths are from the checkout's top. Its searches share one time limit, which starts when it is
    created and after which they raise `GitTimeout`. `patience` multiplies that limit: 2 allows
    twice as long.
    """

    def __init__(self, checkout: Checkout, at: str | None = None, patience: float = 1) -> None:
        self.checkout = checkout
        self.at = at
        self.is_large = _count_tracked_files(checkout) > _LARGE_FILE_COUNT
        self._top = f"{checkout.top}{os.sep}"
        self._texts: dict[str, bytes] = {}
        self._is_folder_inside = {"": True}
        self._seconds_allowed = _seconds_allowed(self.is_large)
        self._started = time.monotonic()
        self.set_patience(patience)

    def set_patience(self, patience: float) -> None:
        """Set this tree's time limit to this multiple of the usual one, from its creation."""
        self._deadline = self._started + patience * self._seconds_allowed

    def time_left(self) -> float:
        """The seconds that are left of this tree's time limit. Raises `GitTimeout` if none are."""
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise GitTimeout("The code took too long to search.", "Try again.")
        return seconds

    def extend_deadline(self) -> None:
        """Extend this tree's time limit, so that at least a sixth of the usual time is left.

        Call it after a search that may have used all the time.
        """
        self._deadline = max(self._deadline, time.monotonic() + self._seconds_allowed / 6)

    def git(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Run git in the checkout and return its output.

        Raises `GitError` for an exit status outside `ok`, and `GitTimeout` when this tree's time
        limit is reached.
        """
        return git_bytes(self.checkout.top, *args, stdin=stdin, ok=ok, timeout=self.time_left())

    @cached_property
    def listing(self) -> dict[str, str]:
        """The path of each file that git does not ignore, with its tag from `git ls-files -t`.

        "H" is tracked, "?" is untracked, and "S" has to be read from git, as all of a commit's
        files do. A tracked file that was deleted from the disk is still listed. In a git repo, the
        time limit does not apply to this.
        """
        if not self.checkout.is_git:
            return self._list_plain_folder()
        if self.at:
            output = git_bytes(self.checkout.top, "ls-tree", "-rz", "--name-only", self.at, "--")
            return dict.fromkeys(split_z(as_text(output)), _ONLY_IN_GIT)
        options = ("-z", "-t", "--cached", "--others", "--exclude-standard")
        output = git_bytes(self.checkout.top, "ls-files", *options)
        # An entry is a tag, a space and the path, which for a nested repo ends in a slash.
        return {entry[2:].rstrip("/"): entry[0] for entry in split_z(as_text(output))}

    def _list_plain_folder(self) -> dict[str, str]:
        """The path of each file in a checkout that is not a git repo, each tagged as untracked."""
        paths = []
        for path in self._walk(""):
            self.time_left()  # raises at the deadline
            if path.isprintable():
                paths.append(path)
        paths.sort(key=lambda path: (path.split("/")[:-1], path))  # by folder, then by name
        return dict.fromkeys(paths, _UNTRACKED)

    def is_only_in_git(self, path: str) -> bool:
        """Whether a file has to be read from git, and not from the disk.

        That is so when this tree is a commit, or when a sparse checkout leaves the file out.
        """
        return self.listing.get(path) == _ONLY_IN_GIT

    def is_known_to_exist(self, path: str) -> bool:
        """Whether the checkout is a large one, and this file is both tracked and on disk.

        It is a shortcut past `listing`, whose search for untracked files is slow there. False does
        not mean that the file is missing: look in `listing` then.
        """
        return self.is_large and self.is_on_disk(path) and os.fsencode(path) in self._tracked

    @cached_property
    def _tracked(self) -> set[bytes]:
        return set(git_bytes(self.checkout.top, "ls-files", "-z").split(b"\0"))

    def has(self, path: str) -> bool:
        """Whether the file is on disk, or can be read from git for a commit or a sparse checkout.

        Use it on paths from `listing`, which also lists tracked files that have been deleted.
        """
        return self.is_only_in_git(path) or self.is_on_disk(path)

    def files_without(self, words: Iterable[bytes]) -> set[str]:
        """The tracked files that hold none of the ASCII `words`; empty when git cannot tell.

        Git searches with threads, so this is quicker than reading the files.
        """
        tracked = {path for path, tag in self.listing.items() if tag == _TRACKED}
        if not tracked:
            return set()
        any_word = b"|".join(words).decode()
        search = ("grep", "-lzP", "--no-recurse-submodules", "-e", rf"\b(?:{any_word})\b")
        try:
            matching = self.git(*search, ok=(0, 1))
        except GitError:
            return set()  # not every git is built with PCRE
        return tracked.difference(os.fsdecode(matching).split("\0"))

    def is_on_disk(self, path: str) -> bool:
        """Whether `path` exists on disk. One that ends in `/` must be a folder with a file below.

        False if it leads out of the checkout, or if this tree is a commit. Starts no git.
        """
        if self.at or not self._is_inside(path):
            return False
        if path.endswith("/"):
            return any(self._walk(path))
        return os.path.lexists(self._top + path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(self._top + path)

    def _walk(self, folder: str) -> Iterator[str]:
        """The path of each file on disk below `folder`, apart from `IGNORED_NAMES`, in any order.

        `folder` ends in a slash, or is "" for the top. Unlike `os.walk`, it gives the first file
        without reading the rest of that folder.
        """
        pending = [folder]
        while pending:
            prefix = pending.pop()
            with suppress(OSError), os.scandir(self._top + prefix) as entries:
                for entry in entries:
                    if entry.name in IGNORED_NAMES:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(f"{prefix}{entry.name}/")
                    elif not (entry.is_symlink() and os.path.isdir(entry.path)):
                        yield prefix + entry.name

    def text_on_disk(self, path: str) -> bytes:
        """A file's bytes from the disk, cached; empty when it is not there. Starts no git.

        A binary or huge file is cut short. If this tree is a commit, the disk is not read.
        """
        if path not in self._texts:
            self._texts[path] = b"" if self.at else self._read(path)
        return self._texts[path]

    def text(self, path: str) -> bytes:
        """A file's bytes, cached; empty when there is no such file.

        They come from the disk, or from git if this tree is a commit or a sparse checkout leaves
        the file out.
        """
        if not self.text_on_disk(path) and self.is_only_in_git(path):
            self._texts.update(self.texts([path]))
        return self._texts[path]

    def texts(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the path and the bytes of each of `paths`, in order, from the disk or from git.

        A file that cannot be read is empty. Raises `GitTimeout` at this tree's time limit.
        """
        commit = self.at or "HEAD"
        for start in range(0, len(paths), _FILES_PER_BATCH):
            batch = paths[start : start + _FILES_PER_BATCH]
            in_git = [path for path in batch if self.is_only_in_git(path)]
            contents = self.objects([f"{commit}:{path}" for path in in_git])
            from_git = dict(zip(in_git, contents))
            for path in batch:
                self.time_left()  # raises at the deadline
                if path in from_git:
                    yield path, from_git[path] or b""
                else:
                    yield path, self._read(path)

    def objects(self, names: Sequence[str]) -> list[bytes | None]:
        """The content of each git object in `names`, in order; None for one that the repo lacks.

        A name is an object's id, or `commit:path`.
        """
        return [found.content if found else None for found in read_objects(self.git, names)]

    def _read(self, path: str) -> bytes:
        """A file's bytes, or only the start of a binary or huge one; empty if it cannot be read."""
        if not self._is_inside(path):
            return b""
        try:
            descriptor = os.open(self._top + path, _OPEN_FLAGS)  # twice as fast as a file object
        except OSError:
            return b""
        try:
            text = os.read(descriptor, _FIRST_READ_BYTES)
            if len(text) == _FIRST_READ_BYTES and b"\0" not in text:
                text += os.read(descriptor, _SECOND_READ_BYTES)
            return text
        except OSError:
            return b""
        finally:
            os.close(descriptor)

    def _is_inside(self, path: str) -> bool:
        """Whether `path` stays in the checkout.

        A path from a note could lead out of it, by `..` or through a linked folder.
        """
        folder, _, name = path.rpartition("/")
        if folder not in self._is_folder_inside:
            is_plain = is_relative(folder) and not self.is_link(folder)
            self._is_folder_inside[folder] = is_plain and self._is_inside(folder)
        if name == ".." or "\\" in name or path[:1] == "/":
            return False
        return self._is_folder_inside[folder]


def may_be_truncated(text: bytes) -> bool:
    """Whether `text`, a file's bytes as `Tree` read them, may be only the start of the file.

    `Tree` stops early in a binary or huge file.
    """
    if len(text) < _FIRST_READ_BYTES:
        return False
    return b"\0" in text or len(text) > _SECOND_READ_BYTES


def is_relative(path: str) -> bool:
    """Whether `path` is spelled as git spells a checkout's files: `a/b`, but not `/a` or `../a`."""
    parts = path.removesuffix("/").replace("\\", "/").split("/")
    return len(parts) < _MAX_DEPTH and {"", ".", "..", ".git"}.isdisjoint(parts)


def _seconds_allowed(is_large: bool) -> float:
    """The time limit for all the searches of one `Tree`, given whether the checkout is large.

    In a large checkout it is meant to cut them short. In a smaller one it is reached only on a busy
    machine.
    """
    return 1.3 if is_large else 10


def _count_tracked_files(checkout: Checkout) -> int:
    """The number of files in git's index, or 0 with none. Reads its header, and starts no git."""
    git_dir = checkout.common_dir or checkout.top / ".git"
    try:
        with open(git_dir / "index", "rb") as index:
            header = index.read(12)  # a signature, a version and the count, of four bytes each
    except OSError:
        return 0
    return int.from_bytes(header[8:], "big")
