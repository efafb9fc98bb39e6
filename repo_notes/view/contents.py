"""All that the page shows, as JSON values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.drift.line_states import NO_DRIFT
from repo_notes.loading.status import NoteStatus, RepoStatus, WorkstreamStatus, every_status
from repo_notes.notes import domain, orders, sessions
from repo_notes.notes.kinds import CLASH_MARK, PERSONAL, STALE_DAYS, goes_by_check, is_kind, kind_of
from repo_notes.notes.links import Link
from repo_notes.notes.note import Note
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.search.index import open_index
from repo_notes.store.commits import commits, note_dates
from repo_notes.store.config import with_tilde
from repo_notes.view.addresses import RootAddresses
from repo_notes.view.rendering import NoteRenderer

Json = dict[str, Any]

_CHANGES_PER_REPO = 200


class _LineFlag(NamedTuple):
    """A warning that the page shows beside one line of a note."""

    line: int  # counted as in the file, front matter included
    state: str
    label: str


def page_contents(cwd: Path) -> Json:
    """The data that the web page's scripts read: every repo with its notes, and recent changes.

    `cwd` only decides which checkout is checked, for a repo that has several.
    """
    by_root: dict[Path, list[RepoStatus]] = {}
    for status in every_status(cwd):
        by_root.setdefault(status.folder.parent, []).append(_with_archive(status))

    repos: list[Json] = []
    changes: list[Json] = []
    taken_names: set[str] = set()
    renderer = NoteRenderer()
    for root, statuses in by_root.items():
        notes_by_folder = {}
        for status in statuses:
            notes_by_folder[status.folder] = [note_status.note for note_status in status.notes]
        addresses = RootAddresses(notes_by_folder, taken_names)
        repos += [_repo_json(status, addresses, renderer) for status in statuses]
        changes += _recent_changes(root, addresses)

    repos.sort(key=lambda repo: (repo["personal"], repo["name"].casefold()))  # personal notes last
    changes.sort(key=lambda change: change["day"], reverse=True)
    return {
        "today": str(date.today()),
        "ruleAt": domain.CONFIRMATIONS_FOR_RULE,
        "staleDays": STALE_DAYS,
        "repos": repos,
        "changes": changes,
    }


def _with_archive(status: RepoStatus) -> RepoStatus:
    """A copy of a repo's status that also lists its archived notes, with no citation checked.

    The page needs them, because a note that outgrew its cap links to its older lines there.
    """
    with open_index(status.folder, archived=True) as index:
        notes = [index.note(path) for path in index.paths]
    dates = note_dates(status.folder, notes)
    archived = [NoteStatus(note, dates[note.path], NO_DRIFT, {}) for note in notes]
    return status._replace(notes=status.notes + archived, skipped=status.skipped + index.skipped)


def _repo_json(status: RepoStatus, addresses: RootAddresses, renderer: NoteRenderer) -> Json:
    folder = status.folder.name
    return {
        "name": addresses.repo_names[folder],
        "address": addresses.of_repo(folder),
        "folder": mask_secrets(with_tilde(status.folder)),
        "personal": folder == PERSONAL,
        "checked": status.checked,
        "skipped": [mask_secrets(sentence) for sentence in status.skipped],
        "notes": [_note_json(note, folder, addresses, renderer) for note in status.notes],
        "workstreams": [
            _workstream_json(workstream, folder, addresses) for workstream in status.workstreams
        ],
    }


def _note_json(
    status: NoteStatus, folder: str, addresses: RootAddresses, renderer: NoteRenderer
) -> Json:
    """One note as the web page's scripts read it: its fields, warnings, HTML and links.

    `folder` is the name of its notes folder.
    """
    note = status.note
    own_address = addresses.of_note(folder, note.path)
    linked: list[str] = []  # the other notes that this one links to, gathered as it is rendered

    def resolve(link: Link) -> str | None:
        if not link.target:  # only a `#heading` of this note
            return own_address
        address = addresses.of_link(folder, note.path, link)
        if address and address != own_address:
            linked.append(address)
        return address

    flags = _line_flags(status)
    recheck = [note.first_line + line for line in status.risks]
    html = renderer.html(note, {*recheck, *(flag.line for flag in flags)}, resolve)
    return {
        "address": own_address,
        "path": note.path,
        "kind": kind_of(note.path).name,
        "title": note.title,
        "description": note.description,
        "scope": note.scope,
        "updated": str(status.updated),
        "stale": status.stale,
        "checked": str(status.checked) if goes_by_check(note.path) else "",
        "changed": status.drift.changed_files,
        "recheck": recheck,
        "flags": [flag._asdict() for flag in flags],
        "html": html,
        "links": list(dict.fromkeys(linked)),
        **_fields_for_kind(note),
    }


def _line_flags(status: NoteStatus) -> list[_LineFlag]:
    """The warnings to show beside a note's lines, in line order.

    There is one for each mark that a load would show, and one for each clash.
    """
    note = status.note
    flags = []
    for finding in status.drift.findings:
        for line in finding.lines:
            flags.append(_LineFlag(note.first_line + line, finding.state, finding.label))
    if status.clash and not is_kind(note.path, "archived"):
        for line, text in enumerate(note.outline.lines, note.first_line):
            if CLASH_MARK in text:
                flags.append(_LineFlag(line, "clash", "clash: two versions were kept. Keep one."))
    return sorted(flags)


def _fields_for_kind(note: Note) -> Json:
    """The JSON keys that the web page needs for only some kinds of note; empty for the others.

    They hold a domain's hypotheses, what an open session log left to do, or an order's schedule.
    """
    if is_kind(note.path, "domain"):
        rows = domain.hypotheses(note.outline)
        hypotheses = [{"text": row.text, "confirmations": row.confirmations} for row in rows]
        return {"hypotheses": hypotheses}
    if is_kind(note.path, "session") and not sessions.is_closed(note):
        return {"open": [note.outline.item_text(item) for item in sessions.left_to_do(note)]}
    if is_kind(note.path, "order"):
        return _order_fields(note)
    return {}


def _order_fields(note: Note) -> Json:
    due_since = orders.due_since(note, date.today())
    last_run = orders.last_run(note)
    return {
        "due": str(due_since or ""),
        "schedule": [note.fields[key] for key in ("cadence", "status") if key in note.fields],
        "lastRun": str(last_run or ""),
    }


def _workstream_json(status: WorkstreamStatus, folder: str, addresses: RootAddresses) -> Json:
    """One workstream as the web page's scripts read it. `folder` is its notes folder's name."""
    workstream = status.workstream
    checklists = [path for path in workstream.paths if is_kind(path, "checklist")]
    main_note = checklists[0] if checklists else workstream.paths[0]
    return {
        "name": workstream.name,
        "address": addresses.of_note(folder, main_note),
        "done": workstream.done,
        "total": workstream.total,
        "openBugs": workstream.open_bugs,
        "saved": str(workstream.saved),
        "goneBranches": status.gone_branches,
        "idle": status.idle,
    }


def _recent_changes(root: Path, addresses: RootAddresses) -> Iterator[Json]:
    """The latest commits to each repo's notes in this root, newest first, for the web page.

    Each has its day, repo and subject, and the addresses on the page of the notes that it changed.
    A commit made by hand may span repos, and is then listed under each.
    """
    listed: Counter[str] = Counter()
    for commit in commits(root, addresses.repo_names):
        touched = {path.partition("/")[0] for path in commit.paths}
        for folder in sorted(touched.intersection(addresses.repo_names)):
            if listed[folder] >= _CHANGES_PER_REPO:
                continue
            listed[folder] += 1
            paths = [path for path in commit.paths if path.startswith(f"{folder}/")]
            yield {
                "day": str(commit.day),
                "repo": addresses.repo_names[folder],
                "subject": mask_secrets(commit.subject),
                "notes": [addresses.by_path[path] for path in paths if path in addresses.by_path],
            }
