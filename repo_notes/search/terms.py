"""Turning text into terms, in the same way for a note and for a query.

A term is what the index stores and looks up: a word or a part of one, in lower case, without
accents, and stemmed. `RetryPolicies` gives the terms "retri", "polici" and "retrypolici".
"""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not mark off the words.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs
_ACCENT_OR_SOFT_HYPHEN = "[\u0300-\u036f\xad]"
_RUSSIAN_ENDING = "(?<=[а-я]{3})(?:[аяыи](?:ми|х|м)|[ое](?:го|му|м|в)|[аяоеыиуюь]{1,2})$"

_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])"  # a letter or digit of a script with spaces
_JOINER = r"(?:[-']|_+|(?<=\d)\.(?=\d))"  # as in dry-run, don't, snake_case and 1.2
_SYMBOL_ENDING = r"(?:(?:\+\+|#)(?!\w))?"  # as in c++ and c#
_WORD = f"[{_UNSPACED}]+|{_LETTER}+(?:{_JOINER}{_LETTER}+)*{_SYMBOL_ENDING}"
# The same for ASCII text, and much quicker to compile.
_ASCII_WORD = f"[A-Za-z0-9]+(?:{_JOINER}[A-Za-z0-9]+)*{_SYMBOL_ENDING}"
_PART_BOUNDARY = (
    r"[-_]+"
    r"|(?<=[a-z\d])(?=[A-Z][a-z])"  # utf8|Decoder
    r"|(?<=[a-z])(?=[A-Z])"  # parse|HTTP
    r"|(?<=[A-Z])(?=[A-Z][a-z]{2})"  # HTTP|Header, but not UR|Ls
)
_VERSION_PREFIX = r"^[vV](?=\d)"  # the v of v1.2
_NAME_AND_NUMBER = r"([a-z]{2,})([\d.]+)"  # as in python3.12

_MAX_TERM_CHARS = 64
_MAX_REMEMBERED_STEMS = 50_000


def unaccented(text: str) -> str:
    """`text` without accents, and with forms such as full-width letters made plain.

    Case is kept, because it shows where a name such as `dryRun` splits.
    """
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text)
    bare = re.sub(_ACCENT_OR_SOFT_HYPHEN, "", decomposed)
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def split_words(text: str) -> list[str]:
    """The words of `text`, from which accents must have been removed already.

    `snake_case`, `dry-run`, `1.2.3`, `don't` and `c++` are one word each, as is a run of Chinese.
    """
    return re.findall(_ASCII_WORD if text.isascii() else _WORD, text)


def is_unspaced(word: str) -> bool:
    """Whether `word` is in a script that puts no spaces between words, such as Chinese."""
    return not word.isascii() and bool(re.match(f"[{_UNSPACED}]", word))


@lru_cache(maxsize=20_000)
def word_forms(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The forms under which `word` is indexed: its parts in order, and its other spellings.

    `dryRun` gives ("dry", "run") and ("dryrun",). In a script without spaces, such as Chinese, the
    parts are each two adjacent characters, and the other spellings are the single characters. All
    are in lower case, and none is stemmed yet.
    """
    if is_unspaced(word):
        if len(word) == 1:
            return (word,), ()
        pairs = tuple(first + second for first, second in zip(word, word[1:]))
        return pairs, tuple(word)

    word = word.removesuffix("'s").replace("'", "")
    is_ordinary_word = word.isalpha() and word[1:].islower()
    if is_ordinary_word or word.isdigit():
        return (_normalized(word),), ()

    parts = []
    for part in re.split(_PART_BOUNDARY, word):
        parts.append(_normalized(re.sub(_VERSION_PREFIX, "", part)))
    return tuple(parts), _variants(parts)


def _variants(parts: list[str]) -> tuple[str, ...]:
    """Other spellings that should find the word made of `parts`: "dryrun" for "dry" and "run".

    That joined form comes first, if there are several parts. "3.12.1" also gives "3.12", and
    "python3.12" gives "python" and "3.12".
    """
    variants = []
    if len(parts) > 1:
        variants.append(_normalized("".join(parts)))
    for part in parts:
        if part.count(".") > 1:  # 3.12.1 is also found as 3.12
            major, minor, _ = part.split(".", 2)
            variants.append(f"{major}.{minor}")
        elif numbered := re.fullmatch(_NAME_AND_NUMBER, part):  # python3.12 as python and as 3.12
            variants.extend(numbered.groups())
    return tuple(variants)


def _normalized(part: str) -> str:
    """A word or a piece of one, in lower case, cut if very long, and without a Russian ending."""
    folded = part.casefold()[:_MAX_TERM_CHARS]
    if folded.isascii():
        return folded
    return re.sub(_RUSSIAN_ENDING, "", folded)


def clipped(line: str, terms: list[str], width: int) -> str:
    """`line` cut to `width` characters around a search match, plus an ellipsis at each cut end.

    `terms` are stemmed words, best first, and the match is the first of them that the line holds.
    If it holds none, its start is kept.
    """
    start = _position_of_match(line, terms) - width // 3  # a third of the width leads up to it
    last_start = len(line) - width
    start = max(0, min(start, last_start))
    end = start + width
    before = "…" if start > 0 else ""
    after = "…" if end < len(line) else ""
    return before + line[start:end] + after


def _position_of_match(line: str, terms: list[str]) -> int:
    """The rough offset in `line` of a stemmed word from `terms`, which are tried in order.

    0 when it holds none of them.
    """
    searched = unaccented(line).lower()
    for term in terms:
        position = searched.find(term.removesuffix("i"))  # "retry" stems to "retri"
        if position >= 0:
            # Removing the accents may have changed the line's length.
            return position * len(line) // max(len(searched), 1)
    return 0


class Stemmer:
    """Reduces English words to their stems, and remembers the stems that it has worked out."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def stems(self, words: Iterable[str]) -> dict[str, str]:
        """Each word's stem, by the word. One with anything but ASCII letters is its own stem."""
        wanted = set(words)
        if len(self._known) > _MAX_REMEMBERED_STEMS:
            self._known.clear()
        unknown = wanted.difference(self._known)
        to_stem = [word for word in unknown if word.isascii() and word.isalpha()]
        if to_stem:
            self._known.update(_porter_stems(to_stem))
        return {word: self._known.get(word, word) for word in wanted}

    def terms_by_text(self, texts: Iterable[str]) -> dict[str, str]:
        """Map each text to its stemmed words as the index stores them, with spaces between.

        "RetryPolicies" maps to "retri polici retrypolici".
        """
        unstemmed = {text: _unstemmed_terms(text) for text in texts}
        stems = self.stems(term for terms in unstemmed.values() for term in terms)
        stemmed = {}
        for text, terms in unstemmed.items():
            stemmed[text] = " ".join([stems[term] for term in terms])
        return stemmed


def _unstemmed_terms(text: str) -> list[str]:
    """The words to index for `text`, unstemmed: "dryRun now" gives dry, run, now, dryrun.

    Extra spellings such as "dryrun" go last, so that they do not split up a phrase.
    """
    all_parts: list[str] = []
    all_variants: list[str] = []
    for word in split_words(unaccented(text)):
        parts, variants = word_forms(word)
        all_parts += parts
        all_variants += variants
    return all_parts + all_variants


def _porter_stems(words: list[str]) -> dict[str, str]:
    """Map each word, which must be all ASCII letters, to its stem by SQLite's Porter stemmer.

    That stemmer can be reached only through a table.
    """
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter ascii')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        db.execute("INSERT INTO words VALUES (?)", [" ".join(words)])
        rows = db.execute("SELECT offset, term FROM stems")
        return {words[position]: stem for position, stem in rows}
