"""The Markdown files of a source, and a sentence for each one that cannot be taken."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.trees import LITTER
from repo_notes.errors import NotesError
from repo_notes.importing.sources import auto_memory_dir, claude_settings
from repo_notes.notes.names import is_markdown
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.saving.records import text_digest
from repo_notes.store.locate import Repo
from repo_notes.store.reader import MAX_NOTE_BYTES, Unreadable, read_text

_NOT_NOTES = LITTER | {".obsidian", ".trash"}
_HEADER_ROOM = 64 * 1024  # what the engine adds must not push a note over the limit


class SourceFile(NamedTuple):
    path: Path
    label: str  # where it came from, without a path of this machine
    key: str  # the same at each import; in the repo, on each machine too
    text: str

    @property
    def digest(self) -> str:
        return digest(self.text)


def digest(text: str) -> str:
    return text_digest(text, 20)


def read_sources(repo: Repo, sources: list[Path]) -> tuple[list[SourceFile], list[str]]:
    files: dict[Path, SourceFile] = {}
    skipped: list[str] = []
    memory = auto_memory_dir(repo.checkout, claude_settings(repo.checkout, repo.checkout.top))
    for source in (Path(os.path.realpath(source)) for source in sources):
        if not source.exists():
            raise NotesError(f"{source} does not exist. Give a Markdown file or a folder.")
        if source.is_relative_to(repo.folder.resolve()):
            raise NotesError(f"{source} is among this repo's notes. To take it in: repo-notes save")
        for path in _markdown_in(source, repo.root.resolve(), skipped):
            label, key = _identity(path, source, repo.checkout.top, memory.resolve())
            try:
                files[path] = SourceFile(path, label, key, _text(path, label))
            except Unreadable as error:
                skipped.append(str(error))
    return list(files.values()), [mask_secrets(_printable(line)) for line in skipped]


def _markdown_in(source: Path, root: Path, skipped: list[str]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        skipped.append(f"{error.filename} cannot be read: {error.strerror}.")

    if not source.is_dir():
        if not (is_markdown(source.name) and source.is_file()):
            raise NotesError(f"{source} is not a Markdown file. Give a .md file or a folder.")
        yield source
        return
    for parent, folders, names in os.walk(source, onerror=unreadable):
        folders[:] = sorted(f for f in folders if f not in _NOT_NOTES and Path(parent, f) != root)
        for path in (
            Path(parent, name) for name in (*sorted(filter(is_markdown, names)), *folders)
        ):
            if path.is_symlink():
                if not Path(os.path.realpath(path)).is_relative_to(source):
                    skipped.append(f"{path} is a symlink out of the source. Import it by name.")
            elif path.is_file():
                yield path


def _identity(path: Path, source: Path, top: Path, memory: Path) -> tuple[str, str]:
    if path.is_relative_to(top):
        label = path.relative_to(top).as_posix()
        return label, digest(label)
    folder = source.parent if source == path else source
    name = "home" if folder == Path.home().resolve() else folder.name
    if path.is_relative_to(memory):
        folder, name = memory, "auto-memory"
    return f"{name}/{path.relative_to(folder).as_posix()}", digest(str(path))


def _text(path: Path, label: str) -> str:
    if label.encode(errors="replace").decode() != label:
        raise Unreadable(f"{label} has a name that is not UTF-8. Rename it.")
    if find_secrets(label):
        raise Unreadable(f"{label} has a secret in its name. Rename it.")
    text = read_text(path.parent, path.name, shown_as=label) or ""
    if len(text.encode()) > MAX_NOTE_BYTES - _HEADER_ROOM:
        raise Unreadable(f"{label} is too near the limit of 2 MiB a note. Split it.")
    for secret in find_secrets(text):
        raise Unreadable(
            f"{label} has {secret.kind} on line {secret.line}. Remove it, then import again."
        )
    return text


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in line)
