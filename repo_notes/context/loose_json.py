"""Reading values from settings that anyone may have edited into any shape."""

from __future__ import annotations

import re
from typing import Any

from repo_notes.store.own_files import is_possible_path


def value_at(value: Any, *keys: str) -> Any:
    """`value[key1][key2]...`, or None if a key is missing or a level is not an object."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def as_strings(value: Any) -> list[str]:
    """The strings in a setting that may be one string or a list. Other values are ignored."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def as_paths(value: Any) -> list[str]:
    """The paths in a setting that may be one or a list. What cannot be a path is ignored."""
    return [text for text in as_strings(value) if is_possible_path(text)]


def as_number(value: object) -> float:
    """A setting that is a plain number, or the text of one, such as "0.02". Anything else is 0."""
    text = str(value)
    if re.fullmatch(r"\d{1,12}(?:\.\d+)?", text):
        return float(text)
    return 0
