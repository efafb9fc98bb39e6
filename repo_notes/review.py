"""What needs upkeep."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from repo_notes.loading.status import RepoStatus
from repo_notes.notes import domain, orders
from repo_notes.notes.dates import days_since, read_date
from repo_notes.notes.kinds import STALE_DAYS
from repo_notes.notes.links import Targets, joined, links
from repo_notes.notes.names import stem
from repo_notes.notes.sessions import is_closed
from repo_notes.saving.moving import archive_all
from repo_notes.saving.outcome import SaveResult
from repo_notes.search.note_set import NoteSet, open_notes
from repo_notes.store.locate import Repo
from repo_notes.store.reader import list_notes

_ORDER_IDLE_DAYS = 60
_CROWDED_BULLETS = 15
OLD_LOGS = f"Closed logs over {STALE_DAYS} days old (`repo-notes review --apply` archives them)"


def review(note_set: NoteSet, status: RepoStatus) -> dict[str, list[str]]:
    """Each kind of chore that there is, with a line for each case."""
    chores = {
        "Broken lines": [f"{n.note.path}: {f.label}" for n in status.notes for f in n.broken],
        "Clashes": [entry.note.path for entry in status.notes if entry.clash],
        "Stale notes": [f"{n.note.path}: updated {n.updated}" for n in status.notes if n.stale],
        "Idle workstreams": [w.workstream.line for w in status.workstreams if w.idle],
        f"Orders not run for {_ORDER_IDLE_DAYS} days": list(_idle_orders(note_set)),
        OLD_LOGS: old_logs(note_set),
        f"Memory over {_CROWDED_BULLETS} bullets": list(_crowded_memory(note_set)),
        f"Hypotheses unseen for {STALE_DAYS} days": list(_unseen_hypotheses(note_set)),
        "Dead links": list(_dead_links(note_set)),
    }
    return {title: cases for title, cases in chores.items() if cases}


def archive_old_logs(repo: Repo) -> SaveResult | None:
    """Archive the logs that `old_logs` lists; None when there are none."""
    with open_notes(repo) as note_set:
        logs = old_logs(note_set)
    return archive_all(repo, logs, "Archive old session logs") if logs else None


def old_logs(note_set: NoteSet) -> list[str]:
    """A log is as old as its session, whatever was mended in it later."""
    return [
        path
        for path, updated in note_set.dates(note_set.of_kind("session")).items()
        if is_closed(note_set.note(path))
        and days_since(min(read_date(stem(path)[:10]) or date.max, updated)) > STALE_DAYS
    ]


def _idle_orders(note_set: NoteSet) -> Iterator[str]:
    for path, updated in note_set.dates(note_set.of_kind("order")).items():
        order = note_set.note(path)
        last_run = orders.last_run(order)
        if orders.is_active(order) and days_since(last_run or updated) > _ORDER_IDLE_DAYS:
            yield f"{path}: last run {last_run or 'never'}"


def _crowded_memory(note_set: NoteSet) -> Iterator[str]:
    for path in note_set.of_kind("memory"):
        bullets = sum(block.kind == "item" for block in note_set.note(path).outline.blocks)
        if bullets > _CROWDED_BULLETS:
            yield f"{path}: {bullets} bullets"


def _unseen_hypotheses(note_set: NoteSet) -> Iterator[str]:
    for path, updated in note_set.dates(note_set.of_kind("domain")).items():
        for row in domain.hypotheses(note_set.note(path).outline):
            if days_since(row.last_seen or updated) > STALE_DAYS:
                yield f"{path}: {row.text} (last seen {row.last_seen or updated})"


def _dead_links(note_set: NoteSet) -> Iterator[str]:
    for prefix, index in note_set.indexes.items():
        names = dict.fromkeys(list_notes(index.folder, archived=True).files, "")
        names.update((path, index.note(path).fields.get("name", "")) for path in index.paths)
        targets = Targets(names)
        for path in index.paths:
            for link in links(index.note(path).outline):
                in_root = not link.is_wiki and (index.folder / joined(path, link.target)).is_file()
                if not in_root and targets.find(path, link) is None:
                    line = link.line + index.note(path).first_line
                    yield f"{prefix}{path} line {line}: {link.target}"
