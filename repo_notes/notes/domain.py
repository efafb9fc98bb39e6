"""Reading a domain note: its facts, hypotheses and rules, however the table was typed."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

from repo_notes.notes.dates import read_date
from repo_notes.notes.outline import Block, Outline
from repo_notes.notes.remarks import split_remarks, visible_outline, with_remarks

FACTS = "Facts"
HYPOTHESES = "Hypotheses"
RULES = "Rules"
CONFIRMATIONS_FOR_RULE = 5  # the confirmations at which a hypothesis becomes a rule
NONE_YET = "_(none yet)_"
TABLE_HEAD = "| Hypothesis | Confirmations | Last seen |\n|---|---|---|"
_CONTRADICTED = " (contradicted: "
_DIVIDER = r"[\s|:]*-[\s|:-]*"  # the `|---|---|` under a table's head
# What the head of each column may hold, in the order of `Columns`.
_HEAD_WORDS = (("hypothes",), ("confirm", "count"), ("seen", "date", "last"))


class Columns(NamedTuple):
    """Which cell of a row, from 0, holds each value in a table of hypotheses.

    A user may have moved columns or added some. `width` is the number of columns.
    """

    text: int = 0
    confirmations: int = 1
    last_seen: int = 2
    width: int = 3


class Hypothesis(NamedTuple):
    """A row in a domain note's table of hypotheses: its line number, cells and column layout."""

    line: int
    cells: list[str]
    columns: Columns

    @property
    def text(self) -> str:
        """The statement in this row, including any "(contradicted: ...)". Each `|` is unescaped."""
        return self.cells[self.columns.text].replace("\\|", "|")

    @property
    def claim(self) -> str:
        """The text without any "(contradicted: ...)" after it."""
        return without_reason(self.text)

    @property
    def confirmations(self) -> int:
        """How often the hypothesis was confirmed; 1 when its cell holds no number."""
        number = re.search(r"\d{1,6}", self.cells[self.columns.confirmations])
        return int(number.group()) if number else 1

    @property
    def last_seen(self) -> date | None:
        """The date in the "Last seen" cell; None when it holds none that can be read."""
        return read_date(self.cells[self.columns.last_seen])

    def updated_row(
        self, confirmations: int, last_seen: date | None, text: str | None = None
    ) -> str:
        """This row as a line of a Markdown table, with these values in their cells.

        None for `last_seen` or `text` keeps the present one. Columns that the user added are kept.
        Remarks in `text` go after the last `|`, because GitHub ends a cell at one in a remark too.
        """
        statement, remarks = split_remarks(text or self.text)
        cells = list(self.cells)
        cells[self.columns.text] = statement.replace("|", "\\|")
        cells[self.columns.confirmations] = str(confirmations)
        if last_seen:
            cells[self.columns.last_seen] = last_seen.isoformat()
        return with_remarks(f"| {' | '.join(cells)} |", remarks)


class HypothesisTable:
    """A table under the Hypotheses heading."""

    def __init__(self, columns: Columns, end: int) -> None:
        """Start a table that has no rows yet.

        `columns` says which cell of a row holds the text, the count and the date. `end` is the
        number of the first line after the table, and grows as rows are added.
        """
        self.columns = columns
        self.end = end  # the line after its last row
        self.rows: list[Hypothesis] = []

    def add_row(self, number: int, line: str) -> None:
        """Parse `line`, which is line `number` of the body, and make it the table's last row."""
        cells = _one_cell_a_column(_cells(line), self.columns)
        self.rows.append(Hypothesis(number, cells, self.columns))
        self.end = number + 1


def contradicted(claim: str, why: str) -> str:
    """The claim with "(contradicted: why)" after it."""
    return f"{claim}{_CONTRADICTED}{why})"


def without_reason(text: str) -> str:
    """A hypothesis's text without the " (contradicted: why)" at its end, if it has one."""
    return text.partition(_CONTRADICTED)[0]


def bullets(outline: Outline, heading: str) -> dict[Block, str]:
    """Each top-level list item under the heading of that title, with its text on one line.

    The text has no remarks. Items that are empty or only say "none yet" are left out.
    """
    outline = visible_outline(outline)
    found = {}
    for block in outline.under(heading):
        if block.kind == "item":
            text = outline.item_text(block)
            if text and not is_placeholder(text):
                found[block] = text
    return found


def is_placeholder(text: str) -> bool:
    """Whether `text` says only "none" or "none yet", in any formatting."""
    return text.strip(" -*_().|").lower() in ("none yet", "none")


def hypotheses(outline: Outline) -> list[Hypothesis]:
    """The rows of every table under the Hypotheses heading, except empty and "none yet" ones."""
    found = []
    for table in tables(outline):
        found += [row for row in table.rows if row.text and not is_placeholder(row.text)]
    return found


def tables(outline: Outline) -> list[HypothesisTable]:
    """Each table under the Hypotheses heading, with its rows. Their cells have no remarks.

    A row that a blank line or other text cuts off from a table still belongs to the table above it.
    """
    outline = visible_outline(outline)
    numbers = _lines_with_bars(outline)
    dividers = {number for number in numbers if re.fullmatch(_DIVIDER, outline.lines[number])}
    found: list[HypothesisTable] = []
    for number in numbers:
        if number in dividers:
            head = _cells(outline.lines[number - 1])
            found.append(HypothesisTable(_columns(head), end=number + 1))
            continue
        line = outline.lines[number]
        is_head = number + 1 in dividers
        follows_table = bool(found) and found[-1].end == number
        is_row = follows_table or line.lstrip().startswith("|")
        if is_row and not is_head:
            if not found:
                found.append(HypothesisTable(Columns(), end=number))  # a table with no head
            found[-1].add_row(number, line)
    return found


def _lines_with_bars(outline: Outline) -> list[int]:
    """The numbers of the lines under Hypotheses that hold a `|`, and so may be part of a table."""
    numbers = []
    for block in outline.under(HYPOTHESES):
        if block.kind == "heading":
            continue
        for number in range(block.start, block.end):
            if "|" in outline.lines[number]:
                numbers.append(number)
    return numbers


def _cells(line: str) -> list[str]:
    """Split a row at each `|` that is not escaped."""
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return re.split(r"(?<!\\)\|", inner)


def _columns(head: list[str]) -> Columns:
    """Work out from a table's header cells which columns hold the text, the count and the date.

    A column whose header is not recognised takes the first position that no other has.
    """
    by_head: list[int | None] = []
    for words in _HEAD_WORDS:
        position = _first_cell_with(words, head)
        by_head.append(None if position in by_head else position)

    width = max(len(head), len(_HEAD_WORDS))
    free = [position for position in range(width) if position not in by_head]
    positions = [free.pop(0) if position is None else position for position in by_head]
    text, confirmations, last_seen = positions
    return Columns(text, confirmations, last_seen, width)


def _first_cell_with(words: tuple[str, ...], cells: list[str]) -> int | None:
    """The index of the first cell that contains one of the lower-case `words`, or None."""
    for position, cell in enumerate(cells):
        if any(word in cell.lower() for word in words):
            return position
    return None


def _one_cell_a_column(cells: list[str], columns: Columns) -> list[str]:
    """A row's cells, stripped, and made exactly as many as the table has columns.

    Too few are padded with "". Too many are taken to come from a `|` in the hypothesis's text, and
    are joined back into that cell.
    """
    surplus = len(cells) - columns.width
    if surplus > 0:
        # The hypothesis holds a `|` that was not escaped.
        start = columns.text
        end = start + surplus + 1
        text = "\\|".join(cells[start:end])
        cells = [*cells[:start], text, *cells[end:]]
    padding = [""] * (columns.width - len(cells))
    return [cell.strip() for cell in cells] + padding
