"""An overview of an unfamiliar repo, from its file names, recent commits and comments."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, zip_longest
from textwrap import shorten

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.git import GitTimeout, split_z
from repo_notes.notes.wording import plural

_SOURCE_FILE = re.compile(
    r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|exs?|lua|sh|vue|svelte"
    r"|dart|zig|ml|hs|clj|erl)$"
)
_VENDORED_OR_GENERATED = re.compile(
    r"(^|/)(vendor|third[_-]party|node_modules|dist|generated)/|\.min\.|_pb2"
)
# Tests, examples, benchmarks, docs and templates.
NOT_MAIN_CODE = re.compile(
    r"(^|/)(tests?|testing|__tests__|spec|fixtures?|testdata|examples?|bench\w*|docs?|templates?)/"
    r"|[._-](test|spec)\.|(^|/)test_"
)
# Changelogs, lock files and version files, which change along with everything else.
_BOOKKEEPING = re.compile(r"change(log|s)|history|news|release|[.-]lock|\.sum$|version", re.I)
_BOT = re.compile(r"\bbot\b|dependabot|renovate|github-actions|pre-commit-ci", re.I)
_DOC_FILE = re.compile(r"\.(md|rst|adoc)$|(^|/)README", re.I)
# An unindented definition: modifiers, a keyword, Go's `(receiver)`, and the name.
_DEFINITION = re.compile(
    r"^(?:(?:export|default|pub(?:\(\w+\))?|public|async|abstract|final|sealed|data) ){0,4}"
    r"(?:def|class|function|func|fn|struct|enum|trait|interface|type|const|module|defmodule|object)"
    r" (?:\([^)]{0,80}\) )?([A-Za-z]\w*)",
    re.M,
)
# A run of lines that are only comments.
_COMMENT = re.compile(r"^(?:[ \t]*(?:#|//+!?|/?\*+|--) .*\n)+", re.M)
_GIVES_A_REASON = re.compile(
    r"\b(because|otherwise|workaround|hack|must( not)?|so that|to avoid|to prevent|on purpose"
    r"|intentionally|deliberately|in sync|careful)\b",
    re.I,
)
_LICENCE = re.compile("licen[cs]e|copyright", re.I)

# How much is read.
_MAX_COMMITS = 600
_MAX_FILES_IN_COMMIT = 15  # a larger commit had more than one purpose
_MAX_BYTES_OF_FILE = 200_000
_FILES_READ_FOR_NAMES = 30
_FILES_READ_FOR_COMMENTS = 150
_PAIRS_CONSIDERED = 300

# How much is shown.
_MAX_FOLDERS = 35
_MAX_FOLDER_DEPTH = 3
_MAX_TOP_FILES = 40
_MAX_DOCS = 25
_MAX_NAMES_OF_FILE = 14
_MAX_PAIRS = 12
_MAX_COMMENTS = 30
_MAX_COMMENT_CHARS = 240

# To rank as high, a folder needs this many times the files of a folder one level up.
_DEPTH_PENALTY = 3
# Two files change together if they share this many commits, and this share of either one's.
_MIN_SHARED_COMMITS = 3
_MIN_SHARE_OF_COMMITS = 0.4


class Survey:
    """An overview of a checkout's code, for the model that writes the repo's first notes.

    Each public method gives the lines of one section of the "init" brief.
    """

    def __init__(self, checkout: Checkout) -> None:
        self.tree = Tree(checkout)
        try:
            listed = self.tree.listing
        except GitTimeout:
            listed = {}
        self.files = sorted(path for path in listed if not _VENDORED_OR_GENERATED.search(path))

    def layout(self) -> list[str]:
        """A line for each of the checkout's largest folders, such as "src/ (12 files)".

        A deeper folder needs more files to be listed. A last line names the files at the top.
        """
        file_counts = Counter(self._folders_of_each_file())

        def rank(folder: str) -> tuple[float, str]:
            weight = file_counts[folder] / _DEPTH_PENALTY ** folder.count("/")
            return -weight, folder

        largest = sorted(file_counts, key=rank)[:_MAX_FOLDERS]
        lines = [f"{folder}/ ({plural(file_counts[folder], 'file')})" for folder in sorted(largest)]
        top_files = [path for path in self.files if "/" not in path]
        lines.append(" ".join(top_files[:_MAX_TOP_FILES]))
        return lines

    def _folders_of_each_file(self) -> Iterator[str]:
        """Yield the folders above each file, to a fixed depth: `a` and `a/b` for `a/b/c.py`."""
        for path in self.files:
            parts = path.split("/")
            deepest = min(len(parts) - 1, _MAX_FOLDER_DEPTH)
            for depth in range(1, deepest + 1):
                yield "/".join(parts[:depth])

    def docs(self) -> list[str]:
        """The paths of the READMEs and other documents, those nearest the checkout's top first."""
        documents = top_first(
            path for path in self.files if _DOC_FILE.search(path) and not _BOOKKEEPING.search(path)
        )
        return documents[:_MAX_DOCS]

    def top_level_names(self) -> list[str]:
        """A line "path: names" for each of the most changed source files, with what it defines."""
        lines = []
        for path in self._sources_by_changes[:_FILES_READ_FOR_NAMES]:
            names = list(dict.fromkeys(_DEFINITION.findall(self._text(path))))
            if names:
                lines.append(f"{path}: {' '.join(names[:_MAX_NAMES_OF_FILE])}")
        return lines

    def changing_together(self) -> list[str]:
        """A line "a.py + b.py (5 commits)" for each pair of files that often change together.

        Tests and docs are left out, since it is no news that they change with the code.
        """
        commits_of_file: Counter[str] = Counter()
        commits_of_pair: Counter[tuple[str, str]] = Counter()
        for paths in self._commits:
            code = sorted(path for path in paths if not _is_test_or_doc(path))
            commits_of_file.update(code)
            commits_of_pair.update(combinations(code, 2))

        lines = []
        for (first, second), shared in commits_of_pair.most_common(_PAIRS_CONSIDERED):
            fewest = min(commits_of_file[first], commits_of_file[second])
            if shared >= _MIN_SHARED_COMMITS and shared >= _MIN_SHARE_OF_COMMITS * fewest:
                lines.append(f"{first} + {second} ({shared} commits)")
        return lines[:_MAX_PAIRS]

    def why_comments(self) -> list[str]:
        """Code comments that give a reason, with a word such as "because", each as "path: comment".

        They are taken one from each file before a second from any.
        """
        paths = self._sources_by_changes[:_FILES_READ_FOR_COMMENTS]
        by_file = [self._why_comments_in(path) for path in paths]
        lines = []
        for one_from_each in zip_longest(*by_file):
            lines += [line for line in one_from_each if line is not None]
        return lines[:_MAX_COMMENTS]

    def _why_comments_in(self, path: str) -> list[str]:
        lines = []
        for comment in _COMMENT.findall(self._text(path)):
            text = " ".join(line.strip(" \t#/*-!") for line in comment.splitlines())
            if _GIVES_A_REASON.search(text) and not _LICENCE.search(text):
                lines.append(f"{path}: {shorten(text, _MAX_COMMENT_CHARS, placeholder='…')}")
        return lines

    @cached_property
    def _commits(self) -> list[list[str]]:
        """For each recent commit, the paths that it changed and that still exist.

        Merges, bots' commits and those with too many files to have one purpose are left out. So are
        changelogs, lock files and the like.
        """
        options = ("--format=%x01%an %ae%x00", "-z", "--name-only", "--no-renames", "--no-merges")
        log = self.tree.checkout.ask("log", f"-{_MAX_COMMITS}", *options) or ""
        present = set(self.files)
        commits = []
        for record in log.split("\x01")[1:]:
            author, *paths = (entry.strip("\n") for entry in split_z(record))
            if _BOT.search(author) or len(paths) > _MAX_FILES_IN_COMMIT:
                continue
            kept = [path for path in paths if path in present and not _BOOKKEEPING.search(path)]
            commits.append(kept)
        return commits

    @cached_property
    def _sources_by_changes(self) -> list[str]:
        """The paths of the source files outside tests, examples and docs, most often changed first.

        Among equals, those nearest the checkout's top come first.
        """
        changes: Counter[str] = Counter()
        for paths in self._commits:
            changes.update(paths)
        sources = [
            path
            for path in self.files
            if _SOURCE_FILE.search(path) and not NOT_MAIN_CODE.search(path)
        ]
        return sorted(sources, key=lambda path: (-changes[path], path.count("/")))

    def _text(self, path: str) -> str:
        """The text of the checkout's file at `path`, cut if very long; empty if not on disk."""
        return self.tree.text_on_disk(path)[:_MAX_BYTES_OF_FILE].decode(errors="replace")


def top_first(paths: Iterable[str]) -> list[str]:
    """The paths sorted by how deep they lie, shallowest first. Equals keep their order."""
    return sorted(paths, key=lambda path: path.count("/"))


def _is_test_or_doc(path: str) -> bool:
    return bool(NOT_MAIN_CODE.search(path) or _DOC_FILE.search(path))
