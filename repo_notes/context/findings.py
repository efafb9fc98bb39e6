"""What is costly or wrong among the files that Claude Code loads, and what to do about each."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.context.instructions import IMPORT, INSTRUCTIONS, RULE
from repo_notes.context.launch import NEVER, START, ContextFile, Launch
from repo_notes.context.memory import AGENT_MEMORY, AUTO_MEMORY
from repo_notes.context.skills import BUILT_IN, OVER_BUDGET, Budget
from repo_notes.context.text import read_file
from repo_notes.drift.cited_paths import clean_cited_path, means
from repo_notes.git import GitError, GitTimeout, as_text, git_bytes, split_z
from repo_notes.notes.citations import read_citations
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.wording import plural, some

_AIM_LINES, _MAX_LINES = 60, 150
_PATIENCE = 0.2  # of the time that a search may take, so that a large checkout answers in a second
_STEP = 300  # commits
_FULL_CHECK = "For a full check, import the files and run: repo-notes status"


class Concern(NamedTuple):
    path: Path | None
    problem: str
    advice: str


def findings(launch: Launch, entries: list[ContextFile], budget: Budget) -> Iterator[Concern]:
    for entry in entries:
        if entry.kind == INSTRUCTIONS and entry.when == START and entry.lines > _AIM_LINES:
            yield _too_long(entry)
        if entry.advice:
            problem = f"does not load: {entry.why}" if entry.when == NEVER else entry.why
            yield Concern(entry.path, problem, entry.advice)
    if dropped := sum(entry.why == OVER_BUDGET for entry in entries):
        yield Concern(
            None,
            f"Skill descriptions need {budget.wanted:,} characters ({BUILT_IN:,} of them built in) "
            f"and the budget is {budget.allowed:,}, so {plural(dropped, 'description')} left out",
            "Shorten them, or put `disable-model-invocation: true` in skills that you only type.",
        )
    try:
        yield from _dead_paths(launch, entries)
    except GitError:
        problem = "Cited paths were not checked, because git could not read the history"
        yield Concern(None, problem, "See what `git log` says in this checkout.")


def _too_long(entry: ContextFile) -> Concern:
    limit = (
        f"the limit of {_MAX_LINES}" if entry.lines > _MAX_LINES else f"the {_AIM_LINES} advised"
    )
    return Concern(
        entry.path,
        f"{entry.lines:,} lines in every request, over {limit}",
        f"Keep the {_AIM_LINES} lines that every task needs. To hold the rest as notes, "
        "run `repo-notes import` on this file, then trim it.",
    )


def _dead_paths(launch: Launch, entries: list[ContextFile]) -> Iterator[Concern]:
    """Only a path that the repo once had: one that it never had may be an example, or elsewhere."""
    checkout = launch.checkout
    kinds = (INSTRUCTIONS, RULE, IMPORT, AUTO_MEMORY, AGENT_MEMORY)
    about_repo = (
        entry.path
        for entry in entries
        if entry.when != NEVER
        and entry.kind in kinds
        and entry.path.suffix == ".md"
        and (entry.kind == AUTO_MEMORY or entry.path.is_relative_to(checkout.top))
    )
    suspects = {path: _not_on_disk(path, checkout.top) for path in about_repo}
    if not (any(suspects.values()) and checkout.head):
        return
    tree = Tree(checkout, patience=_PATIENCE)
    deleted, commits = _deleted_files(tree)
    dead = {
        cite for cite, _ in _matches({c for cites in suspects.values() for c in cites}, deleted)
    }
    if dead:
        dead -= {cite for cite, file in _matches(dead, tree.listing) if tree.has(file)}
    for path, lines in suspects.items():
        if gone := [f"{cite} (line {line})" for cite, line in lines.items() if cite in dead]:
            problem = f"cites what the repo no longer has: {some(gone, 20)}"
            yield Concern(path, problem, "Correct or remove those lines.")
    if commits:
        problem = f"Cited paths were checked against the last {commits:,} commits only"
        yield Concern(None, problem, _FULL_CHECK)


def _deleted_files(tree: Tree) -> tuple[set[str], int]:
    """The files that this branch deleted and, where time ran out, how many commits were read."""
    top = tree.checkout.top
    shape = ("-r", "-z", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=D")
    deleted: set[str] = set()
    read = 0
    while commits := git_bytes(top, "rev-list", f"--skip={read}", f"-n{_STEP}", "HEAD", "--"):
        try:
            if read:
                tree.time_left()
        except GitTimeout:
            return deleted, read
        deleted.update(
            split_z(as_text(git_bytes(top, "diff-tree", "--stdin", *shape, stdin=commits)))
        )
        read += _STEP
    return deleted, 0


def _matches(cited: set[str], files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each citation with each file that it names, or that lies in a folder which it names."""
    by_name: dict[str, list[str]] = {}
    for cite in cited:
        by_name.setdefault(clean_cited_path(cite).rstrip("/").rpartition("/")[2], []).append(cite)
    for file in files:
        parts = file.split("/")
        for name in by_name.keys() & parts:
            depth = len(parts) - parts[::-1].index(name)
            place = "/".join(parts[:depth]) + ("/" if depth < len(parts) else "")
            yield from ((cite, file) for cite in by_name[name] if means(cite, place))


def _not_on_disk(file: Path, top: Path) -> dict[str, int]:
    """Each cited path that is not simply there, and the first line that cites it."""
    text = read_file(file)
    citations = read_citations(parse_outline(text.whole)) if text else []
    found: dict[str, int] = {}
    for citation in citations:
        path = citation.target.path.removeprefix("@")
        is_path = "/" in path or citation.target.has_extension
        if is_path and not any(
            os.path.lexists(at / clean_cited_path(path)) for at in (top, file.parent)
        ):
            found.setdefault(path, citation.line + 1)
    return found
