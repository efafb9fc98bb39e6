"""Text as the terms that are indexed and looked up: the same for a note and for a query."""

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
_RUSSIAN_ENDING = "(?<=[а-я]{3})(?:[аяыи](?:ми|х|м)|[ое](?:го|му|м|в)|[аяоеыиуюь]{1,2})$"
_LONGEST_WORD = 64


def plain(text: str) -> str:
    """`text` without accents or width variants. Case stays, since it marks a name's parts."""
    if text.isascii():
        return text
    bare = re.sub("[\u0300-\u036f\xad]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def split_words(text: str) -> list[str]:
    """The words of plain text. `snake_case`, `dry-run`, `1.2.3`, `don't` and `c++` are one each."""
    if text.isascii():
        letter, runs = "[A-Za-z0-9]", ""
    else:
        letter, runs = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])", f"[{_UNSPACED}]+|"
    joint = r"(?:[-']|_+|(?<=\d)\.(?=\d))"
    return re.findall(rf"{runs}{letter}+(?:{joint}{letter}+)*(?:(?:\+\+|#)(?!\w))?", text)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(re.match(f"[{_UNSPACED}]", word))


@lru_cache(maxsize=20_000)
def word_forms(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parts of `word` in their order, and its other spellings; neither is stemmed yet."""
    if is_unspaced(word):
        pairs = tuple(word[at : at + 2] for at in range(len(word) - 1))
        return (pairs, tuple(word)) if pairs else ((word,), ())
    word = word.removesuffix("'s").replace("'", "")
    if (word.isalpha() and word[1:].islower()) or word.isdigit():
        return (_folded(word),), ()
    seams = r"[-_]+|(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
    parts = [_folded(re.sub(r"^[vV](?=\d)", "", part)) for part in re.split(seams, word)]
    others = [_folded("".join(parts))] if len(parts) > 1 else []
    for part in parts:
        if part.count(".") > 1:  # 3.12.1 is also found as 3.12
            others.append(".".join(part.split(".")[:2]))
        elif numbered := re.fullmatch(r"([a-z]{2,})([\d.]+)", part):  # and python3.12 as python
            others.extend(numbered.groups())
    return tuple(parts), tuple(others)


def clipped(line: str, terms: list[str], width: int) -> str:
    """At most about `width` characters of `line`, around the first of `terms` that shows in it."""
    lower = plain(line).lower()
    places = (lower.find(term.removesuffix("i")) for term in terms)  # "retry" stems to "retri"
    place = next((at for at in places if at >= 0), 0) * len(line) // max(len(lower), 1)
    start = max(0, min(place - width // 3, len(line) - width))
    end = start + width
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"


def _folded(part: str) -> str:
    folded = part.casefold()[:_LONGEST_WORD]
    return folded if folded.isascii() else re.sub(_RUSSIAN_ENDING, "", folded)


class Stemmer:
    """SQLite's Porter stemmer, which can be reached only through a table."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def stems(self, words: Iterable[str]) -> dict[str, str]:
        wanted = set(words)
        if len(self._known) > 50_000:
            self._known.clear()
        new = [w for w in wanted if w not in self._known and w.isascii() and w.isalpha()]
        if new:
            with closing(sqlite3.connect(":memory:")) as db:
                db.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter ascii')")
                db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
                db.execute("INSERT INTO words VALUES (?)", [" ".join(new)])
                rows = db.execute("SELECT offset, term FROM stems")
                self._known.update((new[at], stem) for at, stem in rows)
        return {word: self._known.get(word, word) for word in wanted}

    def terms(self, lines: Iterable[str]) -> list[str]:
        """Each line as its terms with spaces between. Other spellings go last, out of phrases."""
        unstemmed = []
        for line in lines:
            forms = [word_forms(word) for word in split_words(plain(line))]
            unstemmed.append([term for side in zip(*forms) for terms in side for term in terms])
        stems = self.stems(term for line in unstemmed for term in line)
        return [" ".join([stems[term] for term in line]) for line in unstemmed]
