"""The notes on the page, the address of each, and where links between them lead."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from repo_notes.notes.links import Link, Targets
from repo_notes.notes.names import first_free, fold
from repo_notes.notes.note import Note
from repo_notes.notes.secrets.finding import mask_secrets


class Library:
    """One root's notes, by their path from its top. `taken` holds other roots' repo names."""

    def __init__(self, folders: dict[Path, list[Note]], taken: set[str]) -> None:
        self.names = {folder.name: _claim(folder.name, taken) for folder in folders}
        named = {
            folder.name: {note.path: note.fields.get("name", "") for note in notes}
            for folder, notes in folders.items()
        }
        in_root = {f"{f}/{path}": name for f in named for path, name in named[f].items()}
        self._in_folder = {folder: Targets(names) for folder, names in named.items()}
        self._in_root = Targets(in_root)
        self.addresses = {path: self._address(path) for path in in_root}

    def linked(self, folder: str, source: str, link: Link) -> str | None:
        """A wiki link means a note of its own repo, unless it names another or has no match."""
        if link.is_wiki:
            top, slash, _ = link.target.partition("/")
            is_from_root = slash and top in self.names
            if not is_from_root and (own := self._in_folder[folder].find(source, link)):
                return self.addresses[f"{folder}/{own}"]
        return self.addresses.get(self._in_root.find(f"{folder}/{source}", link) or "")

    def _address(self, path: str) -> str:
        folder, _, rest = path.partition("/")
        return "#/" + quote(f"{self.names[folder]}/{rest}", errors="replace")


def _claim(name: str, taken: set[str]) -> str:
    """Two roots may each have a folder of one name."""
    free = first_free(mask_secrets(name), lambda candidate: fold(candidate) in taken)
    taken.add(fold(free))
    return free
