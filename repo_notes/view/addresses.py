"""The address of each note on the page, and where links between notes lead."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from repo_notes.notes.links import Link, LinkTargets
from repo_notes.notes.names import first_free, fold
from repo_notes.notes.note import Note
from repo_notes.notes.secrets.finding import mask_secrets


class RootAddresses:
    """The URLs within the web page for one root's repos and notes, such as `#/my-service/auth.md`.

    Its methods take a repo as `folder`, the name of its notes folder in the root.
    """

    def __init__(self, notes_by_folder: dict[Path, list[Note]], taken_names: set[str]) -> None:
        """Give an address to each notes folder of one root, and to each of its notes.

        `taken_names` holds the names that the page uses for other roots' repos, so that none is
        used twice. This root's are added to it.
        """
        self.repo_names: dict[str, str] = {}  # what the page calls each folder
        self.by_path: dict[str, str] = {}  # each note's address, by its path from the root
        self._targets_in_folder: dict[str, LinkTargets] = {}

        names_in_root = {}
        for folder, notes in notes_by_folder.items():
            repo_name = _claim_name(folder.name, taken_names)
            self.repo_names[folder.name] = repo_name
            note_names = {note.path: note.fields.get("name", "") for note in notes}
            self._targets_in_folder[folder.name] = LinkTargets(note_names)
            for path, name in note_names.items():
                from_root = f"{folder.name}/{path}"
                names_in_root[from_root] = name
                self.by_path[from_root] = _address(f"{repo_name}/{path}")
        self._targets_in_root = LinkTargets(names_in_root)

    def of_repo(self, folder: str) -> str:
        """The URL within the page for the notes folder named `folder`, such as `#/my-service`."""
        return _address(self.repo_names[folder])

    def of_note(self, folder: str, path: str) -> str:
        """The URL within the page for the note at `path` in the notes folder named `folder`."""
        return self.by_path[f"{folder}/{path}"]

    def of_link(self, folder: str, source: str, link: Link) -> str | None:
        """The URL within the page that `link` leads to, or None if there is no such note.

        The link is in the note at the path `source`, in the notes folder named `folder`. A wiki
        link is looked up in that folder first, unless it starts with the name of a notes folder.
        """
        first_part, slash, _ = link.target.partition("/")
        starts_with_repo = bool(slash) and first_part in self.repo_names
        if link.is_wiki and not starts_with_repo:
            path = self._targets_in_folder[folder].find(source, link)
            if path:
                return self.of_note(folder, path)
        from_root = self._targets_in_root.find(f"{folder}/{source}", link)
        return self.by_path.get(from_root) if from_root else None


def _address(path: str) -> str:
    return "#/" + quote(path, errors="replace")


def _claim_name(folder: str, taken_names: set[str]) -> str:
    """A name on the page for the notes folder named `folder`, which is not yet in `taken_names`.

    It is added there, in the form in which names are compared. The folder's own name may be taken,
    since two roots can each have a folder of that name.
    """
    name = first_free(mask_secrets(folder), lambda candidate: fold(candidate) in taken_names)
    taken_names.add(fold(name))
    return name
