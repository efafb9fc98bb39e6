"""What a save does to every revised note: cap it, and record its branch and its citations."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.recording import NoteToRecord, Recorded, record_citations
from repo_notes.errors import NotesError, Problem
from repo_notes.notes.caps import cap_note, is_over_cap
from repo_notes.notes.cites import stored_cites
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import PERSONAL, is_kind, kind_of, workstream_of
from repo_notes.notes.list_items import bare_text
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import split_lines
from repo_notes.notes.parsing import recorded_branches, recorded_cites
from repo_notes.notes.paths import archive_path
from repo_notes.notes.wording import first_few, plural
from repo_notes.saving.checks import kind_problems
from repo_notes.saving.edits import Edits

_MAX_UNKNOWN_NAMED = 12


def finish(edits: Edits, checkout: Checkout | None, notices: list[str]) -> list[Problem]:
    """Cap each revised note in `edits`, and record its branch and citations in its front matter.

    Returns a problem for each rule of its kind that a note breaks, and adds sentences for the user
    to `notices`. Archived notes are skipped, and nothing is recorded in personal ones. With no
    `checkout`, nothing is recorded and the code is not searched, which spares that time for a save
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
    if checkout and edits.folder.name != PERSONAL:
        _record_branch(edits, paths, checkout)
        citing = [path for path in paths if kind_of(path).cites_code]
        notices += _record_citations(edits, citing, checkout)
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


def _record_citations(edits: Edits, paths: list[str], checkout: Checkout) -> list[str]:
    """Find these notes' citations in the code, and store their places in the front matter.

    They go under `cites`. A note that is flagged `is_verified` also gets the checkout's HEAD as
    `verified`. Returns sentences for the user, such as on a citation that was not found.
    """
    if not paths:
        return []
    notes = {path: _note_to_record(edits, path) for path in paths}
    notices = []
    for path, recorded in record_citations(checkout, notes).items():
        if edits.edit_of(path).is_verified and checkout.head:
            edits.write_fields(path, verified=checkout.head)
        existing = edits.document(path).get("cites")
        if not existing or isinstance(existing, dict):
            edits.write_fields(path, cites=stored_cites(recorded.cites))
        elif recorded.cites:
            notices.append(f"{path} has a cites key of its own. Rename it to have drift checked.")
        notices += _notices_on_missing(path, recorded)
    return notices


def _note_to_record(edits: Edits, path: str) -> NoteToRecord:
    """What `record_citations` needs of a note: its outline, earlier places and unchanged lines.

    No line counts as unchanged in a note that the change set says was checked in full.
    """
    document = edits.document(path)
    kept_lines: frozenset[str] = frozenset()
    if not edits.edit_of(path).is_rechecked:
        kept_lines = _kept_lines(parse_document(edits.previous(path) or "").body, document.body)
    return NoteToRecord(parse_outline(document.body), recorded_cites(document), kept_lines)


def _kept_lines(old_body: str, body: str) -> frozenset[str]:
    """The lines of `body` that `old_body` has too. Bullet, indent and tick may differ."""

    def words(line: str) -> str:
        return bare_text(line)

    old = {words(line) for line in split_lines(old_body)}
    return frozenset(line for line in split_lines(body) if words(line) in old)


def _notices_on_missing(path: str, recorded: Recorded) -> Iterator[str]:
    """Yield sentences on the note's citations that were not found, or not checked in time."""
    # A domain note names an outside system's code, which this repo is not expected to hold.
    if recorded.unknown and not is_kind(path, "domain"):
        names = first_few((f"`{cite}`" for cite in recorded.unknown), _MAX_UNKNOWN_NAMED)
        yield f"Not found in the code, cited by {path}: {names}. Check the spelling."
    if recorded.unchecked:
        names = first_few(f"`{cite}`" for cite in recorded.unchecked)
        yield f"Unchecked for lack of time, cited by {path}: {names}."
