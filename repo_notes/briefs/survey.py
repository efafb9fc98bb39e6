"""A bounded look at an unfamiliar repo."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import combinations, zip_longest
from textwrap import shorten

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.git import GitTimeout, split_z
from repo_notes.notes.wording import plural

_SOURCE = re.compile(
    r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|exs?|lua|sh|vue|svelte"
    r"|dart|zig|ml|hs|clj|erl)$"
)
_NOT_OURS = re.compile(r"(^|/)(vendor|third[_-]party|node_modules|dist|generated)/|\.min\.|_pb2")
NOT_MAIN = re.compile(
    r"(^|/)(tests?|testing|__tests__|spec|fixtures?|testdata|examples?|bench\w*|docs?|templates?)/"
    r"|[._-](test|spec)\.|(^|/)test_"
)
_BOOKKEEPING = re.compile(r"change(log|s)|history|news|release|[.-]lock|\.sum$|version", re.I)
_BOT = re.compile(r"\bbot\b|dependabot|renovate|github-actions|pre-commit-ci", re.I)
_DOC = re.compile(r"\.(md|rst|adoc)$|(^|/)README", re.I)
_DEFINITION = re.compile(
    r"^(?:(?:export|default|pub(?:\(\w+\))?|public|async|abstract|final|sealed|data) ){0,4}"
    r"(?:def|class|function|func|fn|struct|enum|trait|interface|type|const|module|defmodule|object)"
    r" (?:\([^)]{0,80}\) )?([A-Za-z]\w*)",
    re.M,
)
_COMMENT = re.compile(r"^(?:[ \t]*(?:#|//+!?|/?\*+|--) .*\n)+", re.M)
_WHY = re.compile(
    r"\b(because|otherwise|workaround|hack|must( not)?|so that|to avoid|to prevent|on purpose"
    r"|intentionally|deliberately|in sync|careful)\b",
    re.I,
)


class Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.tree = Tree(checkout)
        try:
            self.files = sorted(path for path in self.tree.listing if not _NOT_OURS.search(path))
        except GitTimeout:
            self.files = []
        self._checkout = checkout

    def layout(self) -> list[str]:
        """The folders that hold a fair share of the files, and the files at the top."""
        folders = Counter(
            "/".join(parts[:depth])
            for parts in (path.split("/") for path in self.files)
            for depth in range(1, min(len(parts), 4))
        )
        largest = sorted(folders, key=lambda f: (-folders[f] / 3 ** f.count("/"), f))[:35]
        at_top = [path for path in self.files if "/" not in path][:40]
        return [
            *(f"{f}/ ({plural(folders[f], 'file')})" for f in sorted(largest)),
            " ".join(at_top),
        ]

    def docs(self) -> list[str]:
        found = (path for path in self.files if _DOC.search(path) and not _BOOKKEEPING.search(path))
        return sorted(found, key=lambda path: path.count("/"))[:25]

    def top_level_names(self) -> list[str]:
        names = ((path, _DEFINITION.findall(self._text(path))) for path in self._busiest[:30])
        return [
            f"{path}: {' '.join([*dict.fromkeys(found)][:14])}" for path, found in names if found
        ]

    def changing_together(self) -> list[str]:
        """Pairs of which one seldom changes alone. A file and its test go without saying."""
        commits = [
            [path for path in paths if not NOT_MAIN.search(path) and not _DOC.search(path)]
            for paths in self._commits
        ]
        alone = Counter(path for paths in commits for path in paths)
        pairs = Counter(pair for paths in commits for pair in combinations(sorted(paths), 2))
        return [
            f"{first} + {second} ({count} commits)"
            for (first, second), count in pairs.most_common(300)
            if count >= 3 and count >= 0.4 * min(alone[first], alone[second])
        ][:12]

    def reasons(self) -> list[str]:
        """One from each file before a second from any."""
        by_file = [
            [
                f"{path}: {shorten(text, 240, placeholder='…')}"
                for comment in _COMMENT.findall(self._text(path))
                for text in [" ".join(line.strip(" \t#/*-!") for line in comment.splitlines())]
                if _WHY.search(text) and not re.search("licen[cs]e|copyright", text, re.I)
            ]
            for path in self._busiest[:150]
        ]
        return [reason for row in zip_longest(*by_file) for reason in row if reason][:30]

    @cached_property
    def _commits(self) -> list[list[str]]:
        """The files of each recent commit that a person made and that had one purpose."""
        shape = ("--format=%x01%an %ae%x00", "-z", "--name-only", "--no-renames", "--no-merges")
        log = self._checkout.ask("log", "-600", *shape) or ""
        present, commits = set(self.files), []
        for record in log.split("\x01")[1:]:
            author, *paths = (entry.strip("\n") for entry in split_z(record))
            if not _BOT.search(author) and len(paths) <= 15:
                commits.append([p for p in paths if p in present and not _BOOKKEEPING.search(p)])
        return commits

    @cached_property
    def _busiest(self) -> list[str]:
        changes = Counter(path for paths in self._commits for path in paths)
        sources = (
            path for path in self.files if _SOURCE.search(path) and not NOT_MAIN.search(path)
        )
        return sorted(sources, key=lambda path: (-changes[path], path.count("/")))

    def _text(self, path: str) -> str:
        return self.tree.text_on_disk(path)[:200_000].decode(errors="replace")
