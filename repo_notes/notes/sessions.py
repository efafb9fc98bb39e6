"""Session logs: what happened, and what is left."""

from __future__ import annotations

from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block

MAX_DECISIONS = 5
# The heading in a log for each key of a change set's `session`.
HEADINGS = {
    "decisions": "Decisions",
    "next": "Next actions",
    "open": "Open loops",
    "outputs": "Outputs",
}


def left_to_do(log: Note) -> list[Block]:
    """The next actions and open loops that nobody has ticked or struck through."""
    outline = log.outline
    left = []
    for block in outline.under(HEADINGS["next"]) + outline.under(HEADINGS["open"]):
        if block.kind == "heading":
            continue
        is_done = outline.item_text(block).lower().startswith(("[x]", "~~"))
        if not is_done:
            left.append(block)
    return left


def is_closed(log: Note) -> bool:
    """Whether the log is marked as closed, or has nothing left to do."""
    return log.fields.get("status", "").lower() == "closed" or not left_to_do(log)
