"""Listing and reading the files of a notes folder. Every read of a note goes through here."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.control_characters import has_controls, without_controls
from repo_notes.notes.kinds import ARCHIVE
from repo_notes.notes.names import is_markdown, is_utf8
from repo_notes.notes.note import Note

MAX_NOTE_BYTES = 2 * 1024 * 1024


class Unreadable(NotesError):
    """The error for one note that cannot be read, such as a symlink or a file that is not UTF-8.

    The note is reported and left alone, and the others still work.
    """


class Listing(NamedTuple):
    """The notes found in a folder: each one's `stat` by its path, and what had to be skipped."""

    files: dict[str, os.stat_result]
    skipped: list[Problem]  # one for each file or folder that was passed over


def list_notes(folder: Path, *, archived: bool = False) -> Listing:
    """List the Markdown files below a notes folder, by their path within it, without reading them.

    `archive/` is left out or, with `archived`, is all that is listed. Hidden files are ignored.
    Symlinks and unreadable folders are reported in the result's `skipped`.
    """
    listing = Listing({}, [])
    pending = [""]  # the subfolders still to list, such as "architecture/"; "" is the top
    while pending:
        prefix = pending.pop()
        try:
            for subfolder in _list_one_level(listing, folder, prefix, archived):
                pending.append(subfolder)
        except FileNotFoundError:
            continue
        except OSError as error:
            listing.skipped.append(_os_error(prefix or str(folder), error).problem)
    return listing


def _list_one_level(listing: Listing, folder: Path, prefix: str, archived: bool) -> Iterator[str]:
    """Add the notes directly in `folder / prefix` to `listing`, and yield its subfolders' paths.

    `prefix` and the yielded paths start at `folder` and end in a slash; "" is `folder` itself.
    There, `archived` chooses between `archive/` alone and everything else.
    """
    with os.scandir(folder / prefix) as entries:
        for entry in entries:
            path = prefix + entry.name
            if entry.name[0] == ".":
                continue
            if not prefix:  # at the top, take either the archive or all the rest
                is_archive = path.lower() == ARCHIVE
                if is_archive != archived:
                    continue
            if not path.isprintable() and has_controls(path):
                if is_markdown(path) or entry.is_dir():
                    cause = f"{path!a} has a control character in its name."
                    listing.skipped.append(Problem(path, cause, "Rename it."))
            elif entry.is_symlink():
                listing.skipped.append(_symlink_error(path).problem)
            elif entry.is_dir():
                yield f"{path}/"
            elif is_markdown(path) and entry.is_file():
                _add_file(listing, path, entry)


def _add_file(listing: Listing, path: str, entry: os.DirEntry[str]) -> None:
    """Add a note to `listing` under `path`, or list it as skipped if that is not UTF-8."""
    if not is_utf8(path):
        cause = f"{path!a} has a name that is not UTF-8."
        listing.skipped.append(Problem(path, cause, "Rename it."))
        return
    try:
        listing.files[path] = entry.stat()
    except FileNotFoundError:
        return  # moved since the folder was listed


def refuse_symlinks(folder: Path, path: str) -> None:
    """Raise `Unreadable` if `path`, or a folder between `folder` and it, is a symlink.

    A link could lead out of the root, so nothing is read or written through one.
    """
    parts = path.split("/")
    for depth in range(1, len(parts) + 1):
        if os.path.islink(os.path.join(folder, *parts[:depth])):
            raise _symlink_error("/".join(parts[:depth]))


def read_text(folder: Path, path: str, *, shown_as: str = "") -> str | None:
    """The exact text of the file `folder / path`, or None when there is no such file.

    Raises `Unreadable` for a symlink, or a file that is too large, is not usable text or cannot be
    opened. Except for a symlink, the error calls the file `shown_as` if that is given.
    """
    refuse_symlinks(folder, path)
    try:
        with open(folder / path, "rb") as file:
            # Asking for no more than the file holds is over twice as fast as asking for the limit.
            size = min(os.fstat(file.fileno()).st_size, MAX_NOTE_BYTES)
            data = file.read(size + 1)  # one more byte shows that it is over the limit
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _os_error(shown_as or path, error) from None
    return decode_note(shown_as or path, data)


def decode_note(path: str, data: bytes) -> str:
    """Decode a note's bytes as UTF-8. `path` only names the note in errors.

    Raises `Unreadable` if it is over 2 MiB, is not UTF-8 or ends its lines with CR alone.
    """
    if len(data) > MAX_NOTE_BYTES:
        raise Unreadable(f"{path} is over the limit of 2 MiB a note.", "Split it.", path)
    if b"\r" in data and b"\n" not in data:
        raise Unreadable(f"{path} ends its lines with CR alone.", "Save it with LF or CRLF.", path)
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Unreadable(f"{path} is not UTF-8.", "Save it as UTF-8.", path) from None


def read_note(folder: Path, path: str) -> Note | None:
    """Read and parse the note at `path` in a notes folder; None when it is not there.

    Secrets are masked, so the result is safe to show or cache. Raises `Unreadable` if the file
    cannot be used, or has a secret in its name.
    """
    # Imported here, so that a warm load pays for no parser and no secret pattern.
    from repo_notes.notes.parsing import parse_note
    from repo_notes.notes.secrets.finding import mask_secrets

    masked_path = mask_secrets(path)
    if masked_path != path:
        raise Unreadable(f"{masked_path} has a secret in its name.", "Rename it.", masked_path)
    text = read_text(folder, path)
    if text is None:
        return None
    text = mask_secrets(text)
    if has_controls(text):
        text = mask_secrets(without_controls(text))  # an escape may have split a secret in two
    return parse_note(path, text)


def _symlink_error(path: str) -> Unreadable:
    return Unreadable(
        f"{path} is a symlink, so it is not read.", "Put the file itself there.", path
    )


def _os_error(path: str, error: OSError) -> Unreadable:
    return Unreadable(f"{path} cannot be read: {error.strerror}.", "Check its permissions.", path)
