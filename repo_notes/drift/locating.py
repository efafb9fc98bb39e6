"""Where citations stand in the code now. The names of all notes share one pass over it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift import code_names
from repo_notes.drift.cited import MEMBER_IN, UNCHECKED, USED_IN, NoteCitations, name_of, path_of
from repo_notes.drift.cited_paths import Paths, is_aside, means
from repo_notes.drift.code_names import ASSIGNED, DEFINED, MENTIONED, USED, Sighting
from repo_notes.git import GitError
from repo_notes.notes.citations import Citation, looks_like_code

_MAX_HINTS = 20


class _Search(NamedTuple):
    """A name to find for one note."""

    note: str
    citation: Citation
    recorded: str
    near: Sighting  # the best among the files that the note points at

    @property
    def name(self) -> str:
        return self.citation.target.name

    @property
    def enough(self) -> int:
        """What had no definition when it was recorded is not searched for one again."""
        return MENTIONED if self.recorded.startswith(USED_IN) else DEFINED


def locate(paths: Paths, queries: Mapping[str, NoteCitations]) -> dict[str, dict[str, str]]:
    """For each note, the place of each wanted citation that exists or could not be checked."""
    try:
        found = {note: _find_paths(paths, query) for note, query in queries.items()}
    except GitError:
        return {note: {c.text: UNCHECKED for c in q.wanted} for note, q in queries.items()}
    searches = [s for note in queries for s in _searches(paths, note, queries[note], found[note])]
    goals: dict[str, int] = {}
    for search in (search for search in searches if search.near.grade < search.enough):
        for name in {search.name, *(part.decode() for part in code_names.parts_of(search.name))}:
            goals[name] = max(goals.get(name, 0), search.enough)
    places = {p for note in queries for p in (*found[note].values(), *queries[note].cites.values())}
    sightings, is_complete = code_names.find_names(paths.tree, goals, map(path_of, places))
    for search in searches:
        place = _place(search, sightings) or _by_other_means(paths, search, sightings)
        if place or not is_complete:
            found[search.note][search.citation.text] = place or UNCHECKED
    return found


def _find_paths(paths: Paths, query: NoteCitations) -> dict[str, str]:
    plain = (citation for citation in query.wanted if not citation.target.is_pair)
    found = {c.text: _find_path(paths, c, query.cites.get(c.text, "")) for c in plain}
    return {cite: place for cite, place in found.items() if place}


def _find_path(paths: Paths, citation: Citation, recorded: str) -> str:
    path, old = citation.target.path, path_of(recorded)
    if not path or (old and name_of(citation.text, recorded)):
        return ""
    if old:
        if means(path, old) and paths.exists(old):
            return old
        # A fixture does not stand in for the `setup.py` that was at the top.
        return next((p for p in paths.find(path) if path != old or not is_aside(p)), "")
    if "/" in path or "." in path:
        return next(paths.find(path), "")
    # `Makefile` is a file, but `build` is first of all a word.
    files = (place for place in paths.find(path) if not place.endswith("/"))
    return "" if path.islower() else next(files, "")


def _searches(
    paths: Paths, note: str, query: NoteCitations, files: dict[str, str]
) -> Iterator[_Search]:
    in_note = [*dict.fromkeys(map(path_of, (*files.values(), *query.cites.values())))][:_MAX_HINTS]
    for citation in {c.text: c for c in sorted(query.wanted, key=lambda c: c.is_quoted)}.values():
        cite, target = citation.text, citation.target
        recorded = query.cites.get(cite, "").replace(UNCHECKED, "")
        if cite in files or not (name_of(cite, recorded) if recorded else _may_be_name(citation)):
            continue
        beside = [citation] if target.is_pair else query.on_line[citation.line][:_MAX_HINTS]
        cited = [c.target.path for c in beside if c.target.has_extension or c.text in files]
        hints = [place for path in cited for place in islice(paths.find(path), _MAX_HINTS)]
        hints.sort(key=lambda path: path != path_of(recorded))
        if recorded or not target.is_pair:
            hints += [path_of(recorded), *in_note]
        yield _Search(note, citation, recorded, _best_of(paths.tree, hints, target.name))


def _may_be_name(citation: Citation) -> bool:
    """`Response.json` may be a member, but `config.json` is a file."""
    target = citation.target
    return bool(target.name) and (
        target.is_pair or not target.has_extension or target.name[0].isupper()
    )


def _best_of(tree: Tree, hints: list[str], name: str) -> Sighting:
    best = Sighting()
    with suppress(GitError):  # the search of the whole tree will report it
        for path in dict.fromkeys(hints):
            seen = code_names.grade(path, tree.text(path), name)
            best = Sighting(seen, path) if seen > best.grade else best
            if seen == DEFINED:
                break
    return best


def _place(search: _Search, sightings: Mapping[str, Sighting]) -> str:
    """A definition wins, and else a use in a file that the note points at."""
    best, far = search.near, sightings.get(search.name, search.near)
    is_bound = search.citation.target.is_pair and (best.grade or not search.recorded)
    if not is_bound and far.grade > best.grade and (far.grade == DEFINED or best.grade < USED):
        best = far
    needed = MENTIONED if search.recorded else _grade_needed(search.citation)
    if max(best.grade, 0 if is_bound else far.grade) < needed:
        return ""
    return best.path if best.grade == DEFINED else USED_IN + best.path


def _grade_needed(citation: Citation) -> int:
    """The less that a citation looks like code, the more the code must prove it."""
    name = citation.target.name
    if citation.target.has_extension and not citation.target.is_pair:
        return DEFINED
    if citation.is_quoted:
        return USED if name.isalpha() and name.islower() and not citation.is_claim else MENTIONED
    return USED if "_" in name else ASSIGNED


def _by_other_means(paths: Paths, search: _Search, sightings: Mapping[str, Sighting]) -> str:
    """A member that its owner inherits or that hangs on a variable, or a word that is a folder."""
    target = search.citation.target
    member, *owners = (part.decode() for part in code_names.parts_of(search.name))
    if target.is_pair or target.has_extension:
        return ""
    if not owners:
        return next(paths.find(target.path), "") if target.path and not search.recorded else ""
    found, owner = sightings.get(member, Sighting()), sightings.get(owners[0], Sighting())
    if found.grade < USED:
        return ""
    if search.recorded.startswith(MEMBER_IN):
        return MEMBER_IN + found.path
    if not owners[0][0].isupper():
        is_known = owner.grade or not search.recorded
        return MEMBER_IN + found.path if is_known and looks_like_code(member) else ""
    with suppress(GitError):
        for base in code_names.bases_of(paths.tree.text(owner.path), owners[0]):
            if code_names.grade(found.path, paths.tree.text(found.path), base) == DEFINED:
                return MEMBER_IN + found.path
    return ""
