"""Whether notes are about a query, or only share some words with it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping

from repo_notes.search.query import Query, Word
from repo_notes.search.scoring import Fit
from repo_notes.search.terms import is_unspaced

SHORT_QUERY = 3  # words
RARE = 2  # notes
COMMON_WEIGHT = 0.35
ABSENT_WEIGHT = 2.0
NAMED = 1.4  # a word in the note's name, against one that a section uses over and over
LENGTH = 0.55  # how fast the evidence must grow with the query
# More notes match more by chance, so the bar rises with their number, up to a point.
BAR_PER_LOG = 0.11
HIGHEST_BAR = 0.42


def unmatched_words(query: Query, holders: Mapping[str, int]) -> list[str]:
    return [word.text for word in query.subjects if not _is_found(word, holders)]


def is_covered(query: Query, holders: Mapping[str, int], notes: int, fits: Iterable[Fit]) -> bool:
    """`holders` says how many of the `notes` hold each term."""
    found = [word for word in query.subjects if _is_found(word, holders)]
    if not query.subjects:
        return False
    if any(_is_identifier(word, holders) for word in found):
        return True
    common = query.everyday | {term for term, count in holders.items() if count > 2 + notes * 0.6}
    if len(query.subjects) <= SHORT_QUERY:
        # A word that no note has is outweighed by two telling words, or by one rare one.
        telling = [word for word in found if not common.issuperset(word.parts)]
        rare = [word for word in telling if min(holders.get(p, 0) for p in word.parts) <= RARE]
        if len(telling) + len(rare) >= 2 * (len(query.subjects) - len(found)):
            return True
    weights = {
        part: (COMMON_WEIGHT if part in common else 1) * (1 if part in holders else ABSENT_WEIGHT)
        for word in query.subjects
        for part in word.parts
    }
    for word in query.subjects:  # PROJ-12 is no evidence for PROJ-99
        if word.text[-1].isdigit() and not _is_found(word, holders):
            weights.update((part, 0) for part in word.parts if part in holders)
    best = max((_evidence(fit, weights) for fit in fits), default=0)
    bar = min(BAR_PER_LOG * math.log(max(notes, 5)), HIGHEST_BAR)
    return best >= bar * math.pow(sum(weights.values()), LENGTH)


def _is_found(word: Word, holders: Mapping[str, int]) -> bool:
    if is_unspaced(word.parts[0]):  # may be a whole sentence, so a third of it will do
        return 3 * sum(term in holders for term in (*word.parts, *word.others)) >= len(word.parts)
    is_joined = len(word.parts) > 1 and word.others[0] in holders
    return is_joined or all(part in holders for part in word.parts)


def _is_identifier(word: Word, holders: Mapping[str, int]) -> bool:
    """A code name or ticket id that a note has whole is no chance match, whatever surrounds it."""
    if len(word.parts) < 2 or not word.text.isascii():
        return False
    return word.others[0] in holders and bool(re.search(r"_|-\d+$|^[a-z]{2,}[A-Z][a-z]", word.text))


def _evidence(fit: Fit, weights: dict[str, float]) -> float:
    used = {term: 0.4 + 0.6 * uses / (uses + 2) for term, uses in fit.uses.items()}
    strengths = {**used, **dict.fromkeys(fit.named, NAMED)}
    return math.fsum(weights.get(term, 0) * strength for term, strength in strengths.items())
