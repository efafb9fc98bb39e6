"""How closely a recorded citation bears on a code path, or on the work done. 0 is not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift import code_names
from repo_notes.drift.cited import is_about, name_of, path_of
from repo_notes.drift.cited_paths import Paths, is_glob, means
from repo_notes.notes.citations import read_target

if TYPE_CHECKING:
    from repo_notes.checkout.work import Work

_MAX_PATHS = 50


def path_on_disk(tree: Tree, here: Path, topic: str) -> str:
    """The file or folder of the checkout that `topic` leads to, from `here` or from the top."""
    top = tree.checkout.top
    if "\0" in topic or not 0 < len(topic) < 1000:
        return ""
    texts = filter(None, (topic, read_target(topic).path))
    for full in (base / text for text in texts for base in (here, top)):
        real = os.path.normpath(os.path.join(os.path.realpath(full.parent), full.name))
        path = real.removeprefix(f"{top}{os.sep}").replace(os.sep, "/")
        for place in (f"{path}/", path) if is_relative(path) else ():
            if tree.is_on_disk(place):
                return place
    return ""


def paths_like(tree: Tree, ending: str, recorded: Iterable[str]) -> list[str]:
    """The paths that end so: those that notes cite, which may be gone, or else the checkout's."""
    cited = sorted(path for path in set(map(path_of, recorded)) if means(ending, path))
    return cited[:_MAX_PATHS] or list(islice(Paths(tree).find(ending), _MAX_PATHS))


def bearing_on_path(cite: str, place: str, wanted: str) -> float:
    """The path itself, a name in it, anything below it, then the folders above, nearest first."""
    path = path_of(place)
    if path == wanted:
        return 0 if not is_about(cite, place) else 3 if name_of(cite, place) else 4
    if wanted.endswith("/") and path.startswith(wanted):
        return 2 if is_about(cite, place) else 0
    if path.endswith("/") and wanted.startswith(path):
        return len(path) / len(wanted)
    return 1 if is_glob(cite) and means(read_target(cite).path, wanted) else 0


class Diff:
    """The work, arranged so that thousands of citations can be held against it."""

    def __init__(self, work: Work) -> None:
        self.files = {*work.files, *work.uncommitted}
        self.folders = {path[: path.rfind("/") + 1] for path in self.files} - {""}
        self.texts = {path: text.encode() for path, text in work.changes.items()}
        self.words = code_names.words_of(
            b" ".join(t for p, t in self.texts.items() if code_names.is_code(p))
        )

    def bearing(self, cite: str, place: str) -> int:
        """A changed definition, a changed file, a changed use, then what is merely close by."""
        path, name = path_of(place), name_of(cite, place)
        if not name:
            pattern = read_target(cite).path
            if path in self.files or (is_glob(cite) and any(means(pattern, f) for f in self.files)):
                return 4
            return int(path in self.folders)
        member = code_names.parts_of(name)[0]
        if code_names.has_word(self.texts.get(path, b""), member):
            return 5
        if not is_about(cite, place):
            return 0
        if member in self.words and not (member.isalpha() and member.islower()):
            return 3
        return 2 if path in self.files else 0
