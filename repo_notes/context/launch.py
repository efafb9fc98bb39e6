"""A Claude Code session about to start, and the files that it may load."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.importing.sources import claude_settings, json_object
from repo_notes.store.own_files import claude_dir

START, LAZY, NEVER = "start", "lazy", "never"
_MARKERS = frozenset(("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"))
_NOT_SEARCHED = frozenset((".git", ".claude", "node_modules", "site-packages"))


class ContextFile(NamedTuple):
    path: Path
    kind: str
    when: str
    lines: int
    sent: str  # the part of the file that reaches the model, once it loads
    why: str = ""
    imported_by: Path | None = None
    advice: str = ""  # set where the file does not load as its author must have meant

    @property
    def tokens(self) -> int:
        """Rough: counting bytes keeps scripts that need more tokens a letter in proportion."""
        return -(-len(self.sent.encode(errors="replace")) // 4)


class Launch:
    """Where Claude Code starts, and how it is set up there."""

    def __init__(self, checkout: Checkout, folder: Path) -> None:
        self.checkout = checkout
        self.folder = folder
        self.user_dir = claude_dir().absolute()
        self.settings = claude_settings(checkout, folder)
        state_dir = self.user_dir if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        self.state = json_object(state_dir / ".claude.json")
        self.ancestors = [*reversed(folder.parents), folder]
        marked = sorted(set(_marked_folders(checkout.top)) - set(self.ancestors))
        self.below = [path for path in marked if path.is_relative_to(folder)]
        self.beside = [path for path in marked if not path.is_relative_to(folder)]

    def variable(self, name: str) -> str:
        return str(dig(self.settings, "env", name) or os.environ.get(name, ""))


def dig(value: Any, *keys: str) -> Any:
    """The value under those keys of JSON that may have any shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings(value: Any) -> list[str]:
    """A setting that may be one string or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def markdown_files(folder: Path) -> list[Path]:
    """Every `.md` at any depth, through symlinks as Claude Code follows them."""
    found: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
        else:
            visited.add(real)
            found += [Path(parent, name) for name in names if name.endswith(".md")]
    return sorted(found)


def _marked_folders(top: Path) -> list[Path]:
    """The folders that hold something for Claude Code. Git would miss the ignored files."""
    marked, pending = [], [str(top)]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name in _MARKERS:
                        marked.append(Path(folder))
                    if entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_SEARCHED:
                        pending.append(entry.path)
        except OSError:
            continue
    return marked
