"""Where a text holds a credential or personal data, in time linear in its length."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.notes.secrets.id_numbers import personal_numbers
from repo_notes.notes.secrets.passwords import MASK, assigned_secrets, is_token, pattern
from repo_notes.notes.secrets.vendors import SHORTEST_TOKEN, VENDORS

ALLOW_MARK = "<!-- test-credential -->"

# A token starts a word, or follows an escape such as `\n` or `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
# What stands between the lines of a key that is quoted, commented out or escaped.
_GAP = r"""(?:[\s>#*"'`,+]|\\{1,2}[nr]|<br>|<!-- test-credential -->)"""
_PRIVATE_KEY = (
    rf"-{{4,5}} ?BEGIN {_KEY_LABEL}"
    rf"(?:{_GAP}{{1,200}}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}(?=[\n\\])){{0,4}}"
    rf"{_GAP}{{0,200}}(?P<first>[A-Za-z0-9/][\w+/=]{{15,}})"
    rf"(?:(?:(?!---)[^\0]){{0,16000}}-{{4,5}} ?END {_KEY_LABEL}"
    rf"|(?:{_GAP}{{1,200}}(?:[A-Za-z0-9/][\w+/=]{{15,}}|\w[\w+/]{{0,14}}==?))*)"
)


class Secret(NamedTuple):
    line: int  # from 1
    kind: str  # words for a message, such as "a GitHub token"
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Each secret in `text`, in order, except on lines that carry `ALLOW_MARK`."""
    spans = [*_private_keys(text), *_tokens(text), *assigned_secrets(text), *personal_numbers(text)]
    if not spans:
        return []
    allowed = {number for number, line in enumerate(text.split("\n"), 1) if ALLOW_MARK in line}
    secrets: list[Secret] = []
    line, counted = 1, 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
        else:
            line, counted = line + text.count("\n", counted, start), start
            secrets.append(Secret(line, kind, start, end))
    return [secret for secret in secrets if secret.line not in allowed]


def mask_secrets(text: str) -> str:
    """`text` with each secret replaced. Lines and their indents stay, so YAML still parses."""
    parts, done = [], 0
    for secret in find_secrets(text):
        masked = re.sub(r"\S[^\r\n]*", MASK, text[secret.start : secret.end])
        parts += [text[done : secret.start], masked]
        done = secret.end
    return "".join([*parts, text[done:]])


def _private_keys(text: str) -> Iterator[tuple[int, int, str]]:
    """A header with no key after it is only talk about keys."""
    for match in pattern(_PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in text else ():
        if is_token(match["first"]):
            yield *match.span(), "a private key"


def _tokens(text: str) -> Iterator[tuple[int, int, str]]:
    long_words = " ".join([word for word in text.split() if len(word) >= SHORTEST_TOKEN])
    for kind, hint, shape in VENDORS:
        if hint in long_words and pattern(shape).search(long_words):
            for match in pattern(_START + shape).finditer(text):
                if is_token(match[match.lastindex or 0]):
                    yield *match.span(match.lastindex or 0), kind
