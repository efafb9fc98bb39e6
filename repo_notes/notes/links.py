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
from repo_notes.notes.remarks import blank_remarks

# Each group but `code` holds the target of one form of link.
_LINK = re.compile(
    r"(?P<code>`+)[^`]{0,500}(?P=code)"  # a code span, so that a link inside it is passed over
    r"|\[\[(?P<wiki>[^][|#\\]{1,300})[^][]{0,300}\]\]"  # [[target#heading|label]]
    r"|\]\(<(?P<angled>[^<>#]{1,500})"  # [label](<target>)
    r"|\]\((?P<inline>(?:[^()#\"<]|\([^()]{0,50}\)){1,500}?)(?=[)#]| \")"  # [label](target "title")
    r"|^ {0,3}\[[^]^]{1,200}\]: +(?P<defined>[^\s#]{1,500})"  # [label]: target
)
_URL_OR_ABSOLUTE_PATH = r"[\w+.-]+:|/"


class Link(NamedTuple):
    """A link in a body. `start` and `end` are the columns of its target on the line."""

    line: int
    start: int
    end: int
    target: str  # decoded, and without its `#heading`
    is_wiki: bool


def links(outline: Outline) -> Iterator[Link]:
    """The links that could lead to a note: wiki links, and relative links to Markdown files."""
    return (link for link in _local_links(outline) if link.is_wiki or is_markdown(link.target))


def _local_links(outline: Outline) -> Iterator[Link]:
    """The wiki links and relative links outside code and remarks, to files of any type."""
    for number, line in outline.prose():
        if "]" not in line:
            continue  # far quicker than the pattern
        for match in _LINK.finditer(blank_remarks(line)):
            form = match.lastgroup
            if form is None or form == "code":
                continue
            start, end = match.span(form)
            if form == "wiki":
                yield Link(number, start, end, match[form].strip(), is_wiki=True)
                continue
            target = unquote(match[form])
            if not re.match(_URL_OR_ABSOLUTE_PATH, target):
                yield Link(number, start, end, target, is_wiki=False)


class LinkTargets:
    """Finds the note that a link leads to.

    `names` maps the path of every note to the `name` in its front matter, or to "" if it has none.
    A wiki link may use that name.
    """

    def __init__(self, names: Mapping[str, str]) -> None:
        self._by_path = {folded_path(path): path for path in names}
        self._by_name = {fold(name): path for path, name in names.items() if name}
        # A wiki link may give any ending of a path. The shortest path comes last, and so wins.
        for path in sorted(names, key=len, reverse=True):
            parts = folded_path(path).split("/")
            for start in range(len(parts)):
                ending = "/".join(parts[start:])
                self._by_name[ending] = path

    def find(self, source: str, link: Link) -> str | None:
        """The path of the note that `link`, in the note at `source`, leads to; None for no note."""
        by_relative_path = self._by_path.get(folded_path(linked_path(source, link.target)))
        if by_relative_path or not link.is_wiki:
            return by_relative_path
        wanted = folded_path(link.target)
        # Obsidian counts the repo's folder as part of the path.
        without_top_folder = wanted.partition("/")[2]
        return self._by_name.get(wanted) or self._by_path.get(without_top_folder)


def linked_path(source: str, target: str) -> str:
    """The path that a relative link leads to: `../c.md` in the note `a/b.md` gives `c.md`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))


def relative_link(source: str, target: str) -> str:
    """The address for a Markdown link from the note at `source` to the path `target`.

    From `a/b.md` to `c d.md` it is `../c%20d.md`.
    """
    path = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}")
    return re.sub(r"[\s()<>#%\"]", lambda match: quote(match.group()), path)


def relink(body: str, new_target: Callable[[Link], str | None]) -> str:
    """`body` with the target of each wiki link and relative link replaced by `new_target(link)`.

    A link for which that returns None stays as it is, and so do links in code or remarks.
    """
    outline = parse_outline(body)
    lines = list(outline.lines)
    # Backwards, so that an edit does not shift the columns of the links still to come.
    for link in reversed(list(_local_links(outline))):
        if target := new_target(link):
            line = lines[link.line]
            lines[link.line] = line[: link.start] + target + line[link.end :]
    return body if lines == outline.lines else join_lines(lines)


def links_after_moves(
    body: str,
    source: str,
    moves: Mapping[str, str],
    targets: LinkTargets,
    is_file: Callable[[str], bool],
) -> str:
    """A note's `body` with its links corrected for notes that move, which may include itself.

    `moves` maps old paths to new ones. `source` is this note's path, and `targets` finds notes, as
    they were before the moves. `is_file` says whether a path exists, so that links to pictures and
    other files are corrected too.
    """
    new_source = moves.get(source, source)

    def new_target(link: Link) -> str | None:
        old = targets.find(source, link)
        if old is None and not link.is_wiki and is_file(linked_path(source, link.target)):
            old = linked_path(source, link.target)  # such as a picture, which stays where it is
        if old is None:
            return None
        new = moves.get(old, old)
        if link.is_wiki:
            return _new_wiki_target(link.target, old, new)
        nothing_moved = new_source == source and new == old
        if nothing_moved or linked_path(new_source, link.target) == new:
            return None
        return relative_link(new_source, new)

    return relink(body, new_target)


def _new_wiki_target(target: str, old: str, new: str) -> str | None:
    """What to put in `[[target]]` once the note it leads to has moved from path `old` to `new`.

    A path stays a path and a bare name a bare name. None when the link needs no change.
    """
    if new == old:
        return None
    if fold(stem(target)) != fold(stem(old)):
        return None  # it uses the note's front-matter `name`, which a move does not change
    return without_suffix(new) if "/" in target else stem(new)
