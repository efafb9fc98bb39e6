"""Which blank lines go between the sections or blocks of a merged body."""

from __future__ import annotations

from repo_notes.notes.merge.alignment import Element, Versions
from repo_notes.notes.merge.three_way import changed_one


def gap_at_top(top: Versions) -> str:
    """The blank lines before the first element: those of a side where it is first too."""
    gaps = [_gap_if_first(element) for element in (top.base, top.first, top.second)]
    return _merge_gaps(*gaps) or ""


def gap_between(above: Versions, below: Versions) -> str:
    """The blank lines that a side has between two elements, or else what Markdown needs there."""
    typed_gap = _merge_gaps(
        _gap_if_adjacent(above.base, below.base),
        _gap_if_adjacent(above.first, below.first),
        _gap_if_adjacent(above.second, below.second),
    )
    kind_above = _agreed_kind(above)
    kind_below = _agreed_kind(below)
    if kind_above is None or kind_below is None:
        return "\n"  # a gap that suits a list item, say, would not suit it as a paragraph
    if typed_gap is not None:
        return typed_gap

    usual_gap = below.sides()[0].gap
    if kind_above == "item" and kind_below == "item":
        return min(above.sides()[0].gap, usual_gap)  # a tight list stays tight
    if kind_above == "heading" and kind_below == "item":
        return usual_gap
    return "\n"


def _gap_if_first(element: Element | None) -> str | None:
    if element and element.position == 0:
        return element.gap
    return None


def _gap_if_adjacent(above: Element | None, below: Element | None) -> str | None:
    if above and below and below.position == above.position + 1:
        return below.gap
    return None


def _merge_gaps(base: str | None, first: str | None, second: str | None) -> str | None:
    """The gap of the side that changed it. None stands for a version that has no such gap."""
    if first is None:
        return second
    if second is None:
        return first
    return changed_one(base, first, second)


def _agreed_kind(element: Versions) -> str | None:
    """The element's kind, or None if the two sides differ about it."""
    kinds = {side.kind for side in element.sides()}
    return kinds.pop() if len(kinds) == 1 else None
