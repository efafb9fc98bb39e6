"""Search results as text and as JSON. It imports no click, so that a plain search starts fast."""

from __future__ import annotations

from repo_notes.notes.control_characters import without_controls
from repo_notes.notes.wording import plural
from repo_notes.search.ranking import unmatched_notice
from repo_notes.search.results import LINE_WIDTH, Result, SearchResults
from repo_notes.search.terms import clipped


def search_text(found: SearchResults) -> str:
    paragraphs = [_result_text(result, found.here) for result in found.results]
    if found.results:
        notices = unmatched_notice(found.unmatched)
    else:
        notices = [_nothing_matches(found)]
    notices += [f"Skipped: {sentence}" for sentence in found.skipped]
    if notices:
        paragraphs.append("\n".join(notices))
    return without_controls("\n\n".join(paragraphs))


def search_json(found: SearchResults) -> dict[str, object]:
    results = []
    for result in found.results:
        lines = [line._asdict() for line in result.lines]
        results.append({**result._asdict(), "lines": lines})
    return {"results": results, "unmatched": found.unmatched, "skipped": found.skipped}


def _result_text(result: Result, here: str | None) -> str:
    """One matching note as text: its path and headings, then its numbered lines.

    The path starts with its notes folder, unless that is `here`, the current repo's.
    """
    path = result.path if result.repo == here else f"{result.repo}/{result.path}"
    trail = clipped(" > ".join(result.trail), [], LINE_WIDTH)
    lines = [f"{line.number:>5}: {line.text}  {line.marks}".rstrip() for line in result.lines]
    return "\n".join([f"{path}  {trail}".rstrip(), *lines])


def _nothing_matches(found: SearchResults) -> str:
    sentence = f"Nothing matches in {plural(found.searched, 'note')}."
    if found.here:
        sentence += " `--all` adds every repo, and `--archive` the archive."
    return sentence
