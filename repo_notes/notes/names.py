"""When two spellings are one name, and how a title becomes a file name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from zlib import crc32

MARKDOWN_SUFFIXES = (".md", ".markdown")
_MAX_SLUG_LENGTH = 60
_SHORTENED_SLUG_LENGTH = 52  # before the checksum that keeps two long titles apart


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def without_suffix(path: str) -> str:
    """`path` without its `.md` or `.markdown`. Any other suffix stays."""
    return path.rpartition(".")[0] if is_markdown(path) else path


def suffix_of(path: str) -> str:
    """`.md` or `.markdown` as `path` spells it; empty when it is not Markdown."""
    return path[len(without_suffix(path)) :]


def stem(path: str) -> str:
    """The file name without its Markdown suffix: `a/b.md` gives `b`."""
    return without_suffix(path.rpartition("/")[2])


def fold(name: str) -> str:
    """A key for comparing names, whatever their case, spacing or Unicode form.

    `My_Plan`, `my plan` and `my-plan` all give `my-plan`.
    """
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "-".join(plain.replace("_", " ").replace("-", " ").split())


def slug(title: str) -> str:
    """A file name for `title`, with no suffix: `C++ Tips!` gives `cpp-tips`.

    Letters of any alphabet are kept. A long name is cut and ends in a checksum. Empty when `title`
    has no letter or digit.
    """
    spelled = re.sub(r"(?<=\w)\+\+", "pp", fold(title))  # C++
    spelled = re.sub(r"(?<=\w)#", "sharp", spelled)  # C#
    # Unicode's categories for letters, marks (such as accents) and numbers.
    kept = [char if unicodedata.category(char)[0] in "LMN" else " " for char in spelled]
    words = "".join(kept).split()
    name = "-".join(words)
    if len(name) <= _MAX_SLUG_LENGTH:
        return name
    start = name[:_SHORTENED_SLUG_LENGTH].rstrip("-")
    return f"{start}-{crc32(name.encode()):08x}"


def first_free(name: str, is_taken: Callable[[str], bool], suffix: str = "") -> str:
    """The first of `name`, `name-2`, `name-3` and so on for which `is_taken` is false.

    `suffix`, such as `.md`, is added to each before it is tried, and is part of the result.
    """
    candidate = name + suffix
    number = 1
    while is_taken(candidate):
        number += 1
        candidate = f"{name}-{number}{suffix}"
    return candidate


def text_key(text: str) -> str:
    """A key for comparing list items, whatever their case, spacing, Unicode form or full stop."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"\s+", " ", plain).strip().rstrip(".")


def is_utf8(name: str) -> bool:
    """Whether `name` can be written as UTF-8. A file name or an argument may hold other bytes."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return False
    return True
