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
    """A session log's blocks under "Next actions" and "Open loops" that are still to be done.

    One is done when it is ticked or struck through.
    """
    outline = log.outline
    left = []
    for block in outline.under(HEADINGS["next"]) + outline.under(HEADINGS["open"]):
        holds_only_remarks = not outline.text(block.start, block.end).strip()
        if block.kind == "heading" or holds_only_remarks:
            continue
        is_done = outline.item_text(block).lower().startswith(("[x]", "~~"))
        if not is_done:
            left.append(block)
    return left


def is_closed(log: Note) -> bool:
    """Whether a session log has `status: closed`, or no unfinished next action or open loop."""
    return log.fields.get("status", "").lower() == "closed" or not left_to_do(log)


def dropped_lines(log: Note) -> list[int]:
    """The numbers of the lines of "Next actions" and "Open loops" in a log that was closed early.

    Empty for an open log, and for one that has nothing left to do.
    """
    if not is_closed(log) or not left_to_do(log):
        return []
    outline = log.outline
    numbers: list[int] = []
    for key in ("next", "open"):
        for heading in outline.find_headings(HEADINGS[key]):
            numbers += range(heading.start, outline.end_of(heading))
    return numbers
