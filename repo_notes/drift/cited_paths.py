"""Which files and folders a cited path means. A folder ends in a slash."""

from __future__ import annotations

import fnmatch
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from repo_notes.checkout.trees import Tree

_ASIDE = ("/test", "_test", ".test.", "/spec/", ".spec.", "example", "fixture", "mock", "/vendor/")


class Paths:
    """A tree's files and folders, by their last part."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._called: dict[str, list[str]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        folders = {""}
        for path in self.tree.listing:
            folder, _, name = path.rpartition("/")
            by_name.setdefault(name, []).append(path)
            while folder not in folders:
                folders.add(folder)
                parent, _, name = folder.rpartition("/")
                by_name.setdefault(name, []).append(f"{folder}/")
                folder = parent
        return by_name

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.tree.listing)

    def find(self, cited: str) -> Iterator[str]:
        """All that `cited` may mean, nearest the top first."""
        if self.tree.plainly_has(cited):
            return iter([cited])
        name = clean_path(cited).rstrip("/").rpartition("/")[2]
        if name not in self._called:
            places = (place for one in self._names(name) for place in self._by_name.get(one, ()))
            self._called[name] = sorted(places, key=lambda p: (p.rstrip("/").count("/"), p))
        found: Iterator[str] = iter(self._called[name])
        for folder in clean_path(cited).split("/")[:-1]:  # spares `means` most of a large tree
            found = found if is_glob(folder) else _holding(found, folder)
        return (place for place in found if means(cited, place) and self.exists(place))

    def _names(self, pattern: str) -> list[str]:
        if not is_glob(pattern):
            return [pattern]
        return [name for one in _choices(pattern) for name in fnmatch.filter(self._by_name, one)]

    def exists(self, place: str) -> bool:
        if self.tree.plainly_has(place):
            return True
        listing = self.tree.listing
        if not place.endswith("/"):
            return place in listing and self.tree.has(place)
        for index in range(bisect_left(self._sorted, place), len(listing)):
            if not self._sorted[index].startswith(place):
                break
            if self.tree.has(self._sorted[index]):
                return True
        return False


def clean_path(cited: str) -> str:
    """Without the `./`, `../` or `/` before it, and with `a/**` as the folder `a/`."""
    while cited.startswith(("./", "../", "/", "@/", ".../")):
        cited = cited.partition("/")[2]
    while cited.endswith(("/*", "/**", "/...")):
        cited = cited.rpartition("/")[0] + ("" if cited.endswith("*/*") else "/")
    return cited


def is_glob(cited: str) -> bool:
    return "*" in cited or "?" in cited or ("{" in cited and "," in cited)


def is_aside(path: str) -> bool:
    """Whether a file is a test, an example or a copy, rather than the project's own source."""
    return any(map(f"/{path}".__contains__, _ASIDE))


def is_exact(cited: str, place: str) -> bool:
    """Whether `cited` spells out the whole way to `place`, rather than a name or an ending."""
    return "/" in cited and clean_path(cited).rstrip("/") == place.rstrip("/")


def means(cited: str, place: str) -> bool:
    """Whether `cited` is `place`, its ending, or a glob that matches either."""
    path = clean_path(cited)
    if not path or (path.endswith("/") and not place.endswith("/")):
        return False
    path, place = path.rstrip("/"), place.rstrip("/")
    if not is_glob(path):
        is_route = cited.startswith("/") and "." not in path  # `/users` is not `src/users/`
        return place == path or (place.endswith(f"/{path}") and not is_route)
    parts = place.split("/")
    starts = set(range(len(parts)))
    for pattern in path.split("/"):
        if pattern == "**":
            starts = set(range(min(starts, default=len(parts)), len(parts)))
        else:
            starts = {n + 1 for n in starts if n < len(parts) and _fits(pattern, parts[n])}
    return len(parts) in starts


def _holding(places: Iterator[str], part: str) -> Iterator[str]:
    return (place for place in places if part in place)


def _fits(pattern: str, name: str) -> bool:
    return any(name == one or fnmatch.fnmatchcase(name, one) for one in _choices(pattern))


def _choices(pattern: str) -> list[str]:
    """`a.{js,ts}` is `a.js` and `a.ts`."""
    choice = re.fullmatch(r"([^{]*)\{([^{}]*)\}(.*)", pattern) if "{" in pattern else None
    return [choice[1] + one + choice[3] for one in choice[2].split(",")] if choice else [pattern]
