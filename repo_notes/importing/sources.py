"""Where Claude Code and other tools keep their own notes on a repo."""

from __future__ import annotations

import json
import os
import re
import struct
from pathlib import Path
from typing import Any

from repo_notes.checkout.repo import Checkout
from repo_notes.notes.names import is_markdown
from repo_notes.store.own_files import claude_dir

_FOLDERS = (
    "memory-bank", "cline_docs", ".roo/memory-bank", ".kilocode/rules/memory-bank",
    ".serena/memories", ".claude/memory",
)  # fmt: skip
_DOMAIN_FOLDERS = (".", ".claude", "memory")
_MAX_SLUG = 200


def known_sources(checkout: Checkout) -> list[Path]:
    """The folders and files that `import` takes when it is given no path."""
    top = checkout.top
    memory = auto_memory_dir(checkout, claude_settings(checkout, top))
    folders = [*(top / name for name in _FOLDERS), memory]
    files = [path for name in _DOMAIN_FOLDERS for path in sorted((top / name).glob("domain_*.md"))]
    found = [*filter(_holds_markdown, folders), *filter(os.path.isfile, files)]
    # The repo is someone else's text too: a link in it must not pull in files from elsewhere.
    return [path for path in dict.fromkeys(found) if path == memory or _stays_in(top, path)]


def _holds_markdown(folder: Path) -> bool:
    return any(is_markdown(name) for _, _, names in os.walk(folder) for name in names)


def _stays_in(top: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(top)


def auto_memory_dir(checkout: Checkout, settings: dict[str, Any]) -> Path:
    chosen = settings.get("autoMemoryDirectory")
    if isinstance(chosen, str) and os.path.isabs(os.path.expanduser(chosen)):
        return Path(os.path.expanduser(chosen))
    return claude_dir() / "projects" / _project_slug(checkout.home) / "memory"


def _project_slug(path: Path) -> str:
    """Claude Code's name for a project, which it derives from the path's UTF-16 units."""
    encoded = str(path).encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", encoded)]
    slug = re.sub("[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _MAX_SLUG:
        return slug
    number, digits = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:_MAX_SLUG]}-{digits}"


def claude_settings(checkout: Checkout, folder: Path) -> dict[str, Any]:
    """The settings of a Claude Code that starts in `folder`."""
    files = (
        claude_dir() / "settings.json",
        folder / ".claude/settings.json",
        folder / ".claude/settings.local.json",
        checkout.home / ".claude/settings.local.json",
    )
    merged: dict[str, Any] = {}
    for file in dict.fromkeys(files):
        for key, value in json_object(file).items():
            before = merged.get(key)
            if isinstance(before, dict) and isinstance(value, dict):
                value = {**before, **value}
            elif isinstance(before, list) and isinstance(value, list):
                value = before + value
            merged[key] = value
    return merged


def json_object(file: Path) -> dict[str, Any]:
    """Empty where the file is missing or broken, since Claude Code then goes on without it."""
    try:
        value = json.loads(file.read_bytes()) if file.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
