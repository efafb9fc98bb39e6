"""Which lines of the ranked sections to show in the room that there is."""

from __future__ import annotations

from collections.abc import Container

from repo_notes.recall.index import Index
from repo_notes.recall.ranking import Ranking


def pack(
    index: Index, ranking: Ranking, query: str, room: int, skip: Container[tuple[str, int]]
) -> dict[str, list[tuple[int, int]]]:
    spans: dict[str, list[tuple[int, int]]] = {}
    for path, start, end, trail, _ in ranking.hits:
        lines = index.note(path).outline.lines
        new = [lines[n] for n in range(start, end) if (path, n) not in skip]
        labels = len(" > ".join(trail)) + 10 + (0 if path in spans else len(path) + 30)
        cost = labels + sum(len(line) + 1 for line in new)
        if new and cost <= room:
            room -= cost
            spans.setdefault(path, []).append((start, end))
    return {path: sorted(found) for path, found in spans.items()}
