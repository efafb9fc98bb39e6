"""Finding and reading the Markdown files of a source."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.trees import IGNORED_NAMES
from repo_notes.errors import NotesError
from repo_notes.importing.claude_code import auto_memory_dir, claude_settings
from repo_notes.notes.names import is_markdown, is_utf8
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.saving.records import text_digest
from repo_notes.store.locate import Repo
from repo_notes.store.reader import MAX_NOTE_BYTES, Unreadable, read_text

_IGNORED_FOLDERS = IGNORED_NAMES | {".obsidian", ".trash"}
_FRONT_MATTER_BYTES = 64 * 1024  # room for what an import adds, so that the note stays in the limit
_DIGEST_LENGTH = 20


class SourceFile(NamedTuple):
    """A Markdown file to import."""

    path: Path
    label: str  # names it with no path of this machine, such as `auto-memory/MEMORY.md`
    key: str  # the same at each import; for a file in the code repo, on each machine too
    text: str

    @property
    def digest(self) -> str:
        """A hash of the file's text, which shows whether it has changed since an earlier import."""
        return text_digest(self.text, _DIGEST_LENGTH)


def read_sources(repo: Repo, sources: list[Path]) -> tuple[list[SourceFile], list[str]]:
    """Read the Markdown files at or under the paths in `sources`.

    Returns the files, and a sentence for the user on each that was skipped, such as one with a
    secret. Raises if a source is missing, is a file but not Markdown, or is among the repo's notes.
    """
    top = repo.checkout.top
    settings = claude_settings(repo.checkout, top)
    auto_memory = _real_path(auto_memory_dir(repo.checkout, settings))
    files: dict[Path, SourceFile] = {}  # by path, since two sources may overlap
    skipped: list[str] = []
    for source in map(_real_path, sources):
        _check_source(repo, source)
        for path in _markdown_files(source, repo.root.resolve(), skipped):
            label, key = _label_and_key(path, source, top, auto_memory)
            try:
                files[path] = SourceFile(path, label, key, _read_safe_text(path, label))
            except Unreadable as error:
                skipped.append(str(error))
    reasons = [mask_secrets(_printable(reason)) for reason in skipped]
    return list(files.values()), reasons


def _check_source(repo: Repo, source: Path) -> None:
    """Raise unless `source` is a folder or a Markdown file, outside the repo's own notes."""
    if not source.exists():
        raise NotesError(f"{source} does not exist.", "Give a Markdown file or a folder.")
    if source.is_relative_to(repo.folder.resolve()):
        raise NotesError(f"{source} is among this repo's notes.", "To take it in: repo-notes save")
    is_markdown_file = is_markdown(source.name) and source.is_file()
    if not source.is_dir() and not is_markdown_file:
        raise NotesError(f"{source} is not a Markdown file.", "Give a .md file or a folder.")


def _markdown_files(source: Path, notes_root: Path, skipped: list[str]) -> Iterator[Path]:
    """The Markdown files at or under `source`. No symlink is followed, nor the notes root entered.

    A sentence is added to `skipped` for each unreadable folder and each symlink out of `source`.
    """
    if not source.is_dir():
        yield source
        return
    for path in _walk(source, notes_root, skipped):
        if path.is_symlink():
            if not _real_path(path).is_relative_to(source):
                skipped.append(f"{path} is a symlink out of the source. Import it by name.")
        elif path.is_file():
            yield path


def _walk(source: Path, notes_root: Path, skipped: list[str]) -> Iterator[Path]:
    """Yield the path of each folder and Markdown file anywhere under `source`, in a fixed order.

    Symlinks are yielded but not followed. `notes_root` and folders such as `.git` are left out. A
    sentence is added to `skipped` for each folder that cannot be read.
    """

    def report(error: OSError) -> None:
        skipped.append(f"{error.filename} cannot be read: {error.strerror}.")

    def is_searched(folder: Path) -> bool:
        return folder.name not in _IGNORED_FOLDERS and folder != notes_root

    for parent, folders, names in os.walk(source, onerror=report):
        # Assigned in place, so that `os.walk` enters only these.
        folders[:] = sorted(name for name in folders if is_searched(Path(parent, name)))
        markdown_names = sorted(name for name in names if is_markdown(name))
        for name in markdown_names + folders:
            yield Path(parent, name)


def _label_and_key(path: Path, source: Path, top: Path, auto_memory: Path) -> tuple[str, str]:
    """The name to show for the file at `path`, and a hash that identifies it at the next import.

    Under `top`, the top of the checkout, the name is its relative path. Under `auto_memory`, Claude
    Code's memory folder, it is such as `auto-memory/MEMORY.md`. Elsewhere it starts with the name
    of `source`, the folder being imported, or of the file's folder if `source` is the file.
    """
    if path.is_relative_to(top):
        label = path.relative_to(top).as_posix()
        return label, text_digest(label, _DIGEST_LENGTH)

    if path.is_relative_to(auto_memory):
        folder = auto_memory
        folder_label = "auto-memory"
    else:
        folder = source.parent if source == path else source
        folder_label = "home" if folder == Path.home().resolve() else folder.name
    label = f"{folder_label}/{path.relative_to(folder).as_posix()}"
    return label, text_digest(str(path), _DIGEST_LENGTH)


def _read_safe_text(path: Path, label: str) -> str:
    """The text of a file to import. `label` is the name that is shown and stored for it.

    Raises `Unreadable` if the text or the label is not UTF-8 or holds a secret, or if the file is
    too large for a note.
    """
    if not is_utf8(label):
        raise Unreadable(f"{label} has a name that is not UTF-8.", "Rename it, or its folder.")
    if find_secrets(label):
        raise Unreadable(f"{label} has a secret in its name.", "Rename it.")
    text = read_text(path.parent, path.name, shown_as=label) or ""
    if len(text.encode()) > MAX_NOTE_BYTES - _FRONT_MATTER_BYTES:
        raise Unreadable(f"{label} is too near the limit of 2 MiB a note.", "Split it.")
    if secrets := find_secrets(text):
        first = secrets[0]
        cause = f"{label} has {first.kind} on line {first.line}."
        raise Unreadable(cause, "Remove it, then import again.")
    return text


def _real_path(path: Path) -> Path:
    """`path` with its symlinks resolved. Unlike `Path.resolve`, this does not raise on a loop."""
    return Path(os.path.realpath(path))


def _printable(line: str) -> str:
    """`line` with `?` in place of each character that cannot be printed."""
    return "".join(character if character.isprintable() else "?" for character in line)
