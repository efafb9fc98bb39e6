from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import click

from repo_notes.drift.checking import BROKEN
from repo_notes.loading.status import (
    NoteStatus,
    RepoStatus,
    WorkstreamStatus,
    as_json,
    every_status,
    repo_status,
)
from repo_notes.notes.dates import days_since
from repo_notes.notes.wording import plural
from repo_notes.store.config import with_tilde
from repo_notes.store.locate import find_repo

_LISTED = 30


@click.command("status")
@click.option("--all", "everywhere", is_flag=True, help="Every tracked repo.")
@click.option(
    "--check", is_flag=True, help="Exit with 1 if a note is broken, stale or has a clash."
)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def command(everywhere: bool, check: bool, wants_json: bool) -> None:
    """Show which notes the code has outgrown, and work in progress.

    \b
    repo-notes status --all --check
    """
    statuses = every_status(Path.cwd()) if everywhere else [repo_status(find_repo(Path.cwd()))]
    if wants_json:
        click.echo(
            json.dumps({"repos": list(map(as_json, statuses))}, indent=2, ensure_ascii=False)
        )
    else:
        text = "\n\n".join("\n".join(_lines(status)) for status in statuses)
        click.echo(text or "No repo is tracked yet. Start in one: repo-notes init")
    if check and any(status.needs_attention for status in statuses):
        raise SystemExit(1)


def _lines(status: RepoStatus) -> Iterator[str]:
    notes = status.notes
    counts = {
        "broken": sum(bool(note.broken) for note in notes),
        "with a clash": sum(note.clash for note in notes),
        "stale": sum(note.stale for note in notes),
        "with cited files changed": sum(bool(note.changed) for note in notes),
    }
    states = [f"{count} {state}" for state, count in counts.items() if count]
    headline = ", ".join([plural(len(notes), "note"), *states])
    yield f"{click.style(status.folder.name, bold=True)}: {headline} ({with_tilde(status.folder)})"
    if not status.checked:
        yield "Citations are unchecked: this machine has no known checkout. Run `init` in one."
    marked = [note for note in notes if note.findings or note.stale or note.clash]
    shown = [*marked, *[note for note in notes if not (note.findings or note.stale or note.clash)]]
    shown = shown[: max(_LISTED, len(marked))]
    width = max((len(note.note.path) for note in shown), default=0)
    for note in shown:
        yield from _note_lines(note, min(width, 50))
    if len(notes) > len(shown):
        yield f"  and {len(notes) - len(shown):,} more, none broken or stale"
    yield from _group("Workstreams", [_workstream_line(entry) for entry in status.workstreams])
    yield from _group("Orders that are due", list(status.due.values()))
    yield from _group("Skipped", status.skipped)


def _note_lines(status: NoteStatus, width: int) -> Iterator[str]:
    stale = f"  stale ({days_since(status.updated)} days): verify before trusting"
    marks = click.style(stale, fg="yellow") if status.stale else ""
    marks += click.style("  cited files changed", dim=True) if status.changed else ""
    yield f"  {status.note.path:{width}}  {status.updated}{marks}"
    if status.clash:
        yield click.style("    clash: two versions of some lines were kept. Keep one.", fg="red")
    for finding in status.findings:
        line = f"    line {finding.lines[0] + status.note.first_line}: {finding.label}"
        yield click.style(line, fg="red" if finding.state == BROKEN else None)


def _workstream_line(status: WorkstreamStatus) -> str:
    workstream = status.workstream
    facts = [workstream.line, *([f"loaded {status.loaded}"] if status.loaded else [])]
    for branch in workstream.branches:
        facts.append(f"branch {branch}{' is gone' if branch in status.gone_branches else ''}")
    advice = f". Idle: repo-notes archive {workstream.path}" if status.idle else ""
    return ", ".join(facts) + advice


def _group(title: str, lines: list[str]) -> list[str]:
    return [click.style(title, bold=True), *(f"  {line}" for line in lines)] if lines else []
