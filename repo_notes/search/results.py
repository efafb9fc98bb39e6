"""The notes that best fit a query, each with the lines that match."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from repo_notes.search.index import Index, open_index
from repo_notes.search.note_set import open_notes
from repo_notes.search.ranking import Hit, best_of_each, rank
from repo_notes.search.scoring import held_terms, share_of
from repo_notes.search.terms import clipped
from repo_notes.store.locate import all_folders, find_repo

DEFAULT_LIMIT = 10
_LINES = 3
LINE_WIDTH = 160


class Line(NamedTuple):
    number: int  # in the file, from 1
    text: str


class Result(NamedTuple):
    repo: str
    path: str
    heading: str
    trail: list[str]
    score: float
    lines: list[Line]


class SearchResults(NamedTuple):
    results: list[Result]  # best first, one per note
    unmatched: list[str]
    skipped: list[str]
    searched: int
    here: str | None  # the repo whose results need no prefix


def search(
    cwd: Path,
    query: str,
    *,
    everywhere: bool = False,
    archive: bool = False,
    limit: int = DEFAULT_LIMIT,
) -> SearchResults:
    """Search this repo's notes and the personal ones; `archive` adds their archived notes."""
    repo = None if everywhere else find_repo(cwd)
    with ExitStack() as stack:
        indexes: list[Index] = []
        for archived in (False, True) if archive else (False,):
            if repo:
                indexes += stack.enter_context(open_notes(repo, archived=archived)).indexes.values()
            else:
                opening = (open_index(folder, archived=archived) for folder in all_folders())
                indexes += map(stack.enter_context, opening)
        ranking = rank(indexes, query, limit)
        return SearchResults(
            [_result(hit, ranking.shares) for hit in best_of_each(ranking.hits)[:limit]],
            ranking.unmatched,
            [sentence for index in indexes for sentence in index.skipped],
            sum(len(index.paths) for index in indexes),
            repo.name if repo else None,
        )


def _result(hit: Hit, shares: dict[str, float]) -> Result:
    note, terms, section = hit.source.note(hit.note.path), hit.note.lines, hit.section
    heading = next((b for b in note.outline.headings() if b.start == section.start), None)
    numbers = range(heading.end if heading else section.start, section.end)
    held = {n: found for n in numbers if (found := held_terms(terms[n], shares))}
    best = sorted(held, key=lambda n: -share_of(held[n], shares))[:_LINES]
    # When only a heading or the note's name matches, the first line says what is there.
    chosen = sorted(best) or [n for n in numbers if terms[n]][:1]
    lines = [
        Line(
            note.first_line + n, clipped(note.outline.lines[n].strip(), held.get(n, []), LINE_WIDTH)
        )
        for n in chosen
    ]
    title = section.trail[-1] if section.trail else ""
    return Result(
        hit.source.folder.name, note.path, title, section.trail, round(hit.score, 4), lines
    )
