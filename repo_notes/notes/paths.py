"""Paths within a repo's notes folder: checking them, finding them by name, archiving them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import ARCHIVE, WORKSTREAMS, workstream_of
from repo_notes.notes.names import first_free, fold, is_markdown, is_utf8, suffix_of, without_suffix
from repo_notes.notes.wording import first_few

# What archiving adds to a name: the date, and perhaps a counter.
_ARCHIVED_ON = re.compile(r"-\d{4}-\d\d-\d\d(?:-\d+)?$")
_MAX_NAME_BYTES = 200
_MAX_PATH_BYTES = 700
_MAX_LISTED = 8  # how many notes an error lists


def clean_path(typed: str) -> str:
    """A note's path as someone typed it, in standard form: `./a\\b.md` gives `a/b.md`.

    Raises `NotesError` if it is empty, too long or not UTF-8, leaves the notes folder, or has a
    control character or a hidden name, which would keep the note from being listed.
    """
    path = unicodedata.normalize("NFC", typed.strip()).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    is_absolute = re.match(r"/|~/|[A-Za-z]:", path)
    if not parts or ".." in parts or is_absolute:
        raise NotesError("the path leaves the notes folder.", "Give one like architecture/auth.md.")
    is_hidden = any(part.startswith(".") for part in parts)
    if is_hidden or re.search("[\0-\x1f\x7f]", path):
        raise NotesError("the path has a hidden name or a control character.", "Pick a plain name.")
    if not is_utf8(path):
        raise NotesError("the path is not UTF-8.", "Pick a plain name.")
    if _is_too_long(path):
        raise NotesError("the path is too long.", "Pick a shorter name.")
    return "/".join(parts)


def _is_too_long(path: str) -> bool:
    encoded = path.encode()
    longest_name = max(len(name) for name in encoded.split(b"/"))
    return len(encoded) > _MAX_PATH_BYTES or longest_name > _MAX_NAME_BYTES


def folded_path(path: str) -> str:
    """A key for comparing paths, without the suffix: `Pages/My Plan.md` gives `pages/my-plan`."""
    return "/".join(fold(part) for part in without_suffix(path).split("/"))


def find_by_name(paths: Iterable[str], name: str) -> dict[str, list[str]]:
    """The notes and workstream folders that `name` could mean, among the notes at `paths`.

    Each key is the path of a match, and its value the notes in it: for a note, only itself. `name`
    is a whole path or, if it matches none, the last parts of one, in any case and with or without
    `.md`. What is archived also matches by the path that it came from.
    """
    typed_path = name.strip().replace("\\", "/").removeprefix("./").strip("/")
    wanted = folded_path(typed_path)
    last_word = re.split("[-/]", wanted)[-1]
    exact: dict[str, list[str]] = {}
    by_ending: dict[str, list[str]] = {}
    for path in paths:
        if path.isascii() and last_word not in path.lower():
            continue  # spares folding thousands of paths
        for target in _note_and_workstream(path):
            for spelling in {folded_path(target), folded_path(restored_path(target))}:
                if spelling == wanted:
                    _add_once(exact, target, path)
                elif spelling.endswith(f"/{wanted}"):
                    _add_once(by_ending, target, path)
    return exact or by_ending


def _add_once(found: dict[str, list[str]], target: str, path: str) -> None:
    """Add `path` to the list `found[target]`, unless it is there already."""
    held = found.setdefault(target, [])
    if path not in held:
        held.append(path)


def only_named(paths: Iterable[str], name: str, command: str) -> tuple[str, list[str]]:
    """The path of the one note or workstream folder that `name` means, and the notes in it.

    `paths` are the notes to choose from, and `name` is a path or its last parts. Raises
    `NotesError` for no match or several, so that a command never guesses. `command`, such as
    "archive", is named in the error.
    """
    listed = list(paths)
    found = find_by_name(listed, name)
    if not found:
        choices = f"There are: {first_few(listed, _MAX_LISTED)}" if listed else "There is none yet."
        raise NotesError(f'No note or workstream to {command} is named "{name}".', choices)
    if len(found) > 1:
        example = max(found, key=without_suffix)
        raise NotesError(
            f'"{name}" matches {first_few(found)}.', f"Name one: repo-notes {command} {example}"
        )
    return found.popitem()


def archive_path(path: str, today: date, is_taken: Callable[[str], bool]) -> str:
    """Where a note or workstream goes in the archive: `a/b.md` to `archive/a/b-2026-03-14.md`.

    If `is_taken` is true of that path, `-2`, `-3` and so on is added after the date.
    """
    return first_free(f"{ARCHIVE}/{without_suffix(path)}-{today}", is_taken, suffix_of(path))


def restored_path(path: str) -> str:
    """Where an archived note or workstream came from: `archive/a-2026-03-14.md` gives `a.md`.

    A path outside the archive is returned as it is.
    """
    top, _, rest = path.partition("/")
    if top.lower() != ARCHIVE:
        return path
    base = without_suffix(rest)
    if workstream_of(rest) and not _ARCHIVED_ON.search(base):
        # The whole workstream was archived, so the date is on its folder.
        folder, workstream, note = rest.split("/", 2)
        return "/".join([folder, _ARCHIVED_ON.sub("", workstream), note])
    return _ARCHIVED_ON.sub("", base) + suffix_of(rest)


def is_workstream_path(path: str) -> bool:
    """Whether `path` is a workstream's folder, such as `workstreams/login`."""
    parts = path.lower().split("/")
    return len(parts) == 2 and parts[0] == WORKSTREAMS and not is_markdown(path)


def _note_and_workstream(path: str) -> list[str]:
    """`path` and, if the note is part of a workstream, that workstream's folder."""
    match = re.match(rf"(?P<archived>{ARCHIVE}/)?{WORKSTREAMS}/[^/]+(?=/)", path, re.I)
    if not match:
        return [path]
    folder = match.group()
    if match["archived"] and not _ARCHIVED_ON.search(folder):
        return [path]  # an archive folder with no date only holds a live workstream's overflow
    return [path, folder]
