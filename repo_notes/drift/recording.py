"""Recording, at a save, where in the code each of a note's citations is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.drift.cited_paths import PathIndex, clean_cited_path
from repo_notes.drift.locating import locate
from repo_notes.drift.places import NoteCitations, is_in_place
from repo_notes.notes.citations import Citation, Target, read_citations
from repo_notes.notes.cites import UNCHECKED, Cites, Place
from repo_notes.notes.outline import Outline

_NOTES_PER_TIME_LIMIT = 5  # a save of more notes gets more time


class NoteToRecord(NamedTuple):
    """A note that is being saved: its new body, its old places, and which lines are unchanged.

    A citation on an unchanged line keeps its old place even if that is gone, so it stays broken.
    """

    outline: Outline
    cites: Cites  # as recorded by earlier saves
    kept_lines: frozenset[str]  # the text of each line that this save did not rewrite

    def is_kept(self, line: int) -> bool:
        """Whether this save left the text of line number `line` as it was."""
        return self.outline.lines[line] in self.kept_lines


class Recorded(NamedTuple):
    """The places to store for one note's citations, and the citations that were not found."""

    cites: Cites
    unknown: list[str]  # on a new line and shaped like code, but not in the checkout
    unchecked: list[str]  # there was no time to look for these


def record_citations(
    checkout: Checkout, notes: Mapping[str, NoteToRecord], at: str | None = None
) -> dict[str, Recorded]:
    """Find each note's citations in the work tree, or in the commit `at`. Nothing is written.

    The result has the places to store in front matter, and what was not found. It and `notes` are
    keyed by the note's path.
    """
    tree = Tree(checkout, at, patience=max(1, len(notes) / _NOTES_PER_TIME_LIMIT))
    citations = {path: read_citations(note.outline) for path, note in notes.items()}
    searched = {}
    for path, note in notes.items():
        searched[path] = NoteCitations(_worth_searching(tree, note, citations[path]), note.cites)
    found = locate(PathIndex(tree), searched)

    recorded = {}
    for path, note in notes.items():
        cites = _places_to_record(note, searched[path], found[path])
        recorded[path] = Recorded(
            cites=_with_unsearched(cites, citations[path], searched[path]),
            unknown=_unknown(tree, note, searched[path], found[path], cites),
            unchecked=[cite for cite in cites if found[path].get(cite) == UNCHECKED],
        )
    return recorded


def _worth_searching(tree: Tree, note: NoteToRecord, citations: list[Citation]) -> list[Citation]:
    """Which of the note's `citations` to look for in the code: usually all of them.

    In a large checkout, a line is skipped if this save did not change it and its citations are
    still at their recorded places.
    """
    if not (tree.is_large and note.cites):
        return citations
    lines = set()
    for citation in citations:
        place = note.cites.get(citation.text)
        is_new = not note.is_kept(citation.line)
        if is_new or (place and not is_in_place(tree, citation.text, place)):
            lines.add(citation.line)
    return [citation for citation in citations if citation.line in lines]


def _places_to_record(note: NoteToRecord, searched: NoteCitations, found: Cites) -> Cites:
    """The place to store for each of `searched.wanted`, by the citation's text.

    It is the one that the search `found`, unless the earlier place has to be kept. A citation with
    no place is left out.
    """
    cites: Cites = {}
    for citation in searched.wanted:
        place = found.get(citation.text)
        if _keeps_old_place(note, searched, citation, place):
            place = note.cites.get(citation.text)
        if place:
            cites.setdefault(citation.text, place)
    return cites


def _keeps_old_place(
    note: NoteToRecord, searched: NoteCitations, citation: Citation, now: Place | None
) -> bool:
    """Whether to keep what was recorded for a citation, and not store the search's result `now`.

    `now` is None if it was not found. The old place stays if time ran out, or if the change breaks
    a line that this save did not rewrite. A new word that is not marked as code stays unrecorded if
    time ran out.
    """
    cite = citation.text
    was_found_before = bool(searched.recorded_path(cite))
    if now == UNCHECKED:
        return was_found_before or not citation.is_marked_as_code
    if not was_found_before:
        return False
    # A broken line stays broken until it is rewritten, so it must keep its old place.
    broken_lines = searched.lines_made_wrong(cite, now) if now else searched.lines_of[cite]
    return any(note.is_kept(line) for line in broken_lines)


def _with_unsearched(cites: Cites, citations: list[Citation], searched: NoteCitations) -> Cites:
    """The new places in `cites`, plus the old places of citations on lines that were not searched.

    `citations` is all of the note's, and gives the result its order.
    """
    skipped = {citation.text for citation in citations if citation.line not in searched.on_line}
    merged = {}
    for citation in citations:
        cite = citation.text
        if cite in cites:
            merged[cite] = cites[cite]
        elif cite in skipped and cite in searched.recorded:
            merged[cite] = searched.recorded[cite]
    return merged


def _unknown(
    tree: Tree, note: NoteToRecord, searched: NoteCitations, found: Cites, cites: Cites
) -> list[str]:
    """The citations on new lines that are plainly code but do not exist, so are likely misspelled.

    `found` has the places that the search found, and `cites` those that will be stored.
    """
    # `my docs/a.md` is also read as `docs/a.md`, which is not a mistake of the writer's.
    endings = {cite.rpartition(" ")[2] for cite in cites}
    unknown = []
    for citation in searched.wanted:
        if not citation.is_claim or note.is_kept(citation.line):
            continue
        if citation.text in found or citation.text in endings:
            continue
        if not _is_ignored_file(tree, citation.target):
            unknown.append(citation.text)
    return list(dict.fromkeys(unknown))


def _is_ignored_file(tree: Tree, target: Target) -> bool:
    """Whether a cited path that the search did not find is on disk anyway, as build output is."""
    if not target.path or target.is_pair:
        return False
    return tree.is_on_disk(clean_cited_path(target.path))
