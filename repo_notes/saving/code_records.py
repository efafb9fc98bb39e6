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
from repo_notes.notes.note import Note
from repo_notes.notes.parsing import parse_note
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
    earlier = {path: parse_note(path, edits.previous(path) or "") for path in paths}
    taken_out = _lines_taken_out(earlier, notes)
    revisions = {}
    for path in paths:
        revisions[path] = _Revision(notes[path], earlier[path], edits.edit_of(path), taken_out)
    to_record = {path: revisions[path].note_to_record() for path in paths}
    recorded = record_citations(checkout, to_record)

    recorder = BaselineRecorder(Tree(checkout))
    notices = []
    for path, revision in revisions.items():
        note = revision.note._replace(cites=recorded[path].cites)
        lines = recorder.record(note, revision.checked_lines(), revision.confirmed)
        if edits.edit_of(path).is_verified and checkout.head:
            edits.write_fields(path, verified=checkout.head)
        notices += _store(edits, path, "cites", stored_cites(note.cites))
        notices += _store(edits, path, CHECKED_AGAINST, stored_baselines(lines.baselines))
        notices += _notices_on_missing(path, recorded[path], lines.unknown)
    return notices


def _lines_taken_out(earlier: dict[str, Note], notes: dict[str, Note]) -> dict[str, Note]:
    """The key of each line that this save took out of a note, with that note as it was."""
    taken_out = {}
    for path, note in earlier.items():
        gone = _line_keys(note) - _line_keys(notes[path])
        taken_out.update(dict.fromkeys(gone, note))
    return taken_out


def _line_keys(note: Note) -> set[str]:
    return {line_key(line) for line in note.outline.lines}


class _Revision:
    """Which lines of a note, as it is being saved, this save has written or confirmed.

    `earlier` is the note as it was. A line whose key is in `taken_out` has only come from another
    note, so `self.note` has what that one had on record for it.
    """

    def __init__(self, note: Note, earlier: Note, edit: Edit, taken_out: dict[str, Note]) -> None:
        self._is_verified = edit.is_verified
        self._keys = [line_key(line) for line in note.outline.lines]
        self._old_keys = _line_keys(earlier)
        self._moved_in = taken_out.keys() & set(self._keys) - self._old_keys
        self._old_evidence = _all_evidence(earlier)
        for key in sorted(self._moved_in):
            source = taken_out[key]
            self._old_evidence |= _all_evidence(source)
            note = note._replace(
                cites=source.cites | note.cites, baselines=source.baselines | note.baselines
            )
        self.note = note
        self.confirmed = set()
        for number, key in enumerate(self._keys):
            if edit.is_rechecked or key in edit.confirmed:
                self.confirmed.add(number)

    def note_to_record(self) -> NoteToRecord:
        """What `record_citations` needs of the note. A confirmed line counts as newly written."""
        lines = self.note.outline.lines
        kept = frozenset(line for number, line in enumerate(lines) if self._is_kept(number))
        return NoteToRecord(self.note.outline, self.note.cites, kept)

    def checked_lines(self) -> set[int]:
        """The lines just checked against the code: new, confirmed or with new evidence."""
        checked = set()
        for number, key in enumerate(self._keys):
            has_new_evidence = not self._old_evidence.issuperset(self.note.evidence(number))
            is_verified = self._is_verified and key not in self._moved_in
            if is_verified or has_new_evidence or not self._is_kept(number):
                checked.add(number)
        return checked

    def _is_kept(self, number: int) -> bool:
        key = self._keys[number]
        return (key in self._old_keys or key in self._moved_in) and number not in self.confirmed


def _all_evidence(note: Note) -> set[str]:
    return {fragment for number in note.remarks for fragment in note.evidence(number)}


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
            "Copy it exactly from a file that its line cites and git does not ignore."
        )
