"""Applying a change set: each entry in order, then one commit."""

from __future__ import annotations

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import WORKSTREAMS
from repo_notes.notes.note import recorded_branches
from repo_notes.notes.paths import clean_path
from repo_notes.saving import routed_entries
from repo_notes.saving.changeset import ChangeEntry, ChangeSet
from repo_notes.saving.commit import Save, saving
from repo_notes.saving.edits import WriteGuard
from repo_notes.saving.note_entries import apply_note
from repo_notes.store.locate import Repo
from repo_notes.store.transaction import mark_saved


def save_changes(
    repo: Repo,
    changes: ChangeSet,
    *,
    message: str = "",
    workstream: str = "",
    dry_run: bool = False,
    guard: WriteGuard | None = None,
    covers_work: bool = True,
) -> str:
    """The report. `covers_work` is false for a save that leaves the session's work unrecorded."""
    with saving(repo, dry_run=dry_run) as save:
        save.problems += changes.problems
        counted: set[object] = set()
        for entry in changes.entries:
            try:
                save.remarks += _apply(save, entry, guard, counted)
            except NotesError as error:
                save.problems.append(f"{entry.label}: {error}")
        if workstream:
            _tie_to_branch(save, workstream)
        report = save.commit(message.strip() or changes.message)
        if covers_work and not dry_run:
            mark_saved(repo.root, repo.name)
        return report


def _apply(
    save: Save, entry: ChangeEntry, guard: WriteGuard | None, counted: set[object]
) -> list[str]:
    edits = save.personal if "personal" in entry.values else save.notes
    if entry.part == "notes":
        owner, path = save.owner_of(entry.values["path"])  # as `load` spells a personal note
        if owner is save.notes:
            return apply_note(edits, entry.values, guard)
        moved = {"move": save.owner_of(entry.values["move"])[1]} if "move" in entry.values else {}
        return apply_note(owner, {**entry.values, "path": path, **moved}, guard)
    if entry.part == "knowledge":
        return routed_entries.apply_knowledge(edits, entry.values, counted)
    if entry.part == "session":
        return routed_entries.apply_session(edits, entry.values, save.repo.checkout.feature_branch)
    if entry.part == "memory":
        return routed_entries.apply_memory(edits, entry.values)
    return routed_entries.apply_order(edits, entry.values, guard)


def _tie_to_branch(save: Save, workstream: str) -> None:
    """From now on, a load with no topic on this branch brings that workstream."""
    edits, branch = save.notes, save.repo.checkout.feature_branch
    folder = edits.spelling(
        clean_path(f"{WORKSTREAMS}/{workstream.removeprefix(f'{WORKSTREAMS}/')}")
    )
    paths = [path for path in edits.paths() if path.startswith(f"{folder}/")]
    if not paths:
        save.remarks.append(f"There is no {folder} yet. A note saved under that path starts it.")
        return
    save.remarks.append(f"Workstream: {folder}")
    is_tied = any(branch in recorded_branches(edits.document(path)) for path in paths)
    if branch and not is_tied and not edits.revised & set(paths):
        document = edits.document(paths[0])
        branches = [*recorded_branches(document), branch]
        edits.write(paths[0], document.with_fields({"branches": branches}).text())
