"""The two kinds of pattern in Claude Code's set-up: a rule's `paths`, and `claudeMdExcludes`."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path

from repo_notes.context.launch import strings
from repo_notes.context.text import Text
from repo_notes.notes.globs import expand_braces, matches_glob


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
    for pattern in (p for written in patterns for p in expand_braces(written)):
        pattern = pattern.removesuffix("/**").rstrip("/")
        fixed = pattern.lower().lstrip("/").partition("**")[0].split("/")
        fixed = fixed[:-1] if "**" in pattern else fixed
        if "/" not in pattern or all(map(fnmatchcase, map(str.lower, inside), fixed)):
            return True
    return False


def is_excluded(path: Path, patterns: list[str]) -> bool:
    return any(matches_glob(pattern, path.as_posix()) for pattern in patterns)
