"""Searching folders on disk for the files that Claude Code reads."""

from __future__ import annotations

import os
from pathlib import Path

_CLAUDE_NAMES = frozenset(("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"))
_NOT_SEARCHED = frozenset((".git", ".claude", "node_modules", "site-packages"))


def markdown_files(folder: Path) -> list[Path]:
    """Every `.md` file at any depth, sorted. Symlinks are followed, as Claude Code follows them."""
    found: list[Path] = []
    visited = set()
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        real_parent = os.path.realpath(parent)
        if real_parent in visited:
            subfolders.clear()  # or a symlink could lead round in a circle
            continue
        visited.add(real_parent)
        found += [Path(parent, name) for name in names if name.endswith(".md")]
    return sorted(found)


def folders_with_claude_files(top: Path) -> set[Path]:
    """The folders in `top`, itself included, with an instruction file or a `.claude` folder.

    It searches the disk, because git would miss the ignored files.
    """
    found = set()
    pending = [str(top)]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name in _CLAUDE_NAMES:
                        found.add(Path(folder))
                    if entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_SEARCHED:
                        pending.append(entry.path)
        except OSError:
            continue
    return found
