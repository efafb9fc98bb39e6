"""How fresh a repo's notes are."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.changed_files import changed_files
from repo_notes.drift.checking import BROKEN, Finding, check_notes
from repo_notes.git import split_z
from repo_notes.loading.standing import due_orders
from repo_notes.loading.workstreams import Workstream, last_loaded, workstreams
from repo_notes.notes.dates import days_since
from repo_notes.notes.kinds import CLASH_MARK, PERSONAL, STALE_DAYS
from repo_notes.notes.note import Note
from repo_notes.search.index import open_index
from repo_notes.search.note_set import NoteSet, open_notes
from repo_notes.store.commits import is_stale
from repo_notes.store.config import read_config
from repo_notes.store.locate import Repo, all_folders, checkout_of, tracked_repo


class NoteStatus(NamedTuple):
    note: Note
    updated: date
    findings: list[Finding]
    changed: list[str]  # the cited files that changed since `verified`

    @property
    def stale(self) -> bool:
        return is_stale(self.note.path, self.updated)

    @property
    def broken(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.state == BROKEN]

    @property
    def clash(self) -> bool:
        return any(CLASH_MARK in line for line in self.note.outline.lines)


class WorkstreamStatus(NamedTuple):
    workstream: Workstream
    gone_branches: list[str]
    loaded: date | None

    @property
    def idle(self) -> bool:
        return days_since(max(self.workstream.saved, self.loaded or date.min)) > STALE_DAYS


class RepoStatus(NamedTuple):
    folder: Path
    checked: bool  # whether this machine has the code to check against
    notes: list[NoteStatus]
    workstreams: list[WorkstreamStatus]
    due: dict[str, str]
    skipped: list[str]

    @property
    def needs_attention(self) -> bool:
        return any(note.broken or note.stale or note.clash for note in self.notes)


def repo_status(repo: Repo) -> RepoStatus:
    with open_notes(repo) as note_set:
        return notes_status(note_set, repo.checkout)


def every_status(cwd: Path) -> list[RepoStatus]:
    here, tracked = tracked_repo(cwd), read_config().repos()
    statuses = []
    for folder in all_folders():
        checkout = here.checkout if here and here.folder == folder else checkout_of(folder, tracked)
        with open_index(folder) as index:
            statuses.append(notes_status(NoteSet({"": index}), checkout))
    return statuses


def notes_status(note_set: NoteSet, checkout: Checkout | None) -> RepoStatus:
    folder, notes = note_set.own.folder, [note_set.note(path) for path in note_set.own.paths]
    dates = note_set.dates(note_set.own.paths)
    findings = check_notes(checkout, notes) if checkout else {}
    changed = changed_files(checkout, notes) if checkout else {}
    active = workstreams(note_set)
    has_branches = checkout and checkout.is_git and any(w.branches for w in active)
    alive = _branches(checkout) if checkout and has_branches else None
    return RepoStatus(
        folder,
        checkout is not None or folder.name == PERSONAL,
        [
            NoteStatus(n, dates[n.path], findings.get(n.path, []), changed.get(n.path, []))
            for n in notes
        ],
        [
            WorkstreamStatus(
                workstream,
                [
                    branch
                    for branch in workstream.branches
                    if alive is not None and branch not in alive
                ],
                last_loaded(folder, workstream.name),
            )
            for workstream in active
        ],
        due_orders(note_set),
        note_set.skipped,
    )


def _branches(checkout: Checkout) -> set[str]:
    refs = checkout.ask("for-each-ref", "--format=%(refname)%00", "refs/heads", "refs/remotes")
    names = split_z((refs or "").replace("\n", ""))
    return {ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1] for ref in names}
