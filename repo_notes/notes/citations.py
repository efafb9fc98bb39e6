"""The paths and code names in a note, as people write them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from repo_notes.notes.outline import Outline

_MAX_LENGTH = 200
_TEST_CREDENTIAL_MARK = "<!-- test-credential -->"

# Patterns stay text until they are used, because a load with nothing broken needs few of them.
_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.{1,400}?)(?<!`)(?P=ticks)(?!`)"
_LINK = r"\]\(<?(?P<address>[^\s()<>]{1,300})>?(?: \"[^\"]{0,200}\")?\)"
_URL = r"(?:://|\bwww\.|\bmailto:)[^\s`)\]]*"
_WORD = r"[\w$@~.*/\\<{%-][\w$@~.*/\\<>{}%:#+-]*(?:\(\))?"
# `:12`, `:12-20`, `:12:5` or `#L3-L9`
_LINE_NUMBERS = r"(?::L?\d+(?:[-–:,]L?\d+)*|#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$"
# `a.py::b`, `a.py:b` or `a.py#b`
_NAME_IN_FILE = r"(?P<file>[^:#]+\.(?P<extension>\w+))(?:::?|#)(?P<name>.+)"
_DECORATED_NAME = (
    r"(?:\$\{?|[@&]|<(?=[A-Z][a-z])|\.(?=\w+\())?"  # `$a`, `${a`, `@a`, `&a`, `<Ab` or `.a(`
    r"(?P<name>(?:--)?(?!\d)\w+(?:(?:\.|::|#|->|-|\\)\w+)*)"  # `a`, `--a-b`, `A.b` or `A::b`
    r"(?:[!?]?\(.*\);?|<.*>|\[\]| ?/?>|[}!?:])?"  # `a(b)`, `A<T>`, `a[]`, `Ab />`, `a}` or `a!`
)
# The start of a route, a package, a flag, a path in another repo, or a host name.
_OUTSIDE_THE_REPO = r"[/@-]|\.\./|[\w-]+\.(?:com|org|net|io|dev)\b"
_OTHER_NOTE = (
    r"[^/]+\.md"
    r"|(?:architecture|archive|domains|orders|pages|sessions|workstreams)/(?:.*(?:\.md|/))?"
)
_EXTENSION_LIST = (
    "astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erl ex exs gif "
    "go gradle graphql h hcl hpp hs htm html ini ipynb java jl jpg js json jsonc jsx kt kts less "
    "lock lua md mdx mjs mk ml mod mts nix php pl png prisma properties proto ps1 py pyi rb rs rst "
    "sass scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml zig zsh"
)
_KEYWORD_LIST = (
    "and any async await bool boolean class const def default dict else false float for from func "
    "function import int let list main master nil none not null number object return self str "
    "string this true type undefined var void yes"
)
_EXTENSIONS = frozenset(_EXTENSION_LIST.split())
_KEYWORDS = frozenset(_KEYWORD_LIST.split())
_EXTENSIONS_WITH_ANCHORS = ("md", "mdx", "html", "svg")  # `a.md#b` is a place on a page, not a name


class Target(NamedTuple):
    """The path and the code name that a citation may mean. One that it cannot mean is "".

    `a/b.py` has only a path and `f()` only a name. `a.b` may be either, so both are `a.b`.
    `a.py::b` is the name `b` in the file `a.py`.
    """

    path: str = ""
    name: str = ""

    @property
    def is_pair(self) -> bool:
        """Whether this is a name in a file, as in `a.py::b`."""
        return bool(self.path and self.name) and self.path != self.name

    @property
    def has_extension(self) -> bool:
        """Whether the path ends in a well-known file extension."""
        stem, _, extension = self.path.rpartition(".")
        return bool(stem) and extension in _EXTENSIONS


class Citation(NamedTuple):
    """A path or code name on one line of a note."""

    text: str
    line: int
    target: Target
    is_marked_as_code: bool  # its writer marked it as code: alone between backticks, `a()` or `$A`
    is_claim: bool  # so plainly code that it is worth reporting when it does not exist


def read_citations(outline: Outline, only: Collection[int] | None = None) -> list[Citation]:
    """The citations in a body, from the top down, listed again for each line that has them.

    Lines marked `<!-- test-credential -->` are skipped. `only` limits it to these line numbers.
    """
    if only is not None and not only:
        return []
    prose = dict(outline.prose())
    found: list[Citation] = []
    for number, line in enumerate(outline.lines):
        if only is not None and number not in only:
            continue
        if _TEST_CREDENTIAL_MARK in line:
            continue  # a citation is copied to the front matter, where it would lack the mark
        if number in prose:
            found += _in_prose(line, number)
        else:
            found += _in_code_block(line, number)
    return list(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def read_target(text: str) -> Target:
    """The path or code name that a citation's text means, or both if it could be either.

    Line numbers, arguments and prefixes such as `$` are dropped: `a/b.py:12` gives the path
    `a/b.py`, and `run(x)` the name `run`. Both are "" for a text that is neither, such as a URL.
    """
    if not 1 < len(text) <= _MAX_LENGTH or "://" in text or text.startswith(("~", "//")):
        return Target()
    if text.isidentifier():
        return Target(text, text)
    if text[0] == "." and text[1:].isidentifier() and looks_like_code(text):
        return Target(text, text)  # an attribute, or a hidden file

    if ":" not in text and "#" not in text:  # so there is no line number, and no name in a file
        return _as_path_or_name(text)
    text = re.sub(_LINE_NUMBERS, "", text)
    return _as_name_in_file(text) or _as_path_or_name(text)


def _as_name_in_file(text: str) -> Target | None:
    """Split `a.py::b`, `a.py:b` or `a.py#b` into path and name; None for any other form.

    The file needs a well-known extension. A page's anchor, as in `a.md#b`, gives only the path.
    """
    pair = re.fullmatch(_NAME_IN_FILE, text)
    if not pair or pair["extension"] not in _EXTENSIONS:
        return None
    path = _as_path(pair["file"])
    if pair["extension"] in _EXTENSIONS_WITH_ANCHORS:
        return Target(path)
    return Target(path, _as_name(pair["name"]))


def _as_path_or_name(text: str) -> Target:
    """Read `text` as a path (`a/b`), a code name (`a()`) or possibly either (`a.b`).

    The result has "" for the path or name that `text` cannot be.
    """
    path = _as_path(text)
    if "/" in path and "(" not in path:
        return Target(path)
    name = _as_name(text)
    if name and name != path:
        return Target(name=name)
    return Target(path, name)


def _as_path(text: str) -> str:
    """`text` as a path or glob with forward slashes; empty when it cannot be one."""
    is_windows_path = re.search(r"\w\\\w.*\.\w", text)
    path = text.replace("\\", "/") if is_windows_path else text
    if not re.fullmatch(r"[\w@.*?/\[\]{},()+$'& -]+", path):
        return ""
    if not re.search(r"[^\W\d]", path):
        return ""  # it has no letter, like `1.10`
    if "/" not in path and re.search(r"[ (]", path):
        return ""  # a phrase or a call
    return path


def _as_name(text: str) -> str:
    """The bare name in a text such as `${NAME}`, `name(a, b)` or `Name<T>`; empty for none."""
    match = re.fullmatch(_DECORATED_NAME, text)
    return match["name"] if match else ""


def looks_like_code(name: str) -> bool:
    """Whether `name` is spelled as code and not as a plain word: `a_b`, `aB`, `AbCd` or `A.b`."""
    return bool(re.search(r"[^\W_]_|_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w(?:\.|::|#)\w", name))


def _in_prose(line: str, number: int) -> Iterator[Citation]:
    """The citations on a line outside code blocks: in backticks, then links, then other words.

    `number` is the line's number, which each citation carries.
    """
    for span in re.finditer(_CODE_SPAN, line):
        yield from _in_code_span(span["code"].strip(), number)
    line = re.sub(_CODE_SPAN, " ", line)

    for link in re.finditer(_LINK, line):
        address = link["address"]
        path = read_target(address).path
        if path and not address.startswith("#"):
            yield Citation(address, number, Target(path), is_marked_as_code=False, is_claim=False)
    line = re.sub(_LINK, " ", line)

    yield from _in_words(line, number)


def _in_code_span(text: str, number: int) -> Iterator[Citation]:
    """The citations in `text`, which stood between backticks on line `number`.

    The whole text is one if it reads as a path or name and is no keyword; `A=1` cites `A`. If it is
    not a name or a path without spaces, as with `python bin/run.py`, its words are searched too.
    """
    if setting := re.fullmatch(r"(?P<name>[\w.-]+)=\S*", text):
        text = setting["name"]
    target = read_target(text)
    if (target.path or target.name) and text.lower() not in _KEYWORDS:
        yield Citation(
            text, number, target, is_marked_as_code=True, is_claim=_is_claim(text, target)
        )
    if not target.name and (" " in text or not target.path):
        yield from _in_words(text, number)


def _in_code_block(line: str, number: int) -> Iterator[Citation]:
    """The paths cited on a line of a code block. `number` is the line's number.

    Code names are left out, since there they mostly belong to an example. No path is marked as
    worth reporting when it does not exist.
    """
    for citation in _in_words(line, number):
        target = citation.target
        if target.has_extension or "/" in target.path:
            yield citation._replace(target=Target(target.path), is_claim=False)


def _in_words(text: str, number: int) -> Iterator[Citation]:
    """A citation for each word of `text` that is shaped like a path or code name, outside URLs.

    `number` is the number of the line that `text` comes from.
    """
    # The `://` keeps what is left of a URL, such as `https`, from being read as a name.
    without_urls = re.sub(_URL, "://", text)
    for word in re.findall(_WORD, without_urls):
        word = word.rstrip(".:")
        if word.isalpha() and word[1:].islower():
            continue  # most words are plain, and this spares them the patterns below
        word = _without_markup(word)
        target = read_target(word)
        if citation := _path_citation(word, number, target) or _name_citation(word, number, target):
            yield citation


def _without_markup(word: str) -> str:
    """The word without an unclosed `<`, or the `*` and `_` of emphasis."""
    if ">" not in word:
        word = word.lstrip("<")
    is_emphasised = re.match(r"\*+\w|_[^_].*_$", word)
    if is_emphasised:
        word = word.strip("*_").rstrip(".:")
    return word


def _path_citation(word: str, number: int, target: Target) -> Citation | None:
    """`word` as a citation of a path; None unless it is shaped like `a.py`, `a/b` or `a/`.

    `number` is its line's number, and `target` the path and name that `read_target` found in it.
    """
    path = target.path
    if not (target.has_extension or "/" in path.strip("/") or re.fullmatch(r"[\w.-]+/", path)):
        return None
    is_claim = "/" in path and target.has_extension and _is_claim(word, target)
    if not target.is_pair:
        target = Target(path)
    return Citation(word, number, target, is_marked_as_code=False, is_claim=is_claim)


def _name_citation(word: str, number: int, target: Target) -> Citation | None:
    """`word` as a citation of a code name; None unless it is shaped like `a_b`, `a()` or `$A`.

    `number` is its line's number, and `target` the path and name that `read_target` found in it.
    """
    name = target.name
    if not name:
        return None
    is_marked = word.endswith("()") or (word.startswith("$") and name.isupper())
    if not is_marked and not looks_like_code(name):
        return None
    if re.fullmatch(r"\w\.\w", name):
        return None  # an abbreviation, like "e.g."
    return Citation(
        word, number, Target(name=name), is_marked_as_code=is_marked, is_claim=is_marked
    )


def _is_claim(text: str, target: Target) -> bool:
    """Whether a citation so plainly means this repo's code that its absence is worth reporting.

    `text` is the citation as typed, and `target` the path and name in it. True of `src/a.py` and
    `run()`; false of a plain word, a command, a route, a host name or another note.
    """
    path = target.path
    if " " in path or "$" in path:
        return False  # a command or a template
    if re.match(_OUTSIDE_THE_REPO, path) or re.fullmatch(_OTHER_NOTE, path):
        return False
    if target.has_extension or path.endswith("/"):
        return True
    if not target.name:
        return False
    return text.endswith(")") or text.startswith("$") or looks_like_code(target.name)
