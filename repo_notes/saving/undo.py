"""Stepping back one change, as a new commit."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notes.names import is_markdown
from repo_notes.saving.commit import Save, saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.hand_edits import only_removes
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.commits import (
    REPO_TRAILER,
    START_TRAILER,
    UNDO_TRAILER,
    Commit,
    commits,
    commits_of_other_repo,
    trailer_values,
)
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.locate import Repo
from repo_notes.store.reader import Unreadable, decode_note
from repo_notes.store.renames import renames
from repo_notes.store.root import read_blobs


class _ChangedFile(NamedTuple):
    """One file of the commit that is being undone. Paths start at the root."""

    before: str  # its path before that commit
    after: str  # its path after it
    now: str


def repo_history(repo: Repo) -> list[Commit]:
    """This repo's changes, newest first, with the personal ones that were made from it."""
    of_another_repo = commits_of_other_repo(repo.root, repo.name)
    history = []
    for commit in commits(repo.root, [repo.name, PERSONAL]):
        is_made_here = commit.trailers.get(REPO_TRAILER) == repo.name
        changes_its_notes = any(path.startswith(f"{repo.name}/") for path in commit.paths)
        if (is_made_here or changes_its_notes) and commit.id not in of_another_repo:
            history.append(commit)
    return history


def undo(repo: Repo) -> SaveResult:
    """Revert the repo's last change to its notes that is not yet undone, as a new commit.

    Text that was typed by hand and not yet saved is committed first, and kept. But if the unsaved
    hand edits only delete, they count as the last change, so they are committed and then undone.
    Raises `NotesError` if there is nothing to undo.
    """
    with saving(repo) as save:
        has_hand_edits = any(edits.changed() for edits in save.by_hand)
        is_deletion = has_hand_edits and all(only_removes(edits) for edits in save.by_hand)
        if not is_deletion:
            return _undo_last(save)
        save.commit()
    with saving(repo) as save:
        return _undo_last(save)


def _undo_last(save: Save) -> SaveResult:
    """Revert the newest commit that can be undone, through `save`, and commit that."""
    root, last = save.repo.root, _last_change(save.repo)
    folders = {save.repo.name: save.notes, PERSONAL: save.personal}
    blobs_before = read_blobs(root, f"{last.id}^", last.paths)
    blobs_after = read_blobs(root, last.id, last.paths)
    for file in _changed_files(root, last, may_have_moves=bool(blobs_before)):
        name, _, path = file.before.partition("/")
        if name not in folders or not _may_undo(file, last):
            continue
        try:
            before = _text(path, blobs_before.get(file.before))
            after = _text(path, blobs_after.get(file.after))
        except Unreadable:
            save.notices.append(f"{path} stays as it is: git holds a version that cannot be read.")
            continue
        _step_back(folders[name], file, before, after)
    return save.commit(f"Undo: {last.subject}", {UNDO_TRAILER: last.id})


def _last_change(repo: Repo) -> Commit:
    """The newest commit that changed a note, is not itself an undo, and has not been undone."""
    undone = {commit_id for _, commit_id in trailer_values(repo.root, UNDO_TRAILER)}
    for commit in repo_history(repo):
        is_change = UNDO_TRAILER not in commit.trailers and START_TRAILER not in commit.trailers
        if is_change and commit.id not in undone and any(map(is_markdown, commit.paths)):
            return commit
    raise NotesError("There is nothing to undo.", "`repo-notes history` lists the changes.")


def _changed_files(root: Path, commit: Commit, may_have_moves: bool) -> Iterator[_ChangedFile]:
    """Yield each file that `commit` changed, with its path before it, after it and at HEAD.

    Pass `may_have_moves` as false for a commit that only added files, which may have no parent to
    compare with.
    """
    moved_then = renames(root, f"{commit.id}^", commit.id) if may_have_moves else {}
    moved_since = renames(root, commit.id, "HEAD")
    for path in commit.paths:
        if path not in moved_then.values():
            after = moved_then.get(path, path)
            yield _ChangedFile(path, after, moved_since.get(after, after))


def _may_undo(file: _ChangedFile, commit: Commit) -> bool:
    """Whether an undo of `commit` should revert this file.

    It reverts notes and, if repo-notes made the commit, other files such as records. It never
    reverts `repo.json`, or a file that is now in another notes folder.
    """
    name, _, path = file.before.partition("/")
    if path == IDENTITY_FILE or not file.now.startswith(f"{name}/"):
        return False
    return is_markdown(path) or bool(commit.trailers.get(REPO_TRAILER))


def _step_back(edits: Edits, file: _ChangedFile, before: str | None, after: str | None) -> None:
    """Revert a commit's change to one file in `edits`, and move it back if the commit moved it.

    `before` and `after` are its texts on either side of that commit, or None where it did not
    exist. Later changes to the text are kept, and it stays where it is if its old path is taken.
    """
    old_path = file.before.partition("/")[2]
    path = file.now.partition("/")[2]
    text = _text_without_change(old_path, before, after, edits.read(path))
    if file.before != file.after and edits.read(old_path) is None:
        edits.move(path, old_path)
        path = old_path
    edits.write(path, text)


def _text_without_change(
    path: str, before: str | None, after: str | None, now: str | None
) -> str | None:
    """A file's text `now`, with the earlier change from `before` to `after` taken out.

    What was written since then stays. None, as a text or as the result, means that there is no such
    file. A file that is not Markdown and has changed since is left as it is now.
    """
    if now == after:
        return before
    if now is None or not is_markdown(path):
        return now
    if before is None:  # the change created the note, so only the lines added since are kept
        before = parse_document(after or "")._replace(body="").text()
    return merge_note(path, after, now, before).text


def _text(path: str, blob: bytes | None) -> str | None:
    return None if blob is None else decode_note(path, blob)
