"""A repo's status as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from repo_notes.drift.findings import BROKEN, ELSEWHERE, SUSPECT, UNSURE, CitationFinding, Finding
from repo_notes.loading.status import NoteStatus, RepoStatus, WorkstreamStatus
from repo_notes.notes.dates import days_since
from repo_notes.notes.wording import plural
from repo_notes.store.config import with_tilde

_MAX_NOTES_LISTED = 30  # but one that needs attention is always listed
_MAX_PATH_WIDTH = 50
_COLOURS = {BROKEN: "red", SUSPECT: "yellow"}


def status_text(status: RepoStatus) -> str:
    lines = [_headline(status)]
    if not status.checked:
        lines.append(
            "Citations are unchecked: this machine has no known checkout. Run `init` in one."
        )
    lines += _notes_lines(status.notes)
    if any(note.risks for note in status.notes):
        lines.append("To have those lines checked, type /repo-notes review in your agent.")
    lines += _group("Workstreams", [_workstream_line(entry) for entry in status.workstreams])
    lines += _group("Orders that are due", list(status.due.values()))
    lines += _group("Skipped", status.skipped)
    return "\n".join(lines)


def status_json(status: RepoStatus) -> dict[str, Any]:
    return {
        "name": status.folder.name,
        "folder": str(status.folder),
        "checked": status.checked,
        "notes": [_note_json(note) for note in status.notes],
        "workstreams": [_workstream_json(entry) for entry in status.workstreams],
        "due_orders": list(status.due),
        "skipped": status.skipped,
    }


def _headline(status: RepoStatus) -> str:
    notes = status.notes
    counts = {
        "broken": sum(bool(note.drift.lines_in_state(BROKEN)) for note in notes),
        "suspect": sum(bool(note.drift.lines_in_state(SUSPECT)) for note in notes),
        "with a clash": sum(note.clash for note in notes),
        "stale": sum(note.stale for note in notes),
    }
    facts = [plural(len(notes), "note")]
    facts += [f"{count} {state}" for state, count in counts.items() if count]
    if to_recheck := sum(len(note.risks) for note in notes):
        facts.append(f"{plural(to_recheck, 'line')} to recheck")
    name = click.style(status.folder.name, bold=True)
    return f"{name}: {', '.join(facts)} ({with_tilde(status.folder)})"


def _notes_lines(notes: list[NoteStatus]) -> Iterator[str]:
    """Yield the status report's list of notes, with those that need attention first.

    All of those are listed, and others until there are `_MAX_NOTES_LISTED` notes in all.
    """
    marked = [note for note in notes if _is_marked(note)]
    others = [note for note in notes if not _is_marked(note)]
    others.sort(key=lambda note: not note.risks)
    shown = (marked + others)[: max(_MAX_NOTES_LISTED, len(marked))]
    width = max((len(status.note.path) for status in shown), default=0)
    for status in shown:
        yield from _note_lines(status, min(width, _MAX_PATH_WIDTH))
    if len(notes) > len(shown):
        yield f"  and {len(notes) - len(shown):,} more, none marked or stale"


def _is_marked(status: NoteStatus) -> bool:
    """Whether a note needs attention: it is stale, has a clash, or has a marked line."""
    return bool(status.drift.findings) or status.stale or status.clash


def _note_lines(status: NoteStatus, width: int) -> Iterator[str]:
    """Yield a note's line, with its path padded to `width`, then a line for each fault in it."""
    line = f"  {status.note.path:{width}}  {status.checked}"
    if status.stale:
        warning = f"  stale ({days_since(status.checked)} days): verify before trusting"
        line += click.style(warning, fg="yellow")
    if status.risks:
        line += click.style(f"  {plural(len(status.risks), 'line')} to recheck", dim=True)
    yield line
    if status.clash:
        yield click.style("    clash: two versions of some lines were kept. Keep one.", fg="red")
    for number, finding in _findings_by_line(status):
        yield click.style(f"    line {number}: {finding.label}", fg=_COLOURS.get(finding.state))


def _findings_by_line(status: NoteStatus) -> list[tuple[int, Finding]]:
    """Each of a note's findings, once for each line that it affects, from the top down.

    Lines are numbered as in an editor: from 1, and with the front matter.
    """
    found = []
    for finding in status.drift.findings:
        found += [(status.note.first_line + line, finding) for line in finding.lines]
    return sorted(found, key=lambda pair: pair[0])


def _workstream_line(status: WorkstreamStatus) -> str:
    workstream = status.workstream
    facts = [workstream.line]
    if status.loaded:
        facts.append(f"loaded {status.loaded}")
    for branch in workstream.branches:
        is_gone = branch in status.gone_branches
        facts.append(f"branch {branch} is gone" if is_gone else f"branch {branch}")
    line = ", ".join(facts)
    if status.idle:
        line += f". Idle: repo-notes archive {workstream.path}"
    return line


def _group(title: str, lines: list[str]) -> list[str]:
    """A bold title and then `lines`, indented; an empty list if there are no lines."""
    if not lines:
        return []
    return [click.style(title, bold=True), *(f"  {line}" for line in lines)]


def _note_json(status: NoteStatus) -> dict[str, Any]:
    states = (BROKEN, SUSPECT, ELSEWHERE, UNSURE)
    by_state: dict[str, list[dict[str, Any]]] = {state: [] for state in states}
    for line, finding in _findings_by_line(status):
        by_state[finding.state].append(_finding_json(finding, line))
    return {
        "path": status.note.path,
        "updated": str(status.updated),
        "last_checked": str(status.checked),
        "stale": status.stale,
        "changed": bool(status.drift.changed),
        "clash": status.clash,
        **by_state,
        "recheck": [status.note.first_line + line for line in status.risks],
    }


def _finding_json(finding: Finding, line: int) -> dict[str, Any]:
    if isinstance(finding, CitationFinding):
        return {"cite": finding.cite, "moved_to": finding.moved_to, "line": line}
    entry = {"line": line, "evidence": finding.evidence}
    if finding.state == SUSPECT:
        return entry
    return {"cite": finding.evidence, "moved_to": None, **entry}  # as all in its list have


def _workstream_json(status: WorkstreamStatus) -> dict[str, Any]:
    workstream = status.workstream
    return {
        "name": workstream.name,
        "done": workstream.done,
        "total": workstream.total,
        "branches": workstream.branches,
        "gone_branches": status.gone_branches,
        "saved": str(workstream.saved),
        "loaded": str(status.loaded) if status.loaded else None,
        "idle": status.idle,
    }
