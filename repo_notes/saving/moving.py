"""Moving notes, into the archive and back too, with the links to them mended."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.links import Targets, mend_links
from repo_notes.notes.names import is_markdown
from repo_notes.notes.paths import archive_path, only_named, restored_path
from repo_notes.saving.commit import Save, saving
from repo_notes.saving.edits import Edits
from repo_notes.store.locate import Repo
from repo_notes.store.reader import Unreadable


def archive(repo: Repo, name: str) -> str:
    with saving(repo) as save:
        edits, name = _folder_for(save, name)
        target, _ = only_named(edits.paths(), name, "archive")
        move_to_archive(edits, target)
        return save.commit(f"Archive {target}")


def archive_all(repo: Repo, paths: list[str], message: str) -> str:
    with saving(repo) as save:
        placed = [_folder_for(save, path) for path in paths]
        for edits in {edits for edits, _ in placed}:
            move_to_archive(edits, *(path for owner, path in placed if owner is edits))
        return save.commit(message)


def restore(repo: Repo, name: str) -> str:
    with saving(repo) as save:
        edits, name = _folder_for(save, name)
        target, _ = only_named(edits.paths(archived=True), name, "restore")
        move(edits, target, restored_path(target))
        return save.commit(f"Restore {restored_path(target)}")


def move_to_archive(edits: Edits, *paths: str) -> None:
    today = date.today()
    _move_all(edits, {path: edits.spelling(archive_path(path, today, edits)) for path in paths})


def move(edits: Edits, old: str, new: str) -> list[str]:
    """Move a note or a workstream's folder. Gives the notes' new paths."""
    existing = edits.spelling(new)
    if existing == old:  # only the spelling changes
        existing = new
    elif edits.read(existing) is not None if is_markdown(new) else _notes_in(edits, existing):
        raise NotesError(f"{existing} exists already. Archive or move it first.")
    return _move_all(edits, {old: existing})


def _notes_in(edits: Edits, target: str) -> list[str]:
    if is_markdown(target):
        return [target] if edits.read(target) is not None else []
    every = edits.paths(archived=restored_path(target) != target)
    return [path for path in every if path.startswith(f"{target}/")]


def _move_all(edits: Edits, targets: Mapping[str, str]) -> list[str]:
    moves: dict[str, str] = {}
    for old, new in targets.items():
        if not (held := _notes_in(edits, old)):
            raise NotesError(f"there is no {old}. `repo-notes status` lists the notes.")
        moves.update((path, new + path[len(old) :]) for path in held)
    live = edits.paths()
    finder = Targets(dict.fromkeys([*live, *edits.paths(archived=True)], ""))
    for path in filter(is_markdown, dict.fromkeys([*live, *moves])):
        with suppress(Unreadable):
            if path not in edits.held and "]" in (text := edits.read(path) or ""):
                document = parse_document(text)
                if (body := mend_links(document.body, path, moves, finder)) != document.body:
                    edits.write(path, document._replace(body=body).text())
    for old, new in moves.items():
        edits.move(old, new)
    return list(moves.values())


def _folder_for(save: Save, name: str) -> tuple[Edits, str]:
    is_personal = name.startswith(f"{PERSONAL}/")
    return (save.personal, name.partition("/")[2]) if is_personal else (save.notes, name)
