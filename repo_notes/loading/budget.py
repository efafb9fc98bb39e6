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
    """Fit `items` into `room`: small ones stay whole, and the large ones share the rest equally.

    `cut` shortens an item to the size that it is given. The result keeps the order of `items`.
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
