"""The `knowledge` part of a change set: facts and hypotheses about outside systems."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.notes import domain, learning
from repo_notes.notes.document import Document
from repo_notes.notes.editing import one_line, pick
from repo_notes.notes.keeping_remarks import keep_remarks
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.names import text_key
from repo_notes.notes.outline import Outline
from repo_notes.notes.remarks import visible_text
from repo_notes.saving.edits import Edits
from repo_notes.saving.entries.named_notes import path_for_name

# The folder, note and text of each claim that a change set has touched. A claim gets at most one
# confirmation per change set.
CountedClaims = set[tuple[Path, str, str]]


class _Outcome(NamedTuple):
    """What adding, confirming or contradicting a claim (a fact, hypothesis or rule) came to."""

    claim: str  # as the note spells it, without remarks
    body: str | None  # the note's new body; None when it stays as it is
    notice: str = ""


def domain_note(edits: Edits, name: str) -> tuple[str, Document]:
    """The path and document of the domain note for `name`, such as "Stripe".

    If there is none yet, the document is a new one with empty sections. Nothing is written.
    """
    path = path_for_name(edits, "domains", name)
    document = edits.document(path)
    if edits.read(path) is None:
        name = one_line(visible_text(name))
        fields = {
            "name": name,
            "description": f"How {name} behaves",
            "type": "domain",
            "domain": name,
        }
        document = document.with_fields(fields)._replace(body=learning.empty_domain(name))
    return path, document


def apply_knowledge(edits: Edits, entry: dict[str, Any], counted: CountedClaims) -> list[str]:
    """Apply a `knowledge` entry to `edits`, and return sentences for the user.

    The entry adds a fact or a hypothesis to a domain note, or confirms or contradicts a claim
    there. `counted` holds the claims that this change set has already changed, so that none is
    confirmed twice. Start it as an empty set; this adds to it.
    """
    path, document = domain_note(edits, entry["domain"])
    body = visible_body(document.body)
    if "confirm" in entry:
        here = {claim for folder, note, claim in counted if (folder, note) == (edits.folder, path)}
        outcome = _confirm(path, body, _claim(entry["confirm"]), here)
    elif "contradict" in entry:
        outcome = _contradict(path, body, _claim(entry["contradict"]), entry["why"])
    else:
        outcome = _add(path, body, entry)
    if outcome.body is not None:
        counted.add((edits.folder, path, text_key(outcome.claim)))
        edits.revise(path, document._replace(body=keep_remarks(document.body, outcome.body)))
    return [f'{outcome.notice}: "{outcome.claim}"'] if outcome.notice else []


def _add(path: str, body: str, entry: dict[str, Any]) -> _Outcome:
    """Add the entry's `fact` or `hypothesis` to a domain note's `body`, unless it is there.

    `path` only names the note in the notice.
    """
    text = _claim(entry.get("fact") or entry["hypothesis"])
    claim = visible_text(text)
    if learning.has_claim(body, claim):
        return _Outcome(claim, None, f"Already in {path}")
    if "fact" in entry:
        return _Outcome(claim, learning.add_bullet(body, domain.FACTS, text))
    return _Outcome(claim, learning.add_hypothesis(body, text, date.today()))


def _confirm(path: str, body: str, start: str, already_counted: set[str]) -> _Outcome:
    """Count one more confirmation of the hypothesis in `body` whose text begins with `start`.

    The outcome has no new body for a fact or a rule, or for a claim whose `text_key` is in
    `already_counted`. `path` only names the note in an error.
    """
    outline = parse_outline(body)
    position, claim = _find_claim(path, outline, start)
    row = next((row for row in domain.hypotheses(outline) if row.line == position), None)
    if row is None:
        return _Outcome(claim, None, "Already a fact or rule")
    if text_key(claim) in already_counted:
        return _Outcome(claim, None, "Counted once")
    count = row.confirmations + 1
    notice = (
        "Now a rule"
        if count >= domain.CONFIRMATIONS_FOR_RULE
        else f"At {count} of {domain.CONFIRMATIONS_FOR_RULE}"
    )
    return _Outcome(claim, learning.set_confirmations(body, row, count, date.today()), notice)


def _contradict(path: str, body: str, start: str, why: str) -> _Outcome:
    """Make the claim in `body` that begins with `start` a hypothesis with one confirmation.

    `why` is the reason, which is noted with it. `path` only names the note in an error.
    """
    position, claim = _find_claim(path, parse_outline(body), start)
    body = learning.contradict(body, position, one_line(why), date.today())
    return _Outcome(claim, body, f"A hypothesis again, at 1 of {domain.CONFIRMATIONS_FOR_RULE}")


def _find_claim(path: str, outline: Outline, start: str) -> tuple[learning.ClaimPosition, str]:
    """The position and whole text of the fact, hypothesis or rule that begins with `start`.

    The position is a bullet's block, or the line number of a hypothesis's table row. Raises
    `NotesError`, naming the note as `path`, if none or several match.
    """
    claims = learning.claims(outline)
    position = pick(claims, domain.without_reason(visible_text(start)), f"entry in {path}")
    return position, claims[position]


def _claim(typed: str) -> str:
    """The text of a claim from a change set, on one line and without a leading `- `."""
    return one_line(typed).removeprefix("- ")
