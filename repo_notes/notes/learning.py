"""How a claim moves through a domain note: hypothesis, rule, and back on contradiction.

The edits here are for a body without remarks. `keep_remarks` puts them back on the result.
"""

from __future__ import annotations

from datetime import date
from typing import Union

from repo_notes.notes import domain
from repo_notes.notes.domain import FACTS, HYPOTHESES, NONE_YET, RULES, Columns, Hypothesis
from repo_notes.notes.editing import append, spliced
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import text_key
from repo_notes.notes.outline import Block, Outline

ClaimPosition = Union[Block, int]  # a bullet, or the line of a table row


def empty_domain(name: str) -> str:
    """The body of a new domain note titled `name`, with empty Facts, Hypotheses and Rules."""
    sections = [
        f"# {name}",
        f"## {FACTS}",
        f"## {HYPOTHESES}\n{domain.TABLE_HEAD}",
        f"## {RULES}\n{NONE_YET}",
    ]
    return "\n\n".join(sections) + "\n"


def claims(outline: Outline) -> dict[ClaimPosition, str]:
    """The text of every hypothesis, fact and rule in a domain note.

    A hypothesis is keyed by its row's line number and lacks any "(contradicted: ...)". A fact or
    rule is keyed by its list item's block.
    """
    found: dict[ClaimPosition, str] = {row.line: row.claim for row in domain.hypotheses(outline)}
    for heading in (FACTS, RULES):
        for block, text in domain.bullets(outline, heading).items():
            found[block] = text
    return found


def has_claim(body: str, claim: str) -> bool:
    """Whether a domain note has `claim` as a fact, hypothesis or rule, in any case or spacing."""
    wanted = text_key(claim)
    known = claims(parse_outline(body)).values()
    return any(text_key(text) == wanted for text in known)


def add_bullet(body: str, heading: str, text: str) -> str:
    """`body` with the bullet `text` under the heading of that title, which is made if missing.

    The bullet replaces a "none yet" there, or else goes at the end.
    """
    outline = parse_outline(body)
    for block in reversed(outline.under(heading)):
        if domain.is_placeholder(outline.text(block.start, block.end)):
            return spliced(outline.lines, block.start, block.end, [f"- {text}"])
    return append(body, f"- {text}", heading)


def add_hypothesis(body: str, text: str, today: date) -> str:
    """A domain note's `body` with the hypothesis `text` added, confirmed once and seen `today`.

    The row goes at the end of the last table of hypotheses, or into a new table if there is none.
    """
    outline = parse_outline(body)
    tables = domain.tables(outline)
    if not tables:
        row = _new_row(Columns(), text, today)
        return append(body, f"{domain.TABLE_HEAD}\n{row}", HYPOTHESES)

    table = tables[-1]
    start = table.end
    if table.rows and domain.is_placeholder(table.rows[-1].text):
        start = table.rows[-1].line
    return spliced(outline.lines, start, table.end, [_new_row(table.columns, text, today)])


def _new_row(columns: Columns, text: str, today: date) -> str:
    """The table line for a new hypothesis, confirmed once and last seen `today`."""
    empty = Hypothesis(line=0, cells=[""] * columns.width, columns=columns)
    return empty.updated_row(confirmations=1, last_seen=today, text=text)


def set_confirmations(body: str, row: Hypothesis, confirmations: int, today: date) -> str:
    """`body` with the hypothesis `row` set to this many confirmations, and last seen `today`.

    At `CONFIRMATIONS_FOR_RULE` or more, the row is removed and becomes a bullet under Rules. `row`
    must have been read from this `body`.
    """
    lines = parse_outline(body).lines
    if confirmations < domain.CONFIRMATIONS_FOR_RULE:
        return spliced(lines, row.line, row.line + 1, [row.updated_row(confirmations, today)])
    without_row = spliced(lines, row.line, row.line + 1, [])
    return add_bullet(without_row, RULES, row.claim)


def contradict(body: str, place: ClaimPosition, why: str, today: date) -> str:
    """A domain note's `body` with a fact, rule or hypothesis set back to one confirmation.

    It becomes a hypothesis that ends in "(contradicted: why)". `place` says which, and is a key
    from `claims`: a bullet's block, or a table row's line number.
    """
    outline = parse_outline(body)
    text = domain.contradicted(claims(outline)[place], why)
    if isinstance(place, int):
        hypothesis = next(row for row in domain.hypotheses(outline) if row.line == place)
        new_row = hypothesis.updated_row(confirmations=1, last_seen=today, text=text)
        return spliced(outline.lines, place, place + 1, [new_row])

    was_only_rule = list(domain.bullets(outline, RULES)) == [place]
    placeholder = [NONE_YET] if was_only_rule else []
    without_bullet = spliced(outline.lines, place.start, place.end, placeholder)
    return add_hypothesis(without_bullet, text, today)
