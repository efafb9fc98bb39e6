"""The paths and code names in a note, as people write them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from repo_notes.notes.outline import Outline

MAX_LENGTH = 200

# Patterns stay text until they are used, because a load with nothing broken needs few of them.
_SPAN = r"(?<!`)(`{1,3})(?!`)(.{1,400}?)(?<!`)\1(?!`)"
_LINK = r"\]\(<?([^\s()<>]{1,300})>?(?: \"[^\"]{0,200}\")?\)"
_URL = r"(?:://|\bwww\.|\bmailto:)[^\s`)\]]*"
_WORD = r"[\w$@~.*/\\<{%-][\w$@~.*/\\<>{}%:#+-]*(?:\(\))?"
_PLACE_IN_FILE = r"(?::L?\d+(?:[-–:,]L?\d+)*|#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$"
_NAME = r"(?:--)?(?!\d)\w+(?:(?:\.|::|#|->|-|\\)\w+)*"
_OTHER_NOTE = (
    r"[^/]+\.md"
    r"|(?:architecture|archive|domains|orders|pages|sessions|workstreams)/(?:.*(?:\.md|/))?"
)
_EXTENSIONS = (
    "astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erl ex exs gif "
    "go gradle graphql h hcl hpp hs htm html ini ipynb java jl jpg js json jsonc jsx kt kts less "
    "lock lua md mdx mjs mk ml mod mts nix php pl png prisma properties proto ps1 py pyi rb rs rst "
    "sass scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml zig zsh"
)
_KEYWORDS = (
    "and any async await bool boolean class const def default dict else false float for from func "
    "function import int let list main master nil none not null number object return self str "
    "string this true type undefined var void yes"
)
EXTENSIONS = frozenset(_EXTENSIONS.split())
KEYWORDS = frozenset(_KEYWORDS.split())


class Target(NamedTuple):
    """What a citation may mean. `a.b` may be a file or a name; `a.py::b` is a name in a file."""

    path: str = ""
    name: str = ""

    @property
    def is_pair(self) -> bool:
        return bool(self.path and self.name) and self.path != self.name

    @property
    def has_extension(self) -> bool:
        stem, _, extension = self.path.rpartition(".")
        return bool(stem) and extension in EXTENSIONS


class Citation(NamedTuple):
    text: str
    line: int
    target: Target
    is_quoted: bool  # alone between backticks, so its writer meant code
    is_claim: bool  # so plainly code that it is worth reporting when it does not exist


def read_citations(outline: Outline) -> list[Citation]:
    """Code blocks give only paths: their names are mostly those of an example."""
    prose = dict(outline.prose())
    found = (
        citation
        for number, line in enumerate(outline.lines)
        if "<!-- test-credential -->" not in line  # a copy in the front matter would lack the mark
        for citation in (_in_prose(line, number) if number in prose else _in_code(line, number))
    )
    return list(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def read_target(text: str) -> Target:
    """What `text` points at, without its line number, arguments or sigil."""
    if not 1 < len(text) <= MAX_LENGTH or "://" in text or text.startswith(("~", "//")):
        return Target()
    if text.isidentifier():
        return Target(text, text)
    if text[0] == "." and text[1:].isidentifier() and looks_like_code(text):
        return Target(text, text)  # an attribute, or a hidden file
    text = re.sub(_PLACE_IN_FILE, "", text)
    pair = re.fullmatch(r"([^:#]+\.(\w+))(?:::?|#)(.+)", text)
    if pair and pair[2] in EXTENSIONS:
        is_anchor = pair[2] in ("md", "mdx", "html", "svg")
        inner = "" if is_anchor else _name_in(pair[3])
        return Target(_path_in(pair[1]), inner)
    path = _path_in(text)
    name = "" if "/" in path and "(" not in path else _name_in(text)
    return Target(path if not name or name == path else "", name)


def _path_in(text: str) -> str:
    path = text.replace("\\", "/") if re.search(r"\w\\\w.*\.\w", text) else text
    is_path = re.fullmatch(r"[\w@.*?/\[\]{},()+$'& -]+", path) and re.search(r"[^\W\d]", path)
    return path if is_path and ("/" in path or not re.search(r"[ (]", path)) else ""


def _name_in(text: str) -> str:
    """`$NAME`, `${NAME}`, `@name`, `.name()`, `name(a, b)`, `Name<T>`, `<Name>` and `name!`."""
    match = re.fullmatch(
        rf"(?:\$\{{?|[@&]|<(?=[A-Z][a-z])|\.(?=\w+\())?({_NAME})"
        r"(?:[!?]?\(.*\);?|<.*>|\[\]| ?/?>|[}!?:])?",
        text,
    )
    return match[1] if match else ""


def looks_like_code(name: str) -> bool:
    """True of `a_b`, `aB`, `AbCd` and `A.b`, and of no ordinary word."""
    return bool(re.search(r"[^\W_]_|_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w(?:\.|::|#)\w", name))


def _in_prose(line: str, number: int) -> Iterator[Citation]:
    for span in re.finditer(_SPAN, line):
        text = span[2].strip()
        setting = re.fullmatch(r"([\w.-]+)=\S*", text)
        text = setting[1] if setting else text
        target = read_target(text)
        if any(target) and text.lower() not in KEYWORDS:
            yield Citation(text, number, target, True, _is_claim(text, target))
        if not target.name and (" " in text or not target.path):
            yield from _in_words(text, number)
    line = re.sub(_SPAN, " ", line)
    for link in re.finditer(_LINK, line):
        if (path := read_target(link[1]).path) and not link[1].startswith("#"):
            yield Citation(link[1], number, Target(path), False, False)
    yield from _in_words(re.sub(_LINK, " ", line), number)


def _in_code(line: str, number: int) -> Iterator[Citation]:
    for citation in _in_words(line, number):
        target = citation.target
        if target.has_extension or "/" in target.path:
            yield citation._replace(target=Target(target.path), is_claim=False)


def _in_words(text: str, number: int) -> Iterator[Citation]:
    """Outside backticks, only its shape tells code from a word."""
    for word in re.findall(_WORD, re.sub(_URL, "://", text)):
        if word.isalpha() and word[1:].islower():
            continue
        word = word.rstrip(".:") if ">" in word else word.rstrip(".:").lstrip("<")
        word = word.strip("*_").rstrip(".:") if re.match(r"\*+\w|_[^_].*_$", word) else word
        path, name = target = read_target(word)
        is_marked = word.endswith("()") or (word.startswith("$") and name.isupper())
        if target.has_extension or "/" in path.strip("/") or re.fullmatch(r"[\w.-]+/", path):
            is_claim = "/" in path and target.has_extension and _is_claim(word, target)
            yield Citation(
                word, number, target if target.is_pair else Target(path), False, is_claim
            )
        elif name and (is_marked or looks_like_code(name)) and not re.fullmatch(r"\w\.\w", name):
            yield Citation(word, number, Target("", name), is_marked, is_marked)


def _is_claim(text: str, target: Target) -> bool:
    if re.search("[ $]", target.path) or re.match(
        r"[/@-]|\.\./|[\w-]+\.(?:com|org|net|io|dev)\b", target.path
    ):
        return False  # a command, a template, a route, a package, a flag, another repo or a host
    if re.fullmatch(_OTHER_NOTE, target.path):
        return False
    if target.has_extension or target.path.endswith("/"):
        return True
    is_marked = text.endswith(")") or text.startswith("$")
    return bool(target.name) and (is_marked or looks_like_code(target.name))
