"""Applying a change set: each entry in order, then one commit."""

from __future__ import annotations

from repo_notes.errors import NotesError
from repo_notes.notes.keeping_remarks import add_remarks
from repo_notes.notes.kinds import WORKSTREAMS
from repo_notes.notes.parsing import recorded_branches
from repo_notes.notes.paths import clean_path
from repo_notes.saving.changeset import ChangeEntry, ChangeSet, problem_in
from repo_notes.saving.commit import Save, saving
from repo_notes.saving.edits import Edits, WriteGuard
from repo_notes.saving.entries.knowledge import CountedClaims, apply_knowledge
from repo_notes.saving.entries.lines import apply_lines
from repo_notes.saving.entries.memory import apply_memory
from repo_notes.saving.entries.notes import apply_note
from repo_notes.saving.entries.orders import apply_order
from repo_notes.saving.entries.session import apply_session
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.last_save import mark_saved
from repo_notes.store.locate import Repo


def save_changes(
    repo: Repo,
    changes: ChangeSet,
    *,
    message: str = "",
    workstream: str = "",
    dry_run: bool = False,
    guard: WriteGuard | None = None,
    covers_work: bool = True,
    is_review: bool = False,
) -> SaveResult:
    """Apply every entry and commit, or raise `SaveRefused` with the problems of all of them.

    `message` overrides the change set's commit message. `workstream` names one to record the
    current branch in. `guard` is called before an entry overwrites text, and raises to refuse that.
    With `dry_run`, nothing is written, and the result says what would be.

    `covers_work` is false for a save, such as of a preference, that says nothing of the work done
    in the code. The reminder and the next brief then still treat that work as unsaved.
    With `is_review`, each changed note counts as checked today if it has no line left to recheck.
    """
    with saving(repo, dry_run=dry_run) as save:
        save.problems += changes.problems
        counted: CountedClaims = set()
        for entry in changes.entries:
            try:
                save.notices += _apply(save, entry, guard, counted)
            except NotesError as error:
                save.problems.append(problem_in(entry, error.problem))
        for edits in (save.notes, save.personal):
            _put_back_remarks(edits)
        if is_review:
            for path in save.notes.revised_paths():
                save.notes.mark(path, is_reviewed=True)
        if workstream:
            _tie_to_branch(save, workstream)
        result = save.commit(message.strip() or changes.message)
        if dry_run or not covers_work:
            return result
        mark_saved(repo.root, repo.name)
        return result._replace(covers_work=True)


def _apply(
    save: Save, entry: ChangeEntry, guard: WriteGuard | None, counted: CountedClaims
) -> list[str]:
    """Apply one entry to the repo's or the personal notes, and return sentences for the user.

    `guard` is called before a `write` replaces text, and raises `NotesError` to refuse it.
    `counted` holds each fact or hypothesis that earlier entries added, confirmed or contradicted,
    and this one adds to it. So one change set cannot confirm a hypothesis twice.
    """
    values = entry.values
    edits = save.personal if "personal" in values else save.notes
    if entry.part == "knowledge":
        return apply_knowledge(edits, values, counted)
    if entry.part == "lines":
        return apply_lines(save.notes, values)
    if entry.part == "session":
        return apply_session(edits, values, save.repo.checkout.feature_branch)
    if entry.part == "memory":
        return apply_memory(edits, values)
    if entry.part == "orders":
        return apply_order(edits, values, guard)
    owner, path = save.owner_of(values["path"])
    if owner is save.personal:  # `_personal/a.md`, as `load` spells it
        edits = owner
        values = {**values, "path": path}
        if "move" in values:
            _, values["move"] = save.owner_of(values["move"])
    return apply_note(edits, values, guard)


def _put_back_remarks(edits: Edits) -> None:
    """Give its remarks back to each line that one entry took out and another wrote elsewhere."""
    if not edits.loose_remarks:
        return
    for path in edits.revised_paths():
        document = edits.document(path)
        body = add_remarks(document.body, edits.loose_remarks)
        if body != document.body:
            edits.write(path, document._replace(body=body).text())


def _tie_to_branch(save: Save, workstream: str) -> None:
    """Record the current branch in a workstream, so that a load with no topic brings it."""
    edits, branch = save.notes, save.repo.checkout.feature_branch
    name = workstream.removeprefix(f"{WORKSTREAMS}/")
    folder = edits.spelling(clean_path(f"{WORKSTREAMS}/{name}"))
    paths = [path for path in edits.paths() if path.startswith(f"{folder}/")]
    if not paths:
        save.notices.append(f"There is no {folder} yet. A note saved under that path starts it.")
        return
    save.notices.append(f"Workstream: {folder}")
    is_tied = any(branch in recorded_branches(edits.document(path)) for path in paths)
    will_be_tied = set(paths) & set(edits.revised_paths())  # as every revised note is
    if branch and not is_tied and not will_be_tied:
        branches = [*recorded_branches(edits.document(paths[0])), branch]
        edits.write_fields(paths[0], branches=branches)
