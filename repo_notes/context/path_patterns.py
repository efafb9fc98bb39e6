"""The two kinds of pattern in Claude Code's set-up: a rule's `paths`, and `claudeMdExcludes`."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path

from repo_notes.context.file_text import FileText
from repo_notes.context.loose_json import as_strings
from repo_notes.notes.globs import expand_braces, matches_glob

# One pattern of a comma-separated list. The comma in `*.{ts,tsx}` does not end it.
_LISTED_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_MATCH_EVERYTHING = ("**", "**/**")


def path_patterns(text: FileText) -> list[str]:
    """The glob patterns under `paths:` in the front matter of a Claude Code rule or skill.

    It loads once a matching file is read. The list is empty when nothing restricts it: there are no
    patterns, or only `**`.
    """
    patterns = []
    for value in as_strings(text.field("paths")):
        for written in _LISTED_PATTERN.findall(value):
            if pattern := written.strip():
                patterns.append(pattern)
    if all(pattern in _MATCH_EVERYTHING for pattern in patterns):
        return []
    return patterns


def can_match_in(folder: Path, patterns: list[str], base: Path) -> bool:
    """Whether any of `patterns` could match some path under `folder`. The disk is not read.

    The patterns are read as they would be in a `.gitignore` in the folder `base`.
    """
    folder_parts = folder.relative_to(base).parts if folder.is_relative_to(base) else ()
    for written in patterns:
        for pattern in expand_braces(written):
            if _can_match_under(folder_parts, pattern):
                return True
    return False


def _can_match_under(folder_parts: tuple[str, ...], pattern: str) -> bool:
    """Whether a `.gitignore`-style pattern could match some path under a folder.

    `folder_parts` is the folder's path from where the pattern starts. `("src", "api")` agrees with
    `src/**/*.ts`, but not with `docs/*.md`.
    """
    pattern = pattern.removesuffix("/**").rstrip("/")
    if "/" not in pattern:
        return True  # a bare name matches at any depth

    before_stars, stars, _ = pattern.lower().lstrip("/").partition("**")
    pattern_parts = before_stars.split("/")
    if stars:
        pattern_parts.pop()  # from the part with `**` on, any folder can match
    for folder_part, pattern_part in zip(folder_parts, pattern_parts):
        if not fnmatchcase(folder_part.lower(), pattern_part):
            return False
    return True


def is_excluded(path: Path, patterns: list[str]) -> bool:
    """Whether the absolute `path` matches any of the `claudeMdExcludes` patterns."""
    return any(matches_glob(pattern, path.as_posix()) for pattern in patterns)
