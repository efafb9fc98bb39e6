"""Which sections and claims answer a query, and whether the notes cover it at all."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from repo_notes.notes.wording import first_few
from repo_notes.search.claim_scores import ClaimHit, strong_claims
from repo_notes.search.coverage import is_covered, unmatched_words
from repo_notes.search.index import Index
from repo_notes.search.query import Query, parse_query
from repo_notes.search.scoring import Hit, WeightedQuery, score_sections

# A term weighs more the fewer notes hold it. The exponent is below 1 to weaken that, since one
# rare word is more often chance than the subject.
RARITY_EXPONENT = 0.8
CANDIDATE_NOTES = 30  # how many notes of each index are scored in full
MAX_CANDIDATE_TERMS = 32  # only the query's heaviest terms are used to pick those notes
MAX_PHRASES = 12  # only its heaviest pairs of adjacent terms are looked for side by side
COVERAGE_SECTIONS = 20  # how many of the best sections decide whether the query is covered

_MAX_UNMATCHED_LISTED = 10
_MAX_UNMATCHED_CHARS = 40


class Ranking(NamedTuple):
    """The note sections that match a search query, and whether the notes are about it at all."""

    hits: list[Hit]  # best first
    unmatched: list[str]  # the query's words that no note holds
    covered: bool  # whether the notes are about the query, and do not just share words with it
    shares: dict[str, float]  # how much of the query each of its terms is
    claims: list[ClaimHit]  # the single claims that match well, best first
    shows_prose: bool  # whether the sections match well enough to show those that are prose


def rank(indexes: Sequence[Index], text: str, min_notes: int = 0) -> Ranking:
    """Rank the note sections that match the query `text`, across all of `indexes` together.

    Only the most promising notes of each index are scored: `CANDIDATE_NOTES` of them, or
    `min_notes` if that is more.
    """
    query = parse_query(text)
    if not query.weights and text.strip():
        return _rank_symbols(indexes, text)
    counts_by_index = {index: index.note_counts(query.weights) for index in indexes}
    note_counts: Counter[str] = Counter()
    for counts in counts_by_index.values():
        note_counts.update(counts)
    weighted = _weigh(query, note_counts, indexes)

    sections: list[Hit] = []
    other_claims = 0
    for index, counts in counts_by_index.items():
        heaviest_first = sorted(counts, key=lambda term: weighted.shares[term], reverse=True)
        terms = heaviest_first[:MAX_CANDIDATE_TERMS]
        limit = max(min_notes, CANDIDATE_NOTES)
        paths = _candidates(index, terms, query, limit)
        scored = [
            hit for path in paths for hit in score_sections(index, index.terms(path), weighted)
        ]
        if len(paths) < limit:  # so the other notes have no word of the query
            other_claims += index.claim_count() - sum(len(hit.section.claims) for hit in scored)
        sections += scored
    hits = _best_first(sections)

    total_notes = sum(len(index.paths) for index in indexes)
    covered = is_covered(query, note_counts, total_notes, hits[:COVERAGE_SECTIONS])
    claims = strong_claims(query, sections, covered, other_claims)
    unmatched = unmatched_words(query, note_counts)
    return Ranking(hits, unmatched, covered or bool(claims), weighted.shares, claims, covered)


def _candidates(index: Index, terms: list[str], query: Query, limit: int) -> list[str]:
    """Up to `limit` notes to score: those with the query's `terms`, then with their synonyms."""
    paths = index.candidates(terms, limit)
    if len(paths) < min(limit, len(index.paths)):
        synonyms = sorted(set().union(*query.synonyms.values()))
        paths += index.candidates(synonyms, limit)
    return list(dict.fromkeys(paths))[:limit]


def _best_first(sections: list[Hit]) -> list[Hit]:
    """The sections that match at all, the best first."""
    return sorted((hit for hit in sections if hit.score), key=lambda hit: -hit.score)


def _rank_symbols(indexes: Sequence[Index], text: str) -> Ranking:
    """Rank the sections for a query that has no letter or digit, such as `=>`.

    The index holds only words, so its pieces are looked for as they are typed.
    """
    symbols = list(dict.fromkeys(text.split()))[:MAX_CANDIDATE_TERMS]
    query = Query(dict.fromkeys(symbols, 1.0), [], [], set(), {})
    weighted = _weigh(query, dict.fromkeys(symbols, 1), indexes)
    sections: list[Hit] = []
    for index in indexes:
        for path, lines in index.lines_with(symbols, CANDIDATE_NOTES).items():
            sections += score_sections(index, index.terms(path)._replace(lines=lines), weighted)
    hits = _best_first(sections)
    claims = strong_claims(query, sections, bool(hits))
    return Ranking(hits, [], bool(hits), weighted.shares, claims, bool(hits))


def best_hit_per_note(hits: list[Hit]) -> list[Hit]:
    """The best matching section of each note. `hits` must be best first, and so is the result."""
    best: dict[tuple[Index, str], Hit] = {}
    for hit in hits:
        best.setdefault((hit.source, hit.terms.path), hit)
    return list(best.values())


def unmatched_notice(words: list[str]) -> list[str]:
    """A list of one line, "No note has: a, b.", for these query words; empty if there are none."""
    if not words:
        return []
    shortened = [word[:_MAX_UNMATCHED_CHARS] for word in words]
    return [f"No note has: {first_few(shortened, _MAX_UNMATCHED_LISTED)}."]


def _weigh(query: Query, note_counts: dict[str, int], indexes: Sequence[Index]) -> WeightedQuery:
    """Prepare `query` for scoring, by giving each stemmed word a share of it. They add up to 1.

    A word's share grows with its weight in the query, and the fewer notes hold it by `note_counts`.
    A word that is not in `note_counts` gets none. `indexes` give the mean size of a note and a
    section.
    """
    total_notes, total_sections, total_terms = _totals(indexes)
    weights = {}
    for term, count in note_counts.items():
        rarity = math.log(1 + total_notes / count) ** RARITY_EXPONENT
        weights[term] = query.weights[term] * rarity
    total_weight = sum(weights.values())
    shares = {term: weight / total_weight for term, weight in weights.items()}
    return WeightedQuery(
        shares=shares,
        pairs=_heaviest_pairs(query.pairs, shares),
        mean_note_size=total_terms / total_notes,
        mean_section_size=total_terms / total_sections,
    )


def _totals(indexes: Sequence[Index]) -> tuple[int, int, int]:
    """The numbers of notes, sections and indexed words in all; each at least 1, to divide by."""
    total_notes = total_sections = total_terms = 0
    for index in indexes:
        notes, sections, terms = index.totals()
        total_notes += notes
        total_sections += sections
        total_terms += terms
    return max(total_notes, 1), max(total_sections, 1), max(total_terms, 1)


def _heaviest_pairs(
    pairs: list[tuple[str, str]], shares: dict[str, float]
) -> list[tuple[str, str]]:
    """The `MAX_PHRASES` most important of these pairs of adjacent query words, best first.

    `shares` has the importance of each stemmed word that some note holds, and a pair's is their
    sum. A pair with any other word is left out.
    """
    weights = {}
    for first, second in pairs:
        if first in shares and second in shares:
            weights[first, second] = shares[first] + shares[second]
    heaviest_first = sorted(weights, key=lambda pair: weights[pair], reverse=True)
    return heaviest_first[:MAX_PHRASES]
