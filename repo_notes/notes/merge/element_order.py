"""One order for a sequence in which two sides each added and moved elements.

Elements are given as ids, which are never empty and never repeat within a version.
"""

from __future__ import annotations

from difflib import SequenceMatcher

# Stand-ins for an id, for the places that no element marks.
_START = ""
_END = ""


def merged_order(
    base: list[str], first: list[str], second: list[str], depths: dict[str, int]
) -> list[str]:
    """One order for the ids in `first` and `second`, two edited versions of the list `base`.

    Each id that either holds appears once, and both sides' additions and moves apply. `depths` says
    how deeply each of those ids is nested, such as a heading's level. Of two additions at one
    place, the deeper goes first because it continues what stands above, as a subsection does.
    """
    first_runs = _inserted_runs(base, first)
    second_runs = _inserted_runs(base, second)
    in_place = {*first, *second}
    for run in (*first_runs.values(), *second_runs.values()):
        in_place.difference_update(run)

    order = []
    for anchor in (_START, *base):
        if anchor in in_place:
            order.append(anchor)
        order += _merge_runs(first_runs.get(anchor, []), second_runs.get(anchor, []), depths)
    return list(dict.fromkeys(order))  # what the sides put at two places stays at the earlier


def _inserted_runs(base: list[str], side: list[str]) -> dict[str, list[str]]:
    """The ids that `side` added to `base` or moved, grouped by the unmoved id that they follow.

    From `a b` to `a x y b` that is `{a: [x, y]}`. Those at the very start are under `_START`.
    """
    unmoved = set()
    for match in SequenceMatcher(None, base, side, autojunk=False).get_matching_blocks():
        unmoved.update(base[match.a : match.a + match.size])

    runs: dict[str, list[str]] = {}
    anchor = _START
    for id_ in side:
        if id_ in unmoved:
            anchor = id_
        else:
            runs.setdefault(anchor, []).append(id_)
    return runs


def _merge_runs(first: list[str], second: list[str], depths: dict[str, int]) -> list[str]:
    """Join two lists of ids that the two sides of a merge inserted at the same place.

    An id that both hold appears once, after what precedes it in either: `a s b` and `c s d` give
    `a c s b d`. The ids of `first` lead, unless those of `second` start with one that is nested
    deeper, according to `depths`.
    """
    if not first or not second:
        return first or second
    shared = set(first) & set(second)
    first_stretches = _stretches_before(shared, first)
    second_stretches = _stretches_before(shared, second)

    order = []
    for shared_id, leading in first_stretches.items():
        trailing = second_stretches[shared_id]
        if leading and trailing and depths[trailing[0]] > depths[leading[0]]:
            leading, trailing = trailing, leading
        order += leading + trailing
        if shared_id != _END:
            order.append(shared_id)
    return order


def _stretches_before(shared: set[str], run: list[str]) -> dict[str, list[str]]:
    """Split the list `run` at its `shared` ids, and map each of those to the ids just before it.

    The ids after the last one go under `_END`: `a s b` gives `{s: [a], _END: [b]}`.
    """
    stretches = {}
    stretch: list[str] = []
    for id_ in run:
        if id_ in shared:
            stretches[id_] = stretch
            stretch = []
        else:
            stretch.append(id_)
    stretches[_END] = stretch
    return stretches
