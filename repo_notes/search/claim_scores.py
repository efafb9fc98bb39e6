"""Scoring single claims against a query, and telling where the matches turn weak.

A score is BM25's, in units of one use of a word that only that claim has. So the same limits serve
for a handful of claims and for thousands.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from repo_notes.search.query import Query
from repo_notes.search.scoring import Hit

HALF_SCORE_USES = 1.2  # each further use of a word adds less (BM25's k1)
LENGTH_PENALTY = 0.5  # how much a use is discounted in a long claim (BM25's b)
SYNONYM_WEIGHT = 0.7  # for a word of the query that a claim has only as a synonym
CONTEXT_USES = 0.2  # a word in the claim's headings, or its note's name or description
NOTE_WEIGHT = 0.1  # of the query's words that any claim of the same note has
NAMED_WEIGHT = 0.8  # gained in full if that context holds the whole query, as a short topic's may
UNKNOWN_WORD_RARITY = 0.85  # what a word that no claim has adds to the size of the query

# A claim is a weak match below this share of the best one's score, or below the floor:
# FLOOR * (the size of the query) ** FLOOR_EXPONENT, since a longer query matches more by chance.
MIN_SHARE_OF_BEST = 0.38
SHARE_PER_CLAIM_TAKEN = 0.007  # the share rises, since many claims give many chance matches
FLOOR = 0.26
FLOOR_EXPONENT = 0.7
MAX_FLOOR_SHARE_OF_BEST = 0.85  # when the notes cover the query, its best claims always count
LENIENCY_WITHOUT_SEARCH_WORDS = 0.85  # such a claim has fewer words to match


class ClaimHit(NamedTuple):
    """A claim that matches a query: its section, its line numbers in the note's body, its score."""

    hit: Hit
    numbers: range
    score: float


class _Candidate(NamedTuple):
    """A claim to score. `uses` counts the words in it that the query has, or has as synonyms."""

    hit: Hit
    numbers: range
    size: int  # in words
    uses: Counter[str]
    context: set[str]  # the query's words in its headings, and its note's name and description
    has_search_words: bool


def strong_claims(
    query: Query, sections: Iterable[Hit], is_covered: bool, other_claims: int = 0
) -> list[ClaimHit]:
    """The claims in these sections that match `query` well enough to show, best first.

    `sections` are all those of the likeliest notes, matching or not. `is_covered` says that the
    notes are known to be about the query. `other_claims` counts those in other notes that are known
    to have no word of it.
    """
    claims = _read_claims(query, sections)
    if not claims:
        return []
    scorer = _Scorer(query, claims, len(claims) + other_claims)
    scores = [scorer.score(claim) for claim in claims]
    best = max(scores)
    floor = FLOOR * scorer.query_size**FLOOR_EXPONENT
    if is_covered:
        floor = min(floor, MAX_FLOOR_SHARE_OF_BEST * best)

    def strength(position: int) -> float:
        leniency = 1 if claims[position].has_search_words else LENIENCY_WITHOUT_SEARCH_WORDS
        return scores[position] / leniency

    strong: list[ClaimHit] = []
    for position in sorted(range(len(claims)), key=strength, reverse=True):
        share = min(MIN_SHARE_OF_BEST + SHARE_PER_CLAIM_TAKEN * len(strong), 1)
        if not scores[position] or strength(position) < max(share * best, floor):
            break
        claim = claims[position]
        strong.append(ClaimHit(claim.hit, claim.numbers, scores[position]))
    return sorted(strong, key=lambda found: -found.score)


def _read_claims(query: Query, sections: Iterable[Hit]) -> list[_Candidate]:
    wanted = set(query.weights).union(*query.synonyms.values())
    claims = []
    for hit in sections:
        section = hit.section
        headings = f"{section.heading} {section.parent_headings}".split()
        context = hit.named.union(query.weights.keys() & headings)
        for start, end, has_search_words in section.claims:
            words = " ".join(hit.terms.lines[start:end]).split()
            uses = Counter(filter(wanted.__contains__, words))
            claims.append(
                _Candidate(hit, range(start, end), len(words), uses, context, has_search_words)
            )
    return claims


class _Scorer:
    """Scores each of `claims`, weighing a word by how few have it, of `total` claims in all."""

    def __init__(self, query: Query, claims: list[_Candidate], total: int) -> None:
        self._query = query
        self._mean_size = max(sum(claim.size for claim in claims) / len(claims), 1)
        holders = Counter(word for claim in claims for word in claim.uses)
        self._rarity = {word: _rarity(count, total) for word, count in holders.items()}
        self._values = {}  # of each word of the query
        for word, weight in query.weights.items():
            self._values[word] = weight * self._rarity.get(word, UNKNOWN_WORD_RARITY)
        self.query_size = math.fsum(self._values.values())

        words_of_note: dict[tuple[object, str], set[str]] = {}
        for claim in claims:
            words = words_of_note.setdefault(_note_of(claim), set())
            words.update(claim.context, claim.uses.keys() & query.weights)
        self._note_scores = {note: self._value_of(words) for note, words in words_of_note.items()}

    def score(self, claim: _Candidate) -> float:
        """How well `claim` matches the query; 0 if neither it nor its context has a word of it."""
        if not claim.uses and not claim.context:
            return 0
        length = 1 - LENGTH_PENALTY + LENGTH_PENALTY * claim.size / self._mean_size
        score = NOTE_WEIGHT * self._note_scores[_note_of(claim)]
        for word, value in self._values.items():
            uses = claim.uses[word] / length + CONTEXT_USES * (word in claim.context)
            score += max(value * _saturated(uses), self._by_synonym(word, claim, length))
        in_context = self._value_of(claim.context)
        return score + NAMED_WEIGHT * in_context * (in_context / self.query_size) ** 2

    def _by_synonym(self, word: str, claim: _Candidate, length: float) -> float:
        """What the best synonym of a query `word` in `claim` earns; never more than it would."""
        best = 0.0
        for synonym in claim.uses.keys() & self._query.synonyms.get(word, ()):
            value = min(self._values[word], self._query.weights[word] * self._rarity[synonym])
            best = max(best, SYNONYM_WEIGHT * value * _saturated(claim.uses[synonym] / length))
        return best

    def _value_of(self, words: Iterable[str]) -> float:
        return math.fsum(self._values[word] for word in words)


def _note_of(claim: _Candidate) -> tuple[object, str]:
    return claim.hit.source, claim.hit.terms.path


def _rarity(holders: int, total: int) -> float:
    """BM25's weight for a word that this many of `total` claims have, as 1 for a single claim."""
    return math.log((total + 1) / (holders + 0.5)) / math.log((total + 1) / 1.5)


def _saturated(uses: float) -> float:
    """What so many uses of a word count for: 1 for one use, and less for each further one."""
    return uses * (HALF_SCORE_USES + 1) / (uses + HALF_SCORE_USES)
