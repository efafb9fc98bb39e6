"""Keeping each line's hidden remarks through an edit that was written without sight of them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from repo_notes.notes.editing import replace_once
from repo_notes.notes.list_items import bare_text
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.alignment import similarity
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notes.remarks import (
    Remark,
    hide_remarks,
    split_remarks,
    updated_remarks,
    with_remarks,
)

_MIN_SIMILARITY = 0.5  # of a reworded line to its earlier text, when nothing else says which it is
_MAX_COMPARISONS = 50_000


class _Line(NamedTuple):
    """A line of a body: as readers see it, its remarks, and as it stands in the file.

    `typed` includes any lines below it that hold only its remarks.
    """

    visible: str
    remarks: list[Remark]
    typed: str

    @property
    def words(self) -> str:
        return bare_text(self.visible)


def replace_visible(body: str, old: str, new: str) -> str:
    """Replace `old` with `new` in `body`, where `old` may leave out the body's remarks.

    Reworded lines keep their remarks unless `new` gives others, and deleted lines lose them. An
    edit that changes only remarks is made as it is typed. Raises `NotesError` unless `old` occurs
    exactly once.
    """
    lines = _read_lines(body)
    if not any(line.remarks for line in lines):
        return replace_once(body, old, new)
    visible_body = join_lines(line.visible for line in lines)
    visible_old = _without_remarks(old)
    changes_only_remarks = visible_old.strip() == _without_remarks(new).strip()
    is_visible = bool(visible_old.strip()) and visible_old.strip() in visible_body
    if not is_visible or (changes_only_remarks and visible_old != old and old.strip() in body):
        return replace_once(body, old, new)

    edited = _read_lines(replace_once(visible_body, visible_old, new))
    start = _count_equal(lines, edited)
    kept_at_end = _count_equal(lines[start:][::-1], edited[start:][::-1])
    end, edited_end = len(lines) - kept_at_end, len(edited) - kept_at_end
    changed = _with_earlier_remarks(lines[start:end], edited[start:edited_end], is_one_edit=True)
    above = [line.typed for line in lines[:start]]
    below = [line.typed for line in lines[end:]]
    return join_lines(above + changed + below)


def keep_remarks(old_body: str, body: str) -> str:
    """`body`, which replaces `old_body`, with the remarks of each line that it keeps or rewords.

    A line that has remarks of its own keeps only those of the other kind.
    """
    if "<!--" not in old_body:
        return body
    lines = _with_earlier_remarks(_read_lines(old_body), _read_lines(body), is_one_edit=False)
    return join_lines(lines)


def remarks_by_words(body: str) -> dict[str, list[Remark]]:
    """The remarks of each line of `body`, by its visible text without bullet or extra spaces."""
    return {line.words: line.remarks for line in _read_lines(body) if line.words}


def add_remarks(body: str, by_words: Mapping[str, list[Remark]]) -> str:
    """`body` with remarks added to its lines. `by_words` is keyed as in `remarks_by_words`."""
    lines = _read_lines(body)
    typed = [_carried(by_words.get(line.words, []), line) for line in lines]
    is_changed = typed != [line.typed for line in lines]
    return join_lines(typed) if is_changed else body


def _without_remarks(text: str) -> str:
    """A part of a note without its remarks, and without the lines that held nothing else."""
    kept = []
    for line in text.split("\n"):
        visible, remarks = split_remarks(line)
        if visible.strip() or not remarks:
            kept.append(visible)
    return "\n".join(kept)


def _read_lines(body: str) -> list[_Line]:
    """The lines of `body`. One that holds only remarks becomes part of the line above it."""
    typed_lines = split_lines(body)
    outline, remarks = hide_remarks(parse_outline(body))
    lines: list[_Line] = []
    for number, (visible, typed) in enumerate(zip(outline.lines, typed_lines)):
        holds_only_remarks = visible != typed and not visible.strip()
        if holds_only_remarks and lines:
            while len(lines) > 1 and not lines[-1].typed.strip():
                typed = f"{lines.pop().typed}\n{typed}"
            lines[-1] = lines[-1]._replace(typed=f"{lines[-1].typed}\n{typed}")
        else:
            lines.append(_Line(visible, remarks.get(number, []), typed))
    return lines


def _count_equal(old: list[_Line], new: list[_Line]) -> int:
    """How many lines at the start of `new` are those of `old`, with no remark added."""
    count = 0
    for old_line, new_line in zip(old, new):
        if old_line.visible != new_line.typed:
            break
        count += 1
    return count


def _with_earlier_remarks(old: list[_Line], new: list[_Line], is_one_edit: bool) -> list[str]:
    """The text of each of the `new` lines, with the remarks of the `old` line that it came from.

    `is_one_edit` says that `new` was typed as the replacement of just these `old` lines.
    """
    origins = _origins(old, new, is_one_edit)
    typed = []
    for position, line in enumerate(new):
        origin = origins.get(position)
        if origin and origin.visible == line.typed:
            typed.append(origin.typed)
        else:
            typed.append(_carried(origin.remarks if origin else [], line))
    return typed


def _carried(earlier: list[Remark], line: _Line) -> str:
    """The text of `line`, with those `earlier` remarks for which it has no replacement."""
    remarks = updated_remarks(earlier, line.remarks)
    is_complete = set(remarks) == set(line.remarks) and all(remark.text for remark in remarks)
    if is_complete:
        return line.typed
    return with_remarks(line.visible, remarks)


def _origins(old: list[_Line], new: list[_Line], is_one_edit: bool) -> dict[int, _Line]:
    """The old line that each new line came from, by the new line's position.

    Lines with the same words are paired first, and then the most similar ones. With `is_one_edit`,
    any shared word is enough, and a single line that replaces a single line needs none.
    """
    unpaired: dict[str, list[_Line]] = {}
    for line in old:
        if line.words:
            unpaired.setdefault(line.words, []).append(line)
    origins = {}
    added = {}
    for position, line in enumerate(new):
        if unpaired.get(line.words):
            origins[position] = unpaired[line.words].pop(0)
        elif line.words:
            added[position] = line

    removed = [line for lines in unpaired.values() for line in lines]
    if is_one_edit and len(removed) == len(added) == 1:
        return origins | dict(zip(added, removed))
    with_remarks_to_keep = [line for line in removed if line.remarks]
    threshold = 0.01 if is_one_edit else _MIN_SIMILARITY
    return origins | _most_similar(with_remarks_to_keep, added, threshold)


def _most_similar(old: list[_Line], new: dict[int, _Line], threshold: float) -> dict[int, _Line]:
    """Pair `new` lines, given by position, with `old` ones, from the most similar pair down.

    Returns the old line for each position. A pair that is less similar than `threshold`, on a scale
    from 0 to 1, is not made.
    """
    if len(old) * len(new) > _MAX_COMPARISONS:
        return {}
    pairs = []
    for old_position, old_line in enumerate(old):
        for position, line in new.items():
            score = similarity(old_line.words, line.words)
            if score >= threshold:
                pairs.append((-score, position, old_position))
    chosen: dict[int, int] = {}
    for _, position, old_position in sorted(pairs):
        if position not in chosen and old_position not in chosen.values():
            chosen[position] = old_position
    return {position: old[old_position] for position, old_position in chosen.items()}
