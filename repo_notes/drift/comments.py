"""Whether a place in a file is in a comment, going by the marks that its type of file uses."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_LINE_REACH = 300  # characters of its line that are read before a place
_BLOCK_REACH = 20_000  # characters before a place in which a block comment may have started
_ANY_COMMENT_LINE = re.compile(r"\s*(?:#(?:[\s#]|$)|[<=>]{7}|/\*|\*(?:/|\s*$|\s+[@A-Z])|--\s|//)")


class _Syntax(NamedTuple):
    """The marks that start a comment to the end of the line, and the pairs that enclose one."""

    line_marks: tuple[str, ...]
    block_marks: tuple[tuple[str, str], ...] = ()


_C_BLOCK = ("/*", "*/")
_HTML_BLOCK = ("<!--", "-->")
_LIKE_C = _Syntax(("//",), (_C_BLOCK,))
_BY_EXTENSIONS = {
    "py pyi": _Syntax(("#",), (('"""', '"""'),)),
    "bash cmake conf env ex exs fish jl mk nix pl ps1 r rb sh toml yaml yml zsh": _Syntax(("#",)),
    "cfg ini properties": _Syntax(("#", ";")),
    "hcl php tf": _Syntax(("#", "//"), (_C_BLOCK,)),
    "elm hs lua sql": _Syntax(("--",), (_C_BLOCK,)),
    "clj el lisp": _Syntax((";",)),
    "css": _Syntax((), (_C_BLOCK,)),
    "md svg txt xml": _Syntax((), (_HTML_BLOCK,)),
    "astro htm html svelte vue": _Syntax(("//",), (_C_BLOCK, _HTML_BLOCK)),
}


def is_comment(line: str) -> bool:
    """Whether a line is only a comment, in whatever language, or one of git's conflict marks."""
    return bool(_ANY_COMMENT_LINE.match(line))


def is_in_comment(text: str, offset: int, path: str) -> bool:
    """Whether this offset in `text`, the content of the file at `path`, is in a comment.

    A Python docstring counts as one.
    """
    syntax = _syntax_of(path)
    line_start = text.rfind("\n", max(offset - _LINE_REACH, 0), offset) + 1
    before = text[max(line_start, offset - _LINE_REACH) : offset]
    if any(_has_mark(before, mark) for mark in syntax.line_marks):
        return True
    return any(_is_in_block(text, offset, *marks) for marks in syntax.block_marks)


@lru_cache(maxsize=1024)
def _syntax_of(path: str) -> _Syntax:
    """A file's comment marks. One with no extension, such as a script or Makefile, uses `#`."""
    stem, _, extension = path.rpartition("/")[2].lower().rpartition(".")
    if not stem:
        return _Syntax(("#",))
    for extensions, syntax in _BY_EXTENSIONS.items():
        if extension in extensions.split():
            return syntax
    return _LIKE_C


def _has_mark(start_of_line: str, mark: str) -> bool:
    """Whether the start of a line has `mark` outside strings, first or after a space."""
    position = start_of_line.find(mark)
    while position >= 0:
        before = start_of_line[:position]
        is_in_string = before.count('"') % 2 or before.count("'") % 2
        if not is_in_string and not before[-1:].strip():
            return True
        position = start_of_line.find(mark, position + 1)
    return False


def _is_in_block(text: str, offset: int, opening: str, closing: str) -> bool:
    """Whether a comment that starts with `opening` is still open at this offset in `text`."""
    if opening == closing:
        return text.count(opening, 0, offset) % 2 == 1
    start = text.rfind(opening, max(offset - _BLOCK_REACH, 0), offset)
    if start < 0 or closing in text[start + len(opening) : offset]:
        return False
    return not text[start - 1 : start].strip(" \t\r\n{")  # which rules out the glob "src/*"
