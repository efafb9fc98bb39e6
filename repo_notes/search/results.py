"""`search`: the notes that best fit a query, each with the lines that match."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.findings import marks_by_line
from repo_notes.drift.line_states import CodeCheck
from repo_notes.notes.outline import Outline
from repo_notes.search.index import Index, open_index
from repo_notes.search.note_set import open_notes
from repo_notes.search.ranking import best_hit_per_note, rank
from repo_notes.search.scoring import Hit, by_share, share_of, terms_in
from repo_notes.search.tables import SectionTerms
from repo_notes.search.terms import clipped
from repo_notes.store.config import read_config
from repo_notes.store.locate import Repo, all_folders, checkout_of, find_repo, tracked_repo

DEFAULT_LIMIT = 10
LINE_WIDTH = 160
_LINES_PER_RESULT = 3
_SCORE_DECIMALS = 4


class Line(NamedTuple):
    """One line of a note, as a search result shows it."""

    number: int  # in the file, from 1
    text: str
    marks: str = ""  # as a load puts them after the line


class Result(NamedTuple):
    """One search result: a note's best matching section. `search --json` prints these fields."""

    repo: str
    path: str
    heading: str
    trail: list[str]  # the headings that lead to the section, ending with its own
    score: float
    lines: list[Line]


class SearchResults(NamedTuple):
    results: list[Result]  # best first, one per note
    unmatched: list[str]  # the query's words that no note holds
    skipped: list[str]  # a sentence for each note that could not be read
    searched: int  # how many notes
    here: str | None  # the current repo's name; None when every repo was searched


def search(
    cwd: Path,
    query: str,
    *,
    everywhere: bool = False,
    archive: bool = False,
    limit: int = DEFAULT_LIMIT,
) -> SearchResults:
    """Search the notes of the repo at `cwd` and the personal ones, or with `everywhere` all notes.

    `archive` adds their archived notes. The result has the best section of up to `limit` notes.
    """
    repo = None if everywhere else find_repo(cwd)
    with ExitStack() as stack:
        indexes = _open_indexes(stack, repo, archived=False)
        if archive:
            indexes += _open_indexes(stack, repo, archived=True)
        ranking = rank(indexes, query, limit)
        best_hits = best_hit_per_note(ranking.hits)[:limit]
        shown = [_shown_lines(hit, ranking.shares) for hit in best_hits]
        marks = _marks(best_hits, shown, repo or tracked_repo(cwd))
        results = []
        for hit, numbers, of_hit in zip(best_hits, shown, marks):
            results.append(_result(hit, {n: of_hit.get(n, "") for n in numbers}, ranking.shares))
        return SearchResults(
            results=results,
            unmatched=ranking.unmatched,
            skipped=[sentence for index in indexes for sentence in index.skipped],
            searched=sum(len(index.paths) for index in indexes),
            here=repo.name if repo else None,
        )


def _open_indexes(stack: ExitStack, repo: Repo | None, *, archived: bool) -> list[Index]:
    """Open the search indexes of the repo's and the personal notes; with no repo, of all notes.

    With `archived`, they hold the archived notes instead. `stack` closes them.
    """
    if repo:
        note_set = stack.enter_context(open_notes(repo, archived=archived))
        return list(note_set.indexes.values())
    return [stack.enter_context(open_index(folder, archived=archived)) for folder in all_folders()]


def _marks(hits: list[Hit], shown: list[list[int]], here: Repo | None) -> list[dict[int, str]]:
    """For the note of each hit, the marks on its `shown` lines, by line number.

    A note whose code is not on this machine has none. `here` is the repo of the working folder.
    """
    checks = {}
    for folder in {hit.source.folder for hit in hits}:
        if here and here.folder == folder:
            checkout: Checkout | None = here.checkout
        else:
            checkout = checkout_of(folder, read_config().repos())
        if checkout:
            own = [(hit.note(), n) for hit, n in zip(hits, shown) if hit.source.folder == folder]
            lines = {note.path: numbers for note, numbers in own}
            checks[folder] = CodeCheck(checkout, [note for note, _ in own], lines)
    marks = []
    for hit in hits:
        check = checks.get(hit.source.folder)
        marks.append(marks_by_line(check.drift(hit.note().path).findings) if check else {})
    return marks


def _shown_lines(hit: Hit, shares: dict[str, float]) -> list[int]:
    """The numbers of the few lines to show for a hit, given each query word's importance."""
    below_heading = _lines_below_heading(hit.note().outline, hit.section)
    return _best_lines(below_heading, hit.terms.lines, shares)


def _result(hit: Hit, marks: dict[int, str], shares: dict[str, float]) -> Result:
    """The search result for the matching section `hit`, with its few best lines cut to fit.

    `marks` has the marks for each of those lines, by its number. `shares` gives the importance of
    each stemmed word of the query.
    """
    note = hit.note()
    lines = []
    for number in marks:
        held = by_share(terms_in(hit.terms.lines[number], shares), shares)
        text = clipped(note.outline.lines[number].strip(), held, LINE_WIDTH)
        lines.append(Line(note.first_line + number, text, marks[number].strip()))
    trail = hit.section.trail
    return Result(
        repo=hit.source.folder.name,
        path=note.path,
        heading=trail[-1] if trail else "",
        trail=trail,
        score=round(hit.score, _SCORE_DECIMALS),
        lines=lines,
    )


def _lines_below_heading(outline: Outline, section: SectionTerms) -> range:
    """The line numbers of a section in the note's body, without those of its heading."""
    for heading in outline.headings():
        if heading.start == section.start:
            return range(heading.end, section.end)
    return range(section.start, section.end)


def _best_lines(numbers: range, line_terms: list[str], shares: dict[str, float]) -> list[int]:
    """Of the line numbers `numbers`, the few whose lines match the query best, in rising order.

    `line_terms` has the stemmed words of each line of the note's body, and `shares` the importance
    of each stemmed query word. If no line matches, the result is the first that has any words.
    """
    line_shares = {}
    for number in numbers:
        held = terms_in(line_terms[number], shares)
        if held:
            line_shares[number] = share_of(held, shares)
    if not line_shares:
        # Only a heading or the note's name matches, so the first line says what is there.
        with_words = [number for number in numbers if line_terms[number]]
        return with_words[:1]
    best_first = sorted(line_shares, key=lambda number: line_shares[number], reverse=True)
    return sorted(best_first[:_LINES_PER_RESULT])
