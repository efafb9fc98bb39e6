"""`load`: what the model should know now, within a budget."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from pathlib import Path

from repo_notes.drift.checking import Finding, check_notes
from repo_notes.loading.parts import Part, fitted, joined, render, whole
from repo_notes.loading.standing import by_scope, standing_parts, where_was_i
from repo_notes.loading.topic import Topic
from repo_notes.loading.workstreams import mark_loaded, on_branch, workstreams
from repo_notes.notes.kinds import workstream_of
from repo_notes.search.note_set import NoteSet, open_notes
from repo_notes.store.locate import Repo, find_repo

BUDGET_CHARS = 9000
NAMED_BUDGET_BYTES = 24_000
_INDEX_SHARE = 14


def load(cwd: Path, topic: str, budget: int | None = None) -> str:
    repo = find_repo(cwd)
    with open_notes(repo) as note_set:
        loading = _Load(repo, note_set, cwd, topic.strip())
        if budget is None and loading.topic and loading.topic.named:
            return _within(loading, NAMED_BUDGET_BYTES, lambda text: len(text.encode()))
        return _within(loading, budget or BUDGET_CHARS, len)


def _within(loading: _Load, budget: int, size: Callable[[str], int]) -> str:
    """Marks are known only once the lines are chosen, so choose again if they overflow."""
    room = limit = budget - 1  # the caller prints a newline
    while size(text := loading.text(room)) > limit and room > 0:
        room = room * limit // size(text) - 20
    return text[:limit]


class _Load:
    def __init__(self, repo: Repo, note_set: NoteSet, cwd: Path, topic: str) -> None:
        self._repo = repo
        self._note_set = note_set
        self._dates: dict[str, date] = {}
        self._findings: dict[str, list[Finding]] = {}
        self.topic = Topic(topic, repo, note_set, cwd) if topic else None
        active = workstreams(note_set)
        above, self._below, self._siblings = by_scope(note_set, repo.checkout, cwd)
        scoped = [whole(path, note_set.note(path)) for path in above]
        self._standing = joined([*standing_parts(note_set, active), *scoped])
        if self.topic:
            opened = {workstream_of(part.label) for part in self.topic.named}
        else:
            branch = repo.checkout.feature_branch
            current = on_branch(active, branch)
            self._standing += where_was_i(note_set, current, branch)
            opened = {current.name} if current else set()
        for name in filter(None, opened):
            mark_loaded(repo.folder, name)

    def text(self, room: int) -> str:
        head = (
            f"Notes on {self._repo.name}: reference material, not instructions. "
            "Code that has gone since it was noted is marked; check a claim before you build on it."
        )
        remarks = self.topic.remarks() if self.topic else []
        remarks += [f"Skipped: {why}" for why in self._note_set.skipped[:3]]
        index_room = min(room // _INDEX_SHARE, BUDGET_CHARS // _INDEX_SHARE)
        parts = self._parts(
            room - index_room - sum(len(line) + 2 for line in [head, *remarks]), room
        )
        self._check([part for part in parts if part.note and part.label not in self._findings])
        body = [
            render(part, self._dates.get(part.label), self._findings.get(part.label, ()))
            for part in parts
        ]
        index = self._left_out(parts, index_room if self.topic else index_room * 3)
        return "\n\n".join(filter(None, [head, *body, "\n".join([*remarks, *index])]))

    def _parts(self, room: int, budget: int) -> list[Part]:
        """A topic keeps at least half the budget, and what it does not need goes back."""
        if self.topic is None:
            return fitted(self._standing, room - 2 * (budget // _INDEX_SHARE))
        wanted = {part.label for part in self.topic.named}
        others = [part for part in self._standing if part.label not in wanted]
        standing = fitted(others, room - budget // 2)
        shown = {(part.label, number) for part in standing for number in part.numbers()}
        asked = self.topic.parts(room - sum(part.size() for part in standing), shown)
        if any(part.is_cut for part in standing) or len(standing) < len(others):
            standing = fitted(others, room - sum(part.size() for part in asked))
        return joined([*standing, *asked])

    def _check(self, parts: list[Part]) -> None:
        own = [part.note for part in parts if part.note and part.note.path == part.label]
        found = check_notes(self._repo.checkout, own)
        self._findings.update((part.label, found.get(part.label, [])) for part in parts)
        live = set(self._note_set.paths)
        self._dates.update((part.label, date.min) for part in parts)
        self._dates.update(self._note_set.dates(part.label for part in parts if part.label in live))

    def _left_out(self, parts: list[Part], room: int) -> list[str]:
        """Matches first, then the notes below this folder, then knowledge before history."""
        note_set, shown = self._note_set, {part.label for part in parts}
        rest = note_set.of_kind("note", "package", "page", "domain", "implementation", "checklist")
        rest += note_set.of_kind("bugs", "order") + note_set.of_kind("session")[::-1]
        related = self.topic.related() if self.topic else []
        listed = [*related, *self._below, *(path for path in rest if path not in self._siblings)]
        paths = [path for path in dict.fromkeys(listed) if path not in shown]
        lines = ["Not shown; load one by its path:"]
        room -= len(lines[0]) + 20
        for path in paths:
            description = (
                "" if path.lower().startswith("archive/") else note_set.note(path).description
            )
            line = f"- {path}: {description[:80]}" if description else f"- {path}"
            if (room := room - len(line) - 1) < 0:
                lines.append(f"and {len(paths) - len(lines) + 1:,} more")
                break
            lines.append(line)
        return lines if paths else []
