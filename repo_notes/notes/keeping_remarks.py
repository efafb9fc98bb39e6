"""Keeping each line's hidden remarks through an edit that was written without sight of them."""

from __future__ import annotations

from collections.abc import Mapping

from repo_notes.notes.editing import replace_once
from repo_notes.notes.merge.line_matching import line_origins
from repo_notes.notes.merge.remarked_lines import BodyLine, read_lines, remarks_of
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notes.remarks import Remark, split_remarks, updated_remarks


def replace_visible(body: str, old: str, new: str) -> str:
    """Replace `old` with `new` in `body`, where `old` may leave out the body's remarks.

    Reworded lines keep their remarks unless `new` gives others, and deleted lines lose them. An
    edit that changes only remarks is made as it is typed. Raises `NotesError` unless `old` occurs
    exactly once.
    """
    lines = read_lines(body)
    if not any(line.remarks for line in lines):
        return replace_once(body, old, new)
    visible_body = join_lines(line.visible for line in lines)
    visible_old = _without_remarks(old)
    changes_only_remarks = visible_old.strip() == _without_remarks(new).strip()
    is_visible = bool(visible_old.strip()) and visible_old.strip() in visible_body
    if not is_visible or (changes_only_remarks and visible_old != old and old.strip() in body):
        return replace_once(body, old, new)

    edited = read_lines(replace_once(visible_body, visible_old, new))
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
    lines = _with_earlier_remarks(read_lines(old_body), read_lines(body), is_one_edit=False)
    return body if lines == split_lines(body) else join_lines(lines)


def dropped_remarks(old_body: str, body: str) -> dict[str, list[Remark]]:
    """The remarks of each line that `old_body` has and `body` lacks, by its visible words."""
    if "<!--" not in old_body:
        return {}
    kept = {line.words for line in read_lines(body)}
    dropped = [line for line in read_lines(old_body) if line.words not in kept]
    return {line.words: line.remarks for line in dropped if line.words and line.remarks}


def add_remarks(body: str, by_words: Mapping[str, list[Remark]]) -> str:
    """`body` with remarks added to its lines. `by_words` is keyed as in `dropped_remarks`."""
    lines = read_lines(body)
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


def _count_equal(old: list[BodyLine], new: list[BodyLine]) -> int:
    """How many lines at the start of `new` are those of `old`, with no remark added."""
    count = 0
    for old_line, new_line in zip(old, new):
        if old_line.visible != new_line.typed:
            break
        count += 1
    return count


def _with_earlier_remarks(old: list[BodyLine], new: list[BodyLine], is_one_edit: bool) -> list[str]:
    """The text of each of the `new` lines, with the remarks of the `old` line that it came from.

    `is_one_edit` says that `new` was typed as the replacement of just these `old` lines.
    """
    origins = line_origins(old, new, is_one_edit)
    typed = []
    for position, line in enumerate(new):
        earlier = origins.get(position, []) if line.words else []
        is_unchanged = len(earlier) == 1 and earlier[0].visible == line.typed
        if is_unchanged and earlier[0].is_code == line.is_code:
            typed.append(earlier[0].typed)
        else:
            typed.append(_carried(remarks_of(earlier), line))
    return typed


def _carried(earlier: list[Remark], line: BodyLine) -> str:
    """The text of `line`, with those `earlier` remarks for which it has no replacement."""
    remarks = updated_remarks(earlier, line.remarks)
    is_complete = set(remarks) == set(line.remarks) and all(remark.text for remark in remarks)
    if is_complete:
        return line.typed
    return line.text_with([remark for remark in remarks if remark.text])
