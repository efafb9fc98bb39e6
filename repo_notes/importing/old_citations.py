"""Recording what imported notes cite as of their own day, so that what has rotted since shows."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.recording import NoteToRecord, record_citations
from repo_notes.notes.cites import stored_cites
from repo_notes.notes.document import parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.note import recorded_cites
from repo_notes.notes.outline import split_lines
from repo_notes.saving.edits import Edits

_BATCH = 250  # notes between two steps of the progress bar


def record_as_of(
    edits: Edits,
    checkout: Checkout,
    commits: Mapping[str, str | None],
    advance: Callable[[int], None],
) -> None:
    """Code that came after a note is recorded too, since a plan cites what is still to come."""
    paths = sorted(commits, key=lambda path: commits[path] or "")
    for batch in (paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)):
        notes = {path: _recording(edits, path) for path in batch}
        now = record_citations(checkout, notes)
        for commit in dict.fromkeys(commits[path] for path in batch):
            same_age = {path: notes[path] for path in batch if commits[path] == commit}
            then = record_citations(checkout, same_age, at=commit) if commit else now
            for path in same_age:
                fields: dict[str, object] = {}
                if edits.previous(path) is None:
                    fields["verified"] = commit or checkout.head
                fields["cites"] = stored_cites({**now[path].cites, **then[path].cites})
                edits.write(path, edits.document(path).with_fields(fields).text())
            advance(len(same_age))


def _recording(edits: Edits, path: str) -> NoteToRecord:
    document, before = edits.document(path), parse_document(edits.previous(path) or "")
    kept_lines = frozenset(split_lines(before.body))
    return NoteToRecord(parse_outline(document.body), recorded_cites(document), kept_lines)
