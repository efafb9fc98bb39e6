"""Task boxes: `- [ ]` and `- [x]`."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.outline import Outline

_BOX = re.compile(rf"\s*{MARKER}\s+\[([ xX]?)\](?:\s+(.*)|$)")


class Task(NamedTuple):
    line: int
    done: bool
    text: str


def tasks(outline: Outline) -> list[Task]:
    boxes = ((number, _BOX.match(line)) for number, line in outline.prose())
    return [Task(n, box.group(1) in ("x", "X"), box.group(2) or "") for n, box in boxes if box]


def ticked(line: str) -> str:
    return re.sub(r"\[[ xX]?\]", "[x]", line, count=1)
