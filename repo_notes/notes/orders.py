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
    """The standard name of a typed cadence: `Every Monday`, `mondays` and `Mon` give `monday`.

    It is `daily`, `weekly`, `monthly`, a weekday or `event`. None when `typed` is none of these.
    """
    word = slug(typed).removeprefix("every-").removeprefix("on-").removesuffix("s")
    if word in CADENCES:
        return word
    if len(word) >= len("mon"):
        for weekday in WEEKDAYS:
            if weekday.startswith(word):
                return weekday
    return _OTHER_NAMES.get(word)


def next_run(cadence: str | None, last_run: date | None, today: date) -> date | None:
    """The day on which an order is next due, which may be in the past.

    `cadence` is `daily`, `weekly`, `monthly` or a weekday such as `monday`; any other gives None.
    An order with no `last_run` is due on the first day from `today` on that its cadence allows.
    A day past the end of the calendar gives None too.
    """
    try:
        return _next_run(cadence, last_run, today)
    except OverflowError:
        return None


def _next_run(cadence: str | None, last_run: date | None, today: date) -> date | None:
    if cadence in WEEKDAYS:
        earliest = last_run + timedelta(days=1) if last_run else today
        days_to_wait = (WEEKDAYS.index(cadence) - earliest.weekday()) % len(WEEKDAYS)
        return earliest + timedelta(days=days_to_wait)
    if cadence not in ("daily", "weekly", "monthly"):
        return None
    if last_run is None:
        return today
    if cadence == "daily":
        return last_run + timedelta(days=1)
    if cadence == "weekly":
        return last_run + timedelta(weeks=1)
    return _a_month_after(last_run)


def is_active(order: Note) -> bool:
    """Whether the order's `status` is `active` or missing, and not, say, `paused`."""
    return order.fields.get("status", "active").lower() == "active"


def last_run(order: Note) -> date | None:
    """The order's `last_run` date; None when it is missing or cannot be read."""
    return read_date(order.fields.get("last_run", ""))


def last_run_in_future(order: Note, today: date) -> date | None:
    """An active order's `last_run` if that cannot have come yet, in any time zone; else None."""
    last = last_run(order)
    if last and (last - today).days > 1 and is_active(order):
        return last
    return None


def due_since(order: Note, today: date) -> date | None:
    """The day on which an active order fell due, or None while it is not due."""
    due = _due_date(order, today)
    if due and due <= today and is_active(order):
        return due
    return None


def _due_date(order: Note, today: date) -> date | None:
    """The day on which the order is due, past or future; None when nothing gives a date.

    It is the earlier of its `next_run` field and the day that follows from its cadence and
    `last_run`. For an order that has never run, a `next_run` alone decides.
    """
    stated = read_date(order.fields.get("next_run", ""))
    last = last_run(order)
    if stated and not last:
        return stated
    cadence = read_cadence(order.fields.get("cadence", ""))
    implied = next_run(cadence, last, today)
    if stated and implied:
        # After an edit by hand the two may disagree, and a duty is better early than missed.
        return min(stated, implied)
    return stated or implied


def _a_month_after(day: date) -> date:
    """The same day of the next month, or that month's last day if it is too short."""
    next_month = _first_of_next_month(day)
    last_day = _first_of_next_month(next_month) - timedelta(days=1)
    return next_month.replace(day=min(day.day, last_day.day))


def _first_of_next_month(day: date) -> date:
    in_next_month = day.replace(day=1) + timedelta(days=31)
    return in_next_month.replace(day=1)
