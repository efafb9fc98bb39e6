"""Finding where citations stand in the code now."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.cited_paths import PathIndex, is_test_or_example, means
from repo_notes.drift.code_names import Grade, base_types, grade_in_file, split_name
from repo_notes.drift.name_search import Sighting, find_names
from repo_notes.drift.places import NoteCitations, recorded_name
from repo_notes.git import GitError
from repo_notes.notes.citations import Citation, looks_like_code
from repo_notes.notes.cites import UNCHECKED, Cites, Place, Presence
from repo_notes.notes.globs import is_glob

_MAX_HINTS = 20


class _NameToFind(NamedTuple):
    """A code name that the note at the path `note` cites, with what is known of it so far.

    `recorded` is the place that an earlier save stored for it, if any.
    """

    note: str
    citation: Citation
    recorded: Place | None
    near: Sighting  # the best among the files that the note itself points at
    is_set_beside: bool  # a file that its own line cites gives it a value, and `near` is that file

    @property
    def name(self) -> str:
        return self.citation.target.name

    @property
    def goal(self) -> Grade:
        """How good a match ends the search for this name: usually a definition.

        Any mention will do for a name that was recorded as only used, since a library's name has no
        definition to find.
        """
        if self.is_set_beside:
            return Grade.ASSIGNED
        if self.recorded and self.recorded.presence is Presence.USED:
            return Grade.MENTIONED
        return Grade.DEFINED


def locate(paths: PathIndex, notes: Mapping[str, NoteCitations]) -> dict[str, Cites]:
    """Search the code for each note's `wanted` citations, and return where they are now.

    `notes` and the result are keyed by the note's path. A citation that is not in the code is left
    out, and one that there was no time to look for gets the place `UNCHECKED`.
    """
    try:
        found = {note: _find_paths(paths, citations) for note, citations in notes.items()}
    except GitError:
        return {note: _all_unchecked(citations) for note, citations in notes.items()}

    names: list[_NameToFind] = []
    cited_files: set[str] = set()
    for note, citations in notes.items():
        names += _names_to_find(paths, note, citations, found[note])
        cited_files.update(_files_of(citations, found[note]))

    sightings, is_complete = find_names(paths.tree, _goals(names), cited_files)
    for name in names:
        place = _place_of_name(name, sightings) or _place_by_other_means(paths, name, sightings)
        if place:
            found[name.note][name.citation.text] = place
        elif not is_complete:
            found[name.note][name.citation.text] = UNCHECKED
    return found


def _all_unchecked(citations: NoteCitations) -> Cites:
    return {citation.text: UNCHECKED for citation in citations.wanted}


def _files_of(citations: NoteCitations, found: Cites) -> list[str]:
    """The code paths that a note's citations lead to, without repeats.

    Those in `found`, the places from this search, come before those that were recorded earlier.
    """
    places = [*found.values(), *citations.recorded.values()]
    return list(dict.fromkeys(place.path for place in places))


def _find_paths(paths: PathIndex, citations: NoteCitations) -> Cites:
    """The place of each of `citations.wanted` that is an existing file or folder, by its text."""
    found = {}
    for citation in citations.wanted:
        cited = citation.target.path
        if not cited or citation.target.is_pair:
            continue
        recorded = citations.recorded.get(citation.text)
        if not recorded or not recorded.path:
            path = _find_new_path(paths, cited, citations.on_line[citation.line])
        elif recorded_name(citation.text, recorded):
            continue
        else:
            path = _find_path_again(paths, cited, recorded.path)
        if path:
            found[citation.text] = Place(path)
    return found


def _find_new_path(paths: PathIndex, cited: str, on_line: list[Citation]) -> str:
    """The file or folder that a citation with no recorded place means; empty if there is none.

    Of several files with that ending, it is the one that defines most of the names cited `on_line`.
    """
    if "/" in cited or "." in cited:
        found = list(islice(paths.find(cited), _MAX_HINTS))
        if len(found) < 2 or is_glob(cited):
            return next(iter(found), "")
        names = [other.target.name for other in on_line if other.target.path != cited]
        return max(found, key=lambda path: _count_defined(paths.tree, path, names))
    # `Makefile` is a file, but `build` is first of all a word.
    files = (path for path in paths.find(cited) if not path.endswith("/"))
    return "" if cited.islower() else next(files, "")


def _count_defined(tree: Tree, path: str, names: list[str]) -> int:
    """How many of `names` the file at `path` defines."""
    grades = [grade_in_file(path, tree.text(path), name) for name in names[:_MAX_HINTS] if name]
    return grades.count(Grade.DEFINED)


def _find_path_again(paths: PathIndex, cited: str, old_path: str) -> str:
    """The file or folder that `cited` means now, or "". Its recorded `old_path` is preferred."""
    if means(cited, old_path) and paths.exists(old_path):
        return old_path
    for path in paths.find(cited):
        # A fixture called `setup.py` does not stand in for the one that was at the top.
        if cited != old_path or not is_test_or_example(path):
            return path
    return ""


def _names_to_find(
    paths: PathIndex, note: str, citations: NoteCitations, files: Cites
) -> Iterator[_NameToFind]:
    """Yield each of `citations.wanted` that may be a code name, with its best match so far.

    That match comes from the files that the note itself points at. `note` is the note's path, and
    `files` has the citations already found to be files or folders, which are skipped.
    """
    files_in_note = _files_of(citations, files)[:_MAX_HINTS]
    for citation in _one_for_each_text(citations.wanted):
        recorded = citations.recorded.get(citation.text)
        if recorded == UNCHECKED:
            recorded = None
        if citation.text in files or not _may_be_name(citation, recorded):
            continue
        recorded_path = citations.recorded_path(citation.text)
        hints = _files_cited_beside(paths, citation, citations, files)
        hints.sort(key=lambda path: path != recorded_path)
        near = _best_among(paths.tree, hints, citation.target.name)
        is_set_beside = near.grade == Grade.ASSIGNED and _may_be_field(recorded)
        if not is_set_beside and (recorded or not citation.target.is_pair):
            hints += [recorded_path, *files_in_note]
            near = _best_among(paths.tree, hints, citation.target.name)
        yield _NameToFind(note, citation, recorded, near, is_set_beside)


def _may_be_field(recorded: Place | None) -> bool:
    """Whether a name with this recorded place, if any, can be a field: it had no definition."""
    return recorded is None or recorded.presence in (Presence.ASSIGNED, Presence.USED)


def _one_for_each_text(citations: list[Citation]) -> list[Citation]:
    """One citation for each distinct text: the last that is marked as code, or else the last."""
    quoted_last = sorted(citations, key=lambda citation: citation.is_marked_as_code)
    by_text = {citation.text: citation for citation in quoted_last}
    return list(by_text.values())


def _may_be_name(citation: Citation, recorded: Place | None) -> bool:
    """Whether a citation may be a code name, and not only a path. A recorded place decides it."""
    if recorded:
        return bool(recorded_name(citation.text, recorded))
    target = citation.target
    if not target.name:
        return False
    # `Response.json` may be a member, but `config.json` is a file.
    return target.is_pair or not target.has_extension or target.name[0].isupper()


def _files_cited_beside(
    paths: PathIndex, citation: Citation, citations: NoteCitations, files: Cites
) -> list[str]:
    """The paths cited on the same line as `citation`, which are likely to have that name.

    For the citation `a.py::name`, only the files that `a.py` may mean. `files` has the note's
    citations that are already known to be files or folders.
    """
    neighbours = citations.on_line[citation.line][:_MAX_HINTS]
    if citation.target.is_pair:
        neighbours = [citation]
    found: list[str] = []
    for neighbour in neighbours:
        if neighbour.target.has_extension or neighbour.text in files:
            found += islice(paths.find(neighbour.target.path), _MAX_HINTS)
    return found


def _best_among(tree: Tree, files: list[str], name: str) -> Sighting:
    """The one of `files` that comes closest to defining `name`; the earliest wins a tie.

    The result has an empty path if none of them has the name.
    """
    best = Sighting()
    with suppress(GitError):  # the search of the whole tree will report it
        for path in dict.fromkeys(files):
            grade = grade_in_file(path, tree.text(path), name)
            if grade > best.grade:
                best = Sighting(grade, path)
            if grade == Grade.DEFINED:
                break
    return best


def _goals(names: list[_NameToFind]) -> dict[str, Grade]:
    """The names to search the whole checkout for, each with the grade of match that is enough.

    A name that is matched well enough in the files that its note points at is left out. For
    `Store.save`, `Store` and `save` are also searched for separately.
    """
    goals: dict[str, Grade] = {}
    for name in names:
        if name.near.grade >= name.goal:
            continue
        parts = [part.decode() for part in split_name(name.name) if part is not None]
        for text in (name.name, *parts):
            goals[text] = max(goals.get(text, Grade.ABSENT), name.goal)
    return goals


def _place_of_name(name: _NameToFind, sightings: Mapping[str, Sighting]) -> Place | None:
    """Choose the place to record for a cited name; None if the code has no convincing match.

    There are two candidates: `name.near`, the best of the files that the note itself cites, and
    the best file of the whole checkout, which `sightings` gives by name. A field in the file that
    the line cites wins, and then a definition in either. With none, a use in a cited file beats a
    use elsewhere.
    """
    near = name.near
    if name.is_set_beside:
        return Place(near.path, Presence.ASSIGNED)
    far = sightings.get(name.name, near)
    # `a.py::name` is looked for outside `a.py` only once it has been recorded and has left.
    if name.citation.target.is_pair and (near.grade or not name.recorded):
        far = near
    if max(near.grade, far.grade) < _grade_needed(name):
        return None
    best = near
    if far.grade > near.grade and (far.grade == Grade.DEFINED or near.grade < Grade.USED):
        best = far
    if best.grade == Grade.DEFINED:
        return Place(best.path)
    return Place(best.path, Presence.USED)


def _grade_needed(name: _NameToFind) -> Grade:
    """The least that a file must do with a name, such as use it, for the name to count as found.

    The more a citation looks like an ordinary word, the more is needed: a comment is enough for
    `rotate_key` in backticks, but not for `rotate`.
    """
    if name.recorded:
        return Grade.MENTIONED
    citation = name.citation
    if citation.target.has_extension and not citation.target.is_pair:
        return Grade.DEFINED
    if citation.is_marked_as_code:
        is_plain_word = name.name.isalpha() and name.name.islower() and not citation.is_claim
        return Grade.USED if is_plain_word else Grade.MENTIONED
    return Grade.USED if "_" in name.name else Grade.ASSIGNED


def _place_by_other_means(
    paths: PathIndex, name: _NameToFind, sightings: Mapping[str, Sighting]
) -> Place | None:
    """A fallback place for a name that was not found in any one file; None if there is none.

    A new name of one part may be a folder or a file. For `Store.save` it is a file with `save`, if
    that can belong to `Store`. `sightings` has the best match in the whole checkout, by name.
    """
    target = name.citation.target
    if target.is_pair or target.has_extension:
        return None
    owner, member = split_name(name.name)
    if owner is None:
        if name.recorded or not target.path:
            return None
        path = next(paths.find(target.path), "")
        return Place(path) if path else None
    of_member = sightings.get(member.decode(), Sighting())
    of_owner = sightings.get(owner.decode(), Sighting())
    if of_member.grade >= Grade.USED and _belongs_to_owner(paths.tree, name, of_owner, of_member):
        return Place(of_member.path, Presence.MEMBER)
    return None


def _belongs_to_owner(
    tree: Tree, name: _NameToFind, of_owner: Sighting, of_member: Sighting
) -> bool:
    """Whether to accept a name such as `Store.save`, although no one file has both parts.

    `of_owner` is the best match for `Store`, and `of_member` that for `save`. A class must inherit
    from a type in the member's file. For a variable, the member must look like code. A name that
    was recorded this way before is accepted again.
    """
    if name.recorded and name.recorded.presence is Presence.MEMBER:
        return True
    parts = split_name(name.name)
    owner = (parts.owner or b"").decode()
    if not owner[0].isupper():  # a variable, whose type cannot be told from the text
        is_gone = name.recorded and of_owner.grade == Grade.ABSENT
        return not is_gone and looks_like_code(parts.member.decode())
    with suppress(GitError):  # a class, which may inherit the member
        for base in base_types(tree.text(of_owner.path), owner):
            if grade_in_file(of_member.path, tree.text(of_member.path), base) == Grade.DEFINED:
                return True
    return False
