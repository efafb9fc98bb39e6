"""The `orders` part of a change set: recurring duties, and their runs."""

from __future__ import annotations

from datetime import date
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes import orders
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document
from repo_notes.notes.editing import one_line, write_section
from repo_notes.notes.keeping_remarks import keep_remarks
from repo_notes.notes.names import slug
from repo_notes.saving.edits import Edits, WriteGuard
from repo_notes.saving.entries.named_notes import path_for_name


def apply_order(edits: Edits, entry: dict[str, Any], guard: WriteGuard | None) -> list[str]:
    """Apply an `orders` entry to `edits`: create or change an order, or record a run today.

    Returns a sentence on when it is next due, if the entry set that. `guard` is called before the
    Purpose or Output section is replaced, and raises to refuse that.
    """
    path = path_for_name(edits, "orders", entry["name"])
    document = edits.document(path)
    if edits.read(path) is None and not ("cadence" in entry and "output" in entry):
        raise NotesError(
            "there is no such order, and a new one needs a cadence and an output.",
            "Add both, or correct the name.",
        )
    cadence = _cadence(entry, document)
    fields = {"status": _status(entry, document), "cadence": cadence}

    body = document.body or f"# {one_line(entry['name'])}\n"
    for key, heading in (("purpose", "Purpose"), ("output", "Output")):
        if key in entry:
            if guard:
                guard(edits, path, heading)
            body = keep_remarks(body, write_section(body, heading, entry[key]))

    if "ran" in entry or "cadence" in entry:
        fields |= _schedule(document, cadence, ran_today="ran" in entry)
    edits.revise(path, document.with_fields(fields)._replace(body=body))
    if next_run := fields.get("next_run"):
        return [f"{path} is next due on {next_run}."]
    return []


def _cadence(entry: dict[str, Any], order: Document) -> str:
    """The entry's cadence, or else the order's, in its standard spelling. Raises if invalid."""
    cadence = orders.read_cadence(entry.get("cadence") or str(order.get("cadence")))
    if cadence is None:
        raise NotesError(
            "cadence must be daily, weekly, monthly, a weekday such as Monday, or event.",
            "Pick one of those.",
        )
    return cadence


def _status(entry: dict[str, Any], order: Document) -> str:
    """The entry's status, or else the order's, or else "active". Raises if it is invalid."""
    status = slug(str(entry.get("status") or order.get("status") or "active"))
    if status not in orders.STATUSES:
        raise NotesError(
            f"status must be one of {', '.join(orders.STATUSES)}.", "Pick one of those."
        )
    return status


def _schedule(order: Document, cadence: str, ran_today: bool) -> dict[str, str]:
    """The `last_run` and `next_run` dates for an order's front matter; "" where there is none."""
    today = date.today()
    last_run = today if ran_today else read_date(str(order.get("last_run")))
    next_run = orders.next_run(cadence, last_run, today)
    return {"last_run": str(last_run or ""), "next_run": str(next_run or "")}
