"""What briefs say about the notes that exist."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from repo_notes.briefs.facts import Fact
from repo_notes.drift.checking import BROKEN, Finding
from repo_notes.loading.status import notes_status
from repo_notes.loading.workstreams import Workstream, workstreams
from repo_notes.notes import domain
from repo_notes.notes.kinds import is_kind, kind_of
from repo_notes.notes.names import stem
from repo_notes.review import review
from repo_notes.search.note_set import NoteSet
from repo_notes.store.locate import Repo

_MOST_NOTES = 400  # more could never fit


def quoted(note_set: NoteSet, path: str) -> Fact:
    return Fact(f"{path}, in full", note_set.note(path).outline.lines, quotes=path)


def quoted_lines(title: str, note_set: NoteSet, lines: Iterable[tuple[str, int]]) -> Fact:
    return Fact(title, [f"{path}: {note_set.note(path).outline.lines[n]}" for path, n in lines])


def broken_lines(note_set: NoteSet, findings: Mapping[str, list[Finding]]) -> Fact:
    lines = [
        f"{path}: {note_set.note(path).outline.lines[line]}  [{finding.label}]"
        for path, found in findings.items()
        for finding in found
        if finding.state == BROKEN
        for line in finding.lines
    ]
    return Fact("Note lines with a broken citation", lines)


def headings(note_set: NoteSet) -> Fact:
    lines = []
    for path in [p for p in note_set.own.paths if not is_kind(p, "session")][:_MOST_NOTES]:
        outline, cap = note_set.note(path).outline, kind_of(path).max_lines
        room = f" (room for {max(cap - len(outline.lines), 0)} more lines)" if cap else ""
        titles = " | ".join(heading.title for heading in outline.headings()[:20])
        lines.append(f"- {path}{room}: {titles}".removesuffix(": "))
    return Fact("Notes and their headings", lines)


def active_workstreams(active: list[Workstream]) -> Fact:
    return Fact("Workstreams", [f"- {workstream.line}" for workstream in active])


def open_hypotheses(note_set: NoteSet) -> Fact:
    return Fact("Open hypotheses", list(_hypotheses(note_set)))


def knowledge(note_set: NoteSet) -> Fact:
    settled = [
        f"- {_domain(path)}, {heading.lower()[:-1]}: {text}"
        for heading in (domain.RULES, domain.FACTS)
        for path in note_set.of_kind("domain")
        for text in domain.bullets(note_set.note(path).outline, heading).values()
    ]
    return Fact("Known of outside systems", [*_hypotheses(note_set), *settled])


def routing(note_set: NoteSet) -> list[Fact]:
    orders = [
        f"- {order.title}{_whose(path)}: {fields.get('cadence')}, {fields.get('status')}"
        for path in note_set.of_kind("order")
        for order in [note_set.note(path)]
        for fields in [order.fields]
    ]
    return [
        *(quoted(note_set, path) for path in note_set.of_kind("memory")),
        Fact("Standing orders", orders),
        knowledge(note_set),
        active_workstreams(workstreams(note_set)),
        headings(note_set),
    ]


def upkeep(repo: Repo, note_set: NoteSet) -> list[Fact]:
    status = notes_status(note_set, repo.checkout)
    chores = review(note_set, status)
    return [
        *(Fact(title, [f"- {item}" for item in items]) for title, items in chores.items()),
        broken_lines(note_set, {entry.note.path: entry.findings for entry in status.notes}),
        *(quoted(note_set, path) for path in note_set.of_kind("memory")),
    ]


def _hypotheses(note_set: NoteSet) -> Iterator[str]:
    for path in note_set.of_kind("domain"):
        for row in domain.hypotheses(note_set.note(path).outline):
            yield f"- {_domain(path)}, at {row.confirmations} of {domain.RULE_AT}: {row.text}"


def _domain(path: str) -> str:
    return stem(path) + _whose(path)


def _whose(path: str) -> str:
    return " (personal)" if path.startswith("_") else ""
