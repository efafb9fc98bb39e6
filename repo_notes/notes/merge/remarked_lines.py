"""A body as lines that each know their hidden remarks, so that the text can be changed alone."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.notes import domain
from repo_notes.notes.list_items import bare_text
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import Outline, join_lines
from repo_notes.notes.remarks import Remark, split_remarks, visible_outline, with_remarks


class BodyLine(NamedTuple):
    """A line of a body: as readers see it, its remarks, and as it stands in the file.

    `typed` includes any lines below it that hold only its remarks.
    """

    visible: str
    remarks: list[Remark]
    typed: str
    number: int  # in the body, from 0
    claim: str  # its words; in a table of hypotheses, only those of the statement
    passage: str  # the words of the whole paragraph or top-level list item that it is in
    heading: str  # the title of the nearest heading above it
    is_code: bool

    @property
    def words(self) -> str:
        """The visible text without its bullet, task box and extra spaces."""
        return bare_text(self.visible)

    def text_with(self, remarks: list[Remark]) -> str:
        """This line with `remarks` in place of its own. A line of code can have none."""
        if remarks == self.remarks or self.is_code:
            return self.typed
        return with_remarks(self.visible, remarks)


def visible_body(body: str) -> str:
    """`body` without its remarks, and without the lines that held nothing else."""
    if "<!--" not in body:
        return body
    lines = read_lines(body)
    if not any(line.remarks for line in lines):
        return body
    return join_lines(line.visible for line in lines)


def read_lines(body: str) -> list[BodyLine]:
    """The lines of `body`. One that holds only remarks becomes part of the text above it.

    With no text above, it becomes part of the text below.
    """
    lines: list[BodyLine] = []
    for line in _every_line(body):
        text_above = _last_with_content(lines) if line.typed.strip() else None
        if text_above is None:
            lines.append(line)
        elif not line.visible.strip():
            lines[text_above:] = [_joined([*lines[text_above:], line], into=lines[text_above])]
        elif not lines[text_above].visible.strip():
            lines[text_above:] = [_joined([*lines[text_above:], line], into=line)]
        else:
            lines.append(line)
    return lines


def remarks_of(lines: list[BodyLine]) -> list[Remark]:
    """The remarks of all these lines, in order."""
    return [remark for line in lines for remark in line.remarks]


def _last_with_content(lines: list[BodyLine]) -> int | None:
    """The position of the last line that has text or remarks; None if all are blank."""
    for position in reversed(range(len(lines))):
        if lines[position].typed.strip():
            return position
    return None


def _joined(lines: list[BodyLine], into: BodyLine) -> BodyLine:
    """The line `into`, which is one of `lines`, with the remarks and typed text of them all."""
    typed = "\n".join(line.typed for line in lines)
    return into._replace(remarks=remarks_of(lines), typed=typed)


def _every_line(body: str) -> list[BodyLine]:
    """One `BodyLine` for each line of `body`, also for those that hold only remarks."""
    typed_outline = parse_outline(body)
    outline = visible_outline(typed_outline)
    prose = dict(outline.prose())
    claims = [bare_text(line) or line.strip() for line in outline.lines]
    for row in domain.hypotheses(outline):
        claims[row.line] = bare_text(row.claim)
    passages = _passages(outline, claims)
    titles = {heading.start: heading.title for heading in outline.headings()}

    lines = []
    heading = ""
    for number, (visible, typed) in enumerate(zip(outline.lines, typed_outline.lines)):
        heading = titles.get(number, heading)
        remarks = [] if visible == typed else split_remarks(typed)[1]
        claim, passage = claims[number], passages[number]
        is_code = number not in prose
        lines.append(BodyLine(visible, remarks, typed, number, claim, passage, heading, is_code))
    return lines


def _passages(outline: Outline, claims: list[str]) -> list[str]:
    """For each line, the `claims` of all lines in its block, joined. A table row stands alone."""
    passages = list(claims)
    for block in outline.blocks:
        passage = " ".join(filter(None, claims[block.start : block.end]))
        for number in range(block.start, block.end):
            if not outline.lines[number].lstrip().startswith("|"):
                passages[number] = passage
    return passages
