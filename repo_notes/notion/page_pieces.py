"""Reading and editing a page in Notion's dialect: a block a line, nested with tabs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from urllib.parse import quote, unquote

from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notion.inline import as_paragraph, without_styling
from repo_notes.notion.pieces import (
    CODE,
    LAYOUT,
    PARAGRAPH,
    RULE,
    TABLE,
    TITLE,
    Piece,
    Step,
)

_LABEL = re.compile(r"^`repo-notes: ([^`\n]+)`.*$", re.M)
_MARKER = re.compile(r"(#{1,4}|- \[[ x]\]|-|\d+\.|>|---$)(?: |$)")
_LONE_TAG = re.compile(r"</?(?!mention-)[\w-]+(?: [^<>]*)?/?>|<(?:page|database) .*")
_MAX_REPLACEMENTS = 100


def label(name: str) -> str:
    """The line by which a page is known when no record of it was saved."""
    return "`repo-notes: " + re.sub("[`%]", lambda match: quote(match[0]), name) + "`"


def label_in(markdown: str) -> str:
    found = _LABEL.search(markdown)
    return unquote(found[1]) if found else ""


def relabelled(markdown: str, name: str) -> str:
    return _LABEL.sub(lambda _: label(name), markdown, count=1)


def page_pieces(title: str, markdown: str) -> list[Piece]:
    lines = iter(split_lines(markdown))
    return [Piece(TITLE, 0, title), *(_piece(line, lines) for line in lines)]


def _piece(line: str, rest: Iterator[str]) -> Piece:
    text = line.strip()
    depth = len(line) - len(line.lstrip("\t"))
    if fence := re.fullmatch(r"(`{3,})([^`]*)", text):
        lines = [line, *_through(rest, fence[1])]
        inside = lines[1:-1]
        if all(row.startswith("\t" * depth) for row in inside if row):
            inside = [row[depth:] for row in inside]
        return Piece(CODE, depth, "\n".join([fence[2], *inside]), join_lines(lines))
    if re.match("<table[ >]", text):
        source = join_lines([line, *_through(rest, "</table>")])
        rows = (re.findall(r"<td[^>]*>(.*?)</td>", row, re.S) for row in source.split("</tr>"))
        plain = ([" ".join(without_styling(cell).split()) for cell in row] for row in rows if row)
        return Piece(TABLE, depth, "\n".join(map("\t".join, plain)), source)
    marker = _MARKER.match(text)
    kind = re.sub(r"\d+", "1", marker[1]) if marker else PARAGRAPH
    words = without_styling(text[marker.end() :] if marker else text)
    is_layout = _LONE_TAG.fullmatch(text) or _LABEL.match(line) or not (kind or words)
    return Piece(LAYOUT if is_layout else kind, depth, words, f"{line}\n")


def _through(lines: Iterator[str], last: str) -> Iterator[str]:
    for line in lines:
        yield line
        if line.strip() == last:
            return
    yield last


def fenced(code: str) -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{ticks}{code}\n{ticks}\n"


def written(piece: Piece) -> str:
    """A piece of a note, for Notion."""
    if piece.kind == TITLE:
        return ""
    if piece.kind == CODE:
        text = fenced("plain text" * (not piece.text.partition("\n")[0]) + piece.text)
    elif piece.kind == TABLE:
        rows = (row.split("\t") for row in piece.text.split("\n"))
        tagged = ("".join(f"\t\t<td>{cell}</td>\n" for cell in row) for row in rows)
        inside = "".join(f"\t<tr>\n{row}\t</tr>\n" for row in tagged)
        text = f'<table header-row="true">\n{inside}</table>'
    else:
        text = RULE if piece.kind == RULE else f"{piece.kind} {as_paragraph(piece.text)}".strip()
    return join_lines("\t" * piece.depth + line for line in split_lines(text))


def edited_markdown(pieces: list[Piece], steps: Iterable[Step], depths: dict[int, int]) -> str:
    """`depths` has the depth in the note of each piece, which is less within a callout."""
    parts, extra = [], 0
    for kept, new in steps:
        if kept is not None:
            extra = max(pieces[kept].depth - depths.get(kept, 0), 0)
        elif new and new.kind.startswith("#"):
            extra = 0
        if new:
            parts.append(written(new._replace(depth=new.depth + extra)))
        elif kept is not None:
            parts.append(pieces[kept].source)
    return "".join(parts)


def replacements(old: str, new: str) -> list[tuple[str, str]]:
    """Search-and-replace pairs that turn `old` into `new`, each with just enough context.

    Other blocks keep their comments, and an edit made in Notion meanwhile is not overwritten.
    """
    olds, news = split_lines(old), split_lines(new)
    context = 0
    while context < len(olds):
        groups = SequenceMatcher(None, olds, news).get_grouped_opcodes(context)
        pairs = [
            ("\n".join(olds[g[0][1] : g[-1][2]]), "\n".join(news[g[0][3] : g[-1][4]]))
            for g in groups
        ]
        if len(pairs) <= _MAX_REPLACEMENTS and _applied(pairs, "\n".join(olds)) == "\n".join(news):
            return pairs
        context = context * 2 or 1
    return [("\n".join(olds), "\n".join(news))]


def _applied(pairs: list[tuple[str, str]], original: str) -> str | None:
    text = original
    for old, new in pairs:
        if not old or any(
            t.count(old) != 1 or t.find(old) != t.rfind(old) for t in (original, text)
        ):
            return None
        text = text.replace(old, new)
    return text
