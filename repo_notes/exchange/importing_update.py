"""A note after its source has changed."""

from __future__ import annotations

from repo_notes.notes.alignment import is_similar
from repo_notes.notes.document import parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merging import Merged, merge_note
from repo_notes.notes.outline import Outline, join_lines

_MAX_COMPARISONS = 100_000


def updated_note(path: str, before: str | None, note: str, source: str) -> Merged:
    """Takes what the source added or reworded since it was `before`, and keeps the user's edits.

    What the source dropped stays: people import a file so that they can trim it.
    """
    if before is None:
        return merge_note(path, None, note, source)
    old = parse_document(before)
    base = old._replace(body=_still_held(old.body, parse_document(source).body))
    return merge_note(path, base.text(), note, source)


def _still_held(old_body: str, new_body: str) -> str:
    """`old_body` less what was dropped, which a merge then takes for the note's own addition."""
    old, new = parse_outline(old_body), parse_outline(new_body)
    old_texts, new_texts = _texts(old), _texts(new)
    held, added = set(new_texts), sorted(set(new_texts) - set(old_texts))
    if len(added) * len(set(old_texts) - held) > _MAX_COMPARISONS:
        added = []
    lines = old.lines[: old.blocks[0].start] if old.blocks else []
    ends = [*(block.start for block in old.blocks[1:]), len(old.lines)]
    for block, text, end in zip(old.blocks, old_texts, ends):
        rewording = None if text in held else next((a for a in added if is_similar(text, a)), None)
        if text in held:
            lines += old.lines[block.start : end]
        elif rewording:
            added.remove(rewording)
            lines += _lines_still_held(text, rewording) + old.lines[block.end : end]
        elif lines and lines[-1].strip():
            lines += old.lines[block.end : end]
    return join_lines(lines)


def _lines_still_held(old: str, new: str) -> list[str]:
    """The same within one block, such as a table that lost a row."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    held, added = set(new_lines), set(new_lines) - set(old_lines)
    if len(old_lines) * len(added) > _MAX_COMPARISONS:
        added = set()
    return [line for line in old_lines if line in held or any(is_similar(line, a) for a in added)]


def _texts(outline: Outline) -> list[str]:
    return [outline.text(block.start, block.end) for block in outline.blocks]
