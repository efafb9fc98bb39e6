"""Sharing a budget among texts that do not all fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def share_fairly(
    items: Sequence[Item],
    room: int,
    size_of: Callable[[Item], int],
    cut: Callable[[Item, int], Item],
) -> list[Item]:
    """Fit `items` into a total size of `room`: small ones stay whole, large ones share the rest.

    `room` is in the unit that `size_of` returns. The large items get equal shares, and `cut(item,
    size)` must return one shortened to that size. The result keeps the order of `items`.
    """
    fitted = list(items)
    sizes = [size_of(item) for item in items]
    smallest_first = sorted(range(len(items)), key=lambda position: sizes[position])
    waiting = len(items)
    for position in smallest_first:
        share = room // waiting
        if sizes[position] > share:
            fitted[position] = cut(items[position], share)
        room -= size_of(fitted[position])
        waiting -= 1
    return fitted
