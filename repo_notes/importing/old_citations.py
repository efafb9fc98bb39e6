"""Recording an imported note's citations against the code as it was when the note was written.

A citation that has broken since then shows as broken, instead of never being recorded.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import groupby

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.drift.recording import NoteToRecord, record_citations
from repo_notes.drift.recording_baselines import BaselineRecorder
from repo_notes.notes.baselines import CHECKED_AGAINST, stored_baselines
from repo_notes.notes.cites import Cites, stored_cites
from repo_notes.notes.document import parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import split_lines
from repo_notes.notes.parsing import parse_note, recorded_cites
from repo_notes.notes.remarks import visible_outline, visible_text
from repo_notes.saving.edits import Edits

_NOTES_PER_BATCH = 250  # the most notes between two steps of the progress bar


def record_old_citations(
    edits: Edits,
    checkout: Checkout,
    commits: Mapping[str, str | None],
    advance: Callable[[int], None],
) -> None:
    """Record the citations of imported notes against the code as it was when each was written.

    `commits` maps each note's path to the code commit that it describes, or to None for the work
    tree. What that commit lacks is looked for in the work tree, since a plan cites code that is
    still to come. The result goes into `edits`, as each note's `cites`, and `verified` too if the
    note is new. `advance` is called with the number of notes just done.
    """
    paths = sorted(commits, key=lambda path: commits[path] or "")
    for start in range(0, len(paths), _NOTES_PER_BATCH):
        batch = paths[start : start + _NOTES_PER_BATCH]
        notes = {path: _note_to_record(edits, path) for path in batch}
        now = record_citations(checkout, notes)
        for commit, group in groupby(batch, key=commits.get):
            same_age = {path: notes[path] for path in group}
            then = record_citations(checkout, same_age, at=commit) if commit else now
            for path in same_age:
                cites = {**now[path].cites, **then[path].cites}
                _write_cites(edits, path, cites, verified=commit or checkout.head)
            advance(len(same_age))
    _record_evidence(edits, checkout, paths)


def _record_evidence(edits: Edits, checkout: Checkout, paths: list[str]) -> None:
    """Record where the work tree has these notes' evidence. No line counts as checked."""
    recorder = BaselineRecorder(Tree(checkout))
    for path in paths:
        text = edits.read(path) or ""
        if "<!--" in text:
            lines = recorder.record(parse_note(path, text), checked=(), confirmed=())
            edits.write_fields(path, **{CHECKED_AGAINST: stored_baselines(lines.baselines)})


def _note_to_record(edits: Edits, path: str) -> NoteToRecord:
    """What `record_citations` needs of a note: its outline, its `cites` and its committed lines."""
    document = edits.document(path)
    previous = parse_document(edits.previous(path) or "")
    kept_lines = frozenset(map(visible_text, split_lines(previous.body)))
    outline = visible_outline(parse_outline(document.body))
    return NoteToRecord(outline, recorded_cites(document), kept_lines)


def _write_cites(edits: Edits, path: str, cites: Cites, verified: str | None) -> None:
    """Set `cites` in the front matter of the note at `path`, among the pending `edits`.

    A new note is also marked as verified at the commit `verified`. An older one keeps its own.
    """
    if edits.previous(path) is None:
        edits.write_fields(path, verified=verified, cites=stored_cites(cites))
    else:
        edits.write_fields(path, cites=stored_cites(cites))
