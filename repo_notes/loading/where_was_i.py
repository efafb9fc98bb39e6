"""What a load with no topic adds: where the work on the current branch stands, and why."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.loading.parts import (
    Part,
    excerpt,
    fit_parts,
    merge_parts,
    single_lines,
    total_size,
    whole_note,
)
from repo_notes.loading.workstreams import Workstream
from repo_notes.notes import sessions
from repo_notes.notes.checklist import tasks
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import stem
from repo_notes.notes.note import Note
from repo_notes.notes.outline import Block
from repo_notes.search.note_set import NoteSet

_RECENT_LOGS = 30  # older session logs are not looked at
# The words by which a heading, or a block of text, is known to be about a dead end.
_DEAD_END = (
    r"(?i)\b(?:dead[- ]?ends?|tried|abandoned|ruled out|gave up|failed (?:attempt|approach)\w*"
    r"|(?:did|does)(?: not|n['’]t) work)\b|^\W*(?:rejected|discarded|alternatives)\b"
)


class WhereWasI(NamedTuple):
    """Note excerpts on the current branch's work."""

    left_to_do: list[Part]  # open tasks and bugs, and what the last log left open
    background: list[Part]  # dead ends, decisions and design notes; the last is the first to go


def where_was_i(note_set: NoteSet, workstream: Workstream | None, branch: str | None) -> WhereWasI:
    """What is left to do on the code branch `branch`, which is None on the main branch.

    `workstream` is that branch's, if it has one. Only then is there any background.
    """
    left_to_do = []
    dead_ends = []
    decisions = []
    design = []
    branches = set() if branch is None else {branch}
    if workstream:
        branches.update(workstream.branches)
        for path in workstream.paths:
            note = note_set.note(path)
            if is_kind(path, "checklist", "bugs"):
                left_to_do.append(_open_tasks(path, note))
            elif is_kind(path, "implementation"):
                on_dead_ends, on_the_rest = _split_design(path, note)
                dead_ends.append(on_dead_ends)
                design.append(on_the_rest)

    if path_of_log := _last_log(note_set, branches):
        log = note_set.note(path_of_log)
        if not sessions.is_closed(log):
            left_to_do.append(_blocks(path_of_log, log, sessions.left_to_do(log)))
        if workstream:
            decided = log.outline.under(sessions.HEADINGS["decisions"])
            decisions.append(_blocks(path_of_log, log, decided))
    background = [part for part in dead_ends + decisions + design if part.pieces]
    return WhereWasI(left_to_do, background)


def with_background(parts: list[Part], background: list[Part], room: int) -> list[Part]:
    """The excerpts `parts`, and as much of each in `background` as then fits in `room` in all."""
    for extra in background:
        if any(part.label == extra.label and part.is_cut for part in parts):
            continue  # what matters more in that note did not fit
        fitted = fit_parts([extra], room - total_size(parts))
        if fitted:
            parts = merge_parts(parts + fitted)
        else:
            parts = [p._replace(is_cut=True) if p.label == extra.label else p for p in parts]
    return parts


def _blocks(path: str, note: Note, blocks: list[Block]) -> Part:
    return excerpt(path, note, [range(block.start, block.end) for block in blocks])


def _split_design(path: str, note: Note) -> tuple[Part, Part]:
    """Two excerpts of a workstream's design notes: its dead ends, and all the rest.

    Sections that are headed as dead ends come before single blocks that read like one.
    """
    outline = note.outline
    under_heading: set[int] = set()
    for heading in outline.headings():
        if re.search(_DEAD_END, heading.title):
            under_heading.update(range(heading.start, outline.end_of(heading)))
    headed = []
    worded = []
    others = []
    for piece in whole_note(path, note).pieces:
        if piece.start in under_heading:
            headed.append(piece)
        elif re.search(_DEAD_END, outline.text(piece.start, piece.stop)):
            worded.append(piece)
        else:
            others.append(piece)
    return excerpt(path, note, headed + worded), excerpt(path, note, others)


def _open_tasks(path: str, note: Note) -> Part:
    """An excerpt of `note`, labelled `path`, with the blocks that hold an unticked task.

    The lines of ticked tasks are left out of them.
    """
    all_tasks = tasks(note.outline)
    open_lines = {task.line for task in all_tasks if not task.done}
    done_lines = {task.line for task in all_tasks if task.done}
    numbers = []
    for block in note.outline.blocks:
        block_lines = range(block.start, block.end)
        if open_lines.intersection(block_lines):
            numbers += [number for number in block_lines if number not in done_lines]
    return excerpt(path, note, single_lines(numbers))


def _last_log(note_set: NoteSet, branches: set[str]) -> str | None:
    """The path of the latest session log from one of the code `branches`, or else the main branch.

    With no `branches`, it is the latest from any branch whose work has not been called off or
    finished by closing its last log. None if no recent log qualifies.
    """
    logs = _recent_logs(note_set)
    if branches:
        from_branches = [log for log in logs if branches.intersection(note_set.note(log).branches)]
        from_main = [log for log in logs if not note_set.note(log).branches]
        logs = from_branches or from_main
    else:
        latest_of_branch = {tuple(note_set.note(log).branches): log for log in logs}
        logs = [log for log in logs if log in latest_of_branch.values()]
        logs = [log for log in logs if not sessions.dropped_lines(note_set.note(log))]
    return logs[-1] if logs else None


def _recent_logs(note_set: NoteSet) -> list[str]:
    """The paths of the last few session logs, oldest first."""

    def day_and_time(path: str) -> tuple[str, str]:
        day = stem(path)[: len("YYYY-MM-DD")]
        return day, note_set.note(path).fields.get("logged", "")

    by_name = sorted(note_set.of_kind("session"), key=stem)  # a log's name starts with its date
    return sorted(by_name[-_RECENT_LOGS:], key=day_and_time)
