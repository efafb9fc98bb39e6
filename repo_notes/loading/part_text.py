"""Writing out one part of a load, with its date, its gaps, and the marks on its lines."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from repo_notes.drift.findings import marks_by_line
from repo_notes.drift.line_states import Drift
from repo_notes.loading.parts import Part
from repo_notes.notes.kinds import goes_by_check, is_kind
from repo_notes.notes.note import Note
from repo_notes.notes.wording import plural
from repo_notes.store.commits import is_stale


def part_text(part: Part, updated: date | None, drift: Drift) -> str:
    """The text that a load prints for one note excerpt or list: `=== label`, then its lines.

    `updated` is the day of the note's last update, or None to show no date. `drift` gives the marks
    on its lines, and how many are to recheck.
    """
    facts = _heading_facts(part.note, updated, len(drift.recheck)) if part.note else []
    lines = [f"=== {part.label} ({'; '.join(facts)})" if facts else f"=== {part.label}"]
    lines += _body_lines(part, marks_by_line(drift.findings))
    if part.is_cut:
        lines.append(f"[cut: load {part.label}]" if part.note else "[cut]")
    return "\n".join(lines).rstrip()


def _heading_facts(note: Note, updated: date | None, to_recheck: int) -> list[str]:
    """What a load says after a note's path, such as "checked 2025-01-31"."""
    if is_kind(note.path, "archived"):
        return ["archived, unverified"]
    if updated is None:
        return []
    day = note.checked_on(updated)
    facts = [f"checked {day}" if goes_by_check(note.path) else f"updated {day}"]
    if to_recheck:
        facts.append(f"{plural(to_recheck, 'line')} to recheck")
    if is_stale(note.path, day):
        facts.append("stale: verify before trusting")
    return facts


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
