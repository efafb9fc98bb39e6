"""How a claim moves through a domain note: hypothesis, rule, and back on contradiction."""

from __future__ import annotations

from datetime import date
from typing import Union

from repo_notes.notes import domain
from repo_notes.notes.domain import FACTS, HYPOTHESES, NONE_YET, RULES, Columns, Hypothesis
from repo_notes.notes.editing import append, spliced
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import same_text
from repo_notes.notes.outline import Block, Outline

ClaimPosition = Union[Block, int]  # a bullet, or the line of a table row


def empty_domain(name: str) -> str:
    sections = (FACTS, f"{HYPOTHESES}\n{domain.TABLE_HEAD}", f"{RULES}\n{NONE_YET}")
    return "\n\n## ".join([f"# {name}", *sections]) + "\n"


def claims(outline: Outline) -> dict[ClaimPosition, str]:
    """Every fact, hypothesis and rule."""
    found: dict[ClaimPosition, str] = {row.line: row.claim for row in domain.hypotheses(outline)}
    for heading in (FACTS, RULES):
        for block, text in domain.bullets(outline, heading).items():
            found[block] = text
    return found


def holds(body: str, claim: str) -> bool:
    return same_text(claim) in map(same_text, claims(parse_outline(body)).values())


def add_bullet(body: str, heading: str, text: str) -> str:
    outline = parse_outline(body)
    for block in reversed(outline.under(heading)):
        if domain.is_placeholder(outline.text(block.start, block.end)):
            return spliced(outline.lines, block.start, block.end, [f"- {text}"])
    return append(body, f"- {text}", heading)


def add_hypothesis(body: str, text: str, today: date) -> str:
    outline = parse_outline(body)
    tables = domain.tables(outline)
    end, columns, rows = tables[-1] if tables else (0, Columns(), [])
    row = Hypothesis(end, [""] * columns.width, columns).row(1, today, text)
    if not tables:
        return append(body, f"{domain.TABLE_HEAD}\n{row}", HYPOTHESES)
    replaces_placeholder = bool(rows) and domain.is_placeholder(rows[-1].text)
    return spliced(outline.lines, end - replaces_placeholder, end, [row])


def set_confirmations(body: str, row: Hypothesis, confirmations: int, today: date) -> str:
    """With enough of them, the row becomes a rule."""
    lines = parse_outline(body).lines
    if confirmations < domain.RULE_AT:
        return spliced(lines, row.line, row.line + 1, [row.row(confirmations, today)])
    return add_bullet(spliced(lines, row.line, row.line + 1, []), RULES, row.claim)


def contradict(body: str, place: ClaimPosition, why: str, today: date) -> str:
    outline = parse_outline(body)
    text = domain.contradicted(claims(outline)[place], why)
    if isinstance(place, int):
        row = next(row for row in domain.hypotheses(outline) if row.line == place)
        return spliced(outline.lines, place, place + 1, [row.row(1, today, text)])
    was_last_rule = list(domain.bullets(outline, RULES)) == [place]
    without = spliced(outline.lines, place.start, place.end, [NONE_YET] if was_last_rule else [])
    return add_hypothesis(without, text, today)
