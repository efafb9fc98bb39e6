"""Finding a fragment of evidence in a file's text, whatever its white space and trailing commas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from repo_notes.drift.comments import is_in_comment

OPENERS = ("(", "[", "{")
CLOSERS = (")", "]", "}")
QUOTES = ("'", '"')

_TOKEN = r"\w+|\S"
_MAX_PLACES = 200  # of one fragment in one file
_CUT_TOKEN = r"\w\w|\d\.\d|[<>=!]=|<<|>>|&&|\|\|"


class Occurrence(NamedTuple):
    """A place in a file's text that holds a fragment."""

    start: int
    end: int
    is_whole: bool  # it is not in a comment, and cuts no name, number or operator in two


def decoded(content: bytes | None) -> str:
    """A code file's content as text, whatever its encoding; "" for no file."""
    return (content or b"").decode(errors="replace")


def word_parts(text: str) -> set[str]:
    """The words of prose or code in lower case, with `maxRetries` as "max" and "retries"."""
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", text)}


def words_of_claim(claim: str) -> set[str]:
    """The longer words of a claim, outside the paths that it cites."""
    without_paths = re.sub(r"\S*/\S*", " ", claim)
    return {word for word in word_parts(without_paths) if len(word) > 3}


def tokens_of(code: str) -> list[str]:
    """The words and punctuation marks of some code, without any comma before a closing bracket."""
    tokens = re.findall(_TOKEN, code)
    following = [*tokens[1:], CLOSERS[0]]
    return [
        token for token, after in zip(tokens, following) if token != "," or after not in CLOSERS
    ]


def is_in_code(fragment: str, text: str, path: str) -> bool:
    """Whether `text`, the content of the file at `path`, has `fragment` outside comments.

    It must be whole there, so `x = 5` is not in `x = 50`.
    """
    # A plain search settles most fragments, and spares compiling a pattern for each.
    start = text.find(fragment)
    if start >= 0 and _is_whole(text, start, start + len(fragment), path):
        return True
    return any(place.is_whole for place in _occurrences(fragment, text, path))


def best_occurrence(fragment: str, text: str, path: str = "") -> Occurrence | None:
    """The first whole occurrence of `fragment` in `text`, or else the first, or else None.

    `path` is the file's, which tells what a comment looks like.
    """
    return max(_occurrences(fragment, text, path), key=lambda place: place.is_whole, default=None)


def unquoted(fragment: str) -> str:
    """`fragment` without the backticks that someone put around it out of habit."""
    return fragment[1:-1] if re.fullmatch("`[^`]+`", fragment) else fragment


def _occurrences(fragment: str, text: str, path: str) -> Iterator[Occurrence]:
    """Each place in `text` that has `fragment`. The two kinds of quote count as the same."""
    fragment = unquoted(fragment)
    tokens = tokens_of(fragment)
    if not tokens or not all(token in text for token in tokens if token not in QUOTES):
        return
    for match in islice(_pattern(fragment).finditer(text), _MAX_PLACES):
        start, end = match.span()
        yield Occurrence(start, end, _is_whole(text, start, end, path))


@lru_cache(maxsize=1024)
def _pattern(fragment: str) -> re.Pattern[str]:
    """A pattern for `fragment` with any white space, either quote, and any trailing commas."""
    pieces: list[str] = []
    for token in tokens_of(fragment):
        piece = "['\"]" if token in QUOTES else re.escape(token)
        if token in CLOSERS and pieces:
            piece = rf"(?:,\s*)?{piece}"
        pieces.append(piece)
    return re.compile(r"\s*".join(pieces))


def _is_whole(text: str, start: int, end: int, path: str) -> bool:
    """Whether `text[start:end]` is outside comments, and cuts no token in two."""
    cuts_first = start > 0 and re.match(r"\w\w", text[start - 1 : start + 1])
    cuts_last = re.match(_CUT_TOKEN, text[end - 1 : end + 2])
    return not cuts_first and not cuts_last and not is_in_comment(text, start, path)
