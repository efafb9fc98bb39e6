"""Dates as people spell them."""

from __future__ import annotations

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MAX_LENGTH = 60  # how far into a text a date is looked for


def read_date(text: str) -> date | None:
    """The date in `text`, such as `2026-03-14`, `14 March 2026` or `3/14/2026`.

    None when there is none, or when day and month could be swapped, as in `3/4/2026`.
    """
    days = set()
    for year, month, day in _readings(text[:_MAX_LENGTH].lower()):
        if real_day := _real_day(year, month, day):
            days.add(real_day)
    return days.pop() if len(days) == 1 else None


def _readings(text: str) -> list[tuple[int, int, int]]:
    """Each (year, month, day) that lower-case `text` could mean, even one not in the calendar.

    `3/14/2026` gives both (2026, 14, 3) and (2026, 3, 14). Empty when `text` has no date's form.
    """
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)(?!\d)", r"\1-\2-\3", text)  # 20260314
    numbers = re.findall(r"\d+", text)
    named_month = _named_month(text)
    if named_month:
        numbers.insert(1, str(named_month))  # between the day and the year, in either order
    if len(numbers) < 3:
        return []

    first, second, third = map(int, numbers[:3])
    starts_with_year = len(numbers[0]) == 4
    ends_with_year = len(numbers[2]) == 4
    if starts_with_year:
        return [(first, second, third)]
    if not ends_with_year:
        return []
    day_first = (third, second, first)
    month_first = (third, first, second)
    if named_month or re.match(r"\d+\.\d+\.", text):  # 14 March 2026, or 14.03.2026
        return [day_first]
    return [day_first, month_first]


def _named_month(text: str) -> int | None:
    """The number, from 1, of the first month named in lower-case `text`; None if there is none.

    Only a word's first three letters count.
    """
    for word in re.findall("[a-z]{3,}", text):
        if word[:3] in _MONTHS:
            return _MONTHS.index(word[:3]) + 1
    return None


def _real_day(year: int, month: int, day: int) -> date | None:
    """That date, or None if the calendar has no such day."""
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        return None


def days_since(day: date) -> int:
    return (date.today() - day).days


def day_at(timestamp: float) -> date:
    """The local day at a Unix time; the calendar's first or last day for a time outside it."""
    try:
        return date.fromtimestamp(timestamp)
    except (ValueError, OverflowError, OSError):
        return date.max if timestamp > 0 else date.min
