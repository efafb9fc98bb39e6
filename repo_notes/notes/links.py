"""Links between notes, as Markdown and as `[[wiki links]]`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import fold, is_markdown, stem, without_suffix
from repo_notes.notes.outline import Outline, join_lines
from repo_notes.notes.paths import folded_path

_LINK = re.compile(
    r"(?P<code>`+)[^`]{0,500}(?P=code)"
    r"|\[\[(?P<wiki>[^][|#\\]{1,300})[^][]{0,300}\]\]"
    r"|\]\(<(?P<angled>[^<>#]{1,500})"
    r"|\]\((?P<inline>(?:[^()#\"<]|\([^()]{0,50}\)){1,500}?)(?=[)#]| \")"
    r"|^ {0,3}\[[^]^]{1,200}\]: +(?P<defined>[^\s#]{1,500})"
)


class Link(NamedTuple):
    line: int
    start: int
    end: int
    target: str  # decoded, and without its `#heading`
    is_wiki: bool


def links(outline: Outline) -> Iterator[Link]:
    """Those that could lead to a note."""
    return (link for link in _local_links(outline) if link.is_wiki or is_markdown(link.target))


def _local_links(outline: Outline) -> Iterator[Link]:
    """Not URLs, and not inside code."""
    for number, line in outline.prose():
        for match in _LINK.finditer(line) if "]" in line else ():
            form = match.lastgroup or "code"
            target = match.group(form).strip() if form == "wiki" else unquote(match.group(form))
            if form == "wiki" or (form != "code" and not re.match(r"[\w+.-]+:|/", target)):
                yield Link(number, *match.span(form), target, form == "wiki")


class Targets:
    """Finds the note that a link leads to. `names` gives each path its front-matter `name`."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._by_path = {folded_path(path): path for path in names}
        self._by_name = {fold(name): path for path, name in names.items() if name}
        for path in sorted(names, key=len, reverse=True):
            parts = folded_path(path).split("/")
            self._by_name.update({"/".join(parts[i:]): path for i in range(len(parts))})

    def find(self, source: str, link: Link) -> str | None:
        beside = self._by_path.get(folded_path(joined(source, link.target)))
        if beside or not link.is_wiki:
            return beside
        wanted = folded_path(link.target)  # Obsidian counts the repo's folder as part of the path
        return self._by_name.get(wanted) or self._by_path.get(wanted.partition("/")[2])


def joined(source: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def relative_link(source: str, target: str) -> str:
    """How the note at `source` spells a Markdown link to `target`."""
    path = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}")
    return re.sub(r"[\s()<>#%\"]", lambda match: quote(match.group()), path)


def relink(body: str, new_target: Callable[[Link], str | None]) -> str:
    outline = parse_outline(body)
    lines = list(outline.lines)
    for link in reversed(list(_local_links(outline))):
        if target := new_target(link):
            lines[link.line] = (
                lines[link.line][: link.start] + target + lines[link.line][link.end :]
            )
    return body if lines == outline.lines else join_lines(lines)


def links_after_moves(
    body: str,
    source: str,
    moves: Mapping[str, str],
    targets: Targets,
    is_file: Callable[[str], bool],
) -> str:
    """The body of the note that was at `source`, with its links right after these moves."""
    new_source = moves.get(source, source)

    def mended(link: Link) -> str | None:
        old = targets.find(source, link)
        if old is None and not link.is_wiki and is_file(joined(source, link.target)):
            old = joined(source, link.target)  # such as a picture, which stays where it is
        if old is None:
            return None
        new = moves.get(old, old)
        if link.is_wiki:
            spelled = without_suffix(new) if "/" in link.target else stem(new)
            return spelled if new != old and fold(stem(link.target)) == fold(stem(old)) else None
        still_right = joined(new_source, link.target) == new or (new_source, new) == (source, old)
        return None if still_right else relative_link(new_source, new)

    return relink(body, mended)
