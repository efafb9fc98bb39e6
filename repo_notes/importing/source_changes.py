"""A note after its source has changed."""

from __future__ import annotations

from difflib import SequenceMatcher

from repo_notes.notes.document import parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.alignment import is_similar
from repo_notes.notes.merge.body import Merged
from repo_notes.notes.merge.whole_note import merge_note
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
    old_texts, old_lines = _texts(old), set(old.lines)
    successors = _successors(old_texts, _texts(new))
    lines = old.lines[: old.blocks[0].start] if old.blocks else []
    ends = [*(block.start for block in old.blocks[1:]), len(old.lines)]
    for block, text, end in zip(old.blocks, old_texts, ends):
        if text in successors:  # line by line too, for a table that lost a row
            own = text.split("\n")
            later = [n for n in successors[text].split("\n") if n in own or n not in old_lines]
            lines += filter(_successors(own, later).__contains__, own)
        if lines and lines[-1].strip():
            lines += old.lines[block.end : end]
    return join_lines(lines)


def _successors(olds: list[str], news: list[str]) -> dict[str, str]:
    """What became of each old text that was kept or reworded."""
    found = {text: text for text in set(olds) & set(news)}
    gone, added = ([t for t in dict.fromkeys(texts) if t not in found] for texts in (olds, news))
    for new in added if len(gone) * len(added) <= _MAX_COMPARISONS else ():
        if similar := [old for old in gone if old not in found and is_similar(old, new)]:
            found[max(similar, key=lambda old: SequenceMatcher(None, old, new).quick_ratio())] = new
    return found


def _texts(outline: Outline) -> list[str]:
    return [outline.text(block.start, block.end) for block in outline.blocks]
