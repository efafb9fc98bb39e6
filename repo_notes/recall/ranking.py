"""Which sections answer a query."""

from __future__ import annotations

import math
from typing import NamedTuple

from repo_notes.recall.index import Index
from repo_notes.recall.terms import Stemmer, plain, split_words, word_forms

_STOP = set(
    "a an and are as at be by do for from how in is it of on or the to we what with".split()
)


class Hit(NamedTuple):
    path: str
    start: int
    end: int
    trail: tuple[str, ...]
    score: float


class Ranking(NamedTuple):
    hits: list[Hit]
    unmatched: list[str]
    covered: bool


def rank(index: Index, query: str) -> Ranking:
    words = {w: word_forms(w)[0] for w in split_words(plain(query)) if w.lower() not in _STOP}
    stems = Stemmer().stems(part for parts in words.values() for part in parts)
    found = index.frequencies(stems.values())
    idf = {term: math.log(1 + len(index.paths) / notes) for term, (notes, _) in found.items()}
    hits = []
    for path in index.matching(sorted(idf), 30):
        note = index.terms(path)
        for trail, start, end, heading, _ in note.sections:
            terms = " ".join([note.name, heading, *note.lines[start:end]]).split()
            counts = {term: terms.count(term) for term in idf}
            score = sum(idf[t] * n / (n + 0.5 + len(terms) / 150) for t, n in counts.items())
            if score:
                hits.append(Hit(path, start, end, tuple(trail), score))
    unmatched = [w for w, parts in words.items() if not any(stems[p] in found for p in parts)]
    return Ranking(sorted(hits, key=lambda hit: -hit.score), unmatched, bool(hits))
