"""`status`: how fresh a repo's notes are, and where its workstreams and orders stand."""

from __future__ import annotations

from collections.abc import Container
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.findings import BROKEN, CitationFinding
from repo_notes.drift.line_states import NO_DRIFT, CodeCheck, Drift
from repo_notes.drift.recheck_order import RecheckOrder
from repo_notes.git import split_z
from repo_notes.loading.standing import due_orders, order_faults
from repo_notes.loading.workstreams import Workstream, last_loaded, list_workstreams
from repo_notes.notes.dates import days_since
from repo_notes.notes.kinds import CLASH_MARK, PERSONAL, STALE_DAYS
from repo_notes.notes.note import Note
from repo_notes.search.index import open_index
from repo_notes.search.note_set import NoteSet, open_notes
from repo_notes.store.commits import is_stale
from repo_notes.store.config import read_config
from repo_notes.store.locate import Repo, all_folders, checkout_of, tracked_repo


class NoteStatus(NamedTuple):
    """One note, with its date and how the code that it cites has changed."""

    note: Note
    updated: date
    drift: Drift
    risks: dict[int, float]  # of each line to recheck, by its number, the likeliest false first

    @property
    def checked(self) -> date:
        """The day of its last check, or of its last update if its kind goes by that."""
        return self.note.checked_on(self.updated)

    @property
    def stale(self) -> bool:
        return is_stale(self.note.path, self.checked)

    @property
    def has_dead_citation(self) -> bool:
        """Whether a citation is broken, or is missing in a clone too shallow to say why."""
        citations = [one for one in self.drift.findings if isinstance(one, CitationFinding)]
        return any(one.state == BROKEN or one.lacks_history for one in citations)

    @property
    def clash(self) -> bool:
        """Whether a merge left two versions of some lines in the note."""
        return any(CLASH_MARK in line for line in self.note.outline.lines)


class WorkstreamStatus(NamedTuple):
    """One workstream, with the signs that it may be finished or abandoned."""

    workstream: Workstream
    gone_branches: list[str]  # those of its branches that the checkout no longer has
    loaded: date | None  # when this machine last loaded it

    @property
    def idle(self) -> bool:
        """Whether the workstream has been neither saved nor loaded for over `STALE_DAYS` days."""
        last_used = max(self.workstream.saved, self.loaded or date.min)
        return days_since(last_used) > STALE_DAYS


class RepoStatus(NamedTuple):
    """All that `status` reports on one notes folder."""

    folder: Path
    checked: bool  # whether this machine has the code to check against
    notes: list[NoteStatus]
    workstreams: list[WorkstreamStatus]
    due: dict[str, str]  # a line for each order that is due, by its path
    skipped: list[str]  # a sentence for each note that could not be read or used
    order: RecheckOrder | None  # how the code of each line to recheck has changed

    @property
    def needs_attention(self) -> bool:
        """Whether any note is stale, or has a dead citation or a clash."""
        return any(note.has_dead_citation or note.stale or note.clash for note in self.notes)


def repo_status(repo: Repo) -> RepoStatus:
    """The status of one repo's notes, checked against its code."""
    with open_notes(repo) as note_set:
        return notes_status(note_set, repo.checkout)


def every_status(cwd: Path) -> list[RepoStatus]:
    """The status of every notes folder in every root, checked against its code where that is found.

    If a repo has several checkouts and `cwd` is in one of them, that one is used.
    """
    here = tracked_repo(cwd)
    tracked = read_config().repos()
    statuses = []
    for folder in all_folders():
        checkout = here.checkout if here and here.folder == folder else checkout_of(folder, tracked)
        with open_index(folder) as index:
            statuses.append(notes_status(NoteSet({"": index}), checkout))
    return statuses


def notes_status(
    note_set: NoteSet, checkout: Checkout | None, only: Container[str] | None = None
) -> RepoStatus:
    """The status of the repo's notes in `note_set`, checked against the code in `checkout`.

    Personal notes add only their due orders and read errors. With no `checkout`, no citation or
    branch is checked. `only` limits the notes to these paths.
    """
    folder = note_set.own.folder
    paths = [path for path in note_set.own.paths if only is None or path in only]
    notes, order = _note_statuses(note_set, paths, checkout)
    return RepoStatus(
        folder=folder,
        checked=checkout is not None or folder.name == PERSONAL,  # personal notes have no code
        notes=notes,
        workstreams=_workstream_statuses(note_set, checkout),
        due=due_orders(note_set),
        skipped=note_set.skipped + order_faults(note_set),
        order=order,
    )


def _note_statuses(
    note_set: NoteSet, paths: list[str], checkout: Checkout | None
) -> tuple[list[NoteStatus], RecheckOrder | None]:
    """The status of the notes at `paths`, and what ordered their lines to recheck."""
    notes = [note_set.note(path) for path in paths]
    dates = note_set.dates(paths)
    if checkout is None:
        return [NoteStatus(note, dates[note.path], NO_DRIFT, {}) for note in notes], None
    check = CodeCheck(checkout, notes)
    order = RecheckOrder(check, notes)
    statuses = []
    for note in notes:
        statuses.append(
            NoteStatus(note, dates[note.path], check.drift(note.path), order.risks(note))
        )
    return statuses, order


def _workstream_statuses(note_set: NoteSet, checkout: Checkout | None) -> list[WorkstreamStatus]:
    active = list_workstreams(note_set)
    gone = _gone_branches(active, checkout)
    statuses = []
    for workstream in active:
        gone_branches = [branch for branch in workstream.branches if branch in gone]
        loaded = last_loaded(note_set.own.folder, workstream.name)
        statuses.append(WorkstreamStatus(workstream, gone_branches, loaded))
    return statuses


def _gone_branches(active: list[Workstream], checkout: Checkout | None) -> set[str]:
    """The branches that these workstreams were saved from, and that the checkout no longer has.

    Remote branches count as still there. Empty when there is no checkout, or git lists no branches.
    """
    recorded = {branch for workstream in active for branch in workstream.branches}
    if not recorded or checkout is None:
        return set()
    existing = _branch_names(checkout)
    if not existing:  # git has failed, or this is a plain folder
        return set()
    unlisted = recorded - existing
    # Git does not list the current branch until it has a commit.
    return {branch for branch in unlisted if branch != checkout.branch}


def _branch_names(checkout: Checkout) -> set[str]:
    """The names of the local and remote branches: `fix/a` for `refs/remotes/origin/fix/a`."""
    listing = checkout.ask("for-each-ref", "--format=%(refname)%00", "refs/heads", "refs/remotes")
    refs = split_z((listing or "").replace("\n", ""))
    names = set()
    for ref in refs:
        if ref.startswith("refs/remotes/"):
            remote_and_name = ref.removeprefix("refs/remotes/")
            names.add(remote_and_name.split("/", 1)[-1])
        else:
            names.add(ref.removeprefix("refs/heads/"))
    return names
