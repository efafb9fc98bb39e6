"""Moving notes, into the archive and back too, with the links to them mended."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.links import Targets, links_after_moves
from repo_notes.notes.names import is_markdown, stem
from repo_notes.notes.paths import archive_path, named, only_named, restored_path
from repo_notes.saving.commit import saving
from repo_notes.saving.edits import Edits
from repo_notes.store.locate import Repo
from repo_notes.store.reader import Unreadable


def archive(repo: Repo, name: str) -> str:
    with saving(repo) as save:
        edits, name = save.owner_of(name)
        target, _ = only_named(edits.paths(), name, "archive")
        move_to_archive(edits, target)
        return save.commit(f"Archive {target}")


def archive_all(repo: Repo, paths: list[str], message: str) -> str:
    with saving(repo) as save:
        placed = [save.owner_of(path) for path in paths]
        for edits in {edits for edits, _ in placed}:
            move_to_archive(edits, *(path for owner, path in placed if owner is edits))
        return save.commit(message)


def restore(repo: Repo, name: str) -> str:
    with saving(repo) as save:
        edits, name = save.owner_of(name)
        archived = edits.paths(archived=True)
        # What a cap once cut from a note is meant only when nothing else goes by the name.
        found = (path for held in named(archived, name).values() for path in held)
        notes = [path for path in found if edits.document(path).get("overflow_of") is None]
        target, _ = only_named(notes or archived, name, "restore")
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
    # Parsing is slow, so only a note that moves or spells a word of a moved name is looked at.
    hints = {
        max(re.findall("[a-z0-9]+", stem(path).lower()), key=len, default="") for path in moves
    }

    def is_file(path: str) -> bool:
        return os.path.isfile(edits.folder / path)

    for path in filter(is_markdown, dict.fromkeys([*live, *moves])):
        with suppress(Unreadable):
            text = "" if path in edits.held else edits.read(path) or ""
            linked = " ".join(re.findall(r"(?:\]\(|\[\[|\]: ).*", text)).lower()
            if linked and (path in moves or any(hint in linked for hint in hints)):
                document = parse_document(text)
                body = links_after_moves(document.body, path, moves, finder, is_file)
                if body != document.body:
                    edits.write(path, document._replace(body=body).text())
    for old, new in moves.items():
        edits.move(old, new)
    return list(moves.values())
