"""The `lines` part of a change set: confirming, mending and deleting claims by their ids."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import Any, NamedTuple

from repo_notes.drift.findings import without_marks
from repo_notes.errors import NotesError
from repo_notes.notes.baselines import line_key
from repo_notes.notes.claims import claim_id, claims_of, id_prefix
from repo_notes.notes.editing import one_line, spliced, trimmed
from repo_notes.notes.list_items import MARKER
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import split_lines
from repo_notes.notes.remarks import (
    EVIDENCE,
    SEARCH,
    Remark,
    hide_remarks,
    split_remarks,
    updated_remarks,
    visible_text,
    with_remarks,
)
from repo_notes.saving.edits import Edits

# What a line has before its words: quote marks, a heading's marks, or a bullet and a task box.
_LINE_START = rf"(?P<indent>[ \t]*)(?:> ?)*(?:#{{1,6}} |{MARKER}[ \t]+(?:\[[ xX]\] )?)?"
_MAX_ID_SHOWN = 20


class _Claim(NamedTuple):
    """A claim as it stands in the note at `path`."""

    path: str
    numbers: range  # of its lines in the body, with any below it that hold only its remarks
    typed: list[str]  # those lines
    visible: list[str]
    remarks: list[Remark]
    is_code: bool


def apply_lines(edits: Edits, entry: dict[str, Any]) -> list[str]:
    """Apply a `lines` entry to `edits`. It has no sentences for the user, so the list is empty.

    The entry names claims by the ids in a review brief, under `confirm`, `delete` or `mend`. A
    confirmed or mended claim counts as checked against the code as it is now.
    """
    typed_ids = " ".join(
        [*entry.get("confirm", []), *entry.get("delete", []), entry.get("mend", "")]
    )
    ids = list(dict.fromkeys(re.findall(r"[^\s,\[\]]+", typed_ids.lower())))
    if not ids:
        raise NotesError("no line is named.", "Give its id from the review brief.")
    if len(ids) > 1 and not entry.keys().isdisjoint(("mend", EVIDENCE, SEARCH)):
        raise NotesError("new text or remarks are for one line.", "Give each an entry of its own.")
    for wanted in ids:
        # From the bottom up, so that one edit does not shift the lines of the next.
        for claim in reversed(_find(edits, wanted)):
            if "delete" in entry:
                _delete(edits, claim)
            else:
                _replace(edits, claim, _new_lines(claim, entry))
    return []


def _find(edits: Edits, wanted: str) -> list[_Claim]:
    """The claim with this id, in as many copies as its note has. Raises `NotesError` if none."""
    found = []
    for path in edits.paths():
        if wanted.startswith(id_prefix(path)):
            found += _claims_with_id(path, edits.document(path).body, wanted)
    if not found:
        raise NotesError(
            f"no line has the id {wanted[:_MAX_ID_SHOWN]}: it has changed, or the id is mistyped.",
            "Name each line once, by its id in `repo-notes brief review`.",
        )
    texts = {(claim.path, *map(line_key, claim.visible)) for claim in found}
    if len(texts) > 1:
        raise NotesError(f"different lines have the id {wanted}.", "Use old and new under notes.")
    return found


def _claims_with_id(path: str, body: str, wanted: str) -> list[_Claim]:
    """The claims in `body`, that of the note at `path`, whose id is `wanted`, from the top down."""
    typed = parse_outline(body)
    outline, remarks = hide_remarks(typed)
    prose = dict(outline.prose())
    claims = []
    for numbers in dict.fromkeys(claims_of(outline, remarks).values()):
        if claim_id(path, outline.lines[numbers.start]) != wanted:
            continue
        end = numbers.stop
        for below in range(numbers.stop, len(outline.lines)):
            if outline.lines[below].strip():
                break
            if typed.lines[below].strip():
                end = below + 1
        claim = _Claim(
            path=path,
            numbers=range(numbers.start, end),
            typed=typed.lines[numbers.start : end],
            visible=outline.lines[numbers.start : numbers.stop],
            remarks=remarks.get(numbers[-1], []),
            is_code=numbers.start not in prose,
        )
        claims.append(claim)
    return claims


def _new_lines(claim: _Claim, entry: dict[str, Any]) -> list[str]:
    """The claim's lines after a `confirm` or `mend` entry, with the remarks that it gives."""
    given = _given_remarks(entry)
    if "mend" not in entry and (not given or claim.is_code):
        return claim.typed
    lines = list(claim.visible)
    if "mend" in entry:
        lines = _in_place_of(claim.visible[0], trimmed(split_lines(without_marks(entry["new"]))))
    if claim.is_code:
        return lines
    visible, typed_remarks = split_remarks(lines[-1])
    remarks = updated_remarks(claim.remarks, typed_remarks + given)
    return [*lines[:-1], with_remarks(visible, remarks)]


def _given_remarks(entry: dict[str, Any]) -> list[Remark]:
    """The remarks under the entry's `evidence` and `search`. An empty one removes its kind."""
    remarks = []
    if EVIDENCE in entry:
        remarks += [Remark(EVIDENCE, one_line(text)) for text in entry[EVIDENCE] or [""]]
    if SEARCH in entry:
        remarks.append(Remark(SEARCH, one_line(" ".join(entry[SEARCH]))))
    return remarks


def _in_place_of(old_line: str, lines: list[str]) -> list[str]:
    """`lines` with the indent of `old_line`, and with its bullet or the like if they bring none."""
    if not lines:
        raise NotesError("new is empty.", "Fill it in, or use delete.")
    if old_line.lstrip().startswith("|") and not lines[0].lstrip().startswith("|"):
        raise NotesError("that line is a table row, and new is not.", "Give the whole row.")
    old_start, start = re.match(_LINE_START, old_line), re.match(_LINE_START, lines[0])
    assert old_start and start  # every part of the pattern may be empty
    if start[0].strip():
        return [old_start["indent"] + line.removeprefix(start["indent"]) for line in lines]
    hanging = re.sub(r"[^>\t]", " ", old_start[0])
    return [old_start[0] + lines[0].lstrip(), *(hanging + line for line in lines[1:])]


def _delete(edits: Edits, claim: _Claim) -> None:
    """Take the claim out in `edits`. Any items nested in it move up to its level."""
    if line_key(claim.visible[0]) in edits.confirmed_in(claim.path):
        raise NotesError("that line is also confirmed or mended.", "Name it once.")
    document = edits.document(claim.path)
    lines = split_lines(document.body)
    below = lines[claim.numbers.stop :]
    indent = _indent(claim.typed[0])
    nested = list(takewhile(lambda line: len(_indent(line)) > len(indent), below))
    if claim.is_code:
        nested = []
    lifted = [indent + line.removeprefix(_indent(nested[0])) for line in nested]
    body = spliced(lines, claim.numbers.start, claim.numbers.stop + len(nested), lifted)
    edits.revise(claim.path, document._replace(body=body))
    edits.mark(claim.path, is_reviewed=True)


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _replace(edits: Edits, claim: _Claim, lines: list[str]) -> None:
    """Put `lines` in place of the claim in `edits`, and mark them as confirmed."""
    document = edits.document(claim.path)
    body = spliced(split_lines(document.body), claim.numbers.start, claim.numbers.stop, lines)
    edits.revise(claim.path, document._replace(body=body))
    keys = {line_key(visible_text(line)) for line in lines}
    confirmed = edits.confirmed_in(claim.path) | keys
    edits.mark(claim.path, confirmed=confirmed, is_reviewed=True)
