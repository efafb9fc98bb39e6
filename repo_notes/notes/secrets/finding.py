"""Where a text holds a credential or personal data, in time linear in its length."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.notes.secrets.id_numbers import find_id_numbers
from repo_notes.notes.secrets.passwords import find_passwords
from repo_notes.notes.secrets.patterns_and_spans import SecretSpan, pattern
from repo_notes.notes.secrets.values import is_token
from repo_notes.notes.secrets.vendors import SHORTEST_TOKEN, VENDORS

ALLOW_MARK = "<!-- test-credential -->"
MASK = "(masked)"  # plain text in YAML, Markdown and HTML alike

_LINE_WITHOUT_INDENT = r"\S[^\r\n]*"
# A token starts a word, or follows an escape such as `\n` or `%3D`.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_BEGIN = rf"-{{4,5}} ?BEGIN {_KEY_LABEL}"
_KEY_END = rf"-{{4,5}} ?END {_KEY_LABEL}"
# What stands between the lines of a key that is quoted, commented out or escaped.
_GAP = rf"""(?:[\s>#*"'`,+]|\\{{1,2}}[nr]|<br>|{ALLOW_MARK})"""
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}(?=[\n\\])"
_BASE64_LINE = r"[A-Za-z0-9/][\w+/=]{15,}"
_SHORT_LAST_LINE = r"\w[\w+/]{0,14}==?"
_PRIVATE_KEY = (
    rf"{_KEY_BEGIN}(?:{_GAP}{{1,200}}{_KEY_HEADER}){{0,4}}"
    rf"{_GAP}{{0,200}}(?P<first>{_BASE64_LINE})"
    rf"(?:(?:(?!---)[^\0]){{0,16000}}{_KEY_END}"  # everything up to the END line
    rf"|(?:{_GAP}{{1,200}}(?:{_BASE64_LINE}|{_SHORT_LAST_LINE}))*)"  # or a key that was cut off
)


class Secret(NamedTuple):
    """A credential or personal number, which is `text[start:end]` of the text searched."""

    line: int  # where it starts, from 1
    kind: str  # words for a message, such as "a GitHub token"
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Each credential, card number and national ID number in `text`, in order.

    One that starts on a line marked `<!-- test-credential -->` is left out.
    """
    spans = [
        *_find_private_keys(text),
        *_find_vendor_tokens(text),
        *find_passwords(text),
        *find_id_numbers(text),
    ]
    if not spans:
        return []

    lines = text.split("\n")
    allowed_lines = {number for number, line in enumerate(lines, 1) if ALLOW_MARK in line}
    secrets = []
    line_number = 1
    counted_to = 0  # counting from the top each time would be quadratic
    for span in _join_overlapping(spans):
        line_number += text.count("\n", counted_to, span.start)
        counted_to = span.start
        if line_number not in allowed_lines:
            secrets.append(Secret(line_number, span.kind, span.start, span.end))
    return secrets


def mask_secrets(text: str) -> str:
    """`text` with `(masked)` in place of each credential, card number and national ID number.

    Lines and their indents stay, so YAML still parses. A secret that starts on a line marked
    `<!-- test-credential -->` stays too.
    """
    parts = []
    copied_to = 0
    for secret in find_secrets(text):
        parts.append(text[copied_to : secret.start])
        parts.append(re.sub(_LINE_WITHOUT_INDENT, MASK, text[secret.start : secret.end]))
        copied_to = secret.end
    parts.append(text[copied_to:])
    return "".join(parts)


def _join_overlapping(spans: list[SecretSpan]) -> list[SecretSpan]:
    """The spans in order, with those that overlap joined into one, of the first one's kind."""
    joined: list[SecretSpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        if not joined or span.start >= joined[-1].end:
            joined.append(span)
        elif span.end > joined[-1].end:
            joined[-1] = joined[-1]._replace(end=span.end)
    return joined


def _find_private_keys(text: str) -> Iterator[SecretSpan]:
    """Each PEM or PGP private key. A BEGIN line with no key after it is only talk about keys."""
    if "PRIVATE KEY" not in text:
        return
    for match in pattern(_PRIVATE_KEY).finditer(text):
        if is_token(match["first"]):
            yield SecretSpan(match.start(), match.end(), "a private key")


def _find_vendor_tokens(text: str) -> Iterator[SecretSpan]:
    """Where `text` has a credential in a vendor's known format, such as a GitHub token.

    `VENDORS` lists the formats. Placeholders in such a format are left out.
    """
    # Few words are long enough to hold a token, so a look at those rules out most formats quickly.
    long_words = " ".join([word for word in text.split() if len(word) >= SHORTEST_TOKEN])
    for kind, hint, shape in VENDORS:
        if hint not in long_words or not pattern(shape).search(long_words):
            continue
        for match in pattern(_TOKEN_START + shape).finditer(text):
            group = match.lastindex or 0  # the format's group, or the whole match if it has none
            if is_token(match[group]):
                yield SecretSpan(match.start(group), match.end(group), kind)
