"""Which lines of the notes the code has made untrue, and which notes speak of some code."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift import code_names
from repo_notes.drift.cited import (
    UNCHECKED,
    USED_IN,
    NoteCitations,
    is_about,
    is_in_place,
    name_of,
    path_of,
    tied_lines,
)
from repo_notes.drift.cited_paths import Paths
from repo_notes.notes.citations import read_citations, read_target
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.note import Note

# The other modules of checkout/ are imported where needed: a load with nothing broken needs none.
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
    """The findings of each note that has any. Starts no git while every citation is in place."""
    tree = Tree(checkout)
    drifting = {note.path: note for note in _drifting(notes)}
    queries = {path: query for path, note in drifting.items() if (query := _suspects(tree, note))}
    if not queries:
        return {}
    from repo_notes.drift.code_history import History, Loss
    from repo_notes.drift.locating import locate

    paths = Paths(tree)
    found = locate(paths, queries)
    misses = [(path, miss) for path in queries for miss in _misses(queries[path], found[path])]
    losses = {}
    for path, miss in misses:
        if miss.state == BROKEN:
            place, verified = queries[path].cites[miss.cite], drifting[path].verified
            losses[path, miss.cite] = Loss(path_of(place), name_of(miss.cite, place), verified)
    history = History(tree, set(losses.values()))
    held = history.once_held()
    moves = history.moves({loss for loss in held if held[loss] and not loss.name})
    findings: dict[str, list[Finding]] = {}
    for path, miss in misses:
        loss = losses.get((path, miss.cite))
        if loss and not held.get(loss):
            miss = miss._replace(state=ELSEWHERE if loss in held else UNSURE, moved_to=None)
        elif loss and not loss.name:
            now = moves.get(loss.path, "")
            miss = miss._replace(moved_to=now if now and paths.exists(now) else None)
        elif loss and miss.moved_to and moves.get(loss.path) == miss.moved_to:
            continue  # the name went along with its file, whose own mark says so
        elif loss and miss.moved_to and history.was_defined_in(loss, miss.moved_to):
            miss = miss._replace(moved_to=None)
        findings.setdefault(path, []).append(miss)
    return findings


def _drifting(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if note.cites and not kind_of(note.path).is_history]


def _suspects(tree: Tree, note: Note) -> NoteCitations | None:
    """The citations that fail the quick check, if there are any."""
    cites = {cite: p for cite, p in note.cites.items() if p == UNCHECKED or is_relative(path_of(p))}
    missed = {cite for cite, place in cites.items() if not is_in_place(tree, cite, place)}
    # A file may import what it once defined, which matters where a line names both.
    files = {place for cite, place in cites.items() if not name_of(cite, place)}
    undefined = {
        cite
        for cite, place in cites.items()
        if place in files
        and (name := name_of(cite, place))
        and code_names.grade(place, tree.text_on_disk(place), name) < code_names.DEFINED
    }
    query = NoteCitations(read_citations(note.outline) if missed or undefined else [], cites)
    missed.update(cite for cite in undefined if tied_lines(query, cite, ""))
    in_text = {cite for cite in cites if cite in missed and cite in query.lines_of}
    # What a save could not find in time waits for the next save, or every load would be slow.
    query.wanted = [c for c in query.wanted if c.text in in_text and cites[c.text] != UNCHECKED]
    return query if in_text else None


def _misses(query: NoteCitations, found: dict[str, str]) -> Iterable[Finding]:
    wanted = {citation.text for citation in query.wanted}
    for cite, lines in query.lines_of.items():
        place, now = query.cites.get(cite, ""), found.get(cite, "")
        if UNCHECKED in (place, now):
            yield Finding(cite, UNSURE, None, lines)
        elif cite not in wanted:
            continue
        elif not now:
            yield Finding(cite, BROKEN, None, lines)
        elif tied := tied_lines(query, cite, now):
            is_leftover = now.startswith(USED_IN) and not place.startswith(USED_IN)
            yield Finding(cite, BROKEN, None if is_leftover else path_of(now), tied)


def changed_files(checkout: Checkout, notes: Iterable[Note]) -> dict[str, list[str]]:
    """The cited files that differ from what they were when each note was verified."""
    from repo_notes.drift.changed_files import Baseline, changed_since

    baselines: dict[str, set[Baseline]] = {}
    for note in _drifting(notes) if checkout.is_git else ():
        text, verified, updated = note.outline.text(), note.verified, note.updated
        paths = (path_of(p) for cite, p in note.cites.items() if cite in text and is_about(cite, p))
        files = (path for path in paths if is_relative(path) and not path.endswith("/"))
        baselines[note.path] = {Baseline(path, verified, updated) for path in files if verified}
    changed = changed_since(Tree(checkout), {base for some in baselines.values() for base in some})
    files_of = {note: sorted(b.path for b in some & changed) for note, some in baselines.items()}
    return {note: files for note, files in files_of.items() if files}


def citing_notes(
    checkout: Checkout, here: Path, topic: str, citations: Iterable[tuple[str, str, str]]
) -> dict[str, list[str]]:
    """The notes that cite the code path `topic`, best first, and by which citations."""
    from repo_notes.drift.relevance import bearing_on_path, path_on_disk, paths_like

    tree, topic = Tree(checkout), topic.strip()
    on_disk, target = path_on_disk(tree, here, topic), read_target(topic)
    if not on_disk and (" " in topic or not (target.has_extension or "/" in target.path)):
        return {}
    rows = list(citations)
    paths = [on_disk] if on_disk else paths_like(tree, target.path, (row[2] for row in rows))
    found: dict[str, dict[str, float]] = {}
    for note, cite, place in rows if paths else ():
        if bearing := max(bearing_on_path(cite, place, path) for path in paths):
            found.setdefault(note, {})[cite] = bearing
    ranked = sorted(found, key=lambda note: (-max(found[note].values()), -len(found[note]), note))
    return {note: list(found[note]) for note in ranked}


def lines_citing(note: Note, cites: Collection[str]) -> list[int]:
    return sorted({c.line for c in read_citations(note.outline) if c.text in cites})


def touched_lines(work: Work, notes: Iterable[Note]) -> list[tuple[str, int]]:
    """The lines that cite what `work` changed. The likeliest to be false come first."""
    from repo_notes.drift.relevance import Diff

    diff = Diff(work)
    touched: list[tuple[int, str, int]] = []
    for note in _drifting(notes):
        bearings = {cite: b for cite, p in note.cites.items() if (b := diff.bearing(cite, p))}
        citations = read_citations(note.outline) if bearings else []
        touched += [(-bearings[c.text], note.path, c.line) for c in citations if c.text in bearings]
    return list(dict.fromkeys((path, line) for _, path, line in sorted(touched)))
