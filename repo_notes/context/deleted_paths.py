"""Finding the paths that instructions and memory still cite, but that the repo has deleted."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree
from repo_notes.context.context_file import (
    AGENT_MEMORY,
    AUTO_MEMORY,
    IMPORT,
    INSTRUCTIONS,
    RULE,
    ContextFile,
)
from repo_notes.context.file_text import read_file
from repo_notes.drift.cited_paths import clean_cited_path, means
from repo_notes.git import GitTimeout, as_text, git_bytes, split_z
from repo_notes.notes.citations import read_citations
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.remarks import visible_outline

_PATIENCE = 0.2  # of the time that a search may take, so that a large checkout answers in a second
_COMMITS_PER_BATCH = 300
_LIST_DELETIONS = (
    "diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--no-renames",
    "--diff-filter=D",
)  # fmt: skip

CitedLines = dict[str, int]  # each cited path, and the first line that cites it, from 1


class DeletedPaths(NamedTuple):
    """Paths that Claude Code's instruction files mention, but that were deleted from the repo.

    The search of git's log has a time limit. If it stopped early, older deletions are missing.
    """

    by_file: dict[Path, CitedLines]  # only the files that cite any
    stopped_after: int | None  # how many commits were read, if time ran out before the last


def find_deleted_paths(checkout: Checkout, files: list[ContextFile]) -> DeletedPaths:
    """The paths that `files` cite, which this branch once had and no longer has.

    A path that the repo never had does not count: it may be an example, or lie somewhere else.
    """
    in_doubt: dict[Path, CitedLines] = {}
    all_cites: set[str] = set()
    for file in files:
        if _describes_checkout(file, checkout):
            in_doubt[file.path] = _cited_paths_not_on_disk(file.path, checkout.top)
            all_cites.update(in_doubt[file.path])
    if not all_cites or not checkout.head:
        return DeletedPaths({}, None)

    tree = Tree(checkout, patience=_PATIENCE)
    deleted_files, stopped_after = _files_deleted_in_history(tree)
    gone = _cites_that_are_gone(all_cites, deleted_files, tree)

    by_file = {}
    for path, cited in in_doubt.items():
        gone_here = {cite: line for cite, line in cited.items() if cite in gone}
        if gone_here:
            by_file[path] = gone_here
    return DeletedPaths(by_file, stopped_after)


def _describes_checkout(file: ContextFile, checkout: Checkout) -> bool:
    """Whether `file` is Markdown that Claude Code loads, and is about this checkout's code.

    That is auto memory, or instructions, a rule, an import or agent memory inside the checkout.
    """
    if not file.loads or file.path.suffix != ".md":
        return False
    if file.kind == AUTO_MEMORY:
        return True  # it is about this repo, although it is kept outside
    if file.kind in (INSTRUCTIONS, RULE, IMPORT, AGENT_MEMORY):
        return file.path.is_relative_to(checkout.top)
    return False


def _cited_paths_not_on_disk(file: Path, top: Path) -> CitedLines:
    """The paths that `file` cites which do not exist, each with its first line number, from 1.

    A path is looked for from `top`, the top of the checkout, and from the file's own folder.
    """
    text = read_file(file)
    if text is None:
        return {}
    missing: CitedLines = {}
    for citation in read_citations(visible_outline(parse_outline(text.whole))):
        cite = citation.target.path.removeprefix("@")
        is_path = "/" in cite or citation.target.has_extension
        if not is_path:
            continue
        relative = clean_cited_path(cite)
        if not os.path.lexists(top / relative) and not os.path.lexists(file.parent / relative):
            missing.setdefault(cite, citation.line + 1)
    return missing


def _files_deleted_in_history(tree: Tree) -> tuple[set[str], int | None]:
    """The paths that commits up to HEAD deleted, and how many commits were read if not all.

    The count is None if the whole history was read. Commits are read newest first, in batches,
    until the time limit of `tree` passes. The first batch is read however long it takes.
    """
    top = tree.checkout.top
    deleted: set[str] = set()
    commits_read = 0
    while True:
        batch = git_bytes(
            top, "rev-list", f"--skip={commits_read}", f"-n{_COMMITS_PER_BATCH}", "HEAD", "--"
        )
        if not batch:
            return deleted, None
        if commits_read and _is_out_of_time(tree):
            return deleted, commits_read
        output = git_bytes(top, *_LIST_DELETIONS, stdin=batch)
        deleted.update(split_z(as_text(output)))
        commits_read += _COMMITS_PER_BATCH


def _is_out_of_time(tree: Tree) -> bool:
    try:
        tree.time_left()
    except GitTimeout:
        return True
    return False


def _cites_that_are_gone(cites: set[str], deleted_files: set[str], tree: Tree) -> set[str]:
    """The paths among `cites` that match one of `deleted_files`, and no file now in `tree`."""
    once_there = {cite for cite, _ in _matches(cites, deleted_files)}
    if not once_there:
        return set()  # and a large checkout need not be listed
    still_there = {cite for cite, file in _matches(once_there, tree.listing) if tree.has(file)}
    return once_there - still_there


def _matches(cites: set[str], files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield (cite, file) wherever a cited path names one of `files`, or a folder above it.

    The end of a path is enough: `lib/` and `b.py` both match `a/lib/b.py`.
    """
    by_last_part: dict[str, list[str]] = {}
    for cite in cites:
        last_part = clean_cited_path(cite).rstrip("/").rpartition("/")[2]
        by_last_part.setdefault(last_part, []).append(cite)

    for file in files:
        for name in by_last_part.keys() & file.split("/"):
            path = _path_ending_in(name, file)
            for cite in by_last_part[name]:
                if means(cite, path):
                    yield cite, file


def _path_ending_in(name: str, file: str) -> str:
    """`file` up to its last part called `name`: `lib` and `a/lib/b.py` give the folder `a/lib/`."""
    parts = file.split("/")
    if parts[-1] == name:
        return file
    while parts[-1] != name:
        parts.pop()
    return "/".join(parts) + "/"
