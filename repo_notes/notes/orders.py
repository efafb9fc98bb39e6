"""Standing orders: recurring duties, and when each is next due."""

from __future__ import annotations

from datetime import date, timedelta

from repo_notes.notes.dates import read_date
from repo_notes.notes.names import slug
from repo_notes.notes.note import Note

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CADENCES = ("daily", "weekly", "monthly", *WEEKDAYS, "event")
STATUSES = ("active", "paused", "completed")
_OTHER_NAMES = {"day": "daily", "week": "weekly", "month": "monthly"}


def read_cadence(typed: str) -> str | None:
    """`Every Monday`, `mondays` and `Mon` all mean `monday`."""
    word = slug(typed).removeprefix("every-").removeprefix("on-").removesuffix("s")
    weekday = next((day for day in WEEKDAYS if len(word) > 2 and day.startswith(word)), None)
    return word if word in CADENCES else _OTHER_NAMES.get(word, weekday)


def next_run(cadence: str | None, last_run: date | None, today: date) -> date | None:
    """An order that has never run is due on the first day that it can be."""
    if cadence in WEEKDAYS:
        earliest = last_run + timedelta(1) if last_run else today
        return earliest + timedelta((WEEKDAYS.index(cadence) - earliest.weekday()) % 7)
    if cadence not in ("daily", "weekly", "monthly"):
        return None
    if last_run is None:
        return today
    if cadence != "monthly":
        return last_run + timedelta(1 if cadence == "daily" else 7)
    month_end = _first_of_next_month(_first_of_next_month(last_run)) - timedelta(1)
    return month_end.replace(day=min(last_run.day, month_end.day))


def is_active(order: Note) -> bool:
    return order.fields.get("status", "active").lower() == "active"


def last_run(order: Note) -> date | None:
    return read_date(order.fields.get("last_run", ""))


def due_since(order: Note, today: date) -> date | None:
    """The day on which an active order fell due, or None while it is not due."""
    cadence = read_cadence(order.fields.get("cadence", ""))
    stated, last = read_date(order.fields.get("next_run", "")), last_run(order)
    # After an edit by hand the two may disagree, and a duty is better early than missed.
    implied = next_run(cadence, last, today) if last or not stated else None
    due = min(filter(None, (stated, implied)), default=None)
    return due if due and due <= today and is_active(order) else None


def _first_of_next_month(day: date) -> date:
    return (day.replace(day=1) + timedelta(31)).replace(day=1)
