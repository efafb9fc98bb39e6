"""Moving notes, also into the archive and back, and updating the links to them."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from datetime import date

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.links import LinkTargets, links_after_moves
from repo_notes.notes.names import is_markdown, stem
from repo_notes.notes.paths import archive_path, find_by_name, only_named, restored_path
from repo_notes.saving.closing_logs import close_logs_of_archived, reopen_logs_of_restored
from repo_notes.saving.commit import saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import Repo
from repo_notes.store.reader import Unreadable


def archive(repo: Repo, name: str) -> SaveResult:
    """Move a note or workstream to the archive, and commit.

    `name` is its path or the end of it. Raises `NotesError` if none or several match.
    """
    with saving(repo) as save:
        edits, name = save.owner_of(name)
        target, _ = only_named(edits.paths(), name, "archive")
        move_to_archive(edits, target)
        return save.commit(f"Archive {target}")


def archive_all(repo: Repo, paths: list[str], message: str) -> SaveResult:
    """Archive these notes in one commit. A personal one's path starts with `_personal/`."""
    with saving(repo) as save:
        by_owner: dict[Edits, list[str]] = {}
        for path in paths:
            edits, within = save.owner_of(path)
            by_owner.setdefault(edits, []).append(within)
        for edits, owned in by_owner.items():
            move_to_archive(edits, *owned)
        return save.commit(message)


def restore(repo: Repo, name: str) -> SaveResult:
    """Move a note or workstream from the archive back to where it was, and commit.

    `name` is its old or archived path, or the end of one. Raises `NotesError` if none or several
    match. The logs that were closed along with a workstream are opened again.
    """
    with saving(repo) as save:
        edits, name = save.owner_of(name)
        archived = edits.paths(archived=True)
        # Lines that a cap once cut from a note are meant only when nothing else has the name.
        whole_notes = []
        for paths in find_by_name(archived, name).values():
            whole_notes += [
                path for path in paths if edits.document(path).get("overflow_of") is None
            ]
        target, _ = only_named(whole_notes or archived, name, "restore")
        restored = move(edits, target, restored_path(target))
        reopen_logs_of_restored(edits, restored)
        return save.commit(f"Restore {restored_path(target)}")


def move_to_archive(edits: Edits, *paths: str) -> None:
    """Move these notes or workstreams to the archive in `edits`, and update the links to them.

    The logs of a workstream that has no notes left are closed.
    """
    close_logs_of_archived(edits, [note for path in paths for note in _notes_at(edits, path)])
    today = date.today()
    targets = {path: edits.spelling(archive_path(path, today, edits.exists)) for path in paths}
    _move_all(edits, targets)


def move(edits: Edits, old: str, new: str) -> list[str]:
    """Move a note or a workstream's folder, and return the new path of each note that moved."""
    target = edits.spelling(new)
    if target == old:  # only the spelling changes
        target = new
    elif _notes_at(edits, target):
        raise NotesError(f"{target} exists already.", "Archive or move it first.")
    return _move_all(edits, {old: target})


def _notes_at(edits: Edits, target: str) -> list[str]:
    """The note with this path, or the notes in the folder with this path."""
    if is_markdown(target):
        return [] if edits.read(target) is None else [target]
    is_archived = restored_path(target) != target
    return [path for path in edits.paths(archived=is_archived) if path.startswith(f"{target}/")]


def _move_all(edits: Edits, targets: Mapping[str, str]) -> list[str]:
    """Move notes or workstream folders, update the links, and return each note's new path.

    `targets` maps each old path to the new one. Raises `NotesError` if an old path holds no note.
    """
    moves: dict[str, str] = {}
    for old, new in targets.items():
        paths = _notes_at(edits, old)
        if not paths:
            raise NotesError(f"there is no {old}.", "`repo-notes status` lists the notes.")
        for path in paths:
            moves[path] = new + path.removeprefix(old)
    _update_links(edits, moves)
    for old, new in moves.items():
        edits.move(old, new)
    return list(moves.values())


def _update_links(edits: Edits, moves: Mapping[str, str]) -> None:
    """Rewrite, in `edits`, the links that moving some notes would break.

    `moves` maps each note's old path to its new one. Call this before the notes are moved.
    """
    live = edits.paths()
    targets = LinkTargets(dict.fromkeys([*live, *edits.paths(archived=True)], ""))
    name_words = {_longest_word(stem(path)) for path in moves}

    def is_file(path: str) -> bool:
        return os.path.isfile(edits.folder / path)

    for path in dict.fromkeys([*live, *moves]):
        # Parsing is slow, so a note is parsed only if it moves or may link to one that does.
        text = _editable_text(edits, path)
        links = " ".join(re.findall(r"(?:\]\(|\[\[|\]: ).*", text)).lower()
        if links and (path in moves or any(word in links for word in name_words)):
            document = parse_document(text)
            body = links_after_moves(document.body, path, moves, targets, is_file)
            if body != document.body:
                edits.write(path, document._replace(body=body).text())


def _editable_text(edits: Edits, path: str) -> str:
    """The note's text; "" for a file that is missing, unreadable, not Markdown or not writable.

    Not writable means listed in `edits.held`, as a file that git ignores is.
    """
    if not is_markdown(path) or path in edits.held:
        return ""
    try:
        return edits.read(path) or ""
    except Unreadable:
        return ""


def _longest_word(name: str) -> str:
    return max(re.findall("[a-z0-9]+", name.lower()), key=len, default="")
