"""From the code to the notes: which notes cite a path."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift.cited_paths import PathIndex, means
from repo_notes.drift.places import is_about_its_file, recorded_name
from repo_notes.notes.citations import read_citations, read_target
from repo_notes.notes.cites import Place, RecordedCitation
from repo_notes.notes.globs import is_glob
from repo_notes.notes.note import Note

_MAX_PATHS = 50
_MAX_TOPIC_LENGTH = 1000

# How closely a citation bears on a path. A folder above the path scores between 0 and 1.
_THE_PATH_ITSELF = 4
_A_NAME_IN_IT = 3
_SOMETHING_BELOW_IT = 2
_A_GLOB_THAT_MATCHES = 1


def citing_notes(
    checkout: Checkout, here: Path, topic: str, citations: Iterable[RecordedCitation]
) -> dict[str, list[str]]:
    """The notes that cite the code path `topic`, as `{note's path: [citation's text]}`.

    Notes that cite the path itself come first, then those that cite a name in it, something below
    it, a glob that matches it or a folder above it. `citations` is those of all the notes, and
    `here` is the folder in which the user typed the topic. A topic that is not a path gives no
    notes.
    """
    tree, topic = Tree(checkout), topic.strip()
    on_disk = _path_on_disk(tree, here, topic)
    if not on_disk and not _looks_like_a_path(topic):
        return {}
    citations = list(citations)
    paths = [on_disk] if on_disk else _paths_ending_in(tree, read_target(topic).path, citations)

    found: dict[str, dict[str, float]] = {}
    for note, cite, place in citations:
        closeness = max((_closeness(cite, place, path) for path in paths), default=0)
        if closeness:
            found.setdefault(note, {})[cite] = closeness

    def rank(note: str) -> tuple[float, int, str]:
        return -max(found[note].values()), -len(found[note]), note

    return {note: list(found[note]) for note in sorted(found, key=rank)}


def lines_citing(note: Note, cites: Collection[str]) -> list[int]:
    """The sorted numbers of the body's lines that have a citation whose text is in `cites`."""
    citations = read_citations(note.outline)
    return sorted({citation.line for citation in citations if citation.text in cites})


def _path_on_disk(tree: Tree, here: Path, topic: str) -> str:
    """The file or folder that `topic` names, as a path from the checkout's top; "" if none.

    `topic` is tried relative to the folder `here` and then to the top, and also without a line
    number such as `:12`. A folder's path ends in a slash.
    """
    if not topic or "\0" in topic or len(topic) >= _MAX_TOPIC_LENGTH:
        return ""
    spellings = [topic]
    if without_line_number := read_target(topic).path:
        spellings.append(without_line_number)
    for spelling in spellings:
        for start in (here, tree.checkout.top):
            if path := _existing_path(tree, start / spelling):
                return path
    return ""


def _existing_path(tree: Tree, full: Path) -> str:
    """The absolute path `full` as a path from the checkout's top; "" if outside it or not there.

    A folder's path ends in a slash.
    """
    # The last part is not resolved, since a symlink in the checkout is a file of its own.
    real = os.path.normpath(os.path.join(os.path.realpath(full.parent), full.name))
    path = real.removeprefix(f"{tree.checkout.top}{os.sep}").replace(os.sep, "/")
    if not is_relative(path):
        return ""
    if tree.is_on_disk(f"{path}/"):
        return f"{path}/"
    return path if tree.is_on_disk(path) else ""


def _looks_like_a_path(topic: str) -> bool:
    target = read_target(topic)
    return " " not in topic and (target.has_extension or "/" in target.path)


def _paths_ending_in(tree: Tree, ending: str, citations: list[RecordedCitation]) -> list[str]:
    """Up to `_MAX_PATHS` paths whose last parts are `ending`, such as `auth/tokens.py`.

    They come from the recorded places of `citations`, even if those files are gone. Only if none
    matches are the checkout's own files and folders searched.
    """
    recorded = {citation.place.path for citation in citations}
    cited = sorted(path for path in recorded if means(ending, path))
    return cited[:_MAX_PATHS] or list(islice(PathIndex(tree).find(ending), _MAX_PATHS))


def _closeness(cite: str, place: Place, wanted: str) -> float:
    """A score for how directly the citation `cite`, recorded at `place`, is about a path.

    It is 4 for the path `wanted` itself, 3 for a name in it, 2 for something below it, 1 for a glob
    that matches it, under 1 for a folder above it, and 0 for anything else.
    """
    is_below = wanted.endswith("/") and place.path.startswith(wanted)
    if place.path == wanted or is_below:
        if not is_about_its_file(cite, place):
            return 0
        if place.path != wanted:
            return _SOMETHING_BELOW_IT
        return _A_NAME_IN_IT if recorded_name(cite, place) else _THE_PATH_ITSELF
    if place.path.endswith("/") and wanted.startswith(place.path):
        return len(place.path) / len(wanted)  # the nearer the folder, the higher
    if is_glob(cite) and means(read_target(cite).path, wanted):
        return _A_GLOB_THAT_MATCHES
    return 0
