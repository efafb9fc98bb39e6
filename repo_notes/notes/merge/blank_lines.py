"""Which blank lines go between the sections or blocks of a merged body."""

from __future__ import annotations

from repo_notes.notes.merge.alignment import Element, Versions
from repo_notes.notes.merge.three_way import changed_one


def gap_at_top(top: Versions) -> str:
    """The blank lines to put above `top`, the first section or block of a merged text.

    They are taken from a side in which it is first too, and are "" if there is no such side.
    """
    gaps = [_gap_if_first(element) for element in (top.base, top.first, top.second)]
    return _merge_gaps(*gaps) or ""


def gap_between(above: Versions, below: Versions) -> str:
    """The blank lines, as text, to put between two sections or blocks that a merge made adjacent.

    They are those of a side in which the two are adjacent too. Failing that, a list keeps its
    spacing and anything else gets one blank line. It is always one if the sides differ on the kind
    of either block.
    """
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
    """The blank lines above `element` if it is the first in its version, or else None."""
    if element and element.position == 0:
        return element.gap
    return None


def _gap_if_adjacent(above: Element | None, below: Element | None) -> str | None:
    """The blank lines between two elements of one version; None unless both exist and adjoin."""
    if above and below and below.position == above.position + 1:
        return below.gap
    return None


def _merge_gaps(base: str | None, first: str | None, second: str | None) -> str | None:
    """Merge the blank lines that three versions have at one place. A change from `base` wins.

    If both sides changed them, `first` wins. None stands for a version that lacks the place: the
    other side's are then used, and the result is None if both sides lack it.
    """
    if first is None:
        return second
    if second is None:
        return first
    return changed_one(base, first, second)


def _agreed_kind(element: Versions) -> str | None:
    """The type of Markdown element, such as "item", that this is in the two versions being merged.

    The base does not count, nor does a version that deleted it. None if the two types differ.
    """
    kinds = {side.kind for side in element.sides()}
    return kinds.pop() if len(kinds) == 1 else None
