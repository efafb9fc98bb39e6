"""What briefs say about the notes that exist."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import groupby
from pathlib import Path

from repo_notes.briefs.facts import Fact
from repo_notes.briefs.path_lists import tree_lines
from repo_notes.briefs.recheck_facts import recheck_fact
from repo_notes.checkout.trees import Tree
from repo_notes.drift.findings import marks_by_line
from repo_notes.drift.line_states import CodeCheck
from repo_notes.loading.workstreams import Workstream, list_workstreams
from repo_notes.notes import domain
from repo_notes.notes.kinds import is_kind, kind_of
from repo_notes.notes.names import slug, stem
from repo_notes.review import (
    BROKEN_LINES,
    LINES_TO_RECHECK,
    SUSPECT_LINES,
    review,
    status_for_review,
)
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet
from repo_notes.store.locate import Repo

_RECHECK_BYTES = 21_000
_PATIENCE_FOR_COMMITS = 0.3  # their subjects are not worth a long wait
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


def review_facts(repo: Repo, note_set: NoteSet, topic: str, cwd: Path) -> list[Fact]:
    """The facts of a "review" brief: the lines to recheck, other upkeep, and the memory notes.

    A `topic`, typed in the folder `cwd`, limits the lines to those of the notes that it finds.
    Words that find none are taken for an instruction, and limit nothing.
    """
    status = status_for_review(repo, note_set, topic, cwd)
    if topic and not status.notes:
        status = status_for_review(repo, note_set, "", cwd)
    facts = []
    if status.order:
        tree = Tree(repo.checkout, patience=_PATIENCE_FOR_COMMITS)
        facts.append(recheck_fact(status.notes, status.order, tree, _RECHECK_BYTES))
    for title, cases in review(note_set, status).items():
        if title not in (BROKEN_LINES, SUSPECT_LINES, LINES_TO_RECHECK):
            facts.append(Fact(title, [f"- {case}" for case in cases]))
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


def quoted_lines(
    title: str, note_set: NoteSet, check: CodeCheck, lines: Iterable[tuple[str, int]]
) -> Fact:
    """A section of a brief, under `title`, that quotes single lines of notes as "path: text".

    Each of `lines` is a note's path and a line number in its body, from 0. It gets the marks that
    `check` found for it. Several in a row from one note stand below its path.
    """
    quoted = []
    for path, run in groupby(lines, key=lambda line: line[0]):
        marks = marks_by_line(check.drift(path).findings)
        body = note_set.note(path).outline.lines
        texts = [body[number] + marks.get(number, "") for _path, number in run]
        quoted += [f"{path}: {texts[0]}"] if len(texts) == 1 else [f"{path}:", *texts]
    return Fact(title, quoted)


def headings(note_set: NoteSet, only: Container[str] | None = None) -> Fact:
    """A section of a brief that lists the repo's notes, except session logs, with their headings.

    For a note with a cap, it also says how many more lines fit. If `only` is given, the notes at
    other paths are just named.
    """
    paths = [path for path in note_set.own.paths if not is_kind(path, "session")]
    text_after = {}
    for path in paths[:_MAX_NOTES]:
        is_wanted = only is None or path in only
        text_after[path] = _room_and_headings(note_set, path) if is_wanted else ""
    title = (
        "Notes and their headings" if only is None else "Notes, and the headings of related ones"
    )
    return Fact(title, tree_lines(text_after))


def _room_and_headings(note_set: NoteSet, path: str) -> str:
    """Text to follow a note's name, such as " (room for 9 more lines): Commands | Traps"."""
    outline = note_set.note(path).outline
    text = ""
    if cap := kind_of(path).max_lines:
        text += f" (room for {max(cap - len(outline.lines), 0)} more lines)"
    titles = []
    for heading in outline.headings()[:_MAX_HEADINGS]:
        repeats_the_name = heading.level == 1 and slug(heading.title) == stem(path)
        if not repeats_the_name:
            titles.append(heading.title)
    if titles:
        text += f": {' | '.join(titles)}"
    return text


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
