"""An overview of an unfamiliar repo, from its file names, recent commits and comments."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, zip_longest

from repo_notes.briefs.path_lists import braced, braced_by_name, shortest_ending, tree_lines
from repo_notes.briefs.source_text import is_warning, main_names, reason_of, why_comments
from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.git import GitTimeout, split_z

_SOURCE_FILE = re.compile(
    r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|exs?|lua|sh|vue|svelte"
    r"|dart|zig|ml|hs|clj|erl)$"
)
_VENDORED_OR_GENERATED = re.compile(
    r"(^|/)(vendor|third[_-]party|node_modules|dist|generated)/|\.min\.|_pb2"
)
# Tests and their helpers, examples, benchmarks, docs, templates and translations.
NOT_MAIN_CODE = re.compile(
    r"(^|/)(tests?|testing|__tests__|spec|fixtures?|testdata|examples?|bench\w*|docs?|templates?"
    r"|translations|locales|e2e|(__)?mocks(__)?|test[_-]?(util|helper)s?)/"
    r"|[._-](test|spec)\.|(^|/)(test_|conftest\.|test-?([uU]til|[hH]elper))"
)
# Changelogs, lock files and version files, which change along with everything else.
_BOOKKEEPING = re.compile(r"change(log|s)|history|news|release|[.-]lock|\.sum$|version", re.I)
_BOT = re.compile(r"\bbot\b|dependabot|renovate|github-actions|pre-commit-ci", re.I)
_DOC_FILE = re.compile(r"\.(md|rst|adoc)$|(^|/)README", re.I)
_AGENT_FILE = re.compile(
    r"(^|/)((AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md|\.cursorrules)$"
    r"|^\.(claude|cursor)/rules/"
)
_DEVELOPER_DOC = re.compile(r"readme|contribut|architect|design|internals|hacking|\bdev", re.I)
# Files that every repo has, and that say nothing about its code.
_BOILERPLATE = re.compile(r"^\.|licen[cs]e|conduct|^security\.md|[.-]lock|\.sum$", re.I)

# How much is read.
_MAX_COMMITS = 600
_MAX_FILES_IN_COMMIT = 15  # a larger commit had more than one purpose
_MAX_BYTES_OF_FILE = 200_000
_FILES_READ_FOR_NAMES = 18
_FILES_MEASURED = 3000
_FILES_READ_FOR_COMMENTS = 150
_PAIRS_CONSIDERED = 300

# How much is shown.
_MAX_FOLDERS = 28
_MAX_FOLDER_DEPTH = 3
_MIN_FILES_OF_SUBFOLDER = 3
_MAX_TOP_FILES = 25
_MAX_AGENT_FILES = 25
_MAX_DOCS = 15
_MAX_NAMES_OF_FOLDER = 8
_MAX_NAMES_OF_FILE = 3
_MAX_GROUPS = 6
_MAX_FILES_OF_GROUP = 5
_MAX_COMMENTS = 10
_MAX_PLAIN_COMMENTS = 3  # that give a reason, but no warning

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
        """Lines such as "src/ 12: auth/ 5, db/ 4" that count the files in the largest folders.

        A deeper folder needs more files to be listed. A last line names the files at the top,
        except for docs and those that every repo has.
        """
        file_counts = Counter(self._folders_of_each_file())

        def rank(folder: str) -> tuple[float, str]:
            weight = file_counts[folder] / _DEPTH_PENALTY ** folder.count("/")
            return -weight, folder

        inside: dict[str, list[str]] = {}
        for folder in sorted(sorted(file_counts, key=rank)[:_MAX_FOLDERS]):
            parent, _, name = folder.rpartition("/")
            if not parent:
                inside[folder] = []
            elif file_counts[folder] >= _MIN_FILES_OF_SUBFOLDER:
                inside.setdefault(parent, []).append(f"{name}/ {file_counts[folder]}")
        lines = []
        for folder, below in inside.items():
            lines.append(f"{folder}/ {file_counts[folder]}: {', '.join(below)}".removesuffix(": "))

        at_top = [path for path in self.files if "/" not in path and not _DOC_FILE.search(path)]
        if telling := [path for path in at_top if not _BOILERPLATE.search(path)]:
            lines.append(" ".join(telling[:_MAX_TOP_FILES]))
        return lines

    def _folders_of_each_file(self) -> Iterator[str]:
        """Yield the folders above each file, to a fixed depth: `a` and `a/b` for `a/b/c.py`.

        Hidden folders are left out, and so are those inside tests, examples and docs.
        """
        for path in self.files:
            folder = ""
            for part in path.split("/")[:-1][:_MAX_FOLDER_DEPTH]:
                if part.startswith(".") or NOT_MAIN_CODE.search(folder):
                    break
                yield folder + part
                folder += f"{part}/"

    def agent_instructions(self) -> list[str]:
        """The files that instruct coding agents, such as `AGENTS.md`, at any depth.

        Where one is a link to another, only the first is listed.
        """
        paths = top_first(path for path in self.files if _AGENT_FILE.search(path))
        by_target: dict[str, str] = {}
        for path in paths:
            by_target.setdefault(os.path.realpath(self.tree.checkout.top / path), path)
        return braced_by_name(list(by_target.values())[:_MAX_AGENT_FILES])

    def docs(self) -> list[str]:
        """The documents at the checkout's top, then deeper ones that are meant for developers."""
        documents = []
        for path in top_first(path for path in self.files if _DOC_FILE.search(path)):
            if _BOOKKEEPING.search(path) or _BOILERPLATE.search(path) or _AGENT_FILE.search(path):
                continue
            is_aside = NOT_MAIN_CODE.search(path) and not path.startswith("doc")
            if "/" not in path or (_DEVELOPER_DOC.search(path) and not is_aside):
                documents.append(path)
        return braced(documents[:_MAX_DOCS], _MAX_NAMES_OF_FOLDER)

    def top_level_names(self) -> list[str]:
        """The most changed source files under their folders, each with its main names."""
        text_after = {}
        for path in self._most_changed:
            names = " ".join(main_names(self._text(path))[:_MAX_NAMES_OF_FILE])
            text_after[path] = f": {names}" if names else ""
        return tree_lines(text_after)

    def changing_together(self) -> list[str]:
        """A line "a.py, b.py, c.py" for each group of files that often change together.

        Each file is in one group at most, and the groups with the most shared commits come first.
        """
        pairs = self._pairs_changing_together()
        linked = {frozenset(pair) for pair in pairs}
        paths = list(dict.fromkeys(path for pair in pairs for path in pair))
        grouped: set[str] = set()
        groups = []
        for pair in pairs:
            if grouped.intersection(pair):
                continue
            group = list(pair)
            for path in paths:
                fits = all(frozenset((path, member)) in linked for member in group)
                if fits and path not in grouped:
                    group.append(path)
            grouped.update(group)
            groups.append(group)
        lines = []
        for group in groups[:_MAX_GROUPS]:
            lines.append(", ".join(braced(map(self._short, group), _MAX_FILES_OF_GROUP)))
        return lines

    def _pairs_changing_together(self) -> list[tuple[str, str]]:
        """The pairs of files that often change together, those with the most shared commits first.

        Tests and docs are left out, since it is no news that they change with the code.
        """
        commits_of_file: Counter[str] = Counter()
        commits_of_pair: Counter[tuple[str, str]] = Counter()
        for paths in self._commits:
            code = sorted(path for path in paths if not _is_test_or_doc(path))
            commits_of_file.update(code)
            commits_of_pair.update(combinations(code, 2))

        pairs = []
        for (first, second), shared in commits_of_pair.most_common(_PAIRS_CONSIDERED):
            fewest = min(commits_of_file[first], commits_of_file[second])
            if shared >= _MIN_SHARED_COMMITS and shared >= _MIN_SHARE_OF_COMMITS * fewest:
                pairs.append((first, second))
        return pairs

    def why_comments(self) -> list[str]:
        """Code comments that give a reason, each as "path: comment", and a repeated one only once.

        Warnings come first, then a few others. They are taken one from each file before a second
        from any.
        """
        by_file = []
        for path in self._sources_by_changes[:_FILES_READ_FOR_COMMENTS]:
            by_file.append([(path, comment) for comment in why_comments(self._text(path))])
        distinct: dict[str, tuple[str, str]] = {}
        for one_from_each in zip_longest(*by_file):
            for path, comment in filter(None, one_from_each):
                distinct.setdefault(reason_of(comment), (path, comment))
        warnings = [found for found in distinct.values() if is_warning(found[1])]
        plain = [found for found in distinct.values() if not is_warning(found[1])]
        ranked = warnings + plain[:_MAX_PLAIN_COMMENTS]
        return [f"{self._short(path)}: {comment}" for path, comment in ranked[:_MAX_COMMENTS]]

    def _short(self, path: str) -> str:
        """`path`, cut to its shortest ending if `top_level_names` has already shown its folder."""
        if path in self._most_changed:
            return shortest_ending(path, self.tree.listing)
        return path

    @property
    def _most_changed(self) -> list[str]:
        return self._sources_by_changes[:_FILES_READ_FOR_NAMES]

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

        Among equals the largest come first, which decides when the history is short.
        """
        changes: Counter[str] = Counter()
        for paths in self._commits:
            changes.update(paths)
        sources = [
            path
            for path in self.files
            if _SOURCE_FILE.search(path) and not NOT_MAIN_CODE.search(path)
        ]
        sources.sort(key=lambda path: (-changes[path], path.count("/")))
        return sorted(
            sources[:_FILES_MEASURED], key=lambda path: (-changes[path], -self._size(path))
        )

    def _size(self, path: str) -> int:
        """The bytes in the checkout's file at `path`; 0 if it is not on disk."""
        try:
            return (self.tree.checkout.top / path).lstat().st_size
        except OSError:
            return 0

    def _text(self, path: str) -> str:
        """The text of the checkout's file at `path`, cut if very long; empty if not on disk."""
        return self.tree.text_on_disk(path)[:_MAX_BYTES_OF_FILE].decode(errors="replace")


def top_first(paths: Iterable[str]) -> list[str]:
    """The paths sorted by how deep they lie, shallowest first. Equals keep their order."""
    return sorted(paths, key=lambda path: path.count("/"))


def _is_test_or_doc(path: str) -> bool:
    return bool(NOT_MAIN_CODE.search(path) or _DOC_FILE.search(path))
