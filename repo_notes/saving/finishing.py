"""What a save does to every revised note: cap it, and record its branch, code and dates."""

from __future__ import annotations

from datetime import date

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError, Problem
from repo_notes.notes.caps import cap_note, is_over_cap
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import PERSONAL, is_kind, kind_of, workstream_of
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import split_lines
from repo_notes.notes.parsing import recorded_branches
from repo_notes.notes.paths import archive_path
from repo_notes.notes.remarks import malformed_remarks
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import first_few, plural
from repo_notes.saving.check_dates import record_check_dates
from repo_notes.saving.checks import kind_problems
from repo_notes.saving.code_records import record_code
from repo_notes.saving.edits import Edits

_MAX_QUOTED_CHARS = 50


def finish(edits: Edits, checkout: Checkout | None, notices: list[str]) -> list[Problem]:
    """Cap each revised note in `edits`, and record its branch, code and date of last check.

    Returns a problem for each rule of its kind that a note breaks, and adds sentences for the user
    to `notices`. Archived notes are skipped, and personal ones get only the date. With no
    `checkout`, so does every note, and the code is not searched, which spares that time for a save
    that will be refused anyway.
    """
    paths = [path for path in edits.revised_paths() if not is_kind(path, "archived")]
    problems = []
    for path in paths:
        try:
            notices += _cap(edits, path)
        except NotesError as error:
            problems.append(error.problem.at(path)._replace(path=path))
        # A moved note must meet the rules of its new place as a new note would.
        previous = None if edits.moved_from(path) else edits.previous(path)
        problems += kind_problems(path, edits.read(path) or "", previous)
        problems += _malformed_remarks(edits, path)
    if edits.folder.name == PERSONAL:
        checkout = None
    if checkout:
        _record_branch(edits, paths, checkout)
        citing = [path for path in paths if kind_of(path).cites_code]
        notices += record_code(edits, citing, checkout)
    record_check_dates(edits, paths, checkout)
    return problems


def _cap(edits: Edits, path: str) -> list[str]:
    """Move the lines that are over the note's cap to a new note in the archive.

    Returns a sentence for the user that says so, or an empty list if no line moved.
    """
    text = edits.read(path) or ""
    if not is_over_cap(path, text):
        return []
    today = date.today()
    overflow_path = edits.spelling(archive_path(path, today, edits.exists))
    capped = cap_note(path, text, edits.previous(path) or "", overflow_path, today)
    edits.write(path, capped.text)
    if not capped.overflow:
        return []
    edits.write(overflow_path, capped.overflow.text())

    moved = parse_outline(capped.overflow.body)
    what = plural(len(moved.lines), "line")
    if headings := first_few(heading.title for heading in moved.headings()):
        what += f" ({headings})"
    cap = kind_of(path).max_lines
    return [f"{path} was over its cap of {cap} lines: {what} moved to {overflow_path}."]


def _record_branch(edits: Edits, paths: list[str], checkout: Checkout) -> None:
    """Add the current feature branch, if any, to `branches` in each of these workstream notes.

    Paths outside a workstream are skipped.
    """
    for path in paths:
        if workstream_of(path) and checkout.feature_branch:
            branches = [*recorded_branches(edits.document(path)), checkout.feature_branch]
            edits.write_fields(path, branches=list(dict.fromkeys(branches)))


def _malformed_remarks(edits: Edits, path: str) -> list[Problem]:
    """A problem for each new line of the note with a remark that would not stay hidden."""
    body = edits.document(path).body
    if "<!--" not in body:
        return []
    outline = parse_outline(body)
    old_lines = set(split_lines(parse_document(edits.previous(path) or "").body))
    problems = []
    for number, fault in malformed_remarks(outline):
        line = outline.lines[number]
        if line not in old_lines:
            start = mask_secrets(line).strip()[:_MAX_QUOTED_CHARS]
            cause = f'{path} has {fault}, on the line that starts "{start}".'
            problems.append(Problem(path, cause, "Shorten the remark to leave that out."))
    return problems
