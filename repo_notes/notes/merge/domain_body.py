"""Three-way merge of a domain note's body, in which confirmations add up.

First the three versions are edited so that they agree about each hypothesis that both sides
touched. Then they merge as any other text does.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from repo_notes.errors import NotesError
from repo_notes.notes import domain
from repo_notes.notes.domain import NONE_YET, RULES, Hypothesis
from repo_notes.notes.editing import append
from repo_notes.notes.learning import set_confirmations
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.body import Merged, merge_body
from repo_notes.notes.merge.three_way import both_changed, changed_one
from repo_notes.notes.names import text_key
from repo_notes.notes.outline import Outline, join_lines


class _DomainVersion:
    """One version of a domain note's body, whose lines can be edited without renumbering them.

    `rows` holds its hypotheses and `rules` each rule's line numbers. Both are keyed by the claim:
    the statement without any "(contradicted: ...)", as `names.text_key` gives it.
    """

    def __init__(self, body: str) -> None:
        outline = parse_outline(body)
        self.rows = _rows_by_claim(outline)
        self.rules = _rule_lines_by_claim(outline)
        self.placeholder_lines = _placeholder_lines(outline)
        self._lines: list[str | None] = list(outline.lines)  # None is a dropped line

    def drop_lines(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._lines[number] = None

    def drop_row(self, claim: str) -> None:
        """Leave the hypothesis `self.rows[claim]` out of the edited body, if there is one."""
        if claim in self.rows:
            self.drop_lines([self.rows[claim].line])

    def set_row(self, claim: str, confirmations: int, last_seen: date | None, text: str) -> None:
        """Give the hypothesis `self.rows[claim]` these values in the edited body, if there is one.

        When `last_seen` is None, that cell stays as typed. `self.rows` keeps the old values.
        """
        row = self.rows.get(claim)
        if row:
            self._lines[row.line] = row.updated_row(confirmations, last_seen, text)

    def edited_body(self) -> str:
        return join_lines(line for line in self._lines if line is not None)


def merge_domain(base: str | None, first: str, second: str) -> Merged:
    """Merge two edited versions of a domain note's body, adding up each side's confirmations.

    A hypothesis that then has enough becomes a rule. `base` is the body that both started from. If
    it is None, nothing tells which confirmations are new, so the higher count stands. All other
    text merges as in `merge_body`.
    """
    old = _DomainVersion(base or "")
    one = _DomainVersion(first)
    other = _DomainVersion(second)
    if not one.placeholder_lines and not other.placeholder_lines:
        # Otherwise each side's first rule would count as a rewrite of it, and the two would clash.
        old.drop_lines(old.placeholder_lines)

    increased = []
    for claim in {**old.rows, **one.rows, **other.rows}:
        if claim in one.rows and claim in other.rows:
            has_increased = _reconcile_row(claim, old, one, other, adds_up=base is not None)
            if has_increased:
                increased.append(claim)
        else:
            # Left in the base, the row would pass for the origin of whichever row took its place.
            old.drop_row(claim)
            _settle_lone_row(claim, old, keeper=one, remover=other)
            _settle_lone_row(claim, old, keeper=other, remover=one)

    merged = merge_body(old.edited_body(), one.edited_body(), other.edited_body())
    body = _promote_to_rules(merged.text, increased)
    return Merged(_fix_placeholder(body), merged.clashed)


def _reconcile_row(
    claim: str, base: _DomainVersion, first: _DomainVersion, second: _DomainVersion, adds_up: bool
) -> bool:
    """Merge a hypothesis that both sides changed or added, and write it into all three versions.

    `claim` is its key in `rows`, and both sides must have it. With `adds_up` their confirmations
    are added; otherwise the higher count stands. Returns whether it now has more than it had on
    either side. If a side left the row unchanged, nothing is written and the result is False.
    """
    old = base.rows.get(claim)
    one = first.rows[claim]
    other = second.rows[claim]
    if old and old.cells in (one.cells, other.cells):
        return False

    higher_count = max(one.confirmations, other.confirmations)
    count = _total_confirmations(old, one, other) if adds_up else higher_count
    dates = [row.last_seen for row in (one, other) if row.last_seen]
    last_seen = max(dates, default=None)
    text = _merge_row_text(old, one, other)
    for version in (base, first, second):
        version.set_row(claim, count, last_seen, text)
    return count > higher_count


def _settle_lone_row(
    claim: str, base: _DomainVersion, keeper: _DomainVersion, remover: _DomainVersion
) -> None:
    """Resolve a hypothesis that only the side `keeper` has, by dropping lines from either side.

    `claim` is its key in `rows`. If the other side, `remover`, made it a rule, the row is dropped,
    unless `keeper` has contradicted it since `base`: then the rule is. If `remover` deleted it, the
    row is dropped only if `keeper` left it unchanged. Does nothing if `keeper` lacks the row.
    """
    row = keeper.rows.get(claim)
    if not row:
        return
    old = base.rows.get(claim)
    is_promoted = claim in remover.rules and claim not in base.rules and claim not in keeper.rules
    is_unchanged = old is not None and old.cells == row.cells
    if is_promoted and _is_newly_contradicted(old, row):
        remover.drop_lines(remover.rules[claim])
    elif is_promoted or is_unchanged:
        keeper.drop_row(claim)


def _is_newly_contradicted(old: Hypothesis | None, row: Hypothesis) -> bool:
    """Whether `row` ends in "(contradicted: ...)" and its text differs from that of `old`.

    `old` is the same hypothesis before the edits, or None if it did not exist then.
    """
    if old and old.text == row.text:
        return False
    return bool(_reason_against(row))


def _reason_against(row: Hypothesis) -> str:
    """The ` (contradicted: why)` at the end of a hypothesis's text, or "" if it has none."""
    return row.text.removeprefix(row.claim)


def _total_confirmations(old: Hypothesis | None, one: Hypothesis, other: Hypothesis) -> int:
    """The confirmations of a hypothesis's two edited rows added up, counting shared ones once.

    `old` is the row that both started from, or None if each side added it. With 2 in `old`, 3 and 4
    give 5. The result is at least 1.
    """
    if _is_newly_contradicted(old, one) and _is_newly_contradicted(old, other):
        in_common = 1  # a contradiction restarts the count at 1
    elif old:
        in_common = old.confirmations
    elif one.cells == other.cells and one.confirmations > 1:
        in_common = one.confirmations  # one file, imported on both machines
    else:
        in_common = 0
    return max(one.confirmations + other.confirmations - in_common, 1)


def _merge_row_text(old: Hypothesis | None, one: Hypothesis, other: Hypothesis) -> str:
    """The merged text of a hypothesis, with the "(contradicted: ...)" that either side added.

    `one` and `other` are the two sides' rows. `old` is the row that both started from, or None.
    """
    old_claim = old.claim if old else ""
    claim = changed_one(old_claim, one.claim, other.claim)

    old_reason = _reason_against(old) if old else ""
    one_reason = _reason_against(one)
    other_reason = _reason_against(other)
    if both_changed(old_reason, one_reason, other_reason):
        return claim + one_reason + other_reason
    return claim + changed_one(old_reason, one_reason, other_reason)


def _promote_to_rules(body: str, claims: list[str]) -> str:
    """`body` with each hypothesis in `claims` made a rule, if it has enough confirmations.

    `claims` holds their statements as `names.text_key` gives them.
    """
    for claim in claims:
        row = _rows_by_claim(parse_outline(body)).get(claim)
        if row and row.confirmations >= domain.CONFIRMATIONS_FOR_RULE:
            # A merge must never fail. With two Rules headings, the row stays a hypothesis.
            with suppress(NotesError):
                body = set_confirmations(body, row, row.confirmations, date.min)  # no date is used
    return body


def _fix_placeholder(body: str) -> str:
    """A domain note's `body` with the "none yet" line under Rules brought up to date.

    It is added if nothing else is under that heading, and removed if a rule is.
    """
    outline = parse_outline(body)
    if _rule_lines_by_claim(outline):
        placeholders = _placeholder_lines(outline)
        return join_lines(line for n, line in enumerate(outline.lines) if n not in placeholders)
    if len(outline.find_headings(RULES)) == 1 and not outline.under(RULES):
        return append(body, NONE_YET, RULES)
    return body


def _rows_by_claim(outline: Outline) -> dict[str, Hypothesis]:
    """Each hypothesis, by the `text_key` of its statement without any "(contradicted: ...)"."""
    return {text_key(row.claim): row for row in domain.hypotheses(outline)}


def _rule_lines_by_claim(outline: Outline) -> dict[str, range]:
    """The line numbers of each bullet under Rules, by the `text_key` of its text."""
    rules = domain.bullets(outline, RULES)
    return {text_key(text): range(block.start, block.end) for block, text in rules.items()}


def _placeholder_lines(outline: Outline) -> set[int]:
    """The lines under Rules that only say that there is no rule yet."""
    lines = set()
    for block in outline.under(RULES):
        if domain.is_placeholder(outline.text(block.start, block.end)):
            lines.add(block.start)
    return lines
