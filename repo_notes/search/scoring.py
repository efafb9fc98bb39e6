"""Scoring one note's sections against a query.

FTS5's own bm25 gives no weight to a word that half the notes hold, which in a handful of notes
is nearly every word. So it only picks the candidates, and they are scored here.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from repo_notes.notes.note import Note
from repo_notes.search.english import GRAMMAR
from repo_notes.search.index import Index
from repo_notes.search.tables import NoteTerms, SectionTerms

# A section's score is a weighted sum of measures that each run from 0 to 1. How much the section
# itself uses the query's terms has the weight 1, and these are the weights of the others.
WHOLE_NOTE_WEIGHT = 1.0  # how much the whole note uses the query's terms
IN_NAME_WEIGHT = 0.7  # how much of the query is in the note's path or title
EXACT_NAME_WEIGHT = 0.9  # how nearly the note's file name or title is the query
IN_DESCRIPTION_WEIGHT = 0.4  # how much of the query is in the note's description
EXACT_HEADING_WEIGHT = 0.6  # how nearly the section's heading is the query
PHRASE_WEIGHT = 0.15  # how much of the query stands side by side in the section too

# A term in a heading counts as this many more uses in the section's text.
HEADING_USES = 2.0  # the section's own heading
PARENT_HEADING_USES = 0.7  # a heading above that

# Each further use of a term adds less. At this many it has half of its full score (BM25's k1).
SECTION_HALF_SCORE_USES = 1.2
NOTE_HALF_SCORE_USES = 4.0

# How much a use is discounted in a long text: 0 is not at all, and 1 in proportion (BM25's b).
SECTION_LENGTH_PENALTY = 0.6
NOTE_LENGTH_PENALTY = 0.1  # little, because a long note holds more answers


class WeightedQuery(NamedTuple):
    """A search query ready for scoring: each stemmed word's importance, and the mean text sizes."""

    shares: dict[str, float]  # how much of the query each term in the notes is; they add up to 1
    pairs: list[tuple[str, str]]  # the terms that stand side by side in the query
    mean_note_size: float  # in terms
    mean_section_size: float


class Hit(NamedTuple):
    """A section of a note that matches a search query, with its score."""

    source: Index
    terms: NoteTerms  # of the note that the section is in
    section: SectionTerms
    score: float
    uses: dict[str, float]  # of each query term, in the section's text and headings
    named: set[str]  # the query's terms in the note's name or description

    def note(self) -> Note:
        return self.source.note(self.terms.path)


def score_sections(index: Index, note: NoteTerms, query: WeightedQuery) -> Iterator[Hit]:
    """Yield each section of a note in `index`, with its score.

    That is 0 unless the section, or the note's name or description, holds a word of the query.
    """
    all_names = " ".join([note.path_terms, *note.names])
    in_name = terms_in(all_names, query.shares)
    in_description = terms_in(note.description, query.shares)
    named = in_name | in_description
    note_score = (
        WHOLE_NOTE_WEIGHT * _whole_note_score(note, query)
        + IN_NAME_WEIGHT * share_of(in_name, query.shares)
        + IN_DESCRIPTION_WEIGHT * share_of(in_description, query.shares)
        + EXACT_NAME_WEIGHT * max(_exactness(name, query) for name in note.names)
    )
    for section in note.sections:
        text = " ".join(note.lines[section.start : section.end])
        uses = _section_uses(text, section, query)
        if uses or named:
            section_score = (
                _score_of_uses(uses, SECTION_HALF_SCORE_USES, query)
                + EXACT_HEADING_WEIGHT * _exactness(section.heading, query)
                + PHRASE_WEIGHT * _phrase_share(text, uses, query)
            )
            yield Hit(index, note, section, note_score + section_score, uses, named)
        else:
            yield Hit(index, note, section, 0, uses, named)


def share_of(terms: Iterable[str], shares: dict[str, float]) -> float:
    """How much of the query the stemmed words `terms` make up together, from 0 to 1.

    `shares` gives the fraction for each word, and must have all of `terms`.
    """
    # They are added in a fixed order, so that rounding never reorders equal notes between runs.
    return sum(sorted([shares[term] for term in terms]))


def terms_in(text: str, shares: dict[str, float]) -> set[str]:
    """The keys of `shares`, a query's stemmed words, that occur in `text`.

    `text` must be stemmed already, with spaces between its words.
    """
    return shares.keys() & text.split()


def by_share(terms: Iterable[str], shares: dict[str, float]) -> list[str]:
    """The stemmed query words `terms`, sorted by their importance in `shares`, highest first."""
    return sorted(terms, key=lambda term: (-shares[term], term))


def _whole_note_score(note: NoteTerms, query: WeightedQuery) -> float:
    """A score from 0 to 1 for how much the note's whole body uses the query's words."""
    text = " ".join(filter(None, note.lines))
    length = _length_factor(text, query.mean_note_size, NOTE_LENGTH_PENALTY)
    return _score_of_uses(_count_uses(text, query), NOTE_HALF_SCORE_USES * length, query)


def _score_of_uses(
    uses: Mapping[str, float], half_score_uses: float, query: WeightedQuery
) -> float:
    """A score from 0 to 1 for a text, from `uses`: how often it holds each stemmed query word.

    Each word adds up to its share of the query. It adds half of that at `half_score_uses` uses, and
    less for each further use.
    """
    return sum(
        [query.shares[term] * count / (count + half_score_uses) for term, count in uses.items()]
    )


def _section_uses(text: str, section: SectionTerms, query: WeightedQuery) -> dict[str, float]:
    """How often a section uses each stemmed query word; those that it lacks are left out.

    `text` is its stemmed words with spaces between. A use counts for less in a long section, and a
    word in its heading, or in a heading above that, gets extra uses.
    """
    length = _length_factor(text, query.mean_section_size, SECTION_LENGTH_PENALTY)
    uses = {term: count / length for term, count in _count_uses(text, query).items()}
    for term in _count_uses(section.heading, query):
        uses[term] = uses.get(term, 0) + HEADING_USES
    for term in _count_uses(section.parent_headings, query):
        uses[term] = uses.get(term, 0) + PARENT_HEADING_USES
    return uses


def _count_uses(text: str, query: WeightedQuery) -> dict[str, int]:
    """How often each query word occurs in `text`, which is stemmed words with spaces between.

    The keys are in order of first use, and a word that does not occur is left out.
    """
    counts: dict[str, int] = {}
    for term in filter(query.shares.__contains__, text.split()):
        counts[term] = counts.get(term, 0) + 1
    return counts


def _length_factor(text: str, mean_size: float, penalty: float) -> float:
    """What to divide a word count by, so that a long `text` does not win by its length alone.

    It is 1 for a text of `mean_size` words, more for a longer one, and less for a shorter one.
    `penalty` is how much the length matters, from 0 (not at all) to 1 (in proportion).
    """
    size = text.count(" ")
    return 1 - penalty + penalty * size / mean_size


def _exactness(name: str, query: WeightedQuery) -> float:
    """How closely a note's name or a heading equals the query, from 0 to 1.

    It is 1 when `name`, given as stemmed words with spaces between, has all the query's words and
    no others.
    """
    terms = set(name.split())
    held = terms & query.shares.keys()
    if not held:
        return 0
    counted = (terms - GRAMMAR) | held  # a "the" in the name does not count against it
    return share_of(held, query.shares) * len(held) / len(counted)


def _phrase_share(text: str, uses: dict[str, float], query: WeightedQuery) -> float:
    """How much of the query, from 0 to 1, is in word pairs that are adjacent in `text` too.

    This rewards a phrase or a path that is quoted exactly. `text` is a section's stemmed words with
    spaces between, and `uses` has a key for each query word in the section.
    """
    padded = f" {text} "
    in_phrases: set[str] = set()
    for first, second in query.pairs:
        if first in uses and second in uses and f" {first} {second} " in padded:
            in_phrases.update((first, second))
    return share_of(in_phrases, query.shares)
