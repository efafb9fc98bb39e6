"""What a query asks for: its terms, how much each says, and which stood side by side."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.search.english import ERRANDS, EVERYDAY, GRAMMAR
from repo_notes.search.terms import Stemmer, is_unspaced, plain, split_words, word_forms

ERRAND_WEIGHT = 0.3
_MOST_WORDS = 2000


class Word(NamedTuple):
    text: str
    parts: tuple[str, ...]
    others: tuple[str, ...]


class Query(NamedTuple):
    weights: dict[str, float]
    pairs: list[tuple[str, str]]
    subjects: list[Word]  # the words that say what it is about
    everyday: set[str]  # the terms that any text might hold


def parse_query(text: str) -> Query:
    typed = [_word(word) for word in _words(text)[:_MOST_WORDS]]
    telling = [word for word in typed if not _is_among(word, GRAMMAR)]
    subjects = [word for word in telling if not _is_among(word, ERRANDS)] or telling
    words = telling or typed
    terms = [term for word in words for term in (*word.parts, *word.others)]
    initials = {term[:3] for term in terms}
    similar = [word for word in EVERYDAY if word[:3] in initials]  # the rest need no stemming
    stems = Stemmer().stems([*terms, *similar])
    weights: dict[str, float] = {}
    for term in terms:
        weight = ERRAND_WEIGHT if term in ERRANDS or term in GRAMMAR or _is_kana(term) else 1.0
        weights[stems[term]] = max(weight, weights.get(stems[term], 0))
    sequence = [stems[part] for word in words for part in word.parts]
    pairs = {(first, second) for first, second in zip(sequence, sequence[1:]) if first != second}
    stemmed = {word.parts: _stemmed(word, stems) for word in subjects}
    everyday = {stems[word] for word in similar} | {t for t in weights if weights[t] < 1}
    return Query(weights, sorted(pairs), list(stemmed.values()), everyday)


def _words(text: str) -> list[tuple[str, str]]:
    """Each word in its plain form, and as it was typed if that can be told."""
    found = []
    for chunk in text.split():
        words = split_words(plain(chunk))
        as_typed = len(words) == 1 and not chunk.isascii() and chunk.isalnum()
        found += [(word, chunk if as_typed else word) for word in words]
    return found


def _word(spellings: tuple[str, str]) -> Word:
    word, typed = spellings
    parts, others = word_forms(word)
    if is_unspaced(word):  # a single character is a word only where kana mark it off
        runs = re.split("[\u3041-\u30ff]+", word) if others else []
        others = tuple(run for run in runs if len(run) == 1)
    return Word(typed, parts, others)


def _stemmed(word: Word, stems: dict[str, str]) -> Word:
    parts, others = (tuple(stems[term] for term in terms) for terms in (word.parts, word.others))
    return Word(word.text, parts, others)


def _is_among(word: Word, listed: frozenset[str]) -> bool:
    return len(word.parts) == 1 and word.parts[0] in listed


def _is_kana(term: str) -> bool:
    """Hiragana mostly spell Japanese grammar."""
    return "\u3041" <= min(term) <= max(term) <= "\u309f"
