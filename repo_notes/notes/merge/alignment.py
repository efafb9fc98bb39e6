"""Matching up the elements of three versions of a sequence: a base and two edited sides."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from repo_notes.notes.merge.element_order import merged_order

MIN_SIMILARITY = 0.5
_MAX_COMPARISONS = 100_000  # comparing every old element with every new one is quadratic
# Chinese and Japanese put no spaces between words, so there a character counts as a word.
_WORD = r"[\u3040-\u9fff]|\w+"


class Element(NamedTuple):
    """One unit that a merge compares, as it stands in one version of a note.

    It is a section, a block, a line, or a front-matter key with its value.
    """

    key: str  # elements of two versions that have the same key are the same element
    text: str
    kind: str = ""
    gap: str = ""  # the blank lines before it
    depth: int = 0  # of two additions at one place, the deeper goes first
    position: int = 0  # its index in its version, which `align` fills in


class Versions(NamedTuple):
    """One section, block, line or front-matter key in the three versions that a merge compares.

    `base` is the common ancestor, and `first` and `second` are the two edited sides. Each is None
    if that version lacks the element.
    """

    base: Element | None
    first: Element | None
    second: Element | None

    def texts(self) -> tuple[str, str, str]:
        """The text in the base and on each side, with "" where the element is missing."""
        return (
            self.base.text if self.base else "",
            self.first.text if self.first else "",
            self.second.text if self.second else "",
        )

    def sides(self) -> list[Element]:
        """Whichever of `first` and `second` are not None, in that order. At least one is."""
        return [side for side in (self.first, self.second) if side]


class Rewrites(Enum):
    """When a merge takes an added element for an edit of one removed at the same place.

    Otherwise the two count as a deletion and an unrelated addition.
    """

    NEVER = auto()
    SIMILAR = auto()  # when the two have similar words
    IN_PLACE = auto()  # also when it merely stands where the old one stood


def is_similar(one: str, other: str) -> bool:
    """Whether two texts share at least half of their words, in any order or letter case."""
    return similarity(one, other) >= MIN_SIMILARITY


def similarity(one: str, other: str) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    return _similarity(words_in(one), words_in(other))


def align(
    base: Sequence[Element], first: Sequence[Element], second: Sequence[Element], rewrites: Rewrites
) -> list[Versions]:
    """Match up the elements of `base` and of its two edited versions, `first` and `second`.

    Returns one `Versions` for each element that either side still has, in an order with both sides'
    additions and moves. Elements match when their keys are equal. `rewrites` says when an added one
    also matches one that was removed at the same place.
    """
    in_base = _by_id(base, {position: position for position in range(len(base))})
    in_first = _by_id(first, _origins(base, first, rewrites))
    in_second = _by_id(second, _origins(base, second, rewrites))

    on_either_side = {**in_first, **in_second}
    depths = {id_: element.depth for id_, element in on_either_side.items()}
    order = merged_order(list(in_base), list(in_first), list(in_second), depths)
    return [Versions(in_base.get(id_), in_first.get(id_), in_second.get(id_)) for id_ in order]


def _by_id(version: Sequence[Element], origins: dict[int, int]) -> dict[str, Element]:
    """A version's elements in order, each under an id that is the same in every version.

    `origins` maps an index in `version` to that element's index in the merge's base, which becomes
    its id, such as `3`. An added element's id is a count and its key, such as `+1 Ship it`, so that
    what both sides added gets one id. Each element's `position` is filled in.
    """
    by_id = {}
    times_added: Counter[str] = Counter()
    for position, element in enumerate(version):
        if position in origins:
            id_ = str(origins[position])
        else:
            times_added[element.key] += 1
            id_ = f"+{times_added[element.key]} {element.key}"
        by_id[id_] = element._replace(position=position)
    return by_id


def _origins(
    base: Sequence[Element], side: Sequence[Element], rewrites: Rewrites
) -> dict[int, int]:
    """Map the index of each element in `side`, an edited version, to its index in `base`.

    That covers elements that were kept or moved, and those reworded as far as `rewrites` allows.
    New ones are left out.
    """
    origins, changes = _diff(base, side)
    origins.update(_moves(base, side, changes))
    if rewrites is Rewrites.NEVER:
        return origins

    matched_in_base = set(origins.values())
    for old_range, new_range in changes:
        removed = {old: base[old].text for old in old_range if old not in matched_in_base}
        added = {new: side[new].text for new in new_range if new not in origins}
        origins.update(_rewrites(removed, added, rewrites))
    return origins


def _diff(
    base: Sequence[Element], side: Sequence[Element]
) -> tuple[dict[int, int], list[tuple[range, range]]]:
    """Compare `base` and its edited version `side` by their elements' keys.

    Returns a map from index in `side` to index in `base` for the elements that stayed in place, and
    the changes. A change is a range of `base` and the range of `side` that replaced it. Either
    range may be empty.
    """
    base_keys = [element.key for element in base]
    side_keys = [element.key for element in side]
    matcher = SequenceMatcher(None, base_keys, side_keys)
    origins: dict[int, int] = {}
    changes = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_range = range(old_start, old_end)
        new_range = range(new_start, new_end)
        if tag == "equal":
            origins.update(zip(new_range, old_range))
        else:
            changes.append((old_range, new_range))
    return origins, changes


def _moves(
    base: Sequence[Element], side: Sequence[Element], changes: list[tuple[range, range]]
) -> dict[int, int]:
    """Map the index in `side` to the index in `base`, for each element that `side` moved.

    `changes` pairs each changed range of `base` with the range of `side` that replaced it. An
    element has moved if its key is in both a removed and an added range.
    """
    removed_by_key: dict[str, list[int]] = {}
    for old_range, _ in changes:
        for old in old_range:
            removed_by_key.setdefault(base[old].key, []).append(old)

    origins = {}
    for _, new_range in changes:
        for new in new_range:
            removed = removed_by_key.get(side[new].key)
            if removed:
                origins[new] = removed.pop(0)
    return origins


def _rewrites(removed: dict[int, str], added: dict[int, str], rewrites: Rewrites) -> dict[int, int]:
    """Pair `added` texts with the `removed` texts that they are edits of, as {new: old} indexes.

    `removed` is keyed by index in the base, and `added` by index in the edited version. The most
    similar pair up first. With `Rewrites.IN_PLACE`, the rest then pair up in order.
    """
    origins = {}
    removed = dict(removed)
    added = dict(added)
    for old, new in _similar_pairs(removed, added):
        if old in removed and new in added:
            origins[new] = old
            del removed[old], added[new]
    if rewrites is Rewrites.IN_PLACE:
        origins.update(zip(added, removed))  # what is left pairs up in order
    return origins


def _similar_pairs(removed: dict[int, str], added: dict[int, str]) -> list[tuple[int, int]]:
    """Each (key in `removed`, key in `added`) whose two texts share at least half their words.

    The most similar come first. Empty when there are too many pairs to compare.
    """
    if len(removed) * len(added) > _MAX_COMPARISONS:
        return []
    old_words = {old: words_in(text) for old, text in removed.items()}
    new_words = {new: words_in(text) for new, text in added.items()}
    similarities = {}
    for old, new in product(removed, added):
        score = _similarity(old_words[old], new_words[new])
        if score >= MIN_SIMILARITY:
            similarities[old, new] = score
    return sorted(similarities, key=lambda pair: -similarities[pair])


def words_in(text: str) -> set[str]:
    """The distinct words of `text`, in lower case."""
    return set(re.findall(_WORD, text.casefold()))


def _similarity(one: set[str], other: set[str]) -> float:
    """How alike two sets of words are, from 0 (none shared) to 1 (all): the Dice coefficient."""
    total = len(one) + len(other)
    return 2 * len(one & other) / total if total else 0
