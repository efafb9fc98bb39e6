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
    """Every id that either side holds, once, with both sides' additions and moves.

    `depths` has the depth of each of those ids. Of two additions at one place, the deeper goes
    first because it continues what stands above, as a subsection does.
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
    """Each run of ids that `side` added or moved, by its anchor: the unmoved id that it follows."""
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
    """One run from two that were inserted at the same place.

    An id that both hold appears once, after what precedes it in either: `a s b` and `c s d` give
    `a c s b d`.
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
    """`run` cut at the `shared` ids: the ids just before each of them, and those before `_END`."""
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
