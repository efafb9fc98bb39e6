"""Reading a domain note: its facts, hypotheses and rules, however the table was typed."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

from repo_notes.notes.dates import read_date
from repo_notes.notes.outline import Block, Outline

FACTS, HYPOTHESES, RULES = "Facts", "Hypotheses", "Rules"
RULE_AT = 5
NONE_YET = "_(none yet)_"
TABLE_HEAD = "| Hypothesis | Confirmations | Last seen |\n|---|---|---|"
_CONTRADICTED = " (contradicted: "


class Columns(NamedTuple):
    """Where each value stands in a table whose columns a user may have moved or added to."""

    text: int = 0
    confirmations: int = 1
    last_seen: int = 2
    width: int = 3


class Hypothesis(NamedTuple):
    line: int
    cells: list[str]
    columns: Columns

    @property
    def text(self) -> str:
        return self.cells[self.columns.text].replace("\\|", "|")

    @property
    def claim(self) -> str:
        return without_reason(self.text)

    @property
    def confirmations(self) -> int:
        number = re.search(r"\d{1,6}", self.cells[self.columns.confirmations])
        return int(number.group()) if number else 1

    @property
    def last_seen(self) -> date | None:
        return read_date(self.cells[self.columns.last_seen])

    def row(self, confirmations: int, last_seen: date, text: str | None = None) -> str:
        """This row with new values. Cells in columns of the user's own stay."""
        cells = list(self.cells)
        cells[self.columns.text] = (text or self.text).replace("|", "\\|")
        cells[self.columns.confirmations] = str(confirmations)
        cells[self.columns.last_seen] = last_seen.isoformat()
        return f"| {' | '.join(cells)} |"


def contradicted(claim: str, why: str) -> str:
    return f"{claim}{_CONTRADICTED}{why})"


def without_reason(text: str) -> str:
    return text.partition(_CONTRADICTED)[0]


def bullets(outline: Outline, heading: str) -> dict[Block, str]:
    items = {b: outline.item_text(b) for b in outline.under(heading) if b.kind == "item"}
    return {block: text for block, text in items.items() if text and not is_placeholder(text)}


def is_placeholder(text: str) -> bool:
    return text.strip(" -*_().|").lower() in ("none yet", "none")


def hypotheses(outline: Outline) -> list[Hypothesis]:
    rows = (row for _, _, table in tables(outline) for row in table)
    return [row for row in rows if row.text and not is_placeholder(row.text)]


def tables(outline: Outline) -> list[tuple[int, Columns, list[Hypothesis]]]:
    """Each table under Hypotheses: the line after its last row, its columns and its rows."""
    found: list[tuple[int, Columns, list[Hypothesis]]] = []
    blocks = [block for block in outline.under(HYPOTHESES) if block.kind != "heading"]
    numbers = [n for b in blocks for n in range(b.start, b.end) if "|" in outline.lines[n]]
    dividers = {n for n in numbers if re.fullmatch(r"[\s|:]*-[\s|:-]*", outline.lines[n])}
    for number in numbers:
        line = outline.lines[number]
        if number in dividers:
            found.append((number + 1, _columns(_cells(outline.lines[number - 1])), []))
        elif number + 1 not in dividers:
            follows = bool(found) and found[-1][0] == number
            if follows or line.lstrip().startswith("|"):
                _, columns, rows = found.pop() if found else (0, Columns(), [])
                rows.append(Hypothesis(number, _fitted(_cells(line), columns), columns))
                found.append((number + 1, columns, rows))
    return found


def _cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return re.split(r"(?<!\\)\|", inner)


def _columns(head: list[str]) -> Columns:
    def place(*words: str) -> int | None:
        return next(
            (i for i, cell in enumerate(head) if any(w in cell.lower() for w in words)), None
        )

    width = max(len(head), 3)
    known = [place("hypothes"), place("confirm", "count"), place("seen", "date", "last")]
    known = [None if at in known[:i] else at for i, at in enumerate(known)]
    free = (at for at in range(width) if at not in known)
    text, confirmations, last_seen = (next(free) if at is None else at for at in known)
    return Columns(text, confirmations, last_seen, width)


def _fitted(cells: list[str], columns: Columns) -> list[str]:
    """Too many cells mean a bare `|` in the text; too few are filled up."""
    start, end = columns.text, columns.text + max(len(cells) - columns.width, 0) + 1
    whole = [*cells[:start], "\\|".join(cells[start:end]), *cells[end:]]
    return [cell.strip() for cell in [*whole, *[""] * columns.width][: columns.width]]
