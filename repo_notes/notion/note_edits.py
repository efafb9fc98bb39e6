"""Writing Notion's edits into a note, in the note's own style."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from repo_notes.notes.list_items import ITEM_START
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notion.inline import as_paragraph, from_notion
from repo_notes.notion.note_pieces import TABLE_RULE, body_pieces, cells
from repo_notes.notion.page_pieces import fenced
from repo_notes.notion.pieces import (
    CODE,
    ITEMS,
    PARAGRAPH,
    QUOTE,
    TABLE,
    TITLE,
    Piece,
    Step,
    prints,
)


def edited_body(pieces: list[Piece], steps: Iterable[Step]) -> str:
    parts: list[str] = []
    above: list[Piece] = []  # the latest piece at each depth
    last: int | None = -1
    for step in steps:
        old = None if step.kept is None else pieces[step.kept]
        piece = step.new or old
        assert piece
        previous = above[-1] if parts else None
        parents = [parent for parent in above if parent.depth < piece.depth]
        sibling = next((other for other in above if other.depth == piece.depth), None)
        indent = _indent(parents, sibling)
        if step.new:
            piece = piece._replace(source=_written(step.new, indent, old, sibling))
        elif _is_adrift(piece, parents):
            piece = piece._replace(source=_indented(_flush(piece.source), indent))
        if piece.source:
            parts += [_gap(previous, piece, pieces, last, step.kept), piece.source]
            above = [*parents, piece]
        last = step.kept if old and old.kind == piece.kind else None
    return "".join(parts)


def _indent(parents: list[Piece], sibling: Piece | None) -> str:
    """Markdown nests only under list items, so the contents of a toggle or callout come out."""
    if sibling and sibling.kind in ITEMS:
        return _margin(sibling.source)
    items = (ITEM_START.match(parent.source) for parent in parents if parent.kind in ITEMS)
    return next((re.sub(r"[^\t]", " ", item[0]) for item in reversed([*items]) if item), "")


def _is_adrift(piece: Piece, parents: list[Piece]) -> bool:
    """Whether its parent has changed to a marker that it no longer stands under."""
    return len(_margin(piece.source).expandtabs(4)) < len(_indent(parents, None).expandtabs(4))


def _gap(
    previous: Piece | None, piece: Piece, pieces: list[Piece], last: int | None, kept: int | None
) -> str:
    """The blank lines that stood there, or else those that Markdown needs."""
    if previous is None:
        return next((old.gap for old in pieces if old.source), "")
    if kept and pieces[kept].kind == piece.kind and last == kept - 1:
        return pieces[kept].gap
    if previous.kind not in ITEMS or piece.kind not in ITEMS:
        return "" if previous.kind == piece.kind == QUOTE else "\n"
    # A list stays as tight or as loose as it is nearby.
    near = (kept, last and last + 1, last)
    places = (place for place in near if place and place < len(pieces))
    alike = (p for p in places if _shape(*pieces[p - 1 : p + 1]) == _shape(previous, piece))
    return next((pieces[place].gap for place in alike), "")


def _shape(*pair: Piece) -> list[str]:
    return [piece.kind[:1] if piece.kind in ITEMS else "" for piece in pair]


def _written(new: Piece, indent: str, old: Piece | None, sibling: Piece | None) -> str:
    if new.kind == CODE:
        return _code(new, indent, old)
    if new.kind == TABLE:
        source = _indented(_table(new.text), indent)
    else:
        text = new.text if new.kind == TITLE else from_notion(new.text)
        text = as_paragraph(text) if new.kind in (PARAGRAPH, *ITEMS) else text
        source = indent + f"{_marker(new, old, sibling)} {text}".strip() + "\n"
    respelled = _respelled(old.source, source, new.kind) if old and old.kind == new.kind else source
    says = [prints(body_pieces(text.lstrip())) for text in (source, respelled)]
    return respelled if says[0] == says[1] else source


def _code(new: Piece, indent: str, old: Piece | None) -> str:
    """Notion renames languages, so the old fence stays when it is the code that changed."""
    code = new.text.partition("\n")[2]
    if old and old.kind == CODE and old.depth == new.depth and code != old.text.partition("\n")[2]:
        fence = re.match(r"([ \t]*)(`{3,}|~{3,}).*\n", old.source)
        if fence and fence[2] not in code:
            return fence[0] + _indented(f"{code}\n{fence[2]}", fence[1])
        if not fence and code.strip():
            return _indented(code, _margin(old.source).removesuffix(_margin(old.text[1:])))
    return _indented(fenced(new.text.removeprefix("plain text")), indent)


def _marker(new: Piece, old: Piece | None, sibling: Piece | None) -> str:
    if new.kind == TITLE:
        return "#"
    for model, step in ((old, 0), (sibling, 1)):
        if model and new.kind in ITEMS and (item := ITEM_START.match(model.source)):
            if new.kind == model.kind == "1.":
                return f"{int(item[2][:-1]) + step}{item[2][-1]}"
            if "1." not in (new.kind, model.kind):
                return item[2] + new.kind[1:]
    hashes = re.match("#{4,6}", old.source) if old and old.kind == new.kind else None
    return hashes[0] if hashes else new.kind


def _table(text: str) -> str:
    rows = [[from_notion(cell) for cell in row.split("\t")] for row in text.split("\n")]
    rows.insert(1, ["---"] * len(rows[0]))
    return join_lines("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in rows)


def _respelled(old: str, new: str, kind: str) -> str:
    """`new`, with each word or row that `old` has too as `old` spells and wraps it."""
    token_shape = r".*\n" if kind == TABLE else r"\s*\S+"
    olds, news = (re.findall(token_shape, text) for text in (old, new))
    keys = [[_key(token, kind) for token in tokens] for tokens in (olds, news)]
    for change, a, b, c, d in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
        for word, place in zip(olds[a:b], range(c, d)):
            space = word.removesuffix(word.lstrip())
            if change == "equal":
                news[place] = word if space or not place or kind == TABLE else f" {word}"
            elif "\n" in space:
                news[place] = space + news[place].lstrip()
    return _margin(new) + "".join(news).strip() + "\n"


def _key(token: str, kind: str) -> str:
    if kind == TABLE:
        is_rule = TABLE_RULE.fullmatch(token.rstrip())
        token = "|".join("-" if is_rule else cell for cell in cells(token))
    return token.strip().replace("\\", "").replace("_", "*")


def _margin(source: str) -> str:
    return source[: len(source) - len(source.lstrip(" \t"))]


def _flush(source: str) -> str:
    return join_lines(line.removeprefix(_margin(source)) for line in split_lines(source))


def _indented(source: str, indent: str) -> str:
    return join_lines(indent + line if line else "" for line in split_lines(source))
