"""All that the page shows, as JSON values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from repo_notes.loading.status import NoteStatus, RepoStatus, WorkstreamStatus, every_status
from repo_notes.notes import domain, orders, sessions
from repo_notes.notes.kinds import CLASH_MARK, PERSONAL, STALE_DAYS, is_kind, kind_of
from repo_notes.notes.links import Link
from repo_notes.notes.note import Note
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.search.index import open_index
from repo_notes.store.commits import commits, note_dates
from repo_notes.store.config import with_tilde
from repo_notes.view.library import Library
from repo_notes.view.rendering import NoteRenderer

Json = dict[str, Any]

_CHANGES_PER_REPO = 200


def page_contents(cwd: Path) -> Json:
    statuses = [_with_archive(status) for status in every_status(cwd)]
    repos: list[Json] = []
    changes: list[Json] = []
    taken: set[str] = set()
    renderer = NoteRenderer()
    for root in dict.fromkeys(status.folder.parent for status in statuses):
        here = [status for status in statuses if status.folder.parent == root]
        library = Library({s.folder: [entry.note for entry in s.notes] for s in here}, taken)
        repos += [_repo(status, library, renderer) for status in here]
        changes += _changes(root, library)
    return {
        "today": str(date.today()),
        "ruleAt": domain.RULE_AT,
        "staleDays": STALE_DAYS,
        "repos": sorted(repos, key=lambda repo: (repo["personal"], repo["name"].casefold())),
        "changes": sorted(changes, key=lambda change: change["day"], reverse=True),
    }


def _with_archive(status: RepoStatus) -> RepoStatus:
    """A note that outgrew its cap links to its older lines there."""
    with open_index(status.folder, archived=True) as index:
        notes = [index.note(path) for path in index.paths]
    dates = note_dates(status.folder, notes)
    archived = [NoteStatus(note, dates[note.path], [], []) for note in notes]
    return status._replace(notes=status.notes + archived, skipped=status.skipped + index.skipped)


def _repo(status: RepoStatus, library: Library, renderer: NoteRenderer) -> Json:
    folder = status.folder.name
    return {
        "name": library.names[folder],
        "address": "#/" + quote(library.names[folder], errors="replace"),
        "folder": mask_secrets(with_tilde(status.folder)),
        "personal": folder == PERSONAL,
        "checked": status.checked,
        "skipped": [mask_secrets(sentence) for sentence in status.skipped],
        "notes": [_note(entry, folder, library, renderer) for entry in status.notes],
        "workstreams": [_workstream(entry, folder, library) for entry in status.workstreams],
    }


def _note(status: NoteStatus, folder: str, library: Library, renderer: NoteRenderer) -> Json:
    note, flags = status.note, _flags(status)
    address = library.addresses[f"{folder}/{note.path}"]
    linked: list[str | None] = []

    def resolve(link: Link) -> str | None:
        linked.append(library.linked(folder, note.path, link) if link.target else address)
        return linked[-1]

    return {
        "address": address,
        "path": note.path,
        "kind": kind_of(note.path).name,
        "title": note.title,
        "description": note.description,
        "scope": note.scope,
        "updated": str(status.updated),
        "stale": status.stale,
        "changed": status.changed,
        "flags": flags,
        "html": renderer.html(note, {flag["line"] for flag in flags}, resolve),
        "links": [other for other in dict.fromkeys(linked) if other and other != address],
        **_by_kind(note),
    }


def _flags(status: NoteStatus) -> list[Json]:
    note = status.note
    flags = [(line, f.state, f.label) for f in status.findings for line in f.lines]
    if status.clash and not is_kind(note.path, "archived"):
        clashes = (n for n, line in enumerate(note.outline.lines) if CLASH_MARK in line)
        flags += [(line, "clash", "clash: two versions were kept. Keep one.") for line in clashes]
    return [
        {"line": line + note.first_line, "state": state, "label": label}
        for line, state, label in sorted(flags)
    ]


def _by_kind(note: Note) -> Json:
    outline = note.outline
    if is_kind(note.path, "domain"):
        rows = domain.hypotheses(outline)
        return {"hypotheses": [{"text": r.text, "confirmations": r.confirmations} for r in rows]}
    if is_kind(note.path, "session") and not sessions.is_closed(note):
        return {"open": [outline.item_text(block) for block in sessions.left_to_do(note)]}
    if is_kind(note.path, "order"):
        return {
            "due": str(orders.due_since(note, date.today()) or ""),
            "schedule": [note.fields[key] for key in ("cadence", "status") if key in note.fields],
            "lastRun": str(orders.last_run(note) or ""),
        }
    return {}


def _workstream(status: WorkstreamStatus, folder: str, library: Library) -> Json:
    workstream = status.workstream
    first = min(workstream.paths, key=lambda path: not is_kind(path, "checklist"))
    return {
        "name": workstream.name,
        "address": library.addresses[f"{folder}/{first}"],
        "done": workstream.done,
        "total": workstream.total,
        "openBugs": workstream.open_bugs,
        "saved": str(workstream.saved),
        "goneBranches": status.gone_branches,
        "idle": status.idle,
    }


def _changes(root: Path, library: Library) -> Iterator[Json]:
    """Newest first. A commit made by hand may span repos, and is then listed under each."""
    counts: Counter[str] = Counter()
    for commit in commits(root, library.names):
        tops = {path.partition("/")[0] for path in commit.paths}
        for folder in sorted(tops.intersection(library.names)):
            counts[folder] += 1
            if counts[folder] <= _CHANGES_PER_REPO:
                paths = (path for path in commit.paths if path.startswith(f"{folder}/"))
                yield {
                    "day": str(commit.day),
                    "repo": library.names[folder],
                    "subject": mask_secrets(commit.subject),
                    "notes": [library.addresses[p] for p in paths if p in library.addresses],
                }
