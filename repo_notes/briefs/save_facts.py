"""The facts for a save: the work done, and the note lines that it may have made false."""

from __future__ import annotations

from repo_notes.briefs import note_facts
from repo_notes.briefs.facts import Fact
from repo_notes.checkout.work import Work, recent_work
from repo_notes.drift.findings import BROKEN, SUSPECT
from repo_notes.drift.line_states import CodeCheck
from repo_notes.drift.touched_lines import touched_lines
from repo_notes.loading.marks_seen import marks_seen
from repo_notes.loading.workstreams import Workstream, workstream_on_branch
from repo_notes.notes.claims import claim_id
from repo_notes.notes.kinds import WORKSTREAMS
from repo_notes.notes.names import fold
from repo_notes.notes.note import Note
from repo_notes.notes.wording import first_few
from repo_notes.search.note_set import NoteSet
from repo_notes.store.last_save import last_saved
from repo_notes.store.locate import Repo

_MAX_LISTED = 60  # lines in a list of files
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
    repo: Repo, note_set: NoteSet, active: list[Workstream], named: Workstream | None, session: str
) -> list[Fact]:
    """The facts of a "save" brief: the recent work on the code, and the notes that it may affect.

    `active` is all the unarchived workstreams. The brief quotes the notes of `named`, the one that
    the user asked for, or with None those of the current branch's workstream. `session` names
    the agent's session, or is "" in a shell.
    """
    checkout = repo.checkout
    workstream = named or workstream_on_branch(active, checkout.feature_branch)
    saved = last_saved(repo.root, repo.name)
    work = recent_work(checkout, saved)
    citing = _notes_with_citations(note_set)
    check = CodeCheck(checkout, citing)
    marked = _marked_lines(check, citing, work, marks_seen(checkout.top, session, saved))
    touched = [line for line in touched_lines(work, citing) if line not in marked]
    return [
        _where(repo, workstream),
        Fact("Commits", work.commits),
        Fact("Files in those commits", _first_files(work.files)),
        Fact("Uncommitted files", _first_files(work.uncommitted)),
        note_facts.quoted_lines("Marked note lines", note_set, check, marked),
        note_facts.quoted_lines(
            "Note lines that cite what this work changed", note_set, check, touched
        ),
        Fact("Cited files that other work has changed", _changed_by_others(check, citing, work)),
        note_facts.active_workstreams(active),
        *note_facts.quoted_summaries(note_set),
        *_quoted_workstream(note_set, workstream),
        note_facts.headings(note_set),
        note_facts.open_hypotheses(note_set),
    ]


def _notes_with_citations(note_set: NoteSet) -> list[Note]:
    paths = dict.fromkeys(path for path, _cite, _place in note_set.own.citations())
    return [note_set.note(path) for path in paths]


def _marked_lines(
    check: CodeCheck, notes: list[Note], work: Work, loaded: set[str]
) -> dict[tuple[str, int], None]:
    """The marked lines that the model is in a position to fix, as each note's path and line number.

    First come the suspect ones that it has `loaded`, going by their ids, or whose files its `work`
    changed. Then come all the broken ones.
    """
    in_this_work = {*work.files, *work.uncommitted}
    suspect = []
    broken = []
    for note in notes:
        drift = check.drift(note.path)
        for number in sorted(drift.lines_in_state(SUSPECT)):
            files = {version.path for version in drift.changed.get(number, [])}
            if files & in_this_work or claim_id(note.path, note.outline.lines[number]) in loaded:
                suspect.append((note.path, number))
        broken += [(note.path, number) for number in sorted(drift.lines_in_state(BROKEN))]
    return dict.fromkeys(suspect + broken)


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


def _changed_by_others(check: CodeCheck, notes: list[Note], work: Work) -> list[str]:
    """A line "- note: files" for each note that cites files that changed since they were checked.

    It leaves out the files changed by `work`, the commits and edits that this save is about.
    """
    in_this_work = {*work.files, *work.uncommitted}
    lines = []
    for note in notes:
        others = [file for file in check.drift(note.path).changed_files if file not in in_this_work]
        if others:
            lines.append(f"- {note.path}: {first_few(others)}")
    return lines[:_MAX_LISTED]


def _quoted_workstream(note_set: NoteSet, workstream: Workstream | None) -> list[Fact]:
    """Sections of a brief that quote the workstream's first few notes whole; empty for None."""
    if workstream is None:
        return []
    paths = workstream.paths[:_MAX_WORKSTREAM_NOTES]
    return [note_facts.quoted_note(note_set, path) for path in paths]
