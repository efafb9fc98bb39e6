"""What a save records about the code that its notes cite."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.drift.cited import UNCHECKED, NoteCitations, is_in_place, path_of, tied_lines
from repo_notes.drift.cited_paths import Paths, clean_path
from repo_notes.drift.locating import locate
from repo_notes.notes.citations import Citation, Target, read_citations
from repo_notes.notes.outline import Outline


class Recording(NamedTuple):
    outline: Outline
    cites: dict[str, str]  # as recorded before
    kept_lines: frozenset[str]  # the lines that this save did not rewrite


class Recorded(NamedTuple):
    cites: dict[str, str]
    unknown: list[str]  # on a new line, and like code, but not in the checkout
    unchecked: list[str]


def record_citations(
    checkout: Checkout, notes: Mapping[str, Recording], at: str | None = None
) -> dict[str, Recorded]:
    """Find each note's citations in the work tree, or in the commit `at`."""
    tree = Tree(checkout, at, patience=max(1, len(notes) / 5))
    citations = {path: read_citations(note.outline) for path, note in notes.items()}
    queries = {
        p: NoteCitations(_unsettled(tree, n, citations[p]), n.cites) for p, n in notes.items()
    }
    found = locate(Paths(tree), queries)
    recorded = {p: _recorded(tree, note, queries[p], found[p]) for p, note in notes.items()}
    return {p: _with_settled(recorded[p], citations[p], queries[p]) for p in notes}


def _unsettled(tree: Tree, note: Recording, citations: list[Citation]) -> list[Citation]:
    """In a large tree, a kept line is looked up again only if what it recorded is out of place."""
    if not (tree.is_large and note.cites):
        return citations
    lines = {
        c.line
        for c in citations
        if note.outline.lines[c.line] not in note.kept_lines
        or (c.text in note.cites and not is_in_place(tree, c.text, note.cites[c.text]))
    }
    return [citation for citation in citations if citation.line in lines]


def _with_settled(recorded: Recorded, citations: list[Citation], query: NoteCitations) -> Recorded:
    settled = {c.text for c in citations if c.line not in query.on_line} & query.cites.keys()
    places = {**{cite: query.cites[cite] for cite in settled}, **recorded.cites}
    return recorded._replace(cites={c.text: places[c.text] for c in citations if c.text in places})


def _recorded(tree: Tree, note: Recording, query: NoteCitations, found: dict[str, str]) -> Recorded:
    kept = {number for number, line in enumerate(note.outline.lines) if line in note.kept_lines}
    on_kept_line = {citation.text for citation in query.wanted if citation.line in kept}
    cites: dict[str, str] = {}
    for citation in query.wanted:
        cite = citation.text
        before, now = note.cites.get(cite, ""), found.get(cite, "")
        if now == UNCHECKED and (path_of(before) or not citation.is_quoted):
            now = before
        elif path_of(before) and cite in on_kept_line:
            now = before if not now or kept.intersection(tied_lines(query, cite, now)) else now
        if now:
            cites.setdefault(cite, now)
    endings = {cite.rpartition(" ")[2] for cite in cites}  # of a path with a space in it
    unknown = [
        citation.text
        for citation in query.wanted
        if citation.is_claim
        and citation.line not in kept
        and citation.text not in found
        and citation.text not in endings
        and not (citation.target.path and _is_ignored_file(tree, citation.target))
    ]
    unchecked = [cite for cite in cites if found.get(cite) == UNCHECKED]
    return Recorded(cites, list(dict.fromkeys(unknown)), unchecked)


def _is_ignored_file(tree: Tree, target: Target) -> bool:
    """Build output and local settings are real, but differ from one machine to the next."""
    return not target.is_pair and tree.is_on_disk(clean_path(target.path))
