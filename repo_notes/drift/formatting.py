"""Code as tokens that are the same before and after a formatter has been over it."""

from __future__ import annotations

import re

from repo_notes.drift.fragments import CLOSERS, OPENERS, tokens_of

_WRAPPING_BRACKET = r"(?<=\s)\((?=\s)|(?<==> )\{(?=\s)|(?<=\| )\{(?=\s)"
_WRAPPING_SIGN = "\x01"
_NUMBER = r"(?<![\w.])(?:0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![\w.])"
# Each pattern, and the one spelling that it gets.
_RESPELLINGS = (
    (r";(?=\s|$)", ""),
    (r"\((\w+)\)(?=\s*=>)", r"\1"),  # (a) => a
    (r"\b((?:el)?if|while) \(([^()]*)\):", r"\1 \2:"),  # Python's if (a):
    (r"(?<![\w)])\(([^()|?]*&&[^()|?]*)\)(?=\s*\|\|)", r"\1"),  # (a && b) || c
    (r"(\|\|\s*)\(([^()|?]*&&[^()|?]*)\)", r"\1\2"),
    (r"""(?<![\w'"])[uU](?=['"])""", ""),  # u'text'
    (r"""(^|[{,\s])['"](\w+)['"](?=:)""", r"\1\2"),  # a quoted key
    (r"(?<=[=:])(\s+)\|(?=\s)", r"\1"),  # a union that starts with a bar
)


def formatted_tokens(code: str) -> list[str]:
    """The tokens of `code`, without what a formatter adds, removes or respells.

    That is semicolons, needless brackets and quotes, and the spelling of numbers and colours.
    """
    for pattern, spelling in _RESPELLINGS:
        code = re.sub(pattern, spelling, code)
    code = re.sub(_NUMBER, lambda number: _plain_number(number[0]), code)
    code = re.sub(r"#[\dA-F]{3,8}\b", lambda colour: colour[0].lower(), code)
    return _without_wrapping(tokens_of(re.sub(_WRAPPING_BRACKET, _WRAPPING_SIGN, code)))


def _plain_number(number: str) -> str:
    """One spelling for a number: `0xff` for `0XFF`, and `0.5` for `.50`."""
    whole, point, fraction = number.lower().partition(".")
    if point and "e" not in fraction:
        fraction = fraction.rstrip("0") or "0"
    return (whole or "0") + point + fraction


def _without_wrapping(tokens: list[str]) -> list[str]:
    """`tokens` without each `_WRAPPING_SIGN`, and without the bracket that closes it."""
    kept = []
    is_wrapping = []  # for each bracket that is open
    for token in tokens:
        if token in OPENERS or token == _WRAPPING_SIGN:
            is_wrapping.append(token == _WRAPPING_SIGN)
        closes_wrapping = token in CLOSERS and bool(is_wrapping) and is_wrapping.pop()
        if token != _WRAPPING_SIGN and not closes_wrapping:
            kept.append(token)
    return kept
