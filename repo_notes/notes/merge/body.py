"""Three-way merge of a body: section by section, then block by block, then line by line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from repo_notes.notes.kinds import CLASH_MARK
from repo_notes.notes.list_items import MARKER
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.alignment import Element, Versions, align, is_similar
from repo_notes.notes.names import fold
from repo_notes.notes.outline import Block, Outline, join_lines, split_lines

T = TypeVar("T")

_LINE = re.compile(rf"([ \t]*{MARKER}[ \t]+|)(\[[ xX]\] |)(.*)", re.S)
_TABLE = re.compile(r"[^\n]*\|[^\n]*\n(?=[^\n]*\|)[ \t|:]*-[ \t|:-]*\n")
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)", re.M)


class Merged(NamedTuple):
    text: str
    clashed: bool = False


def changed_one(base: T, first: T, second: T) -> T:
    """The side that differs from `base`; the first where both do."""
    return second if first == base else first


def both_changed(base: T, first: T, second: T) -> bool:
    return base != first != second != base


def merge_body(base: str, first: str, second: str) -> Merged:
    if not both_changed(base, first, second):
        return Merged(changed_one(base, first, second))
    old, one, other = (_sections(parse_outline(text)) for text in (base, first, second))
    return _joined(align(old, one, other, rewrites="similar"), _merge_section)


def _sections(outline: Outline) -> list[Element]:
    headings = {heading.start: heading for heading in outline.headings()}
    spans = []
    for section in outline.sections():
        end = section.end
        while not outline.lines[end - 1].strip():
            end -= 1
        heading = headings.get(section.start, Block("", 0, 0, level=7))
        spans.append(heading._replace(end=end))
    return [
        Element(f"{span.level} {fold(span.title)}", text, "section", gap, span.level)
        for span, text, gap in _texts(outline, spans)
    ]


def _blocks(section: Element | None) -> list[Element]:
    outline = parse_outline(section.text if section else "")
    parts = []
    for block, text, gap in _texts(outline, outline.blocks):
        kind = "table" if block.kind == "text" and _TABLE.match(text) else block.kind
        keys = {"heading": "", "table": _key(text.partition("\n")[0]), "code": text}
        parts.append(
            Element(f"{kind} {keys.get(kind, _key(text))}", text, kind, gap, kind == "item")
        )
    return parts


def _texts(outline: Outline, spans: list[Block]) -> Iterator[tuple[Block, str, str]]:
    """Each span with its text and the blank lines before it."""
    done = 0
    for span in spans:
        text = join_lines(outline.lines[span.start : span.end])
        yield span, text, join_lines(outline.lines[done : span.start])
        done = span.end


def _key(text: str) -> str:
    """The same for texts that differ only in bullet, checkbox or padding."""
    return " ".join(_pieces(text)[2].replace("|", " | ").split())


def _pieces(text: str) -> tuple[str, ...]:
    match = _LINE.fullmatch(text)
    assert match
    return match.groups()


def _joined(parts: list[Versions], merge: Callable[[Versions], Merged]) -> Merged:
    texts, clashed, previous = [], False, None
    for part in parts:
        merged = merge(part)
        if merged.text:
            gap = _gap(previous, part)
            is_marked = previous is not None and merged.text.startswith(CLASH_MARK)
            texts += [gap or "\n" if is_marked else gap, merged.text]
            clashed, previous = clashed or merged.clashed, part
    return Merged("".join(texts), clashed)


def _gap(previous: Versions | None, part: Versions) -> str:
    """The blank lines that a side has between the two, or else what Markdown needs there."""
    before = previous.places if previous else (-1, -1, -1)
    old, one, other = (
        version.gap if version and last is not None and place == last + 1 else None
        for version, last, place in zip((part.base, part.first, part.second), before, part.places)
    )
    known = [gap for gap in (changed_one(old, one, other), one, other) if gap is not None]
    if not previous:
        return known[0] if known else ""
    above, below = ([side for side in (p.first, p.second) if side] for p in (previous, part))
    kinds = [{side.kind for side in sides} for sides in (above, below)]
    if known and len(kinds[0]) == len(kinds[1]) == 1:
        return known[0]
    if kinds == [{"item"}, {"item"}]:
        return min(above[0].gap, below[0].gap)
    return below[0].gap if kinds == [{"heading"}, {"item"}] else "\n"


def _settled(part: Versions) -> Merged | None:
    """The result where at most one side changed the part. An edit outlives a deletion."""
    old, one, other = (side.text if side else "" for side in (part.base, part.first, part.second))
    if not both_changed(old, one, other):
        return Merged(changed_one(old, one, other))
    return None if one and other else Merged(one or other)


def _merge_section(section: Versions) -> Merged:
    kept = section.first or section.second
    settled = _settled(section)
    is_disputed = section.base and not (section.first and section.second)
    if settled and not (is_disputed and settled.text):
        return settled
    old = _blocks(section.base)
    # Of a section that one side deleted, the heading stays, above what the other side wrote.
    heading = [block for block in _blocks(kept)[:1] if block.kind == "heading"]
    one, other = (_blocks(side) if side else heading for side in (section.first, section.second))
    return _joined(align(old, one, other, rewrites="in place"), _merge_block)


def _merge_block(block: Versions) -> Merged:
    settled = _settled(block)
    if settled:
        return settled
    assert block.first and block.second
    texts = (block.base.text if block.base else "", block.first.text, block.second.text)
    kinds = {side.kind for side in (block.base, block.first, block.second) if side}
    if kinds == {"table"}:
        rows = _merge_lines(*texts, is_table=True)
        return Merged(f"{CLASH_MARK}\n\n{rows.text}", True) if rows.clashed else rows
    if not block.base and fold(_key(texts[1])) == fold(_key(texts[2])):
        return Merged(max(texts[1:], key=lambda text: _pieces(text)[1].lower()))
    if block.base and len(kinds) == 1 and len({len(_FENCE.findall(text)) for text in texts}) == 1:
        lines = _merge_lines(*texts, is_table=False)
        if not lines.clashed:
            return lines
    gap = "" if block.first.kind == block.second.kind == "item" else "\n"
    return Merged(f"{CLASH_MARK}\n\n{texts[1]}{gap}{texts[2]}", True)


def _merge_lines(base: str, first: str, second: str, is_table: bool) -> Merged:
    old, one, other = (_lines(text, is_table) for text in (base, first, second))
    lines = align(old, one, other, rewrites="in place")
    merged = [_merge_line(line) for line in lines]
    clashed = any(line.clashed for line in merged)
    # A line such as `}` that both sides added, each for its own reason, must not become one.
    is_shared = any(line.first and line.second and not line.base for line in lines)
    return Merged("".join(line.text for line in merged), clashed or (is_shared and not is_table))


def _lines(text: str, is_table: bool) -> list[Element]:
    return [
        Element("rule" if is_table and number == 1 else _key(line), f"{line}\n")
        for number, line in enumerate(split_lines(text))
    ]


def _merge_line(line: Versions) -> Merged:
    settled = _settled(line)
    if settled:
        return settled
    assert line.first and line.second
    base = line.base or line.first
    old, one, other = (_pieces(side.text) for side in (base, line.first, line.second))
    reworded = [side for side in (line.first, line.second) if side.key != base.key]
    # A tick carries over to a rewording, but not to another task that took the line's place.
    is_ticked = len({old[1], one[1], other[1]}) > 1
    if both_changed(base.key, line.first.key, line.second.key) or (
        is_ticked and not all(is_similar(base.key, side.key) for side in reworded)
    ):
        return Merged(line.first.text + line.second.text, True)
    marker, box, words = map(changed_one, old, one, other)
    return Merged(marker + box + (_pieces(reworded[0].text)[2] if reworded else words))
