"""Three-way merge of a domain note's body, in which confirmations add up."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import Optional

from repo_notes.notes import domain
from repo_notes.notes.domain import NONE_YET, RULES, Hypothesis
from repo_notes.notes.editing import append
from repo_notes.notes.learning import set_confirmations
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.body import Merged, both_changed, changed_one, merge_body
from repo_notes.notes.names import same_text
from repo_notes.notes.outline import Outline, join_lines

LineEdits = dict[int, Optional[str]]  # the new text of each line; None removes it


def merge_domain(base: str | None, first: str, second: str) -> Merged:
    """Rows that both sides touched are made to agree, so that the rest merges as any text does."""
    outlines = [parse_outline(body) for body in (base or "", first, second)]
    rows = [_rows(outline) for outline in outlines]
    rules = [_rules(outline) for outline in outlines]
    edits: list[LineEdits] = [{}, {}, {}]
    if not _placeholders(outlines[1]) and not _placeholders(outlines[2]):
        edits[0] = _placeholders(outlines[0])  # or two first rules would be rival rewrites of it
    summed = []
    for claim in {**rows[0], **rows[1], **rows[2]}:
        old, one, other = versions = [found.get(claim) for found in rows]
        if not one or not other:
            for edit, lines in zip(edits, _outdated(versions, [r.get(claim) for r in rules])):
                edit.update(dict.fromkeys(lines))
        elif not old or old.cells not in (one.cells, other.cells):
            count = _most(one, other) if base is None else _sum(old, one, other)
            seen = max(row.last_seen or date.min for row in (one, other))
            for edit, row in zip(edits, versions):
                if row:
                    edit[row.line] = _row(row, count, seen, _text(old, one, other))
            summed += [claim] if count > _most(one, other) else []
    merged = merge_body(*map(_edited, outlines, edits))
    return merged._replace(text=_with_placeholder(_promoted(merged.text, summed)))


def _outdated(rows: list[Hypothesis | None], rules: list[range | None]) -> list[Iterable[int]]:
    """The lines to drop from each version, for a claim that is not in both sides' tables."""
    old = rows[0]
    # Left in the base, the row would pass for the origin of whichever row took its place.
    lines: list[Iterable[int]] = [[old.line] if old else [], [], []]
    for side, opposite in ((1, 2), (2, 1)):
        row = rows[side]
        new_rule = None if rules[0] or rules[side] else rules[opposite]
        if row and new_rule and _is_contradicted(old, row):
            lines[opposite] = new_rule
        elif row and (new_rule or (old and old.cells == row.cells)):
            lines[side] = [row.line]
    return lines


def _rows(outline: Outline) -> dict[str, Hypothesis]:
    return {same_text(row.claim): row for row in domain.hypotheses(outline)}


def _rules(outline: Outline) -> dict[str, range]:
    """The lines of each rule."""
    found = domain.bullets(outline, RULES)
    return {same_text(text): range(block.start, block.end) for block, text in found.items()}


def _placeholders(outline: Outline) -> LineEdits:
    blocks = outline.under(RULES)
    return {b.start: None for b in blocks if domain.is_placeholder(outline.text(b.start, b.end))}


def _edited(outline: Outline, edits: LineEdits) -> str:
    lines = (edits.get(number, line) for number, line in enumerate(outline.lines))
    return join_lines(line for line in lines if line is not None)


def _is_contradicted(old: Hypothesis | None, row: Hypothesis) -> bool:
    return row.text != row.claim and not (old and old.text == row.text)


def _most(one: Hypothesis, other: Hypothesis) -> int:
    return max(one.confirmations, other.confirmations)


def _sum(old: Hypothesis | None, one: Hypothesis, other: Hypothesis) -> int:
    if _is_contradicted(old, one) and _is_contradicted(old, other):
        shared = 1
    elif not old and one.cells == other.cells and one.confirmations > 1:
        shared = one.confirmations  # one file, imported on both machines
    else:
        shared = old.confirmations if old else 0
    return max(one.confirmations + other.confirmations - shared, 1)


def _text(old: Hypothesis | None, one: Hypothesis, other: Hypothesis) -> str:
    """The claim with every reason that either side gave against it."""
    reasons = [row.text[len(row.claim) :] if row else "" for row in (old, one, other)]
    reason = reasons[1] + reasons[2] if both_changed(*reasons) else changed_one(*reasons)
    return changed_one(old.claim if old else "", one.claim, other.claim) + reason


def _row(row: Hypothesis, count: int, seen: date, text: str) -> str:
    """Where neither side has a date that can be read, the cell stays as it was typed."""
    return row.row(count, seen, text).replace(str(date.min), row.cells[row.columns.last_seen])


def _promoted(body: str, claims: list[str]) -> str:
    for claim in claims:
        row = _rows(parse_outline(body)).get(claim)
        if row and row.confirmations >= domain.RULE_AT:
            body = set_confirmations(body, row, row.confirmations, date.min)
    return body


def _with_placeholder(body: str) -> str:
    """`NONE_YET` stands under Rules just when nothing else does."""
    outline = parse_outline(body)
    if _rules(outline):
        return _edited(outline, _placeholders(outline))
    is_bare = len(outline.find_headings(RULES)) == 1 and not outline.under(RULES)
    return append(body, NONE_YET, RULES) if is_bare else body
