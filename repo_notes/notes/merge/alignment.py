"""Which parts of three versions of a sequence are the same part, and the merged order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

_MAX_COMPARISONS = 100_000


class Element(NamedTuple):
    """A section, block, line or front-matter entry. Parts with one key are one part."""

    key: str
    text: str
    kind: str = ""
    gap: str = ""  # the blank lines before it
    depth: int = 0  # of two additions at one place, the deeper continues what stands above


class Versions(NamedTuple):
    """One part in each version that has it, and its position there."""

    base: Element | None
    first: Element | None
    second: Element | None
    places: tuple[int | None, ...]


def is_similar(one: str, other: str) -> bool:
    return _likeness(_words(one), _words(other)) >= 0.5


def align(
    base: Sequence[Element], first: Sequence[Element], second: Sequence[Element], *, rewrites: str
) -> list[Versions]:
    """Every part that either side holds, in an order that respects both.

    `rewrites` says when a part with a new key is an old part rewritten: "never", when the two are
    "similar", or also when it merely stands "in place" of the old one.
    """
    names = [list(map(str, range(len(base))))]
    names += [_names(base, side, rewrites) for side in (first, second)]
    places = [{name: place for place, name in enumerate(version)} for version in names]
    depths = {name: part.depth for name, part in zip(names[1] + names[2], [*first, *second])}
    found = []
    for name in _merged_order(names[0], names[1], names[2], depths):
        at = tuple(version.get(name) for version in places)
        old, one, other = (
            None if place is None else parts[place]
            for parts, place in zip((base, first, second), at)
        )
        found.append(Versions(old, one, other, at))
    return found


def _names(base: Sequence[Element], side: Sequence[Element], rewrites: str) -> list[str]:
    """Each part's position in `base`, or a name that both sides would give it."""
    matcher = SequenceMatcher(None, [part.key for part in base], [part.key for part in side])
    origin = {new + i: old + i for old, new, n in matcher.get_matching_blocks() for i in range(n)}
    changes = [change[1:] for change in matcher.get_opcodes() if change[0] != "equal"]
    removed: dict[str, list[int]] = {}
    for old in (old for start, end, _, _ in changes for old in range(start, end)):
        removed.setdefault(base[old].key, []).append(old)
    for new, part in enumerate(side):
        if new not in origin and removed.get(part.key):
            origin[new] = removed[part.key].pop(0)  # moved
    taken = set(origin.values())
    for old_start, old_end, new_start, new_end in changes if rewrites != "never" else ():
        olds = {i: base[i] for i in range(old_start, old_end) if i not in taken}
        news = {i: side[i] for i in range(new_start, new_end) if i not in origin}
        origin.update(_rewritten(olds, news, in_place=rewrites == "in place"))
    seen: Counter[str] = Counter()
    names = []
    for new, part in enumerate(side):
        seen[part.key] += new not in origin
        names.append(str(origin[new]) if new in origin else f"+{seen[part.key]} {part.key}")
    return names


def _rewritten(
    olds: dict[int, Element], news: dict[int, Element], in_place: bool
) -> dict[int, int]:
    pairs = {}
    if len(olds) * len(news) <= _MAX_COMPARISONS:
        words = {part.text: _words(part.text) for part in (*olds.values(), *news.values())}
        scores = (
            (-_likeness(words[olds[old].text], words[news[new].text]), old, new)
            for old, new in product(olds, news)
        )
        for score, old, new in sorted(scores):
            if score <= -0.5 and old in olds and new in news:
                pairs[new] = old
                del olds[old], news[new]
    return {**pairs, **dict(zip(news, olds) if in_place else ())}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\u3040-\u9fff]|\w+", text.casefold()))


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _merged_order(
    base: list[str], first: list[str], second: list[str], depths: dict[str, int]
) -> list[str]:
    runs = [_placed_runs(base, side) for side in (first, second)]
    placed = {name for side in runs for run in side.values() for name in run}
    order = []
    for anchor in ("", *base):
        if anchor in depths and anchor not in placed:
            order.append(anchor)
        order += _woven(runs[0].get(anchor, []), runs[1].get(anchor, []), depths)
    return list(dict.fromkeys(order))


def _placed_runs(base: list[str], side: list[str]) -> dict[str, list[str]]:
    """What this side added or moved, by the unmoved part that it follows."""
    blocks = SequenceMatcher(None, base, side, autojunk=False).get_matching_blocks()
    unmoved = {base[old + i] for old, _, size in blocks for i in range(size)}
    runs: dict[str, list[str]] = {}
    anchor = ""
    for name in side:
        if name in unmoved:
            anchor = name
        else:
            runs.setdefault(anchor, []).append(name)
    return runs


def _woven(one: list[str], other: list[str], depths: dict[str, int]) -> list[str]:
    """Two runs at one place. What they share appears once, with what precedes it in either."""
    if not one or not other:
        return one or other
    shared = set(one) & set(other)
    ahead = [_ahead_of_shared(run, shared) for run in (one, other)]
    order = []
    for name in ahead[0]:
        stretches = (stretch for side in ahead if (stretch := side[name]))
        for stretch in sorted(stretches, key=lambda names: -depths[names[0]]):
            order += stretch
        order += [name] if name else []
    return order


def _ahead_of_shared(run: list[str], shared: set[str]) -> dict[str, list[str]]:
    ahead: dict[str, list[str]] = {}
    pending: list[str] = []
    for name in run:
        if name in shared:
            ahead[name], pending = pending, []
        else:
            pending.append(name)
    return {**ahead, "": pending}
