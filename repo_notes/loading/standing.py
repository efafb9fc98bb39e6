"""The parts of a load that do not depend on its topic.

Most come with every load. Those of `where_was_i` come only when no topic is given.
"""

from __future__ import annotations

from datetime import date
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.loading.parts import Part, bullet_list, excerpt, single_lines, whole_note
from repo_notes.loading.workstreams import Workstream
from repo_notes.notes import domain, orders, sessions
from repo_notes.notes.checklist import tasks
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import stem
from repo_notes.notes.note import Note
from repo_notes.search.note_set import NoteSet

_RECENT_LOGS = 30  # older session logs are not looked at
_MAX_ORDER_DETAIL_CHARS = 200


class ScopedNotes:
    """The paths of the notes about one code folder, grouped by where that folder is from `cwd`.

    A note names its folder in the `scope` field of its front matter.
    """

    def __init__(self, note_set: NoteSet, checkout: Checkout, cwd: Path) -> None:
        self.above: list[str] = []  # their scope is `cwd` or holds it; outermost first
        self.below: list[str] = []  # their scope is inside `cwd`
        self.elsewhere: set[str] = set()

        # With a slash at each end, `/api/` is no prefix of `/api2/`.
        relative = cwd.resolve().relative_to(checkout.top)
        here = f"/{relative.as_posix()}/" if relative.parts else "/"
        scopes = {path: f"/{scope}/" for path, scope in note_set.own.scopes().items()}
        for path, scope in scopes.items():
            if here.startswith(scope):
                self.above.append(path)
            elif scope.startswith(here):
                self.below.append(path)
            else:
                self.elsewhere.add(path)
        self.above.sort(key=lambda path: scopes[path])


def standing_parts(note_set: NoteSet, active: list[Workstream]) -> list[Part]:
    """What every load brings: summary, memory, rules, due orders and the `active` workstreams.

    Each is a whole note or a titled list, not yet cut to a budget.
    """
    parts = [whole_note(path, note_set.note(path)) for path in note_set.of_kind("summary")]
    for path in note_set.of_kind("memory"):
        memory = note_set.note(path)
        has_text = any(block.kind != "heading" for block in memory.outline.blocks)
        if has_text:
            parts.append(whole_note(path, memory))
    parts.append(bullet_list("Confirmed rules", _confirmed_rules(note_set)))
    parts.append(bullet_list("Orders that are due", due_orders(note_set).values()))
    parts.append(bullet_list("Active workstreams", [workstream.line for workstream in active]))
    return parts


def _confirmed_rules(note_set: NoteSet) -> list[str]:
    """A line for each rule in the domain notes, such as "stripe: Retry on 429"."""
    lines = []
    for path in note_set.of_kind("domain"):
        rules = domain.bullets(note_set.note(path).outline, domain.RULES)
        lines += [f"{stem(path)}: {rule}" for rule in rules.values()]
    return lines


def due_orders(note_set: NoteSet) -> dict[str, str]:
    """A line that describes each standing order that is due, by the order's path."""
    lines = {}
    for path in note_set.of_kind("order"):
        order = note_set.note(path)
        if due := orders.due_since(order, date.today()):
            lines[path] = _order_line(path, order, due)
    return lines


def _order_line(path: str, order: Note, due: date) -> str:
    """One line on a due order: its title, path, due date, and Purpose and Output sections."""
    line = f"{order.title} ({path}), due {due}."
    for heading in ("Purpose", "Output"):
        if blocks := order.outline.under(heading):
            detail = " ".join(order.outline.item_text(block) for block in blocks)
            line += f" {heading}: {detail[:_MAX_ORDER_DETAIL_CHARS]}"
    return line


def where_was_i(note_set: NoteSet, workstream: Workstream | None, branch: str | None) -> list[Part]:
    """Note excerpts on what is left to do, for a load with no topic.

    They show the open tasks and bugs of `workstream`, the current branch's if it has one, and what
    the last session log left open. `branch` is the current code branch, or None on the main branch.
    """
    parts = []
    branches = set() if branch is None else {branch}
    if workstream:
        branches.update(workstream.branches)
        for path in workstream.paths:
            if is_kind(path, "checklist", "bugs"):
                parts.append(_open_tasks(path, note_set.note(path)))
    if log_path := _last_log(note_set, branches):
        log = note_set.note(log_path)
        pieces = [range(block.start, block.end) for block in sessions.left_to_do(log)]
        parts.append(excerpt(log_path, log, pieces))
    return parts


def _open_tasks(path: str, note: Note) -> Part:
    """An excerpt of `note`, labelled `path`, with the blocks that hold an unticked task.

    The lines of ticked tasks are left out of them.
    """
    all_tasks = tasks(note.outline)
    open_lines = {task.line for task in all_tasks if not task.done}
    done_lines = {task.line for task in all_tasks if task.done}
    numbers = []
    for block in note.outline.blocks:
        block_lines = range(block.start, block.end)
        if open_lines.intersection(block_lines):
            numbers += [number for number in block_lines if number not in done_lines]
    return excerpt(path, note, single_lines(numbers))


def _last_log(note_set: NoteSet, branches: set[str]) -> str | None:
    """The path of the latest session log from one of the code `branches`, or else the main branch.

    With no `branches`, it is the latest from any branch. None if no recent log qualifies.
    """
    logs = _recent_logs(note_set)
    if branches:
        from_branches = [log for log in logs if branches.intersection(note_set.note(log).branches)]
        from_main = [log for log in logs if not note_set.note(log).branches]
        logs = from_branches or from_main
    return logs[-1] if logs else None


def _recent_logs(note_set: NoteSet) -> list[str]:
    """The paths of the last few session logs, oldest first."""

    def day_and_time(path: str) -> tuple[str, str]:
        day = stem(path)[: len("YYYY-MM-DD")]
        return day, note_set.note(path).fields.get("logged", "")

    by_name = sorted(note_set.of_kind("session"), key=stem)  # a log's name starts with its date
    return sorted(by_name[-_RECENT_LOGS:], key=day_and_time)
