"""The facts for a save: the work done, and the note lines that it may have made false."""

from __future__ import annotations

from repo_notes.briefs import note_facts
from repo_notes.briefs.facts import Fact
from repo_notes.checkout.work import Work, recent_work
from repo_notes.drift.changed_files import changed_files
from repo_notes.drift.checking import check_notes
from repo_notes.drift.touched_lines import touched_lines
from repo_notes.loading.workstreams import Workstream, workstream_on_branch
from repo_notes.notes.kinds import WORKSTREAMS
from repo_notes.notes.names import fold
from repo_notes.notes.note import Note
from repo_notes.notes.wording import first_few
from repo_notes.search.note_set import NoteSet
from repo_notes.store.last_save import last_saved
from repo_notes.store.locate import Repo

_MAX_LISTED = 60  # lines in a list of files
_MAX_NOTES_COMPARED = 200
_MAX_WORKSTREAM_NOTES = 8


def named_workstream(active: list[Workstream], words: str) -> Workstream | None:
    """The workstream in `active` that the user's `words` name, or None.

    They must be only the name, as in `auth` or `workstreams/auth/`.
    """
    wanted = fold(words.removeprefix(f"{WORKSTREAMS}/").strip("/"))
    for workstream in active:
        if fold(workstream.name) == wanted:
            return workstream
    return None


def save_facts(
    repo: Repo, note_set: NoteSet, active: list[Workstream], named: Workstream | None
) -> list[Fact]:
    """The facts of a "save" brief: the recent work on the code, and the notes that it may affect.

    `active` is all the unarchived workstreams. The brief quotes the notes of `named`, the one that
    the user asked for, or with None those of the current branch's workstream.
    """
    checkout = repo.checkout
    workstream = named or workstream_on_branch(active, checkout.feature_branch)
    work = recent_work(checkout, last_saved(repo.root, repo.name))
    citing = _notes_with_citations(note_set)
    findings = check_notes(checkout, citing)
    touched = touched_lines(work, citing)
    return [
        _where(repo, workstream),
        Fact("Commits", work.commits),
        Fact("Files in those commits", _first_files(work.files)),
        Fact("Uncommitted files", _first_files(work.uncommitted)),
        note_facts.broken_lines(note_set, findings),
        note_facts.quoted_lines("Note lines that cite what this work changed", note_set, touched),
        Fact("Cited files that other work has changed", _changed_by_others(repo, citing, work)),
        note_facts.active_workstreams(active),
        *note_facts.quoted_summaries(note_set),
        *_quoted_workstream(note_set, workstream),
        note_facts.headings(note_set),
        note_facts.open_hypotheses(note_set),
    ]


def _notes_with_citations(note_set: NoteSet) -> list[Note]:
    paths = dict.fromkeys(path for path, _cite, _place in note_set.own.citations())
    return [note_set.note(path) for path in paths]


def _where(repo: Repo, workstream: Workstream | None) -> Fact:
    """A section of a brief that names the repo, branch and workstream that a save is for."""
    lines = [
        f"Repo: {repo.name}",
        f"Branch: {repo.checkout.branch or 'none'}",
        f"Workstream: {workstream.name if workstream else 'none yet'}",
    ]
    return Fact("Where", lines)


def _first_files(files: list[str]) -> list[str]:
    """The first `_MAX_LISTED` of `files`, and a line such as "and 12 more" if there are others."""
    lines = files[:_MAX_LISTED]
    if len(files) > _MAX_LISTED:
        lines.append(f"and {len(files) - _MAX_LISTED:,} more")
    return lines


def _changed_by_others(repo: Repo, notes: list[Note], work: Work) -> list[str]:
    """A line "- note: files" for each note that cites files that changed since it was verified.

    It leaves out the files changed by `work`, the commits and edits that this save is about.
    """
    in_this_work = {*work.files, *work.uncommitted}
    lines = []
    for path, files in changed_files(repo.checkout, notes[:_MAX_NOTES_COMPARED]).items():
        others = [file for file in files if file not in in_this_work]
        if others:
            lines.append(f"- {path}: {first_few(others)}")
    return lines[:_MAX_LISTED]


def _quoted_workstream(note_set: NoteSet, workstream: Workstream | None) -> list[Fact]:
    """Sections of a brief that quote the workstream's first few notes whole; empty for None."""
    if workstream is None:
        return []
    paths = workstream.paths[:_MAX_WORKSTREAM_NOTES]
    return [note_facts.quoted_note(note_set, path) for path in paths]
