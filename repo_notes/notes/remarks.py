"""The hidden remarks at the end of a line: `<!-- evidence: … -->` and `<!-- search: … -->`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from repo_notes.notes.outline import Outline

EVIDENCE = "evidence"  # a fragment of code that has to change for the line to go false
SEARCH = "search"  # words that someone who needs the line would type

_OPENING = rf"<!--[ \t]*(?P<kind>(?i:{EVIDENCE}|{SEARCH}))[ \t]*:"
_INSIDE_COMMENT = r"(?:(?!<!--|-->).){0,5000}"
# A code span may hold a whole remark as text, but a backtick inside a remark never ends one.
_REMARK_START = rf"<!--[ \t]*(?i:{EVIDENCE}|{SEARCH})[ \t]*:"
_IN_CODE_SPAN = rf"(?:(?!{_REMARK_START}{_INSIDE_COMMENT}(?P=ticks){_INSIDE_COMMENT}-->).)*?"
_PIECE = (
    r"\\[`<\\]"
    rf"|(?<!`)(?P<ticks>`+)(?!`){_IN_CODE_SPAN}(?<!`)(?P=ticks)(?!`)"
    rf"|{_OPENING}(?P<text>{_INSIDE_COMMENT})(?P<closing>-->)?"
    rf"|<!--{_INSIDE_COMMENT}-->"
    r"|(?P<stray>-->)"
)


class Remark(NamedTuple):
    """One hidden remark. `kind` is `EVIDENCE` or `SEARCH`, and `text` is what follows its colon."""

    kind: str
    text: str

    def comment(self) -> str:
        """The remark as a note spells it: `<!-- search: logged out -->`."""
        return f"<!-- {self.kind}: {self.text} -->"


def split_remarks(line: str) -> tuple[str, list[Remark]]:
    """A line's visible text, and its remarks in order. One inside a code span is visible text."""
    if "<!--" not in line:
        return line, []
    visible = ""
    remarks = []
    copied_to = 0
    for piece in re.finditer(_PIECE, line):
        if piece["closing"]:
            visible += line[copied_to : piece.start()].rstrip(" \t")
            remarks.append(Remark(piece["kind"].lower(), piece["text"].strip()))
            copied_to = piece.end()
    return visible + line[copied_to:], remarks


def visible_text(line: str) -> str:
    """The line without its remarks."""
    return split_remarks(line)[0]


def blank_remarks(line: str) -> str:
    """The line with spaces in place of its remarks, so that its text keeps its columns."""
    if "<!--" not in line:
        return line

    def blanked(piece: re.Match[str]) -> str:
        return " " * len(piece[0]) if piece["closing"] else piece[0]

    return re.sub(_PIECE, blanked, line)


def with_remarks(visible: str, remarks: list[Remark]) -> str:
    """The line `visible` with these remarks at its end. One with no text is left out."""
    comments = [remark.comment() for remark in remarks if remark.text]
    if not comments:
        return visible
    text = visible.rstrip()
    line_break = visible[len(text) :]  # two spaces at the end of a line break it
    return " ".join([text, *comments]) + line_break


def updated_remarks(old: list[Remark], new: list[Remark]) -> list[Remark]:
    """The remarks in `new`, and those in `old` of any kind that `new` lacks. Evidence is first."""
    given = {remark.kind for remark in new}
    kept = [remark for remark in old if remark.kind not in given]
    return sorted(new + kept, key=lambda remark: remark.kind != EVIDENCE)


def hide_remarks(outline: Outline) -> tuple[Outline, dict[int, list[Remark]]]:
    """A body as readers see it, and the remarks that were taken out of it, by line number.

    No line changes its number. Remarks on a line of their own belong to the text above them, and
    leave an empty line. Code blocks are left as they are.
    """
    if not any("<!--" in line for line in outline.lines):
        return outline, {}
    lines = list(outline.lines)
    found: dict[int, list[Remark]] = {}
    last_with_text = 0
    for number, line in outline.prose():
        lines[number], remarks = split_remarks(line)
        if lines[number].strip():
            last_with_text = number
        if remarks:
            found.setdefault(last_with_text, []).extend(remarks)
    return outline._replace(lines=lines), found


def visible_outline(outline: Outline) -> Outline:
    """A body as readers see it. No line changes its number."""
    return hide_remarks(outline)[0]


def with_remarks_in_blocks(outline: Outline) -> Outline:
    """`outline`, with each block that holds only remarks made a part of the block above it.

    So whatever moves or deletes a block takes its remarks along.
    """
    visible = visible_outline(outline)
    blocks = outline.blocks[:1]
    for block in outline.blocks[1:]:
        if visible.text(block.start, block.end).strip():
            blocks.append(block)
        else:
            blocks[-1] = blocks[-1]._replace(end=block.end)
    return outline._replace(blocks=blocks)


def texts_of(remarks: list[Remark], kind: str) -> list[str]:
    """The text of each remark of this kind, such as `EVIDENCE`, without empty or repeated ones."""
    texts = [remark.text for remark in remarks if remark.kind == kind and remark.text]
    return list(dict.fromkeys(texts))


def malformed_remarks(outline: Outline) -> Iterator[tuple[int, str]]:
    """Yield the number of each line with a remark that would not stay hidden, and its fault."""
    for number, line in outline.prose():
        if "<!--" not in line:
            continue
        follows_remark = False
        for piece in re.finditer(_PIECE, line):
            if piece["kind"] and not piece["closing"]:
                yield number, "a remark that holds <!--, or does not end in --> on its line"
                break
            if piece["stray"] and follows_remark:
                yield number, "a remark that holds -->, which ends it early"
                break
            follows_remark = follows_remark or bool(piece["kind"])
