"""Storing in a note's front matter what it cites, and what its lines were checked against."""

from __future__ import annotations

from collections.abc import Iterator

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.drift.recording import NoteToRecord, Recorded, record_citations
from repo_notes.drift.recording_baselines import BaselineRecorder
from repo_notes.notes.baselines import CHECKED_AGAINST, line_key, stored_baselines
from repo_notes.notes.cites import stored_cites
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.list_items import bare_text
from repo_notes.notes.note import Note
from repo_notes.notes.outline import split_lines
from repo_notes.notes.parsing import parse_note
from repo_notes.notes.remarks import EVIDENCE, split_remarks, texts_of
from repo_notes.notes.wording import first_few
from repo_notes.saving.edits import Edit, Edits

_MAX_UNKNOWN_NAMED = 12


def record_code(edits: Edits, paths: list[str], checkout: Checkout) -> list[str]:
    """Find these notes' citations and evidence in the code, and store that in their front matter.

    It goes under `cites` and `checked_against`. A note that is flagged `is_verified` also gets the
    checkout's HEAD as `verified`. Returns sentences for the user, such as on what was not found.
    """
    if not paths:
        return []
    notes = {path: parse_note(path, edits.read(path) or "") for path in paths}
    revisions = {path: _Revision(edits, note) for path, note in notes.items()}
    to_record = {path: revisions[path].note_to_record() for path in paths}
    recorded = record_citations(checkout, to_record)

    recorder = BaselineRecorder(Tree(checkout))
    notices = []
    for path, revision in revisions.items():
        note = notes[path]._replace(cites=recorded[path].cites)
        lines = recorder.record(note, revision.checked_lines(), revision.confirmed)
        if edits.edit_of(path).is_verified and checkout.head:
            edits.write_fields(path, verified=checkout.head)
        notices += _store(edits, path, "cites", stored_cites(note.cites))
        notices += _store(edits, path, CHECKED_AGAINST, stored_baselines(lines.baselines))
        notices += _notices_on_missing(path, recorded[path], lines.unknown)
    return notices


class _Revision:
    """Which lines of a note, as it is being saved, this save has written or confirmed."""

    def __init__(self, edits: Edits, note: Note) -> None:
        self._note = note
        self._edit: Edit = edits.edit_of(note.path)
        previous = edits.previous(note.path) or ""
        # Bullet, indent and tick may differ in a line that counts as unchanged.
        self._old_lines: set[str] = set()
        self._old_evidence: set[str] = set()
        for line in split_lines(previous):
            visible, remarks = split_remarks(line)
            self._old_lines.update([bare_text(visible), bare_text(line)])
            self._old_evidence.update(texts_of(remarks, EVIDENCE))

        self.confirmed = set()
        for number, line in enumerate(note.outline.lines):
            if self._edit.is_rechecked or line_key(line) in self._edit.confirmed:
                self.confirmed.add(number)

    def note_to_record(self) -> NoteToRecord:
        """What `record_citations` needs of the note. A confirmed line counts as newly written."""
        lines = self._note.outline.lines
        kept = frozenset(line for number, line in enumerate(lines) if self._is_kept(number))
        return NoteToRecord(self._note.outline, self._note.cites, kept)

    def checked_lines(self) -> set[int]:
        """The lines just checked against the code: new, confirmed or with new evidence."""
        checked = set()
        for number in range(len(self._note.outline.lines)):
            has_new_evidence = not self._old_evidence.issuperset(self._note.evidence(number))
            if self._edit.is_verified or has_new_evidence or not self._is_kept(number):
                checked.add(number)
        return checked

    def _is_kept(self, number: int) -> bool:
        is_old = bare_text(self._note.outline.lines[number]) in self._old_lines
        return is_old and number not in self.confirmed


def _store(edits: Edits, path: str, key: str, value: dict[str, str] | list[str]) -> list[str]:
    """Set a front-matter key of the note, unless the user has something else under that name.

    In that case the result has a sentence that says so.
    """
    existing = edits.document(path).get(key)
    if not existing or isinstance(existing, type(value)):
        edits.write_fields(path, **{key: value})
    elif value:
        return [f"{path} has a {key} key of its own. Rename it to have drift checked."]
    return []


def _notices_on_missing(path: str, recorded: Recorded, evidence: list[str]) -> Iterator[str]:
    """Yield sentences on the note's citations and `evidence` that were not found in the code."""
    # A domain note names an outside system's code, which this repo is not expected to hold.
    if recorded.unknown and not is_kind(path, "domain"):
        names = first_few((f"`{cite}`" for cite in recorded.unknown), _MAX_UNKNOWN_NAMED)
        yield f"Not found in the code, cited by {path}: {names}. Check the spelling."
    if recorded.unchecked:
        names = first_few(f"`{cite}`" for cite in recorded.unchecked)
        yield f"Unchecked for lack of time, cited by {path}: {names}."
    if evidence:
        fragments = first_few((f"`{fragment}`" for fragment in evidence), _MAX_UNKNOWN_NAMED)
        yield (
            f"Evidence not found in the code, in {path}: {fragments}. "
            "Copy it exactly from a file that its line cites."
        )
