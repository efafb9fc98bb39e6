"""Dates as people spell them."""

from __future__ import annotations

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read_date(text: str) -> date | None:
    """The day that `text` names; None when it names none, or could be either of two."""
    text = text[:60].lower()
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)(?!\d)", r"\1-\2-\3", text)
    numbers = re.findall(r"\d+", text)
    named = [_MONTHS.index(w[:3]) + 1 for w in re.findall("[a-z]{3,}", text) if w[:3] in _MONTHS]
    if named:
        numbers.insert(1, str(named[0]))
    if len(numbers) < 3:
        return None
    first, second, third = map(int, numbers[:3])
    if len(numbers[0]) == 4:
        readings = {(first, second, third)}
    elif len(numbers[2]) != 4:
        return None
    elif named or re.match(r"\d+\.\d+\.", text):
        readings = {(third, second, first)}
    else:
        readings = {(third, second, first), (third, first, second)}
    days = [day for reading in readings if (day := _real_day(*reading))]
    return days[0] if len(days) == 1 else None


def _real_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        return None


def days_since(day: date) -> int:
    return (date.today() - day).days
