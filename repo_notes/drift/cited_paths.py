"""Which files and folders a cited path means. A folder's path ends in a slash."""

from __future__ import annotations

import fnmatch
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from repo_notes.checkout.trees import Tree
from repo_notes.notes.globs import expand_braces, is_glob, matches_glob

_NOT_SOURCE = (
    "/test", "_test", ".test.", "/spec/", ".spec.", "example", "fixture", "mock", "/vendor/",
)  # fmt: skip


class PathIndex:
    """Finds a checkout's files and folders by a cited path: a whole path, its ending or a glob."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._matching: dict[str, list[str]] = {}

    def find(self, cited: str) -> Iterator[str]:
        """Each existing path that `cited` may mean, those in the fewest folders first.

        `tokens.py` finds `src/tokens.py`. A folder's path ends in a slash.
        """
        if self.tree.is_known_to_exist(cited):
            return iter([cited])
        cleaned = clean_cited_path(cited)
        candidates = self._ending_in(cleaned.rstrip("/").rpartition("/")[2])
        # A large tree has thousands of `index.ts`, and this test is much quicker than `means`.
        for folder in cleaned.split("/")[:-1]:
            if not is_glob(folder):
                candidates = [path for path in candidates if folder in path]
        return (path for path in candidates if means(cited, path) and self.exists(path))

    def exists(self, path: str) -> bool:
        """Whether the checkout has the file `path` or, if it ends in `/`, any file below it.

        Files that git ignores do not count.
        """
        if self.tree.is_known_to_exist(path):
            return True
        if not path.endswith("/"):
            return path in self.tree.listing and self.tree.has(path)
        files = self._sorted_files
        for position in range(bisect_left(files, path), len(files)):
            if not files[position].startswith(path):
                break
            if self.tree.has(files[position]):
                return True
        return False

    def _ending_in(self, pattern: str) -> list[str]:
        """The files and folders whose own name is `pattern`, or matches it as a glob.

        They are given as paths from the checkout's top, those in the fewest folders first.
        """
        if pattern not in self._matching:
            paths = []
            for name in self._names_matching(pattern):
                paths += self._by_name.get(name, [])
            self._matching[pattern] = sorted(paths, key=lambda path: (_depth(path), path))
        return self._matching[pattern]

    def _names_matching(self, pattern: str) -> list[str]:
        """The file and folder names that match a glob. A plain name is returned unchecked."""
        if not is_glob(pattern):
            return [pattern]
        names = []
        for plain in expand_braces(pattern):
            names += fnmatch.filter(self._by_name, plain)
        return names

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The paths of all files and folders, by their last part: `{"a.py": ["src/a.py"]}`."""
        by_name: dict[str, list[str]] = {}
        seen_folders = {""}
        for path in self.tree.listing:
            folder, _, name = path.rpartition("/")
            by_name.setdefault(name, []).append(path)
            while folder not in seen_folders:
                seen_folders.add(folder)
                parent, _, name = folder.rpartition("/")
                by_name.setdefault(name, []).append(f"{folder}/")
                folder = parent
        return by_name

    @cached_property
    def _sorted_files(self) -> list[str]:
        return sorted(self.tree.listing)


def clean_cited_path(cited: str) -> str:
    """A cited path without a leading `./`, `../`, `.../`, `@/` or `/`, and with `a/**` as `a/`."""
    while cited.startswith(("./", "../", "/", "@/", ".../")):
        cited = cited.partition("/")[2]
    while cited.endswith(("/*", "/**", "/...")):
        parent = cited.rpartition("/")[0]
        has_more_stars = cited.endswith("*/*")
        cited = parent if has_more_stars else f"{parent}/"
    return cited


def is_test_or_example(path: str) -> bool:
    """Whether a file is a test, an example or a vendored copy, and not the project's own source."""
    from_top = f"/{path}"
    return any(sign in from_top for sign in _NOT_SOURCE)


def is_whole_path(cited: str, path: str) -> bool:
    """Whether `cited` spells all of `path` from the checkout's top, and not only its ending.

    A name with no slash, such as `setup.py`, never counts.
    """
    return "/" in cited and clean_cited_path(cited).rstrip("/") == path.rstrip("/")


def means(cited: str, path: str) -> bool:
    """Whether a path as a note cites it can refer to the checkout's file or folder `path`.

    `cited` may be all of `path`, its last parts, or a glob that matches either: `tokens.py` and
    `auth/*.py` both mean `src/auth/tokens.py`. A folder's `path` ends in a slash.
    """
    wanted = clean_cited_path(cited)
    if not wanted:
        return False
    if wanted.endswith("/") and not path.endswith("/"):
        return False
    wanted, path = wanted.rstrip("/"), path.rstrip("/")
    if is_glob(wanted):
        return matches_glob(f"**/{wanted}", path)
    is_route = cited.startswith("/") and "." not in wanted  # `/users` is not `src/users/`
    return path == wanted or (path.endswith(f"/{wanted}") and not is_route)


def _depth(path: str) -> int:
    return path.rstrip("/").count("/")
