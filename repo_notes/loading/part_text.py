"""Writing out one part of a load, with its date, its gaps, and marks on broken citations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date

from repo_notes.drift.checking import Finding
from repo_notes.loading.parts import Part
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.note import Note
from repo_notes.store.commits import is_stale


def part_text(part: Part, updated: date | None, findings: Sequence[Finding]) -> str:
    """The text that a load prints for one note excerpt or list: `=== label`, then its lines.

    `updated` is the note's date, or None to show none. `findings` are its citations that are not
    where they were recorded, and each puts a mark on its lines.
    """
    lines = [f"=== {part.label}{_freshness(part.note, updated)}"]
    lines += _body_lines(part, _marks_by_line(findings))
    if part.is_cut:
        lines.append(f"[cut: load {part.label}]" if part.note else "[cut]")
    return "\n".join(lines).rstrip()


def _freshness(note: Note | None, updated: date | None) -> str:
    """The text after a note's path in a load, such as " (updated 2025-01-31)".

    It also says if the note is stale or archived. Empty with no note, or for an unarchived one with
    no date.
    """
    if note is not None and is_kind(note.path, "archived"):
        return " (archived, unverified)"
    if note is None or updated is None:
        return ""
    if is_stale(note.path, updated):
        return f" (updated {updated}; stale: verify before trusting)"
    return f" (updated {updated})"


def _marks_by_line(findings: Sequence[Finding]) -> dict[int, str]:
    """The marks to append to a note's lines, by line number: "  [broken: `a.py` is gone]".

    `findings` are the note's citations that are not where they were recorded.
    """
    marks: dict[int, str] = {}
    for finding in findings:
        for number in finding.lines:
            marks[number] = marks.get(number, "") + f"  [{finding.label}]"
    return marks


def _body_lines(part: Part, marks: dict[int, str]) -> Iterator[str]:
    """The chosen lines of an excerpt, each followed by any text that `marks` has for its number.

    Where text is skipped before a line, it yields "…", or the headings above that line if it is in
    another section.
    """
    sections = part.note.outline.sections() if part.note else []
    heading_lines = {section.start for section in sections}
    trail_at: dict[int, tuple[str, ...]] = {}
    for section in sections:
        trail_at.update(dict.fromkeys(range(section.start, section.end), section.trail))

    previous = -1
    for number in part.line_numbers():
        skipped = "".join(part.lines[previous + 1 : number])
        if skipped.strip():
            trail = trail_at.get(number, ())
            if number in heading_lines:
                yield _trail_line(trail[:-1])  # the last heading is the line that follows
            elif trail != trail_at.get(previous):
                yield _trail_line(trail)
            else:
                yield "…"
        yield part.lines[number] + marks.get(number, "")
        previous = number


def _trail_line(headings: tuple[str, ...]) -> str:
    """The line that says which headings the next lines stand under: `--- Payments > Stripe`."""
    return f"--- {' > '.join(headings)}".rstrip()
