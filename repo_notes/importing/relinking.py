"""Rewriting the links between source files, so that they still work between their notes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.links import Link, LinkTargets, linked_path, relative_link, relink
from repo_notes.notes.names import stem, without_suffix


class SourceLinks:
    """The links among the files of one import.

    `destinations` gives the path of each file's note, and `notes` lists the notes that exist.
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
        """The file, with each link rewritten that led to a source file but would miss its note."""
        document = parse_document(file.text)
        if "]" not in document.body:
            return document  # no link, so the slow parse of the body is not needed
        source = file.path.as_posix()
        body = relink(document.body, lambda link: self._new_target(source, link))
        return document._replace(body=body)

    def _new_target(self, source: str, link: Link) -> str | None:
        """What a link in the file `source` must say from now on; None if it can stay as it is."""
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
        """The source file that a link leads to. An exact match wins over a similar name."""
        path = linked_path(source, link.target)
        for candidate in (path, f"{path}.md"):
            if candidate in self._destinations:
                return candidate
        return self._sources.find(source, link)

    def _new_wiki_target(self, note: str, link: Link, linked_note: str) -> str | None:
        """None if the link finds `linked_note`; else that note's name, or if need be its path."""
        if self._notes.find(note, link) == linked_note:
            return None
        name = stem(linked_note)
        if self._notes.find(note, link._replace(target=name)) == linked_note:
            return name
        return without_suffix(linked_note)


def _front_matter_name(file: SourceFile) -> str:
    name = parse_document(file.text).get("name")
    return name if isinstance(name, str) else ""
