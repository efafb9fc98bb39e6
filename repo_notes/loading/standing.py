"""What a load brings whatever the topic, and what it brings when there is none."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.loading.parts import Part, listing, of_blocks, whole
from repo_notes.loading.workstreams import Workstream
from repo_notes.notes import domain, orders, sessions
from repo_notes.notes.checklist import tasks
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import stem
from repo_notes.search.note_set import NoteSet

_RECENT_LOGS = 30


def standing_parts(note_set: NoteSet, active: list[Workstream]) -> list[Part]:
    parts = [whole(path, note_set.note(path)) for path in note_set.of_kind("summary")]
    for path in note_set.of_kind("memory"):
        if any(block.kind != "heading" for block in note_set.note(path).outline.blocks):
            parts.append(whole(path, note_set.note(path)))
    rules = (
        f"{stem(path)}: {rule}"
        for path in note_set.of_kind("domain")
        for rule in domain.bullets(note_set.note(path).outline, domain.RULES).values()
    )
    return [
        *parts,
        listing("Confirmed rules", rules),
        listing("Orders that are due", due_orders(note_set).values()),
        listing("Active workstreams", (workstream.line for workstream in active)),
    ]


def due_orders(note_set: NoteSet) -> dict[str, str]:
    """A line for each, by its path."""
    lines = {}
    for path in note_set.of_kind("order"):
        order = note_set.note(path)
        if due := orders.due_since(order, date.today()):
            outline = order.outline
            about = (
                f" {heading}: {' '.join(map(outline.item_text, blocks))[:200]}"
                for heading in ("Purpose", "Output")
                if (blocks := outline.under(heading))
            )
            lines[path] = f"{order.title} ({path}), due {due}.{''.join(about)}"
    return lines


def by_scope(
    note_set: NoteSet, checkout: Checkout, cwd: Path
) -> tuple[list[str], list[str], set[str]]:
    """The scoped notes at or above `cwd`, outermost first; those below it; and the siblings."""
    here = f"/{cwd.resolve().relative_to(checkout.top).as_posix()}/".replace("/./", "/")
    scopes = {path: f"/{scope}/" for path, scope in note_set.own.scopes().items()}
    above = [
        path for path in sorted(scopes, key=scopes.__getitem__) if here.startswith(scopes[path])
    ]
    below = [path for path, scope in scopes.items() if scope.startswith(here) and scope != here]
    return above, below, scopes.keys() - {*above, *below}


def where_was_i(note_set: NoteSet, workstream: Workstream | None, branch: str | None) -> list[Part]:
    parts = []
    for path in workstream.paths if workstream else ():
        if is_kind(path, "checklist", "bugs"):
            outline = note_set.note(path).outline
            still_open = {task.line for task in tasks(outline) if not task.done}
            done = {task.line for task in tasks(outline) if task.done}
            blocks = (range(block.start, block.end) for block in outline.blocks)
            lines = [n for block in blocks if still_open.intersection(block) for n in block]
            pieces = [range(n, n + 1) for n in lines if n not in done]
            parts.append(Part(path, note_set.note(path), outline.lines, pieces))
    branches = {branch, *(workstream.branches if workstream else ())}
    if log := _last_log(note_set, branches):
        parts.append(of_blocks(log, note_set.note(log), sessions.left_to_do(note_set.note(log))))
    return parts


def _last_log(note_set: NoteSet, branches: set[str | None]) -> str | None:
    """The last from one of these branches or from main. A log's name starts with its date."""
    recent = sorted(note_set.of_kind("session"), key=stem)[-_RECENT_LOGS:]
    recent.sort(key=lambda path: (stem(path)[:10], note_set.note(path).fields.get("logged", "")))
    from_here = [path for path in recent if branches.intersection(note_set.note(path).branches)]
    on_main = branches == {None}
    from_main = [path for path in recent if on_main or not note_set.note(path).branches]
    return next(reversed(from_here or from_main), None)
