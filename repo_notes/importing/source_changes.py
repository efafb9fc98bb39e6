"""Merging the changes in a source file into the note that was imported from it."""

from __future__ import annotations

from difflib import SequenceMatcher

from repo_notes.notes.document import parse_document
from repo_notes.notes.keeping_remarks import keep_remarks
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.alignment import is_similar
from repo_notes.notes.merge.body import Merged
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notes.outline import Outline, join_lines

_MAX_COMPARISONS = 100_000  # past this, looking for reworded text would take too long


def merge_source(path: str, note: str | None, old_source: str | None, new_source: str) -> Merged:
    """Merge what an imported file has added or reworded into its note, keeping the user's edits.

    `note` is the text of the note at `path`, or None if there is none. `new_source` is the file's
    text now, and `old_source` its text at the last import, or None at the first. What the file has
    dropped stays in the note: people import a file so that they can trim it.
    """
    if old_source is None:
        if note is None:
            return Merged(new_source)
        return merge_note(path, None, note, new_source)
    # With the dropped text missing from the base, the merge takes it for the note's own addition.
    old = parse_document(old_source)
    new = parse_document(new_source)
    base_body = _without_dropped_text(visible_body(old.body), visible_body(new.body))
    base = old._replace(body=keep_remarks(old.body, base_body)).text()
    return merge_note(path, base, note or "", new_source)


def _without_dropped_text(old_body: str, new_body: str) -> str:
    """`old_body` with only the blocks and lines that `new_body` still has, perhaps reworded."""
    old = parse_outline(old_body)
    if not old.blocks:
        return ""
    old_texts = _block_texts(old)
    old_lines = set(old.lines)
    new_versions = _new_versions(old_texts, _block_texts(parse_outline(new_body)))

    starts = [block.start for block in old.blocks]
    next_starts = [*starts[1:], len(old.lines)]
    lines = old.lines[: starts[0]]
    for block, text, next_start in zip(old.blocks, old_texts, next_starts):
        if text in new_versions:
            lines += _surviving_lines(text, new_versions[text], old_lines)
        # The blank lines after the block, unless the text so far ends in one.
        if lines and lines[-1].strip():
            lines += old.lines[block.end : next_start]
    return join_lines(lines)


def _surviving_lines(old_block: str, new_block: str, old_body_lines: set[str]) -> list[str]:
    """The lines of `old_block` that `new_block` still has, as they were or reworded.

    The two are one block of an imported file, before and after its author changed it. Lines are
    returned in their old wording. `old_body_lines` has every line of the old file's body, so that a
    line that moved in from another block is not taken for a rewording.
    """
    block_lines = old_block.split("\n")
    candidates = []
    for line in new_block.split("\n"):
        # A line that came from another block is not a rewording of one in this block.
        if line in block_lines or line not in old_body_lines:
            candidates.append(line)
    new_versions = _new_versions(block_lines, candidates)
    return [line for line in block_lines if line in new_versions]


def _new_versions(old_texts: list[str], new_texts: list[str]) -> dict[str, str]:
    """Map each of `old_texts` to itself if `new_texts` has it, or else to its rewording there.

    One with neither is left out. If too many texts changed, rewordings are not looked for.
    """
    versions = {text: text for text in set(old_texts) & set(new_texts)}
    removed = [text for text in dict.fromkeys(old_texts) if text not in versions]
    added = [text for text in dict.fromkeys(new_texts) if text not in versions]
    if len(removed) * len(added) > _MAX_COMPARISONS:
        return versions
    for new_text in added:
        old_text = _most_similar(removed, new_text)
        if old_text is not None:
            versions[old_text] = new_text
            removed.remove(old_text)
    return versions


def _most_similar(old_texts: list[str], new_text: str) -> str | None:
    """The old text that `new_text` most likely rewords; None if none is similar enough."""
    similar = [text for text in old_texts if is_similar(text, new_text)]
    if not similar:
        return None
    return max(similar, key=lambda text: SequenceMatcher(None, text, new_text).quick_ratio())


def _block_texts(outline: Outline) -> list[str]:
    return [outline.text(block.start, block.end) for block in outline.blocks]
