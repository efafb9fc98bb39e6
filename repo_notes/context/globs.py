"""The two kinds of pattern in Claude Code's set-up: a rule's `paths`, and `claudeMdExcludes`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from repo_notes.context.launch import strings
from repo_notes.context.text import Text

_MAX_ALTERNATIVES = 1000


def path_patterns(text: Text) -> list[str]:
    """What must be read for the file to load. Empty when it loads whatever is read."""
    listed = (
        pattern.strip()
        for value in strings(text.field("paths"))
        for pattern in re.findall(r"(?:\{[^{}]*\}|[^,])+", value)
    )
    patterns = [pattern for pattern in listed if pattern]
    return [] if all(p.removesuffix("/**") == "**" for p in patterns) else patterns


def can_match_in(folder: Path, patterns: list[str], base: Path) -> bool:
    """Whether a file in `folder` could match, by the rules of a `.gitignore` in `base`."""
    inside = folder.relative_to(base).parts if folder.is_relative_to(base) else ()
    for pattern in (p for written in patterns for p in _alternatives(written)):
        pattern = pattern.removesuffix("/**").rstrip("/")
        fixed = pattern.lower().lstrip("/").partition("**")[0].split("/")
        fixed = fixed[:-1] if "**" in pattern else fixed
        if "/" not in pattern or all(map(fnmatchcase, map(str.lower, inside), fixed)):
            return True
    return False


def is_excluded(path: Path, patterns: list[str]) -> bool:
    names = path.as_posix().split("/")
    return any(_matches(names, p.split("/")) for glob in patterns for p in _alternatives(glob))


def _matches(names: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}  # how many names the parts so far can cover
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            filled = (n for n in reached if n < len(names) and (names[n] or not part))
            reached = {n + 1 for n in filled if fnmatchcase(names[n], part)}
    return len(names) in reached


def _alternatives(pattern: str) -> list[str]:
    """`{a,b}/c` as `a/c` and `b/c`."""
    found = [""]
    for number, piece in enumerate(re.split(r"\{([^{}]*)\}", pattern)):
        options = piece.split(",") if number % 2 else [piece]
        found = [start + option for start in found for option in options][:_MAX_ALTERNATIVES]
    return found
