"""Stepping back one change, as a new commit."""

from __future__ import annotations

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notes.names import is_markdown
from repo_notes.saving.commit import Save, saving
from repo_notes.saving.hand_edits import only_removes
from repo_notes.store.commits import (
    REPO_TRAILER,
    START_TRAILER,
    UNDO_TRAILER,
    Commit,
    commits,
    of_a_namesake,
    renames,
    with_trailer,
)
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.locate import Repo
from repo_notes.store.reader import Unreadable, decode_note
from repo_notes.store.root import read_blobs


def repo_history(repo: Repo) -> list[Commit]:
    """This repo's changes, newest first, with the personal ones that were made from it."""
    foreign = of_a_namesake(repo.root, repo.name)
    return [
        commit
        for commit in commits(repo.root, [repo.name, PERSONAL])
        if commit.id not in foreign
        if commit.trailers.get(REPO_TRAILER) == repo.name
        or any(path.startswith(f"{repo.name}/") for path in commit.paths)
    ]


def undo(repo: Repo) -> str:
    """An unsaved deletion by hand is the last change. Text typed by hand is never taken away."""
    with saving(repo) as save:
        if not (any(e.changed() for e in save.by_hand) and all(map(only_removes, save.by_hand))):
            return _undo_last(save)
        save.commit()
    with saving(repo) as save:
        return _undo_last(save)


def _undo_last(save: Save) -> str:
    repo, last = save.repo, _last_change(save.repo)
    folders = {repo.name: save.notes, PERSONAL: save.personal}
    before, after = (read_blobs(repo.root, at, last.paths) for at in (f"{last.id}^", last.id))
    moved_then = renames(repo.root, f"{last.id}^", last.id) if before else {}
    moved_since = renames(repo.root, last.id, "HEAD")
    for old in (path for path in last.paths if path not in moved_then.values()):
        # The note that was at `old` went to `new`, and is now at `now`.
        new = moved_then.get(old, old)
        now = moved_since.get(new, new)
        name, _, path = old.partition("/")
        is_ours = is_markdown(path) or last.trailers.get(REPO_TRAILER)
        if (
            name not in folders
            or not now.startswith(f"{name}/")
            or path == IDENTITY_FILE
            or not is_ours
        ):
            continue
        try:
            texts = _text(path, before.get(old)), _text(path, after.get(new))
        except Unreadable:
            save.remarks.append(f"{path} stays as it is: git holds a version that cannot be read.")
            continue
        edits, here = folders[name], now.partition("/")[2]
        text = _stepped_back(path, *texts, edits.read(here))
        if old != new and edits.read(path) is None:
            edits.move(here, path)
            here = path
        edits.write(here, text)
    return save.commit(f"Undo: {last.subject}", {UNDO_TRAILER: last.id})


def _last_change(repo: Repo) -> Commit:
    undone = {commit for _, commit in with_trailer(repo.root, UNDO_TRAILER)}
    for commit in repo_history(repo):
        is_change = not commit.trailers.keys() & {UNDO_TRAILER, START_TRAILER}
        if is_change and commit.id not in undone and any(map(is_markdown, commit.paths)):
            return commit
    raise NotesError("There is nothing to undo. `repo-notes history` lists the changes.")


def _stepped_back(path: str, before: str | None, after: str | None, now: str | None) -> str | None:
    """What was written since, by hand or on another machine, stays."""
    if now == after:
        return before
    if now is None or not is_markdown(path):
        return now
    emptied = parse_document(after or "")._replace(body="").text()
    return merge_note(path, after, now, emptied if before is None else before).text


def _text(path: str, blob: bytes | None) -> str | None:
    return None if blob is None else decode_note(path, blob)
