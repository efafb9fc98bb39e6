"""Which sections answer a query, and whether the notes cover it at all."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from repo_notes.notes.wording import some
from repo_notes.search.coverage import is_covered, unmatched_words
from repo_notes.search.index import Index
from repo_notes.search.query import Query, parse_query
from repo_notes.search.scoring import Fit, Wanted, section_fits
from repo_notes.search.tables import NoteTerms, SectionTerms

CANDIDATES = 30  # notes that are scored in full
RARITY = 0.8  # below 1, since one rare word is more often chance than the subject
_PICKING_TERMS = 32
_PHRASES = 12
_WITNESSES = 20  # the best sections, which decide whether the query is covered


class Hit(NamedTuple):
    """A section, by the lines of its note's body."""

    source: Index
    note: NoteTerms
    section: SectionTerms
    score: float


class Ranking(NamedTuple):
    hits: list[Hit]  # best first
    unmatched: list[str]  # the query's words that no note holds
    covered: bool
    shares: dict[str, float]  # how much of the query each of its terms is


def rank(indexes: Sequence[Index], text: str, notes: int = 0) -> Ranking:
    """The sections of at least the best `notes` notes, scored as if the indexes were one."""
    query = parse_query(text)
    counts = [index.note_counts(query.weights) for index in indexes]
    holders: Counter[str] = Counter()
    for count in counts:
        holders.update(count)
    wanted = _weighed(query, holders, indexes)
    scored: list[tuple[Hit, Fit]] = []
    for index, count in zip(indexes, counts):
        picking = sorted(count, key=lambda term: -wanted.shares[term])[:_PICKING_TERMS]
        for note in map(index.terms, index.matching(picking, max(notes, CANDIDATES))):
            fits = section_fits(note, wanted)
            scored += [(Hit(index, note, fit.section, fit.score), fit) for fit in fits]
    scored.sort(key=lambda pair: -pair[0].score)
    total = sum(len(index.paths) for index in indexes)
    covered = is_covered(query, holders, total, (fit for _, fit in scored[:_WITNESSES]))
    hits = [hit for hit, _ in scored]
    return Ranking(hits, unmatched_words(query, holders), covered, wanted.shares)


def best_of_each(hits: list[Hit]) -> list[Hit]:
    """One hit for each note."""
    best: dict[tuple[Index, str], Hit] = {}
    for hit in hits:
        best.setdefault((hit.source, hit.note.path), hit)
    return list(best.values())


def unmatched_remark(words: list[str]) -> list[str]:
    return [f"No note has: {some((word[:40] for word in words), 10)}."] if words else []


def _weighed(query: Query, holders: dict[str, int], indexes: Sequence[Index]) -> Wanted:
    totals = [index.totals() for index in indexes]
    notes, sections, size = (max(1, sum(total[at] for total in totals)) for at in range(3))
    weights = {
        term: query.weights[term] * math.log(1 + notes / count) ** RARITY
        for term, count in holders.items()
    }
    total = sum(weights.values())
    shares = {term: weight / total for term, weight in weights.items()}
    pairs = [pair for pair in query.pairs if pair[0] in shares and pair[1] in shares]
    pairs.sort(key=lambda pair: -shares[pair[0]] - shares[pair[1]])
    return Wanted(shares, pairs[:_PHRASES], size / notes, size / sections)
