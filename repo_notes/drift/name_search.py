"""Searching a whole checkout for many names in one pass over its files."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.cited_paths import is_test_or_example
from repo_notes.drift.code_names import (
    Grade,
    grade_in_file,
    is_code,
    module_of,
    split_code,
    split_name,
)
from repo_notes.drift.fragments import decoded, is_in_code
from repo_notes.git import GitError

_ENOUGH_USES = 300  # a name in this many files and defined in none comes from a library
_FIRST_FILES = 1000
_MAX_GREP_WORDS = 300  # beyond this, one pattern for git is slower than splitting every file
_FEW_WORDS = 12  # below this, looking for each word is quicker than splitting the text


class Sighting(NamedTuple):
    """The best match for a code name: a file, and how close it comes to defining the name.

    The defaults mean that no file has the name.
    """

    grade: Grade = Grade.ABSENT
    path: str = ""


def find_names(
    tree: Tree, goals: Mapping[str, Grade], near: Iterable[str]
) -> tuple[dict[str, Sighting], bool]:
    """Search the checkout for the file that comes closest to defining each name in `goals`.

    `goals` gives each name the grade of match at which its search stops. The folders of the paths
    in `near` are searched first.

    Returns the best match by name, and whether the search finished: if time ran out, a name that
    was not found may still exist.
    """
    search = _Search(goals)
    if not goals:
        return search.best, True
    try:
        for path, text in _texts_to_search(tree, near, search.wanted):
            search.read_file(path, text)
            if not search.wanted:
                break
    except GitError:
        return search.best, False
    return search.best, True


def files_with_fragment(tree: Tree, fragment: str, most: int) -> list[str]:
    """The first code files, up to `most`, that have this fragment of evidence outside comments.

    Raises `GitError` if time runs out.
    """
    word = max(split_code(fragment.encode(errors="replace")), key=len, default=b"")
    found = []
    for path, text in _texts_to_search(tree, near=[], wanted=[word]):
        if word in text and is_in_code(fragment, decoded(text), path):
            found.append(path)
        if len(found) == most:
            break
    return found


class _Search:
    """The state of a search for many code names, which is given one file at a time.

    `best` has each name's best match so far, and `wanted` the names still being looked for. `goals`
    gives each name the grade of match at which its search stops.
    """

    def __init__(self, goals: Mapping[str, Grade]) -> None:
        self.best = dict.fromkeys(goals, Sighting())
        self.wanted: dict[bytes, set[str]] = {}  # by a word that any file with the name must hold
        for name in goals:
            self.wanted.setdefault(_key_word(name), set()).add(name)
        self._goals = goals
        self._files_with = dict.fromkeys(goals, 0)

    def read_file(self, path: str, text: bytes) -> None:
        """Update `best` from one file's content, and drop the finished names from `wanted`."""
        for word in self._wanted_words_in(text + b" " + module_of(path)):
            for name in list(self.wanted[word]):
                if self._is_settled_by(name, path, text):
                    self.wanted[word].remove(name)
            if not self.wanted[word]:
                del self.wanted[word]

    def _is_settled_by(self, name: str, path: str, text: bytes) -> bool:
        """Record this file if it is the best match for `name`, and say whether to stop looking.

        The search stops at the grade that was asked for, or once `_ENOUGH_USES` files have the
        name.
        """
        grade = grade_in_file(path, text, name)
        if grade > Grade.ABSENT:
            self._files_with[name] += 1
        if grade > self.best[name].grade:
            self.best[name] = Sighting(grade, path)
        return grade >= self._goals[name] or self._files_with[name] == _ENOUGH_USES

    def _wanted_words_in(self, text: bytes) -> Collection[bytes]:
        """The keys of `wanted` that occur in `text`, which tell what names it may have."""
        if len(self.wanted) < _FEW_WORDS:
            return [word for word in self.wanted if word in text]
        return self.wanted.keys() & [b"", *split_code(text)]


def _key_word(name: str) -> bytes:
    """A word that any file with `name` must have: the longest ASCII word in its last part.

    `Store.save` gives `save`. With no such word it is empty, which every file has.
    """
    return max(split_code(split_name(name).member), key=len, default=b"")


def _texts_to_search(
    tree: Tree, near: Iterable[str], wanted: Collection[bytes]
) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each code file that may have one of the words in `wanted`.

    The folders of the paths in `near` come first. The caller removes words from `wanted` as it
    finds names, so the first files, which are all yielded, dispose of the common words. `git grep`
    then rules out most of the other files.
    """
    tree.time_left()  # raises at the deadline
    paths = _in_search_order(tree, near)
    yield from tree.texts(paths[:_FIRST_FILES])
    rest = paths[_FIRST_FILES:]
    if len(rest) > _FIRST_FILES and len(wanted) < _MAX_GREP_WORDS and b"" not in wanted:
        ruled_out = tree.files_without(wanted)
        rest = [path for path in rest if path not in ruled_out or module_of(path) in wanted]
    yield from tree.texts(rest)


def _in_search_order(tree: Tree, near: Iterable[str]) -> list[str]:
    """The code files, with source before tests (which may define the same name).

    Within each of those groups, the folders of the paths in `near` come first.
    """
    near_folders = {path.rpartition("/")[0] for path in near}
    files_in: dict[str, list[str]] = {}
    for path in tree.listing:
        if is_code(path):
            files_in.setdefault(path.rpartition("/")[0], []).append(path)

    def rank(folder: str) -> tuple[bool, bool]:
        comes_last = is_test_or_example(f"{folder}/") or folder.startswith(".")
        return comes_last, folder not in near_folders

    ordered = []
    for folder in sorted(files_in, key=rank):
        ordered += sorted(files_in[folder], key=lambda path: "test" in path)
    return ordered
