"""Finding the notes that need upkeep."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from repo_notes.checkout.trees import Tree
from repo_notes.drift.checking import check_citations
from repo_notes.drift.findings import BROKEN, SUSPECT
from repo_notes.loading.status import RepoStatus, notes_status
from repo_notes.loading.topic import Topic
from repo_notes.notes import domain, orders
from repo_notes.notes.dates import days_since, read_date
from repo_notes.notes.kinds import STALE_DAYS
from repo_notes.notes.links import LinkTargets, linked_path, links
from repo_notes.notes.names import stem
from repo_notes.notes.sessions import is_closed
from repo_notes.notes.wording import first_few
from repo_notes.saving.commit import saving
from repo_notes.saving.moving import archive_all
from repo_notes.saving.outcome import SaveResult
from repo_notes.saving.renamed_files import follow_renames
from repo_notes.search.index import Index
from repo_notes.search.note_set import NoteSet, open_notes
from repo_notes.store.locate import Repo
from repo_notes.store.reader import list_notes

BROKEN_LINES = "Broken lines"
SUSPECT_LINES = "Suspect lines"
LINES_TO_RECHECK = "Lines to recheck (`/repo-notes review` in your agent goes through them)"

_ORDER_IDLE_DAYS = 60
_CROWDED_BULLETS = 15
_MAX_LINES_LISTED = 12
_RENAME_PATIENCE = 10  # nobody waits on this as on a load
_OLD_LOGS = f"Closed logs over {STALE_DAYS} days old (`repo-notes review --apply` archives them)"


def review(note_set: NoteSet, status: RepoStatus) -> dict[str, list[str]]:
    """The upkeep that a repo's notes need, as lines under titles such as "Stale notes".

    Each line is one case, and a title with none is left out. `status` must be that of `note_set`.
    """
    chores = {
        BROKEN_LINES: _marked_lines(status, BROKEN),
        SUSPECT_LINES: _marked_lines(status, SUSPECT),
        LINES_TO_RECHECK: _lines_to_recheck(status),
        "Clashes": [entry.note.path for entry in status.notes if entry.clash],
        "Stale notes": _stale_notes(status),
        "Idle workstreams": [entry.workstream.line for entry in status.workstreams if entry.idle],
        f"Orders not run for {_ORDER_IDLE_DAYS} days": _idle_orders(note_set),
        _OLD_LOGS: _old_logs(note_set),
        f"Memory over {_CROWDED_BULLETS} bullets": _crowded_memory(note_set),
        f"Hypotheses unseen for {STALE_DAYS} days": _unseen_hypotheses(note_set),
        "Dead links": _dead_links(note_set),
    }
    return {title: cases for title, cases in chores.items() if cases}


def archive_old_logs(repo: Repo) -> SaveResult | None:
    """Archive the closed session logs that are over `STALE_DAYS` days old, in one commit.

    Returns None when there are none.
    """
    with open_notes(repo) as note_set:
        logs = _old_logs(note_set)
    if not logs:
        return None
    return archive_all(repo, logs, "Archive old session logs")


def follow_renamed_files(repo: Repo, topic: str, cwd: Path) -> SaveResult | None:
    """Rewrite the citations whose file git saw renamed, in one commit. None if there are none.

    A `topic`, typed in the folder `cwd`, limits it to the notes that a load of it would bring.
    """
    tree = Tree(repo.checkout, patience=_RENAME_PATIENCE)
    with open_notes(repo) as note_set:
        wanted = set(Topic(topic, repo, note_set, cwd).found_paths() if topic else note_set.paths)
        own = [note_set.note(path) for path in note_set.own.paths if path in wanted]
        paths = list(check_citations(tree, own))
    if not paths:
        return None
    with saving(repo) as save:
        follow_renames(save.notes, paths, tree)
        return save.commit("Follow renamed files") if save.notes.changed() else None


def status_for_review(repo: Repo, note_set: NoteSet, topic: str, cwd: Path) -> RepoStatus:
    """The status of the repo's notes or, with a `topic`, of those that a load of it would bring.

    `cwd` is the folder in which the topic was typed.
    """
    paths = Topic(topic, repo, note_set, cwd).found_paths() if topic else None
    return notes_status(note_set, repo.checkout, only=paths)


def _marked_lines(status: RepoStatus, state: str) -> list[str]:
    cases = []
    for entry in status.notes:
        findings = [finding for finding in entry.drift.findings if finding.state == state]
        cases += [f"{entry.note.path}: {finding.label}" for finding in findings]
    return cases


def _lines_to_recheck(status: RepoStatus) -> list[str]:
    cases = []
    for entry in status.notes:
        if numbers := [str(entry.note.first_line + line) for line in entry.risks]:
            cases.append(f"{entry.note.path}: {first_few(numbers, _MAX_LINES_LISTED)}")
    return cases


def _stale_notes(status: RepoStatus) -> list[str]:
    cases = []
    for entry in status.notes:
        if entry.stale:
            case = f"{entry.note.path}: updated {entry.updated}"
            if entry.checked != entry.updated:
                case += f", but last checked {entry.checked}"
            cases.append(case)
    return cases


def _idle_orders(note_set: NoteSet) -> list[str]:
    """A line for each active order that has not run for over `_ORDER_IDLE_DAYS` days.

    One that has never run is counted from its last update.
    """
    cases = []
    for path, updated in note_set.dates(note_set.of_kind("order")).items():
        order = note_set.note(path)
        last_run = orders.last_run(order)
        if orders.is_active(order) and days_since(last_run or updated) > _ORDER_IDLE_DAYS:
            cases.append(f"{path}: last run {last_run or 'never'}")
    return cases


def _old_logs(note_set: NoteSet) -> list[str]:
    """The paths of the closed session logs that are over `STALE_DAYS` days old."""
    paths = []
    for path, updated in note_set.dates(note_set.of_kind("session")).items():
        if not is_closed(note_set.note(path)):
            continue
        # A log is as old as the date that starts its name, whatever was corrected in it later.
        session_day = read_date(stem(path)[: len("YYYY-MM-DD")]) or updated
        if days_since(min(session_day, updated)) > STALE_DAYS:
            paths.append(path)
    return paths


def _crowded_memory(note_set: NoteSet) -> list[str]:
    """A line for each memory note that has over `_CROWDED_BULLETS` bullets."""
    cases = []
    for path in note_set.of_kind("memory"):
        bullets = [block for block in note_set.note(path).outline.blocks if block.kind == "item"]
        if len(bullets) > _CROWDED_BULLETS:
            cases.append(f"{path}: {len(bullets)} bullets")
    return cases


def _unseen_hypotheses(note_set: NoteSet) -> list[str]:
    """A line for each hypothesis in a domain note that was last seen over `STALE_DAYS` days ago."""
    cases = []
    for path, updated in note_set.dates(note_set.of_kind("domain")).items():
        for hypothesis in domain.hypotheses(note_set.note(path).outline):
            last_seen = hypothesis.last_seen or updated
            if days_since(last_seen) > STALE_DAYS:
                cases.append(f"{path}: {hypothesis.text} (last seen {last_seen})")
    return cases


def _dead_links(note_set: NoteSet) -> list[str]:
    """A line such as "auth.md line 7: old.md" for each link to a note that does not exist."""
    cases = []
    for prefix, index in note_set.indexes.items():
        cases += [prefix + case for case in _dead_links_in_folder(index)]
    return cases


def _dead_links_in_folder(index: Index) -> Iterator[str]:
    """A line such as "auth.md line 7: old.md" for each link to a missing note, in one folder."""
    targets = _link_targets(index)
    for path in index.paths:
        note = index.note(path)
        for link in links(note.outline):
            # A Markdown link may also lead to a file outside this folder's notes.
            if not link.is_wiki and (index.folder / linked_path(path, link.target)).is_file():
                continue
            if targets.find(path, link) is None:
                yield f"{path} line {note.first_line + link.line}: {link.target}"


def _link_targets(index: Index) -> LinkTargets:
    """A lookup of the notes that a link in this notes folder can lead to, archived ones included.

    Only an unarchived note can also be found by the `name` in its front matter.
    """
    archived = list_notes(index.folder, archived=True).files
    names = dict.fromkeys(archived, "")
    for path in index.paths:
        names[path] = index.note(path).fields.get("name", "")
    return LinkTargets(names)
