"""Finding what became of each line of a body in another version, so its remarks can follow."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from difflib import SequenceMatcher
from itertools import product

from repo_notes.notes.list_items import MARKER
from repo_notes.notes.merge.alignment import MIN_SIMILARITY, is_similar, similarity, words_in
from repo_notes.notes.merge.remarked_lines import BodyLine

_MAX_COMPARISONS = 50_000
_MAX_SHORT_RUN = 3  # among more lines than this, a shared word says too little
_ANY_SHARED_WORD = 0.01  # as a similarity
_MIN_TELLING_LENGTH = 4  # unrelated lines share shorter words, such as "the" and "is"
_STARTS_ITEM_OR_ROW = re.compile(rf"\s*(?:{MARKER}\s|[|#])")


def line_origins(
    old: list[BodyLine], new: list[BodyLine], is_one_edit: bool = False
) -> dict[int, list[BodyLine]]:
    """The `old` lines that each `new` line came from, by the new line's position.

    That is one line, or several if a text was wrapped anew. Added and blank lines are left out.
    `is_one_edit` says that `new` was typed as the replacement of just these `old` lines. Any shared
    word is then enough, and a single line that replaces a single line needs none.
    """
    matching = _Matching(old, new)
    matching.pair_unchanged()
    matching.pair_equal(_claim_under_heading)
    matching.pair_equal(lambda line: line.claim)
    if is_one_edit:
        matching.pair_if_one_is_left()
    matching.pair_similar(_ANY_SHARED_WORD if is_one_edit else MIN_SIMILARITY)
    matching.pair_equal(lambda line: tuple(line.remarks))  # a rewording that kept its remarks
    matching.pair_in_place(upwards=False)
    matching.pair_in_place(upwards=True)
    matching.add_rewrapped()

    origins = {}
    for position, old_positions in matching.origins.items():
        origins[position] = [old[old_position] for old_position in sorted(old_positions)]
    return origins


class _Matching:
    """Pairs the lines of two versions in steps. Each step works on what earlier ones left.

    `origins` maps the position of a new line to the positions of the old lines that it came from.
    """

    def __init__(self, old: list[BodyLine], new: list[BodyLine]) -> None:
        self.origins: dict[int, list[int]] = {}
        self._old = old
        self._new = new
        self._removed = {position: line for position, line in enumerate(old) if line.claim}
        self._added = {position: line for position, line in enumerate(new) if line.claim}

    def pair_unchanged(self) -> None:
        """Pair the lines that kept their words, their heading and their order."""
        old_positions = list(self._removed)
        new_positions = list(self._added)
        old_keys = [_claim_under_heading(line) for line in self._removed.values()]
        new_keys = [_claim_under_heading(line) for line in self._added.values()]
        for match in SequenceMatcher(None, old_keys, new_keys).get_matching_blocks():
            for offset in range(match.size):
                self._pair(old_positions[match.a + offset], new_positions[match.b + offset])

    def pair_equal(self, key: Callable[[BodyLine], Hashable]) -> None:
        """Pair lines for which `key` gives the same value, unless that value is empty."""
        by_key: dict[Hashable, list[int]] = {}
        for old_position, line in self._removed.items():
            by_key.setdefault(key(line), []).append(old_position)
        for position, line in list(self._added.items()):
            if key(line) and by_key.get(key(line)):
                self._pair(by_key[key(line)].pop(0), position)

    def pair_if_one_is_left(self) -> None:
        """Pair the remaining lines if there is exactly one in each version."""
        if len(self._removed) == len(self._added) == 1:
            self._pair(min(self._removed), min(self._added))

    def pair_similar(self, threshold: float) -> None:
        """Pair lines from the most similar down to `threshold`, on a scale from 0 to 1."""
        removed = self._removed
        if len(removed) * len(self._added) > _MAX_COMPARISONS:
            removed = {position: line for position, line in removed.items() if line.remarks}
        if len(removed) * len(self._added) > _MAX_COMPARISONS:
            return
        self._pair_most_similar(product(removed, self._added), threshold)

    def pair_in_place(self, upwards: bool) -> None:
        """Pair lines that follow the same paired line or, with `upwards`, come before it.

        A line that has nothing to do with the one whose place it took stays unpaired.
        """
        successors = {origins[0]: position for position, origins in self.origins.items()}
        paired = {position: position for position in self.origins}
        old_runs = _runs_by_neighbour(self._removed, successors, upwards)
        new_runs = _runs_by_neighbour(self._added, paired, upwards)
        candidates: list[tuple[int, int]] = []
        for neighbour, old_run in old_runs.items():
            new_run = new_runs.get(neighbour, [])
            if max(len(old_run), len(new_run)) <= _MAX_SHORT_RUN:
                candidates += product(old_run, new_run)
            elif len(old_run) == len(new_run):
                candidates += zip(old_run, new_run)
        rewordings = []
        for old_position, position in candidates:
            if _may_be_rewording(self._old[old_position], self._new[position]):
                rewordings.append((old_position, position))
        self._pair_most_similar(rewordings, threshold=0)

    def add_rewrapped(self) -> None:
        """Add each remaining old line with remarks to the new line that took over its words.

        That happens when the lines of a paragraph or list item are joined or wrapped anew.
        """
        removed = {position: line for position, line in self._removed.items() if line.remarks}
        changed = [position for position in range(len(self._new)) if self._is_changed(position)]
        if not changed or len(removed) * len(changed) > _MAX_COMPARISONS:
            return
        for old_position, line in removed.items():
            share, position = max((self._share_taken(line, other), other) for other in changed)
            if share >= MIN_SIMILARITY:
                self._pair(old_position, position)

    def _pair_most_similar(self, candidates: Iterable[tuple[int, int]], threshold: float) -> None:
        """Pair these (old, new) positions, from the most similar lines down to `threshold`."""
        pairs = []
        for old_position, position in candidates:
            score = similarity(self._old[old_position].claim, self._new[position].claim)
            if score >= threshold:
                pairs.append((-score, position, old_position))
        for _, position, old_position in sorted(pairs):
            if old_position in self._removed and position in self._added:
                self._pair(old_position, position)

    def _is_changed(self, position: int) -> bool:
        """Whether the new line at `position` was added or reworded."""
        if position not in self.origins:
            return position in self._added
        origin = self._old[self.origins[position][0]]
        return origin.claim != self._new[position].claim

    def _share_taken(self, old_line: BodyLine, position: int) -> float:
        """The share of the words of `old_line` that the new line at `position` gained, 0 to 1.

        It is 0 unless the two are in versions of one paragraph or list item.
        """
        line = self._new[position]
        words = words_in(old_line.claim)
        for origin in self.origins.get(position, []):
            words -= words_in(self._old[origin].claim)
        taken = words & words_in(line.claim)
        is_wrapped = old_line.passage != old_line.claim or line.passage != line.claim
        if taken and is_wrapped and is_similar(old_line.passage, line.passage):
            return len(taken) / len(words)
        return 0

    def _pair(self, old_position: int, position: int) -> None:
        self.origins.setdefault(position, []).append(old_position)
        self._removed.pop(old_position)
        self._added.pop(position, None)


def _runs_by_neighbour(
    unpaired: Iterable[int], paired: dict[int, int], upwards: bool
) -> dict[int | None, list[int]]:
    """Group one version's `unpaired` positions by the paired line above them, or `upwards`, below.

    `paired` maps each paired line's position to that in the new version, which is the group's key.
    The key is None where there is no such line.
    """
    runs: dict[int | None, list[int]] = {}
    neighbour = None
    for position in sorted([*unpaired, *paired], reverse=upwards):
        if position in paired:
            neighbour = paired[position]
        else:
            runs.setdefault(neighbour, []).append(position)
    return runs


def _claim_under_heading(line: BodyLine) -> tuple[str, str]:
    """A key for a line that tells it from one with the same words in another section."""
    return line.heading, line.claim


def _may_be_rewording(old: BodyLine, new: BodyLine) -> bool:
    """Whether `new`, which stands where `old` stood, is about the same thing.

    It is if they share a telling word. So are two headings, two table rows with the same first
    cell, and two lines that continue much the same paragraph or list item.
    """
    shared = words_in(old.claim) & words_in(new.claim)
    if any(len(word) >= _MIN_TELLING_LENGTH for word in shared):
        return True
    if old.claim.startswith("#") and new.claim.startswith("#"):
        return True
    if old.claim.startswith("|") and new.claim.startswith("|"):
        return old.claim.split("|")[1].strip() == new.claim.split("|")[1].strip()
    if _STARTS_ITEM_OR_ROW.match(old.visible) or _STARTS_ITEM_OR_ROW.match(new.visible):
        return False
    return is_similar(old.passage, new.passage)
