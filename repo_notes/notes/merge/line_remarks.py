"""Three-way merge of hidden remarks, onto a body that was merged without them. They never clash."""

from __future__ import annotations

from repo_notes.notes.merge.line_matching import line_origins
from repo_notes.notes.merge.remarked_lines import BodyLine, read_lines, remarks_of
from repo_notes.notes.merge.three_way import both_changed, changed_one
from repo_notes.notes.outline import join_lines
from repo_notes.notes.remarks import EVIDENCE, Remark

# The lines of one version that each merged line came from, by the merged line's position.
_Origins = dict[int, list[BodyLine]]


def with_merged_remarks(merged: str, base: str, first: str, second: str) -> str:
    """The body `merged`, with the remarks that its lines have in `first` and `second`.

    Those are two edited versions of `base`, and `merged` is the merge of their visible text.
    """
    if "<!--" not in first and "<!--" not in second:
        return merged
    lines = read_lines(merged)
    base_lines = read_lines(base)
    first_lines = read_lines(first)
    second_lines = read_lines(second)
    in_base = line_origins(base_lines, lines)
    in_first = line_origins(first_lines, lines)
    in_second = line_origins(second_lines, lines)
    # A line that one side reworded in full can still be traced through the remarks that it kept.
    _add_through(in_base, base_lines, in_first, first_lines)
    _add_through(in_base, base_lines, in_second, second_lines)
    _add_through(in_first, first_lines, in_base, base_lines)
    _add_through(in_second, second_lines, in_base, base_lines)

    texts = []
    earlier_texts: dict[str, str] = {}  # by visible text
    for position, line in enumerate(lines):
        one = in_first.get(position, [])
        other = in_second.get(position, [])
        if one or other:
            text = _merged_line(line, in_base.get(position, []), one, other)
            earlier_texts[line.visible] = text
        elif line.is_code:
            text = line.typed
        else:
            # A clash repeats the lines that both versions of a block share. Either may be kept.
            text = earlier_texts.get(line.visible, line.typed)
        texts.append(text)
    is_changed = texts != [line.typed for line in lines]
    return join_lines(texts) if is_changed else merged


def _add_through(
    origins: _Origins, version: list[BodyLine], known: _Origins, known_version: list[BodyLine]
) -> None:
    """Add to `origins`, which are in `version`, by way of those `known` in another version.

    A merged line with no origin gets the unused lines of `version` that match its known ones.
    """
    used = {line.number for lines in origins.values() for line in lines}
    matches = {}
    for position, lines in line_origins(version, known_version).items():
        unused = [line for line in lines if line.number not in used]
        matches[known_version[position].number] = unused
    for position, lines in known.items():
        if not origins.get(position):
            origins[position] = [match for line in lines for match in matches.get(line.number, [])]


def _merged_line(
    line: BodyLine, base: list[BodyLine], first: list[BodyLine], second: list[BodyLine]
) -> str:
    """The text of the merged `line` with its remarks, given the lines that it was in each version.

    A list is empty if that version lacks the line.
    """
    if first and second:
        remarks = _merged_remarks(remarks_of(base), remarks_of(first), remarks_of(second))
    else:
        remarks = remarks_of(first or second)
    for origin in first + second:
        is_same_line = origin.visible == line.visible and origin.is_code == line.is_code
        if is_same_line and origin.remarks == remarks:
            return origin.typed
    return line.text_with(remarks)


def _merged_remarks(base: list[Remark], first: list[Remark], second: list[Remark]) -> list[Remark]:
    """One line's remarks, with all that either side added and none that either side removed."""
    if not both_changed(base, first, second):
        return changed_one(base, first, second)
    removed = [remark for remark in base if remark not in first or remark not in second]
    kept = [remark for remark in dict.fromkeys(first + second) if remark not in removed]
    return sorted(kept, key=lambda remark: remark.kind != EVIDENCE)
