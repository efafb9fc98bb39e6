"""Finding a fragment of evidence in a file's text, whatever its white space and trailing commas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

CLOSERS = (")", "]", "}")
QUOTES = ("'", '"')

_TOKEN = r"\w+|\S"
_MAX_PLACES = 200  # of one fragment in one file
_LINE_REACH = 300  # characters of its line that are read before a fragment
_COMMENT_LINE = re.compile(
    r"\s*(?:#(?![\[!]|\s?(?:define|include|if|pragma))|/\*|\*(?:\s|$)|--\s|//)"
)


class Occurrence(NamedTuple):
    """A place in a file's text that holds a fragment."""

    start: int
    end: int
    is_whole: bool  # it is not in a comment, and cuts no name or number in two


def decoded(content: bytes | None) -> str:
    """A code file's content as text, whatever its encoding; "" for no file."""
    return (content or b"").decode(errors="replace")


def word_parts(text: str) -> set[str]:
    """The words of prose or code in lower case, with `maxRetries` as "max" and "retries"."""
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", text)}


def tokens_of(code: str) -> list[str]:
    """The words and punctuation marks of some code, without any comma before a closing bracket."""
    tokens = re.findall(_TOKEN, code)
    following = [*tokens[1:], CLOSERS[0]]
    return [
        token for token, after in zip(tokens, following) if token != "," or after not in CLOSERS
    ]


def is_in_code(fragment: str, text: str) -> bool:
    """Whether `text` has `fragment` outside comments. So `x = 5` is not in `x = 50`."""
    # A plain search settles most fragments, and spares compiling a pattern for each.
    start = text.find(fragment)
    if start >= 0 and _is_whole(text, start, start + len(fragment)):
        return True
    return any(place.is_whole for place in occurrences(fragment, text))


def best_occurrence(fragment: str, text: str) -> Occurrence | None:
    """The first whole occurrence of `fragment` in `text`, or else the first, or else None."""
    return max(occurrences(fragment, text), key=lambda place: place.is_whole, default=None)


def occurrences(fragment: str, text: str) -> Iterator[Occurrence]:
    """Each place in `text` that has `fragment`. The two kinds of quote count as the same."""
    tokens = tokens_of(fragment)
    if not tokens or not all(token in text for token in tokens if token not in QUOTES):
        return
    for match in islice(_pattern(fragment).finditer(text), _MAX_PLACES):
        start, end = match.span()
        yield Occurrence(start, end, _is_whole(text, start, end))


def is_comment(line: str) -> bool:
    """Whether a line of code holds only a comment, going by the usual marks of any language."""
    return bool(_COMMENT_LINE.match(line))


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


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is outside comments, and cuts no name or number in two."""
    if re.fullmatch(r"\w\w", text[max(start - 1, 0) : start + 1]):
        return False
    if re.match(r"\w\w|\d\.\d", text[end - 1 : end + 2]):
        return False
    before = text[max(start - _LINE_REACH, 0) : start].rpartition("\n")[2]
    return not is_comment(before + text[start]) and " # " not in before and " // " not in before
