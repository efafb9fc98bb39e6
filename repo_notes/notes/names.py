"""When two spellings are one name, and how a title becomes a file name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from zlib import crc32

MARKDOWN_SUFFIXES = (".md", ".markdown")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if is_markdown(path) else path


def suffix_of(path: str) -> str:
    """`.md` or `.markdown` as `path` spells it; empty when it is not Markdown."""
    return path[len(without_suffix(path)) :]


def stem(path: str) -> str:
    return without_suffix(path.rpartition("/")[2])


def fold(name: str) -> str:
    """The same for names that differ only in case, spacing or Unicode form."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "-".join(plain.replace("_", " ").replace("-", " ").split())


def slug(title: str) -> str:
    """A file name for `title`, in its own script; empty when it has no letter or digit."""
    spelled = re.sub(r"(?<=\w)#", "sharp", re.sub(r"(?<=\w)\+\+", "pp", fold(title)))
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in spelled)
    name = "-".join("".join(kept).split())
    return name if len(name) <= 60 else f"{name[:52].rstrip('-')}-{crc32(name.encode()):08x}"


def first_free(name: str, is_taken: Callable[[str], bool], suffix: str = "") -> str:
    """The first of `name`, `name-2`, `name-3` and so on that is free. Each ends in `suffix`."""
    candidate = name + suffix
    number = 1
    while is_taken(candidate):
        number += 1
        candidate = f"{name}-{number}{suffix}"
    return candidate


def same_text(text: str) -> str:
    """The same for two list items that a reader would call the same."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"\s+", " ", plain).strip().rstrip(".")
