"""Where citations stand in the code now, and how that compares with what was recorded."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from repo_notes.checkout import names
from repo_notes.checkout.names import ABSENT, ASSIGNED, DEFINED, USED, Sighting
from repo_notes.checkout.paths import Paths, is_exact, means
from repo_notes.checkout.trees import Tree
from repo_notes.git import GitError
from repo_notes.notes.citations import Citation, Target, looks_like_code, read_target

UNCHECKED = "(unchecked)"
USED_IN = "used in "  # before the file of a name that has no definition in the repo


class Query(NamedTuple):
    """The citations of one note to look for, beside all that it cites and what was recorded."""

    wanted: list[Citation]
    citations: list[Citation]
    cites: Mapping[str, str]


def path_of(place: str) -> str:
    """The file or folder in a recorded place; empty when there is none."""
    return "" if place == UNCHECKED else place.removeprefix(USED_IN)


def name_of(cite: str, place: str) -> str:
    """The name that was recorded; empty when the citation turned out to be a path."""
    target = read_target(cite)
    is_path = not target.is_pair and place == path_of(place) and means(target.path, place)
    return "" if is_path else target.name


def is_in_place(tree: Tree, cite: str, place: str) -> bool:
    """The quick check, which starts no git."""
    path, name = path_of(place), name_of(cite, place)
    if not (path and name):
        return bool(path) and tree.is_on_disk(path)
    text = tree.text_on_disk(path)
    return names.holds(path, text, name) and (bool(text) or tree.is_on_disk(path))


def tied_lines(query: Query, cite: str, now: str) -> list[int]:
    """The lines that still put `cite` at its recorded place, although it is `now` at another."""
    place = query.cites[cite]
    old, new = path_of(place), path_of(now)
    lines = sorted({citation.line for citation in query.citations if citation.text == cite})
    if old == new:
        return []
    if not name_of(cite, place):
        return lines if is_exact(read_target(cite).path, place) else []
    paths = [c for c in query.citations if c.line in lines and query.cites.get(c.text) == old]
    tying = {c.line for c in paths if means(c.target.path, old)}
    return sorted(tying - {c.line for c in paths if means(c.target.path, new)})


def locate(tree: Tree, queries: Mapping[str, Query]) -> dict[str, dict[str, str]]:
    """For each note, the place of each wanted citation that exists or could not be checked."""
    paths = Paths(tree)
    found: dict[str, dict[str, str]] = {}
    pending: list[tuple[str, Citation, Sighting]] = []
    for note, query in queries.items():
        files = {c.text: _find_path(paths, c.target, query.cites.get(c.text)) for c in query.wanted}
        places = found[note] = {}
        known = {**query.cites, **{cite: path for cite, path in files.items() if path}}
        for citation in _one_of_each(query.wanted):
            cite, target = citation.text, citation.target
            if files[cite] and not target.is_pair:
                places[cite] = files[cite]
            elif target.name:
                pending.append((note, citation, _nearby(tree, citation, query, known)))
    unsettled = {c.target.name for _, c, near in pending if near.grade < DEFINED}
    sightings, is_complete = names.find_names(tree, unsettled)
    for note, citation, near in pending:
        far = sightings.get(citation.target.name, near)
        best = far if near.grade < USED or far.grade == DEFINED > near.grade else near
        best = near if near.grade >= best.grade else best
        was_recorded = bool(path_of(queries[note].cites.get(citation.text, "")))
        if best.grade >= (ABSENT + 1 if was_recorded else _grade_needed(citation)):
            found[note][citation.text] = ("" if best.grade == DEFINED else USED_IN) + best.path
        elif not is_complete:
            found[note][citation.text] = UNCHECKED
    return found


def _one_of_each(citations: Iterable[Citation]) -> Iterable[Citation]:
    return {c.text: c for c in sorted(citations, key=lambda c: c.is_quoted)}.values()


def _find_path(paths: Paths, target: Target, recorded: str | None) -> str:
    path = target.path
    if not path or (recorded and recorded.startswith(USED_IN)):
        return ""
    if recorded and means(path, recorded) and paths.exists(recorded):
        return recorded
    if "/" in path or "." in path:
        return next(paths.find(path), "")
    # `Makefile` is a file, but `build` is a word, whatever is called so.
    files = (place for place in paths.find(path) if not place.endswith("/"))
    return "" if path.islower() else next(files, "")


def _nearby(tree: Tree, citation: Citation, query: Query, known: Mapping[str, str]) -> Sighting:
    """The best of the files that the note points at: several may define the same name."""
    beside = [c.text for c in query.citations if c.line == citation.line and c.target.path]
    places = [known.get(cite, "") for cite in (*beside, citation.text, *known)]
    listed = (path for path in dict.fromkeys(map(path_of, places)) if path in tree.listing)
    best = Sighting()
    try:
        for path in islice(listed, 20):
            seen = names.grade(path, tree.text(path), citation.target.name)
            best = Sighting(seen, path) if seen > best.grade else best
            if seen == DEFINED:
                break
    except GitError:
        pass  # the search of the whole tree will report it
    return best


def _grade_needed(citation: Citation) -> int:
    """The less that a citation looks like code, the more the code must prove it."""
    name = citation.target.name
    if citation.is_claim or "_" in name:
        return ABSENT + 1
    if citation.is_quoted:
        return USED
    return USED if name[0].islower() and looks_like_code(name) else ASSIGNED
