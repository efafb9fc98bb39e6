"""Reading a query: its terms, how much each counts, and which stand side by side."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.search.english import EVERYDAY, GRAMMAR, TASK_WORDS
from repo_notes.search.synonyms import groups_like
from repo_notes.search.terms import Stemmer, is_unspaced, split_words, unaccented, word_forms

# How much a term of the query counts, before its rarity in the notes is considered.
SUBJECT_WEIGHT = 1.0
FILLER_WEIGHT = 0.3  # for a word such as "fix" or "the", which does not say what a query is about

_MAX_WORDS = 2000  # the rest of a longer query is ignored
_PREFIX_LENGTH = 3  # words with the same stem nearly always share this many first letters
_KANA = "[\u3041-\u30ff]+"
_FIRST_HIRAGANA = "\u3041"
_LAST_HIRAGANA = "\u309f"


class Word(NamedTuple):
    """One word of a search query, with the forms under which it is looked up in the index."""

    text: str  # as a message shows it
    parts: tuple[str, ...]  # ("dry", "run") for `dry-run`
    variants: tuple[str, ...]  # ("dryrun",)


class Query(NamedTuple):
    """A search query, parsed into terms: lower-case, stemmed words as the index stores them."""

    weights: dict[str, float]  # each term to look up, and how much it counts
    pairs: list[tuple[str, str]]  # each two terms that stand side by side in the query
    subjects: list[Word]  # the query's words that say what it is about
    everyday: set[str]  # the terms that a text on any subject might hold
    synonyms: dict[str, set[str]]  # of some of its terms, without those that it has itself


def parse_query(text: str) -> Query:
    """Turn any text into a query. There are no operators, so no text is invalid.

    In "fix the webhook", "the" is dropped, "fix" counts for little, and "webhook" is the subject.
    """
    all_words = _read_words(text)
    content_words = _without(all_words, GRAMMAR)
    subjects = _without(content_words, TASK_WORDS) or content_words
    words = content_words or all_words

    terms: list[str] = []
    for word in words:
        terms += word.parts + word.variants
    everyday_words = _everyday_words_like(terms)
    groups = groups_like(terms, _PREFIX_LENGTH)
    stems = Stemmer().stems(terms + everyday_words + [word for group in groups for word in group])

    weights = _weights_by_stem(terms, stems)
    everyday = {stems[word] for word in everyday_words}
    everyday.update(term for term, weight in weights.items() if weight < SUBJECT_WEIGHT)
    pairs = _adjacent_pairs(words, stems)
    synonyms = _synonyms(weights, groups, stems)
    return Query(weights, pairs, _stemmed(subjects, stems), everyday, synonyms)


def _synonyms(
    weights: dict[str, float], groups: list[list[str]], stems: dict[str, str]
) -> dict[str, set[str]]:
    """For each term in `weights` that is in one of the `groups`, the stems of its synonyms."""
    synonyms: dict[str, set[str]] = {}
    for group in groups:
        terms = {stems[word] for word in group}
        for term in terms.intersection(weights):
            synonyms.setdefault(term, set()).update(terms.difference(weights))
    return synonyms


def _read_words(text: str) -> list[Word]:
    """The words of `text` in order, not yet stemmed."""
    words = []
    for chunk in text.split():
        spellings = split_words(unaccented(chunk))
        # A message should say "Zürich" as it was typed, which is known if the chunk is one word.
        show_as_typed = len(spellings) == 1 and not chunk.isascii() and chunk.isalnum()
        for spelling in spellings:
            shown = chunk if show_as_typed else spelling
            words.append(_read_word(spelling, shown))
            if len(words) == _MAX_WORDS:
                return words
    return words


def _read_word(spelling: str, shown: str) -> Word:
    """One query word, split into the forms to look up, which are not yet stemmed.

    `spelling` is the word without accents, and `shown` is how a message should spell it.
    """
    parts, variants = word_forms(spelling)
    if variants and is_unspaced(spelling):
        # Such a word's variants are all of its characters. But a single character is a word
        # only where kana set it apart.
        between_kana = re.split(_KANA, spelling)
        variants = tuple(run for run in between_kana if len(run) == 1)
    return Word(shown, parts, variants)


def _without(words: list[Word], listed: frozenset[str]) -> list[Word]:
    """`words` without those whose lower-case form is in `listed`.

    A compound word, such as `how-to`, always stays.
    """
    return [word for word in words if len(word.parts) > 1 or word.parts[0] not in listed]


def _everyday_words_like(terms: list[str]) -> list[str]:
    """The words of the `EVERYDAY` list that have the same first letters as one of `terms`.

    Only these are likely to share a stem with one of `terms`, so the rest need not be stemmed.
    """
    prefixes = {term[:_PREFIX_LENGTH] for term in terms}
    return [word for word in EVERYDAY if word[:_PREFIX_LENGTH] in prefixes]


def _weights_by_stem(terms: list[str], stems: dict[str, str]) -> dict[str, float]:
    """How much each stem counts in a search: less for filler such as "fix", else in full.

    `terms` are the query's unstemmed words, and `stems` gives the stem of each. When several words
    have one stem, it gets the highest of their weights.
    """
    weights: dict[str, float] = {}
    for term in terms:
        stem = stems[term]
        weight = FILLER_WEIGHT if _is_filler(term) else SUBJECT_WEIGHT
        weights[stem] = max(weight, weights.get(stem, 0))
    return weights


def _is_filler(term: str) -> bool:
    """Whether an unstemmed, lower-case word says little about a subject, as "fix" and "the" do.

    So does a word that is all hiragana, since those mostly spell Japanese grammar.
    """
    is_hiragana = min(term) >= _FIRST_HIRAGANA and max(term) <= _LAST_HIRAGANA
    return is_hiragana or term in TASK_WORDS or term in GRAMMAR


def _adjacent_pairs(words: list[Word], stems: dict[str, str]) -> list[tuple[str, str]]:
    """The pairs of different stems that stand side by side in `words`, sorted and each once.

    "dry-run flag" gives ("dry", "run") and ("run", "flag"). `stems` has the stem of each such
    piece.
    """
    sequence = [stems[part] for word in words for part in word.parts]
    pairs = {(first, second) for first, second in zip(sequence, sequence[1:]) if first != second}
    return sorted(pairs)


def _stemmed(words: list[Word], stems: dict[str, str]) -> list[Word]:
    """`words` with each of their forms replaced by its stem in `stems`, and repeats left out."""
    distinct = {}
    for word in words:
        parts = tuple(stems[term] for term in word.parts)
        variants = tuple(stems[term] for term in word.variants)
        distinct[word.parts] = Word(word.text, parts, variants)
    return list(distinct.values())
