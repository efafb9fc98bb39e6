"""Counts and lists as they read in a sentence."""

from __future__ import annotations

from collections.abc import Iterable


def plural(number: int, noun: str) -> str:
    """A count with its noun: `1 note`, `1,200 notes`."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def first_few(names: Iterable[str], most: int = 5) -> str:
    """Up to `most` names joined by commas, and a count of any others: `a, b and 3 more`."""
    listed = list(names)
    shown = ", ".join(listed[:most])
    if len(listed) <= most:
        return shown
    return f"{shown} and {len(listed) - most:,} more"
