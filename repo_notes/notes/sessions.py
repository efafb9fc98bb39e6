"""Session logs: what happened, and what is left."""

from __future__ import annotations

from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block

MAX_DECISIONS = 5
HEADINGS = {
    "decisions": "Decisions",
    "next": "Next actions",
    "open": "Open loops",
    "outputs": "Outputs",
}


def left_to_do(log: Note) -> list[Block]:
    """The next actions and open loops that nobody has ticked."""
    outline = log.outline
    blocks = (block for key in ("next", "open") for block in outline.under(HEADINGS[key]))
    return [
        block
        for block in blocks
        if block.kind != "heading"
        and not outline.item_text(block).lower().startswith(("[x]", "~~"))
    ]


def is_closed(log: Note) -> bool:
    return log.fields.get("status", "").lower() == "closed" or not left_to_do(log)
