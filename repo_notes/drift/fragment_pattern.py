"""A fragment of evidence as a pattern that still matches after the edits of a refactor.

Only a few kinds of edit pass: those of a formatter, a renamed name, an added argument or list item,
an added type, and a wrapped return value. A changed literal, operator or call never does.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from repo_notes.drift.absences import denies_something
from repo_notes.drift.formatting import formatted_tokens
from repo_notes.drift.fragments import CLOSERS, OPENERS, QUOTES, unquoted

_RECEIVERS = ("self", "this", "cls")
_LITERALS = frozenset(("true", "false", "none", "null", "nil", "undefined"))
_OPERATORS = frozenset(("not", "and", "or", "in", "is", "if", "else", "await", "async"))
# Words with which a claim says that a list is complete, so that one more item makes it false.
_SAYS_COMPLETE = (
    r"(?i)\b(?:only|exactly|just|sole|both|two|three|four|five|six|limited|restricted)\b"
)
_MAX_ADDED_TOKENS = 60  # in a row


class FragmentPattern:
    """A fragment's tokens, and the edits to them that leave the claim as true as it was.

    `before` is what stood before the fragment on its line, which tells if it starts in a string.
    `local_names` and `other_names` are the names in it that a refactor might rename, which leaves
    out those that the claim cites. `fixed_words` are the words that any match must have.
    """

    def __init__(self, fragment: str, claim: str, before: str) -> None:
        self.tokens = formatted_tokens(unquoted(fragment))
        self._may_gain_items = not re.search(_SAYS_COMPLETE, claim) and not denies_something(claim)
        self._is_in_string = []
        quotes = sum(before.count(quote) for quote in QUOTES)
        for token in self.tokens:
            self._is_in_string.append(quotes % 2 == 1)
            quotes += token in QUOTES

        self.local_names: set[str] = set()
        self.other_names: set[str] = set()
        self.fixed_words: set[str] = set()
        cited = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", claim))))
        for index, token in enumerate(self.tokens):
            if not re.match(r"\w", token) or self._may_be_dropped(index):
                continue
            is_member = (self._token(index - 1) or before[-1:]) == "."
            if self._is_in_string[index] or token in cited or not is_name(token):
                self.fixed_words.add(token)
            elif is_member or self._token(index + 1) == "(" or token[0].isupper():
                self.other_names.add(token)
            else:
                self.local_names.add(token)

    def matches(self, text: str, new_names: Mapping[str, Collection[str]]) -> Iterator[str]:
        """Yield each run of code in `text` that is this fragment, with allowed edits.

        `new_names` has what each of the fragment's names may be called now.
        """
        code = formatted_tokens(text)
        # Each way of matching the tokens so far, as where in `code` it starts and has got to.
        ways = {(start, start) for start in range(len(code))}
        for index, token in enumerate(self.tokens):
            stand_ins = set(QUOTES) if token in QUOTES else {token}
            if not self._is_in_string[index]:
                stand_ins.update(new_names.get(token, ()))
            longer = set(ways) if self._may_be_dropped(index) else set()
            for start, position in ways:
                has_begun = position > start
                for after in self._after_additions(index, code, position, has_begun):
                    if after < len(code) and code[after] in stand_ins:
                        longer.add((start, after + 1))
            ways = longer
        for start, end in sorted(ways):
            yield " ".join(code[start:end])

    def _token(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def _may_be_dropped(self, index: int) -> bool:
        """Whether the token is part of a `self.`, which goes when a field becomes a variable."""
        before, token = self._token(index - 1), self._token(index)
        if token in _RECEIVERS:
            return self._token(index + 1) == "."
        return token == "." and before in _RECEIVERS

    def _after_additions(
        self, index: int, code: list[str], start: int, has_begun: bool
    ) -> Iterator[int]:
        """Each position in `code` at which the token at `index` may stand, if it is due at `start`.

        That is `start`, or the end of something that a refactor may have added there. Nothing
        counts as added before the match `has_begun`.
        """
        yield start
        if not has_begun or self._is_in_string[index] or start >= len(code):
            return
        before, token, added = self._token(index - 1), self._token(index), code[start]
        if added in _RECEIVERS and code[start + 1 : start + 2] == ["."]:
            yield start + 2
        if added == ":" and token == "=":
            yield from _ends_of_type(code, start + 1)
        if before == "return" and is_name(added) and code[start + 1 : start + 2] == ["("]:
            yield start + 2  # a wrapper around the value, as in `Ok(`
        if self._may_gain_items:
            yield from self._after_added_items(index, code, start)

    def _after_added_items(self, index: int, code: list[str], start: int) -> Iterator[int]:
        """The ends of arguments or list items that may have been added before the token at `index`.

        An argument with a literal value does not count: it is there to change what a call does.
        """
        before, token = self._token(index - 1), self._token(index)
        ends_list = token in CLOSERS and (code[start] == "," or before in OPENERS)
        starts_item = before == "," or before in OPENERS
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
            depth += (token in CLOSERS) - (token in OPENERS)
            if depth < 0:
                return token == "(" and is_name(self._token(position - 1) or "call")
        return True


def _ends_of_additions(code: list[str], start: int) -> Iterator[int]:
    """Each position after `start` up to which the tokens `code` have balanced brackets."""
    depth = 0
    for position in range(start, min(start + _MAX_ADDED_TOKENS, len(code))):
        depth += (code[position] in OPENERS) - (code[position] in CLOSERS)
        if depth < 0:
            return
        if depth == 0:
            yield position + 1


def _ends_of_type(code: list[str], start: int) -> Iterator[int]:
    """Each position in the tokens `code` at which a type that starts at `start` may end."""
    for end in _ends_of_additions(code, start):
        if end - start > 1 and is_name(code[end - 2]) and is_name(code[end - 1]):
            return  # two names in a row: the next statement has begun
        yield end


def is_name(token: str) -> bool:
    """Whether a token names something, unlike an operator such as `not` or a literal."""
    return token.isidentifier() and token not in _OPERATORS and not _is_literal(token)


def _is_literal(token: str) -> bool:
    return token in QUOTES or token[0].isdigit() or token.lower() in _LITERALS
