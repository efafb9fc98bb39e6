"""Where Claude Code and other tools keep their own notes on a repo."""

from __future__ import annotations

import os
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.importing.claude_code import auto_memory_dir, claude_settings
from repo_notes.notes.names import is_markdown

_MEMORY_FOLDERS = (
    "memory-bank",
    "cline_docs",
    ".roo/memory-bank",
    ".kilocode/rules/memory-bank",
    ".serena/memories",
    ".claude/memory",
)
_DOMAIN_FOLDERS = (".", ".claude", "memory")  # where to look for `domain_*.md`


def known_sources(checkout: Checkout) -> list[Path]:
    """The folders and files that `import` takes when it is given no path."""
    top = checkout.top
    auto_memory = auto_memory_dir(checkout, claude_settings(checkout, top))
    folders = [top / name for name in _MEMORY_FOLDERS] + [auto_memory]
    found = [folder for folder in folders if _holds_markdown(folder)]
    found += _domain_files(top)

    sources = []
    for path in dict.fromkeys(found):
        # Someone else may have written the repo, so a symlink in it must not pull in other files.
        if path == auto_memory or path.resolve().is_relative_to(top):
            sources.append(path)
    return sources


def _holds_markdown(folder: Path) -> bool:
    for _parent, _folders, names in os.walk(folder):
        if any(is_markdown(name) for name in names):
            return True
    return False


def _domain_files(top: Path) -> list[Path]:
    """The `domain_*.md` files in the checkout's `top` folder, its `.claude/` and its `memory/`."""
    paths = []
    for name in _DOMAIN_FOLDERS:
        paths += sorted((top / name).glob("domain_*.md"))
    return [path for path in paths if os.path.isfile(path)]
