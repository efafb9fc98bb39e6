"""What a query asks for: its terms, how much each says, and which stood side by side."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.recall.terms import Stemmer, plain, split_words, word_forms

# Words that only hold a sentence together. They count when a query has nothing else.
_GRAMMAR = """
    a about after again all also am an and any are arent as at be because been before being both
    but by can cannot cant could did didnt do does doesnt doing dont each for from had has have
    having he her here his how i if im in into is isnt it its ive just me more most much my no nor
    not now of off on once only or other our out over please same she should so some such than
    that the their them then there these they this those through to too under until up us very
    via was wasnt we were what when where whether which while who why will with without wont
    would you your
"""
# Words that say what to do or where to read, and little about the subject.
_ERRANDS = """
    add added adding adds allow better change clarify correct describe details doc docs document
    documentation documented ensure example examples explain fix fixed fixes fixing get guide
    implement improve info information instead make mention missing need needs new note notes page
    remove section see show support tell thing things update updated use used using want work works
"""
GRAMMAR = frozenset(_GRAMMAR.split())
ERRANDS = frozenset(_ERRANDS.split())
ERRAND_WEIGHT = 0.3
_MOST_WORDS = 2000


class Word(NamedTuple):
    text: str
    parts: tuple[str, ...]
    others: tuple[str, ...]


class Query(NamedTuple):
    weights: dict[str, float]
    pairs: set[tuple[str, str]]
    subjects: list[Word]  # the words that are neither grammar nor errands


def parse_query(text: str) -> Query:
    forms = [(word, *word_forms(word)) for word in split_words(plain(text))[:_MOST_WORDS]]
    stems = Stemmer().stems(term for _, parts, others in forms for term in (*parts, *others))
    telling = [form for form in forms if len(form[1]) > 1 or form[1][0] not in GRAMMAR]
    weights: dict[str, float] = {}
    sequence: list[str] = []
    subjects = {}
    for word, parts, others in telling or forms:
        for term in (*parts, *others):
            weight = ERRAND_WEIGHT if term in ERRANDS or term in GRAMMAR else 1.0
            weights[stems[term]] = max(weight, weights.get(stems[term], 0))
        sequence.extend(stems[part] for part in parts)
        if telling and (len(parts) > 1 or parts[0] not in ERRANDS):
            stemmed = (tuple(stems[term] for term in terms) for terms in (parts, others))
            subjects[word.casefold()] = Word(word, *stemmed)
    pairs = {(first, second) for first, second in zip(sequence, sequence[1:]) if first != second}
    return Query(weights, pairs, list(subjects.values()))
