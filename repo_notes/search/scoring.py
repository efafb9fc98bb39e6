"""How well one note's sections fit a query.

FTS5's own bm25 gives no weight to a word that half the notes hold, which in a handful of notes
is nearly every word. So it only picks the candidates, and they are scored here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from repo_notes.search.english import GRAMMAR
from repo_notes.search.tables import NoteTerms, SectionTerms

# Against a section's own text, whose score runs from 0 to 1.
WHOLE_NOTE = 1.0
IN_NAME = 0.7
IS_NAME = 0.9
IN_DESCRIPTION = 0.4
IS_HEADING = 0.6
PHRASE = 0.15
# Uses of a word in a section that one in its heading, or a heading above that, is worth.
HEADING_USES = 2.0
PARENT_USES = 0.7
# The uses at which a word earns half of its share.
SECTION_HALF = 1.2
NOTE_HALF = 4.0
# How far length counts against a text. Little for a note: a long one holds more answers.
SECTION_LENGTH = 0.6
NOTE_LENGTH = 0.1


class Wanted(NamedTuple):
    """A query, weighed against the notes that it is put to."""

    shares: dict[str, float]  # each term that occurs; they add up to 1
    pairs: list[tuple[str, str]]
    note_size: float  # the means, in terms
    section_size: float


class Fit(NamedTuple):
    section: SectionTerms
    score: float
    uses: dict[str, float]  # of each of the query's terms, in its text and headings
    named: set[str]  # the query's terms in its note's name or description


def section_fits(note: NoteTerms, wanted: Wanted) -> Iterator[Fit]:
    """Every section that holds a wanted term, itself or by its note's name."""
    named = wanted.shares.keys() & " ".join([note.place, *note.names]).split()
    described = wanted.shares.keys() & note.about.split()
    shared = (
        WHOLE_NOTE * _note_score(note, wanted)
        + IN_NAME * share_of(named, wanted.shares)
        + IN_DESCRIPTION * share_of(described, wanted.shares)
        + IS_NAME * max(_likeness(name, wanted) for name in note.names)
    )
    for section in note.sections:
        text = " ".join(note.lines[section.start : section.end])
        uses = _section_uses(text, section, wanted)
        if uses or named or described:
            own = sum(wanted.shares[term] * n / (n + SECTION_HALF) for term, n in uses.items())
            own += IS_HEADING * _likeness(section.heading, wanted)
            own += PHRASE * _phrase_share(text, uses, wanted)
            yield Fit(section, shared + own, uses, named | described)


def share_of(terms: Iterable[str], shares: dict[str, float]) -> float:
    """Added in a fixed order, so that rounding never reorders two equal notes between runs."""
    return sum(sorted([shares[term] for term in terms]))


def held_terms(text: str, shares: dict[str, float]) -> list[str]:
    """The query's terms in `text`, the most telling first."""
    return sorted(shares.keys() & text.split(), key=lambda term: (-shares[term], term))


def _uses(text: str, wanted: Wanted) -> Counter[str]:
    return Counter(filter(wanted.shares.__contains__, text.split()))


def _length(text: str, mean: float, counts: float) -> float:
    return 1 - counts + counts * text.count(" ") / mean


def _note_score(note: NoteTerms, wanted: Wanted) -> float:
    text = " ".join(filter(None, note.lines))
    half = NOTE_HALF * _length(text, wanted.note_size, NOTE_LENGTH)
    return sum(wanted.shares[term] * n / (n + half) for term, n in _uses(text, wanted).items())


def _section_uses(text: str, section: SectionTerms, wanted: Wanted) -> dict[str, float]:
    length = _length(text, wanted.section_size, SECTION_LENGTH)
    uses = {term: count / length for term, count in _uses(text, wanted).items()}
    for heading, worth in ((section.heading, HEADING_USES), (section.parents, PARENT_USES)):
        for term in dict.fromkeys(filter(wanted.shares.__contains__, heading.split())):
            uses[term] = uses.get(term, 0) + worth
    return uses


def _likeness(name: str, wanted: Wanted) -> float:
    """1 when the name is the query: it holds all of the query, and nothing else."""
    terms = set(name.split())
    held = terms & wanted.shares.keys()
    return share_of(held, wanted.shares) * len(held) / len(terms - GRAMMAR | held) if held else 0


def _phrase_share(text: str, uses: dict[str, float], wanted: Wanted) -> float:
    """The words that stand side by side here as in the query, such as the parts of a path."""
    pairs = (pair for pair in wanted.pairs if pair[0] in uses and pair[1] in uses)
    padded = f" {text} "
    together = {term for pair in pairs if f" {pair[0]} {pair[1]} " in padded for term in pair}
    return share_of(together, wanted.shares)
