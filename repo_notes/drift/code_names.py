"""Where a code name is defined or used, judged from text alone so that any language works."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.cited_paths import is_aside
from repo_notes.git import GitError

ABSENT, MENTIONED, USED, ASSIGNED, DEFINED = range(5)

_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_ONLY_WORDS = bytes(byte if byte in _LETTERS else 32 for byte in range(256))
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc")
_CHANGELOGS = ("changelog", "changes", "history", "news", "release")
_ENOUGH_USES = 300  # a name in this many files and defined in none comes from elsewhere
_FIRST_FILES = 1000
_MAX_ALTERNATIVES = 300  # beyond this, one pattern is slower than splitting every file
# Each is matched against a line in which NUL stands for the name.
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


class Sighting(NamedTuple):
    grade: int = ABSENT
    path: str = ""


def is_code(path: str) -> bool:
    """Docs and changelogs go on naming what is long gone."""
    name = path.rpartition("/")[2].lower()
    is_changelog = name.startswith(_CHANGELOGS) and ("." not in name or name.endswith(".txt"))
    return not (is_changelog or name.endswith(_PROSE))


@cache
def parts_of(name: str) -> tuple[bytes, ...]:
    """The member and, for `a.Owner.member`, its owner."""
    for separator in ("::", "#", "->", "\\"):
        name = name.replace(separator, ".")
    return tuple(part.encode() for part in name.lstrip(".").split(".")[:-3:-1])


def holds(path: str, text: bytes, name: str) -> bool:
    """Whether the file has each part as a whole word. A module goes by its path."""
    member, *owner = parts_of(name)
    spelled = os.fsencode(path)
    if not text or not (has_word(text, member) or member == _module(spelled)):
        return False
    return all(has_word(text, part) or has_word(spelled, part) for part in owner)


def grade(path: str, text: bytes, name: str) -> int:
    if not is_code(path) or b"\0" in text[:8000] or not holds(path, text, name):
        return ABSENT
    member = parts_of(name)[0]
    best = USED if member == _module(os.fsencode(path)) else MENTIONED
    for start in islice(_offsets(text, member), 100):
        end = start + len(member)
        before = text[max(start - 120, 0) : start].rpartition(b"\n")[2]
        best = max(best, _grade_line(before + b"\0" + text[end : end + 120].partition(b"\n")[0]))
        if best == DEFINED:
            break
    return best


def is_module_of(name: str, path: str) -> bool:
    """Whether `name` is spelled `module.member` after the file at `path`."""
    module = _module(os.fsencode(path))
    return parts_of(name)[1:] == (module,) and module.islower()


def bases_of(text: bytes, owner: str) -> list[str]:
    """The types named on the lines that declare `owner`."""
    name = re.escape(owner.encode())
    lines = re.findall(
        rb"(?:class|interface|struct) +%s\b(.*)|impl(.*) for %s\b" % (name, name), text
    )
    return [
        word.decode() for word in words_of(b" ".join(map(b" ".join, lines))) if not word.islower()
    ]


def find_names(
    tree: Tree, names: Mapping[str, int], near: Iterable[str]
) -> tuple[dict[str, Sighting], bool]:
    """The best file for each name, up to the grade asked for, and whether the search finished."""
    best = dict.fromkeys(names, Sighting())
    uses = dict.fromkeys(names, 0)
    wanted: dict[bytes, set[str]] = {}
    for name in names:
        wanted.setdefault(_key_word(name), set()).add(name)
    try:
        for path, text in _texts_to_search(tree, near, wanted) if names else ():
            for word in _words_in(text + b" " + _module(os.fsencode(path)), wanted):
                for name in [*wanted[word]]:
                    seen = grade(path, text, name)
                    uses[name] += seen > ABSENT
                    if seen > best[name].grade:
                        best[name] = Sighting(seen, path)
                    if seen >= names[name] or uses[name] == _ENOUGH_USES:
                        wanted[word].remove(name)
                if not wanted[word]:
                    del wanted[word]
            if not wanted:
                break
    except GitError:
        return best, False
    return best, True


def _texts_to_search(
    tree: Tree, near: Iterable[str], wanted: Collection[bytes]
) -> Iterator[tuple[str, bytes]]:
    """The first files settle the common words; git then rules out most of the others."""
    paths = _in_search_order(tree, near)
    yield from tree.texts(paths[:_FIRST_FILES])
    rest = paths[_FIRST_FILES:]
    if len(rest) > _FIRST_FILES and len(wanted) < _MAX_ALTERNATIVES and b"" not in wanted:
        barren = tree.without_any(wanted)
        rest = [p for p in rest if p not in barren or _module(os.fsencode(p)) in wanted]
    yield from tree.texts(rest)


def _in_search_order(tree: Tree, near: Iterable[str]) -> list[str]:
    """Source before tests, which may define the same name, and the cited folders first of all."""
    cited = {path.rpartition("/")[0] for path in near}
    folders: dict[str, list[str]] = {}
    for path in filter(is_code, tree.listing):
        folders.setdefault(path.rpartition("/")[0], []).append(path)
    ordered = sorted(folders, key=lambda f: (is_aside(f"{f}/") or f[:1] == ".", f not in cited))
    return [path for f in ordered for path in sorted(folders[f], key=lambda p: "test" in p)]


def words_of(text: bytes) -> set[bytes]:
    return set(text.translate(_ONLY_WORDS).split())


def _key_word(name: str) -> bytes:
    member = parts_of(name)[0]
    return max(member.translate(_ONLY_WORDS).split(), key=len, default=b"")


def _words_in(text: bytes, wanted: dict[bytes, set[str]]) -> Collection[bytes]:
    if len(wanted) < 12:  # looking for each is quicker than splitting the text
        return [word for word in wanted if word in text]
    return wanted.keys() & [b"", *text.translate(_ONLY_WORDS).split()]  # b"": no ASCII in it


def _module(path: bytes) -> bytes:
    return path.rpartition(b"/")[2].partition(b".")[0]


def has_word(text: bytes, word: bytes) -> bool:
    return next(_offsets(text, word), None) is not None


def _offsets(text: bytes, word: bytes) -> Iterator[int]:
    letters = _LETTERS + b"-" if word.startswith(b"-") else _LETTERS
    start = text.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        if not (start and text[start - 1] in letters) and (
            end == len(text) or text[end] not in letters
        ):
            yield start
        start = text.find(word, end)


def _grade_line(line: bytes) -> int:
    if re.match(_COMMENT, line):
        return MENTIONED
    if re.search(_DEFINITION, line):
        return DEFINED
    return ASSIGNED if re.match(_ASSIGNMENT, line) else USED
