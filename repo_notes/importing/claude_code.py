"""Claude Code's settings, and where it keeps its auto memory. `context` reads them too."""

from __future__ import annotations

import json
import os
import re
import struct
from pathlib import Path
from typing import Any

from repo_notes.checkout.repo import Checkout
from repo_notes.store.own_files import claude_dir, is_possible_path

_MAX_SLUG_LENGTH = 200
_BASE_36_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def auto_memory_dir(checkout: Checkout, settings: dict[str, Any]) -> Path:
    """The folder, existing or not, in which Claude Code keeps its own memory files for this repo.

    `settings` comes from `claude_settings`. Its `autoMemoryDirectory` can override the default.
    """
    chosen = settings.get("autoMemoryDirectory")
    if isinstance(chosen, str) and is_possible_path(chosen):
        folder = os.path.expanduser(chosen)
        if os.path.isabs(folder):
            return Path(folder)
    return claude_dir() / "projects" / _project_slug(checkout.home) / "memory"


def _project_slug(path: Path) -> str:
    """Claude Code's folder name for the project at `path`: `/src/my_app` gives `-src-my-app`.

    A long one is cut, and ends in a hash of the whole path.
    """
    # Claude Code is JavaScript, in which a string is made of UTF-16 units: an emoji counts as two.
    encoded = str(path).encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", encoded)]
    slug = re.sub("[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _MAX_SLUG_LENGTH:
        return slug
    return f"{slug[:_MAX_SLUG_LENGTH]}-{_base_36(_string_hash(units))}"


def _string_hash(units: list[int]) -> int:
    """The absolute value of Java's `String.hashCode` for a string with these UTF-16 code units."""
    unsigned = 0
    for unit in units:
        unsigned = (unsigned * 31 + unit) % 2**32
    return min(unsigned, 2**32 - unsigned)


def _base_36(number: int) -> str:
    digits = ""
    while number:
        number, digit = divmod(number, 36)
        digits = _BASE_36_DIGITS[digit] + digits
    return digits


def claude_settings(checkout: Checkout, folder: Path) -> dict[str, Any]:
    """The settings of a Claude Code that starts in `folder`, merged from all its settings files."""
    files = (
        claude_dir() / "settings.json",
        folder / ".claude/settings.json",
        folder / ".claude/settings.local.json",
        checkout.home / ".claude/settings.local.json",
    )
    settings: dict[str, Any] = {}
    for file in dict.fromkeys(files):
        for key, value in read_json_object(file).items():
            settings[key] = _merge_setting(settings.get(key), value)
    return settings


def _merge_setting(earlier: Any, later: Any) -> Any:
    """The value of a setting that two settings files give, one read `earlier` and one `later`.

    Two JSON objects or two lists are combined. In any other case the later value wins.
    """
    if isinstance(earlier, dict) and isinstance(later, dict):
        return {**earlier, **later}
    if isinstance(earlier, list) and isinstance(later, list):
        return earlier + later
    return later


def read_json_object(file: Path) -> dict[str, Any]:
    """The JSON object in a file.

    It is empty if the file is missing or broken, since Claude Code then goes on without the file.
    """
    try:
        value = json.loads(file.read_bytes()) if file.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
