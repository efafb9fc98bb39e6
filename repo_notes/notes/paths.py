"""Paths within a repo's notes folder: checking them, finding them by name, archiving them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import ARCHIVE, WORKSTREAMS, workstream_of
from repo_notes.notes.names import first_free, fold, is_markdown, suffix_of, without_suffix
from repo_notes.notes.wording import some

_ARCHIVED_ON = re.compile(r"-\d{4}-\d\d-\d\d(?:-\d+)?$")
_MAX_NAME_BYTES = 200
_MAX_PATH_BYTES = 700


def clean_path(typed: str) -> str:
    """A path that stays inside the notes folder and that a later listing will show."""
    path = unicodedata.normalize("NFC", typed.strip()).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts or ".." in parts or re.match(r"/|~/|[A-Za-z]:", path):
        raise NotesError("the path leaves the notes folder.", "Give one like architecture/auth.md.")
    if any(part[0] == "." for part in parts) or re.search("[\0-\x1f\x7f]", path):
        raise NotesError("the path has a hidden name or a control character.", "Pick a plain name.")
    if len(path.encode()) > _MAX_PATH_BYTES or any(
        len(p.encode()) > _MAX_NAME_BYTES for p in parts
    ):
        raise NotesError("the path is too long.", "Pick a shorter name.")
    return "/".join(parts)


def folded_path(path: str) -> str:
    return "/".join(fold(part) for part in without_suffix(path).split("/"))


def named(paths: Iterable[str], name: str) -> dict[str, list[str]]:
    """The notes and workstreams that `name` could mean, each with the notes that it holds."""
    wanted = folded_path(name.strip().replace("\\", "/").removeprefix("./").strip("/"))
    hint = re.split("[-/]", wanted)[-1]
    exact: dict[str, list[str]] = {}
    by_ending: dict[str, list[str]] = {}
    for path in paths:
        if path.isascii() and hint not in path.lower():
            continue  # spares folding thousands of paths
        for target in _targets(path):
            for spelling in {folded_path(target), folded_path(restored_path(target))}:
                if f"/{spelling}".endswith(f"/{wanted}"):
                    found = exact if spelling == wanted else by_ending
                    found[target] = [*dict.fromkeys([*found.get(target, []), path])]
    return exact or by_ending


def only_named(paths: Iterable[str], name: str, command: str) -> tuple[str, list[str]]:
    """The one note or workstream of that name, for a command that must not guess."""
    listed = list(paths)
    found = named(listed, name)
    if not found:
        there = f"There are: {some(listed, 8)}" if listed else "There is none yet."
        raise NotesError(f'No note or workstream to {command} is named "{name}".', there)
    if len(found) > 1:
        last = max(found, key=without_suffix)
        raise NotesError(
            f'"{name}" matches {some(found)}.', f"Name one: repo-notes {command} {last}"
        )
    return next(iter(found.items()))


def archive_path(path: str, today: date, is_taken: Callable[[str], bool]) -> str:
    """Where a note or workstream goes in the archive; a second one that day gets a counter."""
    return first_free(f"{ARCHIVE}/{without_suffix(path)}-{today}", is_taken, suffix_of(path))


def restored_path(path: str) -> str:
    """Where an archived note or workstream came from."""
    top, _, rest = path.partition("/")
    if top.lower() != ARCHIVE:
        return path
    base = without_suffix(rest)
    parts = base.split("/")
    dated = -1 if _ARCHIVED_ON.search(base) or not workstream_of(rest) else 1
    parts[dated] = _ARCHIVED_ON.sub("", parts[dated])
    return "/".join(parts) + rest[len(base) :]


def is_workstream_path(path: str) -> bool:
    parts = path.lower().split("/")
    return len(parts) == 2 and parts[0] == WORKSTREAMS and not is_markdown(path)


def _targets(path: str) -> list[str]:
    workstream = re.match(rf"({ARCHIVE}/)?{WORKSTREAMS}/[^/]+(?=/)", path, re.I)
    # An archive folder with no date only holds a live workstream's overflow.
    if workstream and (not workstream.group(1) or _ARCHIVED_ON.search(workstream.group())):
        return [path, workstream.group()]
    return [path]
