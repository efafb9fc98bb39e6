"""What briefs say about the notes that exist."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from repo_notes.briefs.facts import Fact
from repo_notes.drift.checking import BROKEN, Finding
from repo_notes.loading.status import notes_status
from repo_notes.loading.workstreams import Workstream, list_workstreams
from repo_notes.notes import domain
from repo_notes.notes.kinds import is_kind, kind_of
from repo_notes.notes.names import stem
from repo_notes.review import review
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet
from repo_notes.store.locate import Repo

_MAX_NOTES = 400  # more could never fit
_MAX_HEADINGS = 20  # of each note


def remember_facts(note_set: NoteSet) -> list[Fact]:
    """The facts of a "remember" brief: the notes in which the model could file what it is told."""
    return [
        *_quoted_memory(note_set),
        _standing_orders(note_set),
        knowledge(note_set),
        active_workstreams(list_workstreams(note_set)),
        headings(note_set),
    ]


def review_facts(repo: Repo, note_set: NoteSet) -> list[Fact]:
    """The facts of a "review" brief: the upkeep that is due, broken lines, and the memory notes."""
    status = notes_status(note_set, repo.checkout)
    facts = []
    for title, cases in review(note_set, status).items():
        facts.append(Fact(title, [f"- {case}" for case in cases]))
    findings = {entry.note.path: entry.findings for entry in status.notes}
    facts.append(broken_lines(note_set, findings))
    return facts + _quoted_memory(note_set)


def quoted_note(note_set: NoteSet, path: str) -> Fact:
    """A section of a brief that quotes the whole body of the note at `path`."""
    return Fact(f"{path}, in full", note_set.note(path).outline.lines, quoted_note=path)


def quoted_summaries(note_set: NoteSet) -> list[Fact]:
    """A section of a brief that quotes the repo's summary whole, in a list; empty with none."""
    own = [path for path in note_set.of_kind("summary") if path in note_set.own.paths]
    return [quoted_note(note_set, path) for path in own]


def _quoted_memory(note_set: NoteSet) -> list[Fact]:
    return [quoted_note(note_set, path) for path in note_set.of_kind("memory")]


def quoted_lines(title: str, note_set: NoteSet, lines: Iterable[tuple[str, int]]) -> Fact:
    """A section of a brief, under `title`, that quotes single lines of notes as "path: text".

    Each of `lines` is a note's path and a line number in its body, from 0.
    """
    return Fact(title, [_quoted_line(note_set, path, number) for path, number in lines])


def broken_lines(note_set: NoteSet, findings: Mapping[str, list[Finding]]) -> Fact:
    """A section of a brief that quotes each note line with a broken citation, and what is wrong.

    `findings` has the result of checking each note's citations, by the note's path.
    """
    lines = []
    for path, findings_of_note in findings.items():
        for finding in findings_of_note:
            if finding.state == BROKEN:
                for number in finding.lines:
                    lines.append(f"{_quoted_line(note_set, path, number)}  [{finding.label}]")
    return Fact("Note lines with a broken citation", lines)


def _quoted_line(note_set: NoteSet, path: str, number: int) -> str:
    """Line `number` of a note's body, counted from 0, as "path: text"."""
    return f"{path}: {note_set.note(path).outline.lines[number]}"


def headings(note_set: NoteSet) -> Fact:
    """A section of a brief that lists the repo's notes, except session logs, with their headings.

    For a note with a cap, it also says how many more lines fit.
    """
    paths = [path for path in note_set.own.paths if not is_kind(path, "session")]
    lines = []
    for path in paths[:_MAX_NOTES]:
        outline = note_set.note(path).outline
        line = f"- {path}"
        if cap := kind_of(path).max_lines:
            room = max(cap - len(outline.lines), 0)
            line += f" (room for {room} more lines)"
        titles = " | ".join(heading.title for heading in outline.headings()[:_MAX_HEADINGS])
        if titles:
            line += f": {titles}"
        lines.append(line)
    return Fact("Notes and their headings", lines)


def active_workstreams(active: list[Workstream]) -> Fact:
    """A section of a brief with a line on the progress of each of these workstreams."""
    return Fact("Workstreams", [f"- {workstream.line}" for workstream in active])


def _standing_orders(note_set: NoteSet) -> Fact:
    lines = []
    for path in note_set.of_kind("order"):
        order = note_set.note(path)
        cadence = order.fields.get("cadence")
        status = order.fields.get("status")
        lines.append(f"- {order.title}{_personal_mark(path)}: {cadence}, {status}")
    return Fact("Standing orders", lines)


def open_hypotheses(note_set: NoteSet) -> Fact:
    """A section of a brief that lists the domain notes' hypotheses, with their confirmations."""
    return Fact("Open hypotheses", _hypothesis_lines(note_set))


def knowledge(note_set: NoteSet) -> Fact:
    """A section of a brief with all that the domain notes hold: hypotheses, rules, then facts."""
    lines = _hypothesis_lines(note_set)
    for heading, label in ((domain.RULES, "rule"), (domain.FACTS, "fact")):
        for path in note_set.of_kind("domain"):
            for text in domain.bullets(note_set.note(path).outline, heading).values():
                lines.append(f"- {_domain_name(path)}, {label}: {text}")
    return Fact("Known of outside systems", lines)


def _hypothesis_lines(note_set: NoteSet) -> list[str]:
    lines = []
    for path in note_set.of_kind("domain"):
        for hypothesis in domain.hypotheses(note_set.note(path).outline):
            progress = f"{hypothesis.confirmations} of {domain.CONFIRMATIONS_FOR_RULE}"
            lines.append(f"- {_domain_name(path)}, at {progress}: {hypothesis.text}")
    return lines


def _domain_name(path: str) -> str:
    """The name of a domain note: "stripe", or "stripe (personal)" for one under `_personal/`."""
    return stem(path) + _personal_mark(path)


def _personal_mark(path: str) -> str:
    """The text " (personal)" for a note under `_personal/`, or else an empty string."""
    return " (personal)" if path.startswith(PERSONAL_PREFIX) else ""
