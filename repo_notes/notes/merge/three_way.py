"""The rule of a three-way merge for a single value: a change wins over no change."""

from __future__ import annotations

from typing import TypeVar

T = TypeVar("T")


def changed_one(base: T, first: T, second: T) -> T:
    """Whichever of `first` and `second` differs from `base`; `first` if both or neither do."""
    return second if first == base else first


def both_changed(base: T, first: T, second: T) -> bool:
    """Whether both sides differ from `base`, and also from each other."""
    return first != base and second != base and first != second
