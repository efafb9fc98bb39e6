"""Matching paths against patterns with `*`, `?`, `[ab]`, `**` and `{a,b}`."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

_MAX_ALTERNATIVES = 1000


def is_glob(text: str) -> bool:
    """Whether `text` is a glob: it has `*`, `?` or `{a,b}`.

    Square brackets alone do not count, since `[id].tsx` is a file name.
    """
    return "*" in text or "?" in text or ("{" in text and "," in text)


def expand_braces(pattern: str) -> list[str]:
    """The patterns that braces stand for: `{a,b}/c` gives `a/c` and `b/c`."""
    if "{" not in pattern:
        return [pattern]
    expanded = [""]
    # The pieces alternate between plain text and the inside of a pair of braces.
    for position, piece in enumerate(re.split(r"\{([^{}]*)\}", pattern)):
        if position % 2 == 0:
            options = [piece]
        elif "," in piece:
            options = piece.split(",")
        else:  # the braces may be part of a name, as in a template's `{{project}}/`
            options = [piece, "{" + piece + "}"]
        expanded = [start + option for start in expanded for option in options]
        del expanded[_MAX_ALTERNATIVES:]
    return expanded


def matches_glob(pattern: str, path: str) -> bool:
    """Whether the glob `pattern` matches the whole of `path`.

    `*` and `?` never match a slash. `**` matches any number of folders or names, including none.
    """
    names = path.split("/")
    return any(_matches_names(plain.split("/"), names) for plain in expand_braces(pattern))


def _matches_names(parts: list[str], names: list[str]) -> bool:
    """Whether a glob with no braces matches a path.

    `parts` is the glob and `names` the path, each split at `/`.
    """
    reached = {0}  # each number of names that the parts so far can have matched
    for part in parts:
        if not reached:
            return False
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            unfinished = reached - {len(names)}
            reached = {count + 1 for count in unfinished if _matches_name(part, names[count])}
    return len(names) in reached


def _matches_name(part: str, name: str) -> bool:
    """Whether `part`, a piece of a glob between slashes, matches one file or folder name."""
    if name == part:
        return True
    # An absolute path starts with an empty name, which `*` must not match.
    return name != "" and fnmatchcase(name, part)
