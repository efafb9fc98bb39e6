"""Taking out of a text what a terminal would act on instead of showing."""

from __future__ import annotations

import re

# Tabs and line ends are text. A carriage return is one only before a line feed.
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)"
# No sequence reaches past the end of its line, so every line keeps its number.
_SEQUENCE = (
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # a colour, or a move of the cursor
    r"|(?:\x1b[]PX^_]|\x9d)[^\x07\x1b\x9c\x9d\n]*(?:\x07|\x1b\\|\x9c)"  # a title, or a link
    r"|\x1b(?:[()][0-9AB]|[c78=>])"  # a character set, or a reset
)


def has_controls(text: str) -> bool:
    """Whether `text` has a control character other than a tab or a line end."""
    return re.search(_CONTROL, text) is not None


def without_controls(text: str) -> str:
    """`text` without terminal escapes and control characters. Tabs and line ends stay."""
    if not has_controls(text):
        return text
    return re.sub(f"{_SEQUENCE}|{_CONTROL}", "", text)
