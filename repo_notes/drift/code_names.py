"""Whether a file defines or only uses a name, judged from text alone so that any language works."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_ONLY_WORDS = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc")
_LOCK_FILES = (".lock", "-lock.json", "-lock.yaml", "go.sum")
_CHANGELOGS = ("changelog", "changes", "history", "news", "release")
_BINARY_CHECK_BYTES = 8000
_MAX_GRADED_USES = 100  # in one file
_LINE_REACH = 120  # bytes of its line that are read on each side of a name
# These three are matched against one line of code, in which a NUL byte stands for the name.
_DEFINITION = (
    rb"(?:^|[\s(])(?:def|defp|defn|defmodule|class|fn|func|fun|function\*?|sub|struct|enum|union"
    rb"|trait|interface|protocol|record|object|module|mod|namespace|type|macro_rules!|#\s?define"
    rb"|message|service|rpc|(?i:table|exists))\s+(?:self\.|\([^()]*\)\s*)?\0(?!\s*[\w,*&]+[,;)])"
    rb"|^(?:(?:export|pub\S*|public|static|final|declare)\s+)*(?:const|let|var|val|static)\s+\0"
    rb"|^(?:export\s+|[\w.]+\.)?\0\s*(?::[^=]*)?[:?]?=(?!=)"
    rb"|^\s*(?!return|else|new|await|throw|if|for|while|case|go |defer|match|switch|yield)"
    rb"(?:[\w<>\[\],.*&:?]+\s+)*[*&]*(?:\w+::)?\0\s*\([^()]*\)[^;=()]*\{\s*$"
    rb"|^\s*(?:public|private|protected|internal|static)\s[^=(]*\0\s*[(={;]"
)
_ASSIGNMENT = rb"""^[\s-]*(?:(?:const|let|var|val|pub)\s+|self\.|this\.)?["']?\0["'?]?\s*[:=]"""
_COMMENT = rb"\s*(?:#(?!\s?define|\[)|//|/?\*|--\s|<!--)|.*\s(?:#|//)\s.*\0"


class Grade(IntEnum):
    """How close a file comes to defining a code name, from absent up to defined."""

    ABSENT = 0
    MENTIONED = 1  # only in a comment
    USED = 2
    ASSIGNED = 3  # given a value, as a field, key or local variable is
    DEFINED = 4


class NameParts(NamedTuple):
    """A name's last two parts: in `app.Store.save`, the owner `Store` and the member `save`."""

    owner: bytes | None  # None for a name of one part
    member: bytes


@lru_cache(maxsize=20_000)
def split_name(name: str) -> NameParts:
    """A code name's last two parts: the owner `Store` and the member `save` of `app.Store.save`.

    Parts are separated by `.`, `::`, `#`, `->` or a backslash. A name of one part has no owner.
    """
    for separator in ("::", "#", "->", "\\"):
        name = name.replace(separator, ".")
    parts = name.lstrip(".").encode().split(b".")
    owner = parts[-2] if len(parts) > 1 else None
    return NameParts(owner, parts[-1])


def is_code(path: str) -> bool:
    """Whether a file counts as code, which by its name is anything but docs, changelogs and locks.

    Docs go on naming code long after it is gone, and a lock file names other people's code.
    """
    name = path.rpartition("/")[2].lower()
    is_changelog = name.startswith(_CHANGELOGS) and ("." not in name or name.endswith(".txt"))
    return not (is_changelog or name.endswith(_PROSE + _LOCK_FILES))


def holds_name(path: str, text: bytes, name: str) -> bool:
    """Whether the file at `path`, with the content `text`, has `name` as whole words.

    For `Store.save`, `save` must be in the text or be the file's name without its extension, and
    `Store` must be in the text or the path. Earlier parts of a longer name are ignored.
    """
    if not text:
        return False
    owner, member = split_name(name)
    if not has_word(text, member) and member != module_of(path):
        return False
    return owner is None or has_word(text, owner) or has_word(os.fsencode(path), owner)


def grade_in_file(path: str, text: bytes, name: str) -> Grade:
    """Whether a file defines `name`, assigns it, uses it or only has it in a comment.

    `text` is the content of the file at `path`, and the highest grade of any line counts.
    `Grade.ABSENT` if it lacks the name, or is a binary file, a doc or a changelog.
    """
    is_binary = b"\0" in text[:_BINARY_CHECK_BYTES]
    if is_binary or not is_code(path) or not holds_name(path, text, name):
        return Grade.ABSENT
    member = split_name(name).member
    best = Grade.USED if member == module_of(path) else Grade.MENTIONED
    for start in islice(_offsets(text, member), _MAX_GRADED_USES):
        end = start + len(member)
        before = text[max(start - _LINE_REACH, 0) : start].rpartition(b"\n")[2]
        after = text[end : end + _LINE_REACH].partition(b"\n")[0]
        best = max(best, _grade_of_line(before + b"\0" + after))
        if best == Grade.DEFINED:
            break
    return best


def module_of(path: str) -> bytes:
    """The name by which code imports a file: `tokens` for `src/tokens.py`."""
    file_name = os.fsencode(path).rpartition(b"/")[2]
    return file_name.partition(b".")[0]


def is_named_by_module(name: str, path: str) -> bool:
    """Whether the next-to-last part of `name` is the module of the file at `path`.

    True of `tokens.rotate` and `src/tokens.py`. Only a module in lower case counts.
    """
    module = module_of(path)
    return split_name(name).owner == module and module.islower()


def base_types(text: bytes, owner: str) -> list[str]:
    """The types that the class `owner` may inherit from, going by the source code `text`.

    `class Store(Base):` gives `Base`. Any word on such a line counts, unless it is in lower case.
    """
    name = re.escape(owner.encode())
    declaration = rb"(?:class|interface|struct) +%s\b(.*)|impl(.*) for %s\b" % (name, name)
    words: set[bytes] = set()
    for after_class, before_for in re.findall(declaration, text):
        words |= words_of(after_class) | words_of(before_for)
    return [word.decode() for word in words if not word.islower()]


def split_code(text: bytes) -> list[bytes]:
    """The runs of ASCII letters, digits and underscores in `text`, in order."""
    return text.translate(_ONLY_WORDS).split()


def words_of(text: bytes) -> set[bytes]:
    """The distinct runs of ASCII letters, digits and underscores in `text`."""
    return set(split_code(text))


def has_word(text: bytes, word: bytes) -> bool:
    """Whether `word` stands in `text` by itself, and not only inside a longer name."""
    return next(_offsets(text, word), None) is not None


def _offsets(text: bytes, word: bytes) -> Iterator[int]:
    """Each offset in `text` at which `word` starts, where it is not part of a longer name."""
    if not word:
        return
    letters = _LETTERS
    if word.startswith(b"-"):
        letters += b"-"  # `--dry-run-all` is not `--dry-run`
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        continues_a_word = start > 0 and text[start - 1] in letters
        runs_on = end < len(text) and text[end] in letters
        if not continues_a_word and not runs_on:
            yield start
        start = text.find(word, end)


def _grade_of_line(line: bytes) -> Grade:
    """Whether a line of code defines, assigns or uses a name, or has it in a comment.

    In `line`, a NUL byte stands in place of the name.
    """
    if re.match(_COMMENT, line):
        return Grade.MENTIONED
    if re.search(_DEFINITION, line):
        return Grade.DEFINED
    if re.match(_ASSIGNMENT, line):
        return Grade.ASSIGNED
    return Grade.USED
