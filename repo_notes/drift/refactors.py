"""Telling a refactor of a line's evidence from a change to what the code does.

Only a few kinds of edit pass: those of a formatter, a renamed name, an added argument or list item,
an added type, and a wrapped return value. A changed literal, operator or call never does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.drift.definitions import definition_around, lines_defining
from repo_notes.drift.fragments import (
    CLOSERS,
    QUOTES,
    best_occurrence,
    is_comment,
    is_in_code,
    tokens_of,
    word_parts,
)

_OPENERS = ("(", "[", "{")
_RECEIVERS = ("self", "this", "cls")
_LITERALS = frozenset(("true", "false", "none", "null", "nil", "undefined"))
_OPERATORS = frozenset(("not", "and", "or", "in", "is", "if", "else", "await", "async"))
# Words with which a claim says that a list is complete, so that one more item makes it false.
_SAYS_COMPLETE = r"(?i)\b(?:only|exactly|just|sole|both|two|three|four|five|six|no other)\b"
_WRAPPING_BRACKET = r"(?<=\s)\((?=\s)|(?<==> )\{(?=\s)|(?<=\| )\{(?=\s)"
_WRAPPING_SIGN = "\x01"
_MAX_FRAGMENT_CHARS = 400
_MIN_SHARED_PARTS = 2  # as in `getFilter` and `getStatusFilter`
_MAX_ADDED_TOKENS = 60  # in a row
_LINES_TRIED = 4
_LINES_AROUND = 12
_MAX_LINE_CHARS = 500


class _Scope(NamedTuple):
    """A definition or a whole file, as it was and as it is."""

    old: str
    new: str

    def is_rename(self, old_name: str, new_name: str) -> bool:
        """Whether `new_name` has taken the place of `old_name` here, in more than one place."""
        if _count(old_name, self.new) or _count(new_name, self.old):
            return False
        return _count(old_name, self.old) > 1 and _count(new_name, self.new) > 1


def is_refactored(fragment: str, claim: str, old_text: str, text: str) -> bool:
    """Whether `text` still has the evidence `fragment`, changed only as a refactor would change it.

    `old_text` is a version of the file that has the fragment, and `claim` the line that it is
    evidence for. A name that the claim cites never counts as merely renamed.
    """
    words = set(re.findall(r"\w+", fragment))
    place = best_occurrence(fragment, old_text)
    if not place or not words or len(fragment) > _MAX_FRAGMENT_CHARS:
        return False
    old_lines, lines = old_text.split("\n"), text.split("\n")
    above, _, before = old_text[: place.start].rpartition("\n")
    old_number = above.count("\n") + bool(above)
    old_definition = _code(old_lines, definition_around(old_lines, old_number))
    pattern = _Pattern(fragment, claim, before)
    rest_of_old_text = old_text[: place.start] + old_text[place.end :]

    for number in _likeliest_lines(words, old_lines, lines):
        definition = _Scope(old_definition, _code(lines, definition_around(lines, number)))
        around = range(max(number - _LINES_AROUND, 0), min(number + _LINES_AROUND, len(lines)))
        code = _meaningful_tokens(_code(lines, around))
        for found in pattern.matches(code, definition, _Scope(old_text, text)):
            # Code that stood beside the evidence all along is not the evidence in a new form.
            if not is_in_code(" ".join(found), rest_of_old_text):
                return True
    return False


def _likeliest_lines(words: set[str], old_lines: list[str], lines: list[str]) -> list[int]:
    """The numbers of the few `lines` that are not among `old_lines` and have most of `words`."""
    known = set(old_lines)
    scored = []
    for number, line in enumerate(lines):
        if line not in known and not is_comment(line):
            shared = words.intersection(re.findall(r"\w+", line))
            scored.append((-len(shared), number))
    return [number for _, number in sorted(scored)[:_LINES_TRIED]]


def _code(lines: list[str], numbers: range) -> str:
    """These lines as one text, without comments and the backslashes that continue a line."""
    kept = []
    for number in numbers:
        line = lines[number][:_MAX_LINE_CHARS]
        if not is_comment(line):
            kept.append(re.sub(r"\s(?:#|//)\s.*|\\$", "", line))
    return "\n".join(kept)


def _meaningful_tokens(code: str) -> list[str]:
    """The tokens of `code`, without those that a formatter adds and removes.

    Those are semicolons, the brackets of `(a) =>`, and brackets that only wrap a long line.
    """
    code = re.sub(r"\((\w+)\)(?=\s*=>)", r"\1", code.replace(";", " "))
    code = re.sub(_WRAPPING_BRACKET, _WRAPPING_SIGN, code)
    tokens = []
    is_wrapping = []  # for each bracket that is open
    for token in tokens_of(code):
        if token in _OPENERS or token == _WRAPPING_SIGN:
            is_wrapping.append(token == _WRAPPING_SIGN)
        closes_wrapping = token in CLOSERS and bool(is_wrapping) and is_wrapping.pop()
        if token != _WRAPPING_SIGN and not closes_wrapping:
            tokens.append(token)
    return tokens


def _count(name: str, code: str) -> int:
    """How often `name` stands in `code` as a whole word."""
    return len(re.findall(rf"{name}(?<!\w{name})\b", code)) if name in code else 0


class _Pattern:
    """A fragment's tokens, and the edits to them that leave the claim as true as it was.

    `before` is what stood before the fragment on its line, which tells if it starts in a string.
    """

    def __init__(self, fragment: str, claim: str, before: str) -> None:
        self.tokens = _meaningful_tokens(fragment)
        self._claim_words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", claim))))
        self._may_gain_items = not re.search(_SAYS_COMPLETE, claim)
        self._follows_dot = before.endswith(".")
        self._is_in_string = []
        quotes = sum(before.count(quote) for quote in QUOTES)
        for token in self.tokens:
            self._is_in_string.append(quotes % 2 == 1)
            quotes += token in QUOTES

    def matches(
        self, code: list[str], in_definition: _Scope, in_file: _Scope
    ) -> Iterator[list[str]]:
        """Yield each run of the tokens `code` that is this fragment, with allowed edits.

        A local name may have been renamed `in_definition`, and any other name `in_file`.
        """
        # Each way of matching the tokens so far, as where in `code` it starts and has got to.
        ways = {(start, start) for start in range(len(code))}
        for index in range(len(self.tokens)):
            longer = set()
            for start, position in ways:
                if self._may_be_dropped(index):
                    longer.add((start, position))
                for after in self._after_additions(index, code, position):
                    token = code[after] if after < len(code) else ""
                    if token and self._is_same(index, token, in_definition, in_file):
                        longer.add((start, after + 1))
            ways = longer
        for start, end in sorted(ways):
            yield code[start:end]

    def _token(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def _is_local(self, index: int) -> bool:
        """Whether the token may be a local variable: it is no member, call, constant or type."""
        is_member = self._token(index - 1) == "." or (index == 0 and self._follows_dot)
        return (
            not is_member and self._token(index + 1) != "(" and not self._token(index)[0].isupper()
        )

    def _is_same(self, index: int, token: str, in_definition: _Scope, in_file: _Scope) -> bool:
        """Whether `token` can stand for the fragment's token at `index`, as it is or renamed."""
        old = self.tokens[index]
        if old == token or (old in QUOTES and token in QUOTES):
            return True
        if self._is_in_string[index] or old in self._claim_words:
            return False
        if not _is_name(old) or not _is_name(token):
            return False
        if self._is_local(index):
            return in_definition.is_rename(old, token)
        return in_file.is_rename(old, token) and _is_same_thing(old, token, in_file)

    def _may_be_dropped(self, index: int) -> bool:
        """Whether the token is part of a `self.`, which goes when a field becomes a variable."""
        before, token = self._token(index - 1), self._token(index)
        if token in _RECEIVERS:
            return self._token(index + 1) == "."
        return token == "." and before in _RECEIVERS

    def _after_additions(self, index: int, code: list[str], start: int) -> Iterator[int]:
        """Each position in `code` at which the token at `index` may stand, if it is due at `start`.

        That is `start`, or the end of something that a refactor may have added there.
        """
        yield start
        if index == 0 or self._is_in_string[index] or start >= len(code):
            return
        before, token, added = self._token(index - 1), self._token(index), code[start]
        if added in _RECEIVERS and code[start + 1 : start + 2] == ["."]:
            yield start + 2
        if added == ":" and token == "=":
            yield from _ends_of_type(code, start + 1)
        if before == "return" and _is_name(added) and code[start + 1 : start + 2] == ["("]:
            yield start + 2
        if self._may_gain_items:
            yield from self._after_added_items(index, code, start)

    def _after_added_items(self, index: int, code: list[str], start: int) -> Iterator[int]:
        """The ends of arguments or list items that may have been added before the token at `index`.

        An argument with a literal value does not count: it is there to change what a call does.
        """
        before, token = self._token(index - 1), self._token(index)
        ends_list = token in CLOSERS and (code[start] == "," or before in _OPENERS)
        starts_item = before == "," or before in _OPENERS
        if not ends_list and not starts_item:
            return
        for end in _ends_of_additions(code, start):
            added = code[start:end]
            if self._is_in_call(index) and any(_is_literal(token) for token in added):
                return
            if ends_list or added[-1] == ",":
                yield end

    def _is_in_call(self, index: int) -> bool:
        """Whether the innermost bracket around the token at `index` may be that of a call."""
        depth = 0
        for position in range(index - 1, -1, -1):
            token = self.tokens[position]
            depth += (token in CLOSERS) - (token in _OPENERS)
            if depth < 0:
                return token == "(" and _is_name(self._token(position - 1) or "call")
        return True


def _is_same_thing(old_name: str, new_name: str, in_file: _Scope) -> bool:
    """Whether a function, member or type was renamed, and not replaced by another.

    It was if the file defined the one and defines the other, or if the names are much alike.
    """
    old_parts, new_parts = word_parts(old_name), word_parts(new_name)
    if len(old_parts & new_parts) >= _MIN_SHARED_PARTS:
        return True
    old_definitions = lines_defining(old_name, in_file.old.split("\n"))
    new_definitions = lines_defining(new_name, in_file.new.split("\n"))
    return bool(old_definitions and new_definitions)


def _ends_of_additions(code: list[str], start: int) -> Iterator[int]:
    """Each position after `start` up to which the tokens `code` have balanced brackets."""
    depth = 0
    for position in range(start, min(start + _MAX_ADDED_TOKENS, len(code))):
        depth += (code[position] in _OPENERS) - (code[position] in CLOSERS)
        if depth < 0:
            return
        if depth == 0:
            yield position + 1


def _ends_of_type(code: list[str], start: int) -> Iterator[int]:
    """Each position in the tokens `code` at which a type that starts at `start` may end."""
    for end in _ends_of_additions(code, start):
        if end - start > 1 and _is_name(code[end - 2]) and _is_name(code[end - 1]):
            return  # two names in a row: the next statement has begun
        yield end


def _is_name(token: str) -> bool:
    return token.isidentifier() and token not in _OPERATORS and not _is_literal(token)


def _is_literal(token: str) -> bool:
    return token in QUOTES or token[0].isdigit() or token.lower() in _LITERALS
