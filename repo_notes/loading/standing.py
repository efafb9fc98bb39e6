"""The parts that every load brings, whatever its topic."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.loading.parts import Part, bullet_list, whole_note
from repo_notes.loading.workstreams import Workstream
from repo_notes.notes import domain, orders
from repo_notes.notes.names import stem
from repo_notes.notes.note import Note
from repo_notes.search.note_set import NoteSet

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


def order_faults(note_set: NoteSet) -> list[str]:
    """A sentence for each active order that cannot fall due, since its last run is yet to come."""
    faults = []
    for path in note_set.of_kind("order"):
        if day := orders.last_run_in_future(note_set.note(path), date.today()):
            faults.append(f"{path} has a last_run in the future, {day}. Correct that date.")
    return faults
