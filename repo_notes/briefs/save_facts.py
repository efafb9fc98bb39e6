"""The facts for a save: the work done, and the note lines that it may have made false."""

from __future__ import annotations

from repo_notes.briefs import note_facts
from repo_notes.briefs.facts import Fact
from repo_notes.briefs.manifests import is_build_file
from repo_notes.briefs.merged_workstream import merged_workstream
from repo_notes.briefs.path_lists import braced
from repo_notes.briefs.survey import NOT_MAIN_CODE
from repo_notes.briefs.touched_facts import citations_by_line, touched_fact
from repo_notes.checkout.work import Work, recent_work
from repo_notes.drift.findings import BROKEN, SUSPECT
from repo_notes.drift.line_states import CodeCheck
from repo_notes.drift.places import notes_that_can_drift
from repo_notes.drift.touched_lines import touched_lines
from repo_notes.loading.marks_seen import marks_seen
from repo_notes.loading.workstreams import Workstream, workstream_on_branch
from repo_notes.notes.claims import claim_id
from repo_notes.notes.kinds import WORKSTREAMS
from repo_notes.notes.names import fold
from repo_notes.notes.note import Note
from repo_notes.notes.sessions import is_closed, left_to_do
from repo_notes.notes.wording import plural
from repo_notes.search.note_set import NoteSet
from repo_notes.store.last_save import last_saved
from repo_notes.store.locate import Repo

_MAX_FOLDERS = 15  # in a list of files
_MAX_FILES_OF_FOLDER = 6
_MAX_SUMMARY_BYTES = 800  # of a longer one, only the lines that bear on the work are quoted
_RECENT_LOGS = 30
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
    the user asked for, or with None those of the workstream that the work belongs to. `session`
    names the agent's session, or is "" in a shell.
    """
    checkout = repo.checkout
    saved = last_saved(repo.root, repo.name)
    work = recent_work(checkout, saved)
    workstream = named or workstream_on_branch(active, checkout.feature_branch)
    if workstream is None and checkout.feature_branch is None:
        workstream = merged_workstream(checkout, note_set, active, work, saved)
    citing = notes_that_can_drift(map(note_set.note, note_set.own.paths))
    check = CodeCheck(checkout, citing)
    marked = _marked_lines(check, citing, work, marks_seen(checkout.top, session, saved))
    touched = [line for line in touched_lines(work, citing) if line not in marked]
    related = {path for path, _number in [*marked, *touched]} | {*note_set.of_kind("summary")}
    return [
        _where(repo, workstream),
        Fact("Commits", work.commits),
        Fact("Files in those commits", _file_list(work.files)),
        Fact("Uncommitted files", _file_list(work.uncommitted)),
        note_facts.quoted_lines("Marked note lines", note_set, check, marked),
        touched_fact(note_set, check, work, touched),
        note_facts.active_workstreams(active),
        *_summary_facts(note_set, check, work),
        *_quoted_workstream(note_set, workstream),
        note_facts.quoted_lines("Open log", note_set, check, _open_log(note_set, workstream)),
        note_facts.headings(note_set, only=related),
        note_facts.open_hypotheses(note_set),
    ]


def _marked_lines(
    check: CodeCheck, notes: list[Note], work: Work, loaded: set[str]
) -> dict[tuple[str, int], None]:
    """The marked lines that the model is in a position to fix, as each note's path and line number.

    First come the suspect ones that it has `loaded`, going by their ids, or whose files its `work`
    changed. Then come all the broken ones.
    """
    in_this_work = work.all_files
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
    """A section of a brief that names the branch and workstream that a save is for."""
    lines = [
        f"Branch: {repo.checkout.branch or 'none'}",
        f"Workstream: {workstream.name if workstream else 'none yet'}",
    ]
    return Fact("Where", lines)


def _file_list(files: list[str]) -> list[str]:
    """A line for each of the first folders of `files`, with tests and docs last."""
    code_first = sorted(files, key=lambda path: bool(NOT_MAIN_CODE.search(path)))
    lines = braced(code_first, _MAX_FILES_OF_FOLDER)
    if len(lines) > _MAX_FOLDERS:
        lines[_MAX_FOLDERS:] = [f"and {plural(len(lines) - _MAX_FOLDERS, 'more folder')}"]
    return lines


def _summary_facts(note_set: NoteSet, check: CodeCheck, work: Work) -> list[Fact]:
    """Sections of a brief that quote a short summary whole, or else the commands in a long one.

    No citation ties a command to the code, so they are quoted whenever `work` changed a build file.
    """
    facts = []
    for whole in note_facts.quoted_summaries(note_set):
        note = note_set.note(whole.quoted_note)
        if len(note.outline.text().encode(errors="replace")) <= _MAX_SUMMARY_BYTES:
            facts.append(whole)
        elif any(map(is_build_file, work.all_files)):
            lines = [(note.path, number) for number in _command_lines(note)]
            facts.append(note_facts.quoted_lines("Commands", note_set, check, lines))
    return facts


def _command_lines(note: Note) -> list[int]:
    """The numbers of the lines that hold code, in backticks or a block, but cite nothing."""
    citing = citations_by_line(note)
    numbers = []
    for block in note.outline.blocks:
        for number in range(block.start, block.end):
            is_code = block.kind == "code" or "`" in note.outline.lines[number]
            if is_code and number not in citing:
                numbers.append(number)
    return numbers


def _open_log(note_set: NoteSet, workstream: Workstream | None) -> list[tuple[str, int]]:
    """The lines left to do in the latest log from a workstream's branches, unless it is closed."""
    if workstream is None:
        return []
    logs = [note_set.note(path) for path in sorted(note_set.of_kind("session"))[-_RECENT_LOGS:]]
    logs = [log for log in logs if set(log.branches).intersection(workstream.branches)]
    latest = max(logs, key=lambda log: (log.fields.get("logged", ""), log.path), default=None)
    if latest is None or is_closed(latest):
        return []
    lines = []
    for block in left_to_do(latest):
        lines += [(latest.path, number) for number in range(block.start, block.end)]
    return lines


def _quoted_workstream(note_set: NoteSet, workstream: Workstream | None) -> list[Fact]:
    """Sections of a brief that quote the workstream's first few notes whole; empty for None."""
    if workstream is None:
        return []
    paths = workstream.paths[:_MAX_WORKSTREAM_NOTES]
    return [note_facts.quoted_note(note_set, path) for path in paths]
