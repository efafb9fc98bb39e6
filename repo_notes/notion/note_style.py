"""Writing one piece from Notion as Markdown, in the style that the note already has."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from repo_notes.notes.markdown import ITEM_START
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notion.inline import escape_block_marker, from_notion
from repo_notes.notion.note_pieces import TABLE_RULE, body_pieces, split_cells
from repo_notes.notion.pieces import (
    BULLET,
    CODE,
    NO_LANGUAGE,
    NUMBERED,
    PARAGRAPH,
    TABLE,
    TITLE,
    Piece,
    fenced,
    fingerprints,
)


def note_source(new: Piece, indent: str, old: Piece | None, sibling: Piece | None) -> str:
    """The Markdown to write in a note for `new`, a block from Notion, indented by `indent`.

    Style, such as the list marker and line wrapping, is copied from `old`, the note's block that it
    rewrites, and from `sibling`, the block before it at the same depth. Either may be None.
    """
    if new.kind == CODE:
        return _code_source(new, indent, old)
    if new.kind == TABLE:
        source = _indent(_table_source(new.rows), indent)
    else:
        line = f"{_marker(new, old, sibling)} {_inline_text(new)}".strip()
        source = f"{indent}{line}\n"

    if old and old.kind == new.kind:
        restyled = _with_old_formatting(old.source, source, is_table=new.kind == TABLE)
        if _meaning(restyled) == _meaning(source):
            return restyled
    return source


def margin_of(source: str) -> str:
    """The spaces and tabs that `source` starts with."""
    return source.removesuffix(source.lstrip(" \t"))


def reindent(source: str, indent: str) -> str:
    """Shift all lines of `source`, so that the indentation of the first becomes `indent`."""
    margin = margin_of(source)
    flush_left = join_lines(line.removeprefix(margin) for line in split_lines(source))
    return _indent(flush_left, indent)


def _indent(source: str, indent: str) -> str:
    return join_lines(indent + line if line else "" for line in split_lines(source))


def _meaning(source: str) -> list[str]:
    """A hash for each block that Notion would make of this Markdown.

    Two texts give equal lists if they differ only in style, such as line wrapping.
    """
    return fingerprints(body_pieces(source.lstrip()))


def _inline_text(piece: Piece) -> str:
    """The text of a block from Notion as a note's Markdown, with no marker such as `-` or `##`."""
    if piece.kind == TITLE:
        return piece.text
    text = from_notion(piece.text)
    if piece.kind == PARAGRAPH or piece.is_item:
        return escape_block_marker(text)
    return text


def _code_source(new: Piece, indent: str, old: Piece | None) -> str:
    """The Markdown to write in a note for `new`, a code block from Notion, indented by `indent`.

    `old` is the note's block that it rewrites, if any. Notion renames languages, as `sh` to
    `shell`. So when it is the code that changed, the block keeps its old fence and indentation, or
    stays an indented block.
    """
    if old and old.kind == CODE and old.depth == new.depth and old.code != new.code:
        opening = re.match(r"(?P<indent>[ \t]*)(?P<fence>`{3,}|~{3,}).*\n", old.source)
        if opening and opening["fence"] not in new.code:
            rest = f"{new.code}\n{opening['fence']}"
            return opening[0] + _indent(rest, opening["indent"])
        if not opening and new.code.strip():
            block_indent = margin_of(old.source).removesuffix(margin_of(old.code))
            return _indent(new.code, block_indent)
    return _indent(fenced(new.text.removeprefix(NO_LANGUAGE)), indent)


def _table_source(rows: list[list[str]]) -> str:
    """A Markdown table of these cells, which are in Notion's Markdown. Row 0 is the header."""
    lines = []
    for row in rows:
        cells = [from_notion(cell).replace("|", "\\|") for cell in row]
        lines.append(_table_line(cells))
    header = rows[0]
    lines.insert(1, _table_line(["---"] * len(header)))
    return join_lines(lines)


def _table_line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _marker(new: Piece, old: Piece | None, sibling: Piece | None) -> str:
    """What the block `new` starts with in a note, such as `##`, `* [x]` or `3)`.

    It follows the style of `old`, the block that it rewrites, or else of `sibling`, the block
    before it at the same depth. A paragraph gives an empty string.
    """
    if new.kind == TITLE:
        return "#"
    if new.is_item:
        like_old = _item_marker(new.kind, old, increment=0)
        like_sibling = _item_marker(new.kind, sibling, increment=1)
        return like_old or like_sibling or new.kind
    if old and old.kind == new.kind and new.kind.startswith("#"):
        # Notion shows headings of levels 4 to 6 alike, so the note's own level stays.
        hashes = re.match("#{4,6}", old.source)
        if hashes:
            return hashes[0]
    return new.kind


def _item_marker(kind: str, model: Piece | None, increment: int) -> str | None:
    """The marker for a list item of this `kind`, in the style of the note's item `model`.

    So `- [x]` becomes `* [x]` if the model starts with `*`. A numbered item gets the model's number
    plus `increment`. Returns None if the model is not an item, or only one of the two is numbered.
    """
    if model is None or not model.is_item:
        return None
    if (model.kind == NUMBERED) != (kind == NUMBERED):
        return None
    item = ITEM_START.match(model.source)
    if not item:
        return None
    marker = item["marker"]
    if kind == NUMBERED:
        number, delimiter = int(marker[:-1]), marker[-1]
        return f"{number + increment}{delimiter}"
    checkbox = kind.removeprefix(BULLET)
    return marker + checkbox


def _with_old_formatting(old: str, new: str, *, is_table: bool) -> str:
    """The Markdown `new`, with each unchanged word written and wrapped as it was in `old`.

    The two are versions of one block. A table is compared row by row instead of word by word.
    """
    pattern = r".*\n" if is_table else r"\s*\S+"  # a word comes with the space before it
    old_tokens = re.findall(pattern, old)
    tokens = re.findall(pattern, new)
    old_keys = [_comparison_key(token, is_table) for token in old_tokens]
    new_keys = [_comparison_key(token, is_table) for token in tokens]

    opcodes = SequenceMatcher(None, old_keys, new_keys).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        for old_token, index in zip(old_tokens[old_start:old_end], range(new_start, new_end)):
            old_space = old_token.removesuffix(old_token.lstrip())
            if tag == "equal":
                # What was the first word may now follow another.
                needs_space = not (old_space or is_table)
                tokens[index] = f" {old_token}" if needs_space else old_token
            elif "\n" in old_space:  # the word changed, and the line still breaks before it
                tokens[index] = old_space + tokens[index].lstrip()
    return margin_of(new) + "".join(tokens).strip() + "\n"


def _comparison_key(token: str, is_table: bool) -> str:
    """A key for comparing a word, or a table's row, before and after it has been through Notion.

    It ignores what Notion does not keep: padding, backslashes, and whether `_` or `*` was used.
    """
    if is_table:
        cells = split_cells(token)
        if TABLE_RULE.fullmatch(token.rstrip()):
            cells = ["-"] * len(cells)
        token = "|".join(cells)
    return token.strip().replace("\\", "").replace("_", "*")
