"""Which files and folders a cited path means. A folder ends in a slash."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from repo_notes.checkout.trees import Tree


class Paths:
    """A tree's files and folders, by their last part."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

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

    def find(self, cited: str) -> Iterator[str]:
        """All that `cited` may mean, nearest the top first."""
        name = clean_path(cited).rstrip("/").rpartition("/")[2]
        names = [n for n in self._by_name if _fits(name, n)] if is_glob(name) else [name]
        places = (place for name in names for place in self._by_name.get(name, ()))
        ordered = sorted(places, key=lambda place: (place.rstrip("/").count("/"), place))
        return (place for place in ordered if means(cited, place) and self.exists(place))

    def exists(self, place: str) -> bool:
        listing = self.tree.listing
        if not place.endswith("/"):
            return place in listing and self.tree.has(place)
        return any(path.startswith(place) and self.tree.has(path) for path in listing)


def clean_path(cited: str) -> str:
    """Without the `./`, `../` or `/` before it, and with `a/**` as the folder `a/`."""
    while cited.startswith(("./", "../", "/", "@/", ".../")):
        cited = cited.partition("/")[2]
    while cited.endswith(("/*", "/**", "/...")):
        cited = cited.rpartition("/")[0] + ("" if cited.endswith("*/*") else "/")
    return cited


def is_glob(cited: str) -> bool:
    return "*" in cited or "?" in cited or ("{" in cited and "," in cited)


def is_exact(cited: str, place: str) -> bool:
    """Whether `cited` spells out the whole way to `place`, rather than a name or an ending."""
    path = clean_path(cited).rstrip("/")
    return "/" in path and path == place.rstrip("/")


def means(cited: str, place: str) -> bool:
    """Whether `cited` is `place`, its ending, or a glob that matches either."""
    path = clean_path(cited)
    if not path or (path.endswith("/") and not place.endswith("/")):
        return False
    path, place = path.rstrip("/"), place.rstrip("/")
    if not is_glob(path):
        return place == path or (place.endswith(f"/{path}") and not cited.startswith("/"))
    parts = place.split("/")
    starts = set(range(len(parts)))
    for pattern in path.split("/"):
        if pattern == "**":
            starts = set(range(min(starts, default=len(parts)), len(parts)))
        else:
            starts = {n + 1 for n in starts if n < len(parts) and _fits(pattern, parts[n])}
    return len(parts) in starts


def _fits(pattern: str, name: str) -> bool:
    choice = re.fullmatch(r"([^{]*)\{([^{}]*)\}(.*)", pattern) if "{" in pattern else None
    patterns = (
        [choice[1] + one + choice[3] for one in choice[2].split(",")] if choice else [pattern]
    )
    return any(name == one or fnmatchcase(name, one) for one in patterns)
