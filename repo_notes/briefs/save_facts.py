"""The facts for a save: the work done, and the note lines that it may have made false."""

from __future__ import annotations

from repo_notes.briefs import note_facts
from repo_notes.briefs.facts import Fact
from repo_notes.checkout.work import Work, recent_work
from repo_notes.drift.changed_files import changed_files
from repo_notes.drift.checking import check_notes
from repo_notes.drift.touched_lines import touched_lines
from repo_notes.loading.workstreams import Workstream, on_branch
from repo_notes.notes.kinds import WORKSTREAMS
from repo_notes.notes.names import fold
from repo_notes.notes.note import Note
from repo_notes.notes.wording import some
from repo_notes.search.note_set import NoteSet
from repo_notes.store.locate import Repo
from repo_notes.store.transaction import last_saved

_MOST_FILES = 60
_MOST_COMPARED = 200


def named_workstream(active: list[Workstream], words: str) -> Workstream | None:
    wanted = fold(words.removeprefix(f"{WORKSTREAMS}/").strip("/"))
    return next((w for w in active if fold(w.name) == wanted), None)


def save_facts(
    repo: Repo, note_set: NoteSet, active: list[Workstream], named: Workstream | None
) -> list[Fact]:
    checkout = repo.checkout
    current = named or on_branch(active, checkout.feature_branch)
    work = recent_work(checkout, last_saved(repo.root, repo.name))
    citing = [
        note_set.note(path) for path in dict.fromkeys(p for p, _, _ in note_set.own.citations())
    ]
    where = [f"Repo: {repo.name}", f"Branch: {checkout.branch or 'none'}"]
    whole = [path for path in note_set.of_kind("summary") if path in note_set.own.paths]
    return [
        Fact("Where", [*where, f"Workstream: {current.name if current else 'none yet'}"]),
        Fact("Commits", work.commits),
        Fact("Files in those commits", _listed(work.files)),
        Fact("Uncommitted files", _listed(work.uncommitted)),
        note_facts.broken_lines(note_set, check_notes(checkout, citing)),
        note_facts.quoted_lines(
            "Note lines that cite what this work changed", note_set, touched_lines(work, citing)
        ),
        Fact("Cited files that other work has changed", _changed_by_others(repo, citing, work)),
        note_facts.active_workstreams(active),
        *(
            note_facts.quoted(note_set, path)
            for path in [*whole, *(current.paths[:8] if current else [])]
        ),
        note_facts.headings(note_set),
        note_facts.open_hypotheses(note_set),
    ]


def _changed_by_others(repo: Repo, notes: list[Note], work: Work) -> list[str]:
    ours = {*work.files, *work.uncommitted}
    changed = changed_files(repo.checkout, notes[:_MOST_COMPARED]).items()
    theirs = ((path, [file for file in files if file not in ours]) for path, files in changed)
    return [f"- {path}: {some(files)}" for path, files in theirs if files][:_MOST_FILES]


def _listed(files: list[str]) -> list[str]:
    more = len(files) - _MOST_FILES
    return [*files[:_MOST_FILES], *([f"and {more:,} more"] if more > 0 else [])]
