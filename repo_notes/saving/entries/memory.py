"""The `memory` part of a change set: the few bullets that every load brings."""

from __future__ import annotations

from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes.editing import append, one_line, pick, spliced
from repo_notes.notes.keeping_remarks import keep_remarks
from repo_notes.notes.kinds import MEMORY
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.names import fold, text_key
from repo_notes.notes.outline import Block, Outline
from repo_notes.notes.remarks import visible_text
from repo_notes.saving.edits import Edits

_HEADINGS = ("Preferences", "Constraints", "Routing", "Stable facts")


def apply_memory(edits: Edits, entry: dict[str, Any]) -> list[str]:
    """Apply a `memory` entry to `edits`, and return sentences for the user.

    The entry has `add`, a bullet for `memory.md`, with the heading to put it `under`; or `remove`,
    the start of a bullet to take out.
    """
    path = edits.spelling(MEMORY)
    document = edits.document(path)
    outline = parse_outline(visible_body(document.body))
    bullets = {block: outline.item_text(block) for block in outline.blocks if block.kind == "item"}

    if "remove" in entry:
        bullet = pick(bullets, entry["remove"], "bullet in memory")
        body = keep_remarks(document.body, _without_bullet(outline, bullet))
        edits.revise(path, document._replace(body=body))
        return [f'Removed from memory: "{bullets[bullet]}"']

    text = one_line(entry["add"]).removeprefix("- ")
    heading = _heading_meant(entry["under"])
    visible = visible_text(text)
    if any(text_key(visible) == text_key(other) for other in bullets.values()):
        return [f'Already in memory: "{visible}"']
    body = append(document.body or "# Memory\n", f"- {text}", heading)
    edits.revise(path, document._replace(body=body))
    return []


def _heading_meant(typed: str) -> str:
    """The heading of `memory.md` that `typed` names: "preference" gives "Preferences".

    Raises `NotesError` if it is none of the four standard ones.
    """
    for heading in _HEADINGS:
        if fold(heading).removesuffix("s") == fold(typed).removesuffix("s"):
            return heading
    raise NotesError(f"under must be one of {', '.join(_HEADINGS)}.", "Pick one of those.")


def _without_bullet(outline: Outline, bullet: Block) -> str:
    """The body without the bullet, and without its heading if nothing else stands under that."""
    start, end = bullet.start, bullet.end
    above = [heading for heading in outline.headings() if heading.start < bullet.start]
    if above and above[-1].level > 1 and outline.under(above[-1].title) == [bullet]:
        start, end = above[-1].start, outline.end_of(above[-1])
    return spliced(outline.lines, start, end, []).rstrip("\n") + "\n"
