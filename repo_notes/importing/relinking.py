"""Rewriting the links between source files, so that they still work between their notes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.links import Link, LinkTargets, linked_path, relative_link, relink
from repo_notes.notes.names import stem, without_suffix


class SourceLinks:
    """Rewrites the links between the files of one import, so that they work between their notes.

    `destinations` maps each file's path to its note's, and `notes` has the existing notes' paths.
    """

    def __init__(
        self, files: Iterable[SourceFile], destinations: Mapping[Path, str], notes: Iterable[str]
    ) -> None:
        # A wiki link may use the `name` in a file's front matter, so `LinkTargets` needs those.
        source_names = {}
        note_names = dict.fromkeys(notes, "")
        for file in files:
            name = _front_matter_name(file)
            source_names[file.path.as_posix()] = name
            note_names[destinations[file.path]] = name
        self._sources = LinkTargets(source_names)
        self._notes = LinkTargets(note_names)
        self._destinations = {path.as_posix(): note for path, note in destinations.items()}

    def relinked(self, file: SourceFile) -> Document:
        """The parsed file, with its links to other imported files changed to lead to their notes.

        A link that would lead to the right note as it is stays unchanged.
        """
        document = parse_document(file.text)
        if "]" not in document.body:
            return document  # no link, so the slow parse of the body is not needed
        source = file.path.as_posix()
        body = relink(document.body, lambda link: self._new_target(source, link))
        return document._replace(body=body)

    def _new_target(self, source: str, link: Link) -> str | None:
        """The target that `link` needs to reach the note of the imported file that it leads to.

        `source` is the path of the file that holds the link. Returns None if the link still works,
        or does not lead to an imported file.
        """
        linked_source = self._linked_source(source, link)
        if linked_source is None:
            return None
        note = self._destinations[source]
        linked_note = self._destinations[linked_source]
        if link.is_wiki:
            return self._new_wiki_target(note, link, linked_note)

        if linked_path(note, link.target) == linked_note:
            return None
        # A link that was inexact already, say in letter case, may stay so while it finds the note.
        was_inexact = linked_path(source, link.target) != linked_source
        if was_inexact and self._notes.find(note, link) == linked_note:
            return None
        return relative_link(note, linked_note)

    def _linked_source(self, source: str, link: Link) -> str | None:
        """The path of the imported file that `link` leads to; None if it leads to none.

        `source` is the file that holds the link. Both paths are those from before the import, not
        the notes' new ones. An exact path, with or without `.md`, wins over a similar name.
        """
        path = linked_path(source, link.target)
        for candidate in (path, f"{path}.md"):
            if candidate in self._destinations:
                return candidate
        return self._sources.find(source, link)

    def _new_wiki_target(self, note: str, link: Link, linked_note: str) -> str | None:
        """The target that a `[[wiki link]]` in the note at `note` needs to reach `linked_note`.

        That is the linked note's file name, or its whole path if the name would not find it, both
        without `.md`. None if the link finds it already.
        """
        if self._notes.find(note, link) == linked_note:
            return None
        name = stem(linked_note)
        if self._notes.find(note, link._replace(target=name)) == linked_note:
            return name
        return without_suffix(linked_note)


def _front_matter_name(file: SourceFile) -> str:
    name = parse_document(file.text).get("name")
    return name if isinstance(name, str) else ""
