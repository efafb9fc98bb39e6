"""The start of a Markdown list item: its indent, its marker and its task box."""

from __future__ import annotations

import re

BULLET = "[-*+]"

# `-`, `*`, `+`, `1.` or `1)`. Every pattern that looks for a list item is built on this one.
MARKER = rf"(?:{BULLET}|\d{{1,9}}[.)])"


def bare_text(line: str) -> str:
    """The text of a line without its indent, marker and task box, and with single spaces."""
    text = re.sub(rf"^\s*{MARKER}(?:\s+(?:\[.\])?|$)", "", line)
    return " ".join(text.split())
