"""Which lines of the notes the code has made untrue, and which notes speak of some code."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from repo_notes.checkout.paths import Paths, is_glob, means
from repo_notes.checkout.places import (
    UNCHECKED,
    Query,
    is_in_place,
    locate,
    name_of,
    path_of,
    tied_lines,
)
from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.notes.citations import read_citations, read_target
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.note import Note

if TYPE_CHECKING:
    from repo_notes.checkout.work import Work

BROKEN, ELSEWHERE, UNSURE = "broken", "elsewhere", "unchecked"


class Finding(NamedTuple):
    cite: str
    state: str
    moved_to: str | None
    lines: list[int]

    @property
    def label(self) -> str:
        if self.state == BROKEN:
            fate = f"moved to {self.moved_to}" if self.moved_to else "is gone"
            return f"broken: `{self.cite}` {fate}"
        return f"{'not on this branch' if self.state == ELSEWHERE else 'unchecked'}: `{self.cite}`"


def check_notes(checkout: Checkout, notes: Iterable[Note]) -> dict[str, list[Finding]]:
    """The findings of each note that has any."""
    tree = Tree(checkout)
    drifting = {note.path: note for note in _drifting(notes)}
    queries = {path: query for path, note in drifting.items() if (query := _suspects(tree, note))}
    if not queries:
        return {}
    from repo_notes.checkout.history import History, Loss

    found = locate(tree, queries)
    findings: dict[str, list[Finding]] = {}
    losses: dict[tuple[str, str], Loss] = {}
    for path, query in queries.items():
        for cite in dict.fromkeys(citation.text for citation in query.wanted):
            place, now = query.cites[cite], found[path].get(cite, "")
            lines = sorted({citation.line for citation in query.wanted if citation.text == cite})
            if now == UNCHECKED or (place == UNCHECKED and not now):
                findings.setdefault(path, []).append(Finding(cite, UNSURE, None, lines))
            elif lines := (tied_lines(query, cite, now) if now else lines):
                findings.setdefault(path, []).append(
                    Finding(cite, BROKEN, path_of(now) or None, lines)
                )
                verified = drifting[path].verified
                losses[path, cite] = Loss(path_of(place), name_of(cite, place), verified)
    history = History(tree, set(losses.values()))
    held = history.once_held()
    moves = history.moves({loss for loss in held if held[loss] and not loss.name})
    paths = Paths(tree)

    def judged(finding: Finding, loss: Loss | None) -> Finding:
        if loss is None:
            return finding
        if not held.get(loss):
            return finding._replace(state=ELSEWHERE if loss in held else UNSURE, moved_to=None)
        if loss.name:
            return finding
        moved_to = moves.get(loss.path, "")
        return finding._replace(moved_to=moved_to if paths.exists(moved_to) else None)

    return {p: [judged(f, losses.get((p, f.cite))) for f in fs] for p, fs in findings.items()}


def _drifting(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.cites and not kind_of(note.path).is_history]


def _suspects(tree: Tree, note: Note) -> Query | None:
    cites = {cite: p for cite, p in note.cites.items() if p == UNCHECKED or is_relative(path_of(p))}
    missed = {cite for cite, place in cites.items() if not is_in_place(tree, cite, place)}
    citations = read_citations(note.outline) if missed else []
    wanted = [citation for citation in citations if citation.text in missed]
    return Query(wanted, citations, cites) if wanted else None


def changed_files(checkout: Checkout, notes: Iterable[Note]) -> dict[str, list[str]]:
    """The cited files that differ from what they were when each note was verified."""
    tree = Tree(checkout)
    asked = [
        (note.path, path, f"{note.verified}:{path}")
        for note in _drifting(notes)
        if note.verified and checkout.is_git
        for path in dict.fromkeys(map(path_of, note.cites.values()))
        if is_relative(path) and not path.endswith("/")
    ]
    changed: dict[str, list[str]] = {}
    for (note, path, _), text in zip(asked, tree.objects([name for _, _, name in asked])):
        if text is not None and text != tree.text_on_disk(path):
            changed.setdefault(note, []).append(path)
    return changed


def citing_notes(
    checkout: Checkout, here: Path, topic: str, citations: Iterable[tuple[str, str, str]]
) -> dict[str, list[str]]:
    """The notes that cite the code path `topic`, best first, and by which citations."""
    cited = read_target(topic).path
    spelled = os.path.relpath(here / cited, checkout.top).replace(os.sep, "/")
    found: dict[str, list[str]] = {}
    for note, cite, place in citations if cited else ():
        path = path_of(place)
        if path == spelled or (is_glob(cite) and means(cite, spelled)) or means(cited, path):
            found.setdefault(note, []).append(cite)
    return found


def lines_citing(note: Note, cites: Collection[str]) -> list[int]:
    return sorted({c.line for c in read_citations(note.outline) if c.text in cites})


def touched_lines(work: Work, notes: Iterable[Note]) -> dict[str, list[int]]:
    """The lines that cite what `work` changed, those most likely to have gone false first."""
    files = {*work.files, *work.uncommitted}
    touched = {
        note.path: lines_citing(note, [c for c, p in note.cites.items() if path_of(p) in files])
        for note in _drifting(notes)
    }
    return {path: lines for path, lines in touched.items() if lines}
