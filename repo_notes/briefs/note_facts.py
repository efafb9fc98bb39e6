"""What briefs say about the notes that exist."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from repo_notes.audit.review import review
from repo_notes.briefs.facts import Fact
from repo_notes.notes import domain
from repo_notes.notes.kinds import is_kind, kind_of
from repo_notes.notes.names import stem
from repo_notes.recall.drift import BROKEN, Finding
from repo_notes.recall.shelf import Shelf
from repo_notes.recall.status import shelf_status
from repo_notes.recall.workstreams import Workstream, workstreams
from repo_notes.store.locate import Repo

_MOST_NOTES = 400  # more could never fit


def quoted(shelf: Shelf, path: str) -> Fact:
    return Fact(f"{path}, in full", shelf.note(path).outline.lines, quotes=path)


def quoted_lines(title: str, shelf: Shelf, lines: Iterable[tuple[str, int]]) -> Fact:
    return Fact(title, [f"{path}: {shelf.note(path).outline.lines[n]}" for path, n in lines])


def broken_lines(shelf: Shelf, findings: Mapping[str, list[Finding]]) -> Fact:
    lines = [
        f"{path}: {shelf.note(path).outline.lines[line]}  [{finding.label}]"
        for path, found in findings.items()
        for finding in found
        if finding.state == BROKEN
        for line in finding.lines
    ]
    return Fact("Note lines with a broken citation", lines)


def headings(shelf: Shelf) -> Fact:
    lines = []
    for path in [p for p in shelf.own.paths if not is_kind(p, "session")][:_MOST_NOTES]:
        outline, cap = shelf.note(path).outline, kind_of(path).max_lines
        room = f" (room for {max(cap - len(outline.lines), 0)} more lines)" if cap else ""
        titles = " | ".join(heading.title for heading in outline.headings()[:20])
        lines.append(f"- {path}{room}: {titles}".removesuffix(": "))
    return Fact("Notes and their headings", lines)


def active_workstreams(active: list[Workstream]) -> Fact:
    return Fact("Workstreams", [f"- {workstream.line}" for workstream in active])


def open_hypotheses(shelf: Shelf) -> Fact:
    return Fact("Open hypotheses", list(_hypotheses(shelf)))


def knowledge(shelf: Shelf) -> Fact:
    settled = [
        f"- {_domain(path)}, {heading.lower()[:-1]}: {text}"
        for heading in (domain.RULES, domain.FACTS)
        for path in shelf.of_kind("domain")
        for text in domain.bullets(shelf.note(path).outline, heading).values()
    ]
    return Fact("Known of outside systems", [*_hypotheses(shelf), *settled])


def routing(shelf: Shelf) -> list[Fact]:
    orders = [
        f"- {shelf.note(path).title}{_whose(path)}: {fields.get('cadence')}, {fields.get('status')}"
        for path in shelf.of_kind("order")
        for fields in [shelf.note(path).fields]
    ]
    return [
        *(quoted(shelf, path) for path in shelf.of_kind("memory")),
        Fact("Standing orders", orders),
        knowledge(shelf),
        active_workstreams(workstreams(shelf)),
        headings(shelf),
    ]


def upkeep(repo: Repo, shelf: Shelf) -> list[Fact]:
    status = shelf_status(shelf, repo.checkout)
    chores = review(shelf, status)
    return [
        *(Fact(title, [f"- {item}" for item in items]) for title, items in chores.items()),
        broken_lines(shelf, {entry.note.path: entry.findings for entry in status.notes}),
        *(quoted(shelf, path) for path in shelf.of_kind("memory")),
    ]


def _hypotheses(shelf: Shelf) -> Iterator[str]:
    for path in shelf.of_kind("domain"):
        for row in domain.hypotheses(shelf.note(path).outline):
            yield f"- {_domain(path)}, at {row.confirmations} of {domain.RULE_AT}: {row.text}"


def _domain(path: str) -> str:
    return stem(path) + _whose(path)


def _whose(path: str) -> str:
    return " (personal)" if path.startswith("_") else ""
