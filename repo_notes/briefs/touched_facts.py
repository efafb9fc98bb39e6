"""Which of the note lines that some work touched are worth quoting in a save brief."""

from __future__ import annotations

from collections.abc import Iterable

from repo_notes.briefs.facts import Fact
from repo_notes.briefs.note_facts import quoted_lines
from repo_notes.checkout.work import Work
from repo_notes.drift.code_names import has_word, split_name
from repo_notes.drift.fragments import best_occurrence
from repo_notes.drift.line_states import CodeCheck
from repo_notes.drift.places import recorded_name
from repo_notes.notes.citations import read_citations
from repo_notes.notes.cites import Place
from repo_notes.notes.note import Note
from repo_notes.notes.wording import plural
from repo_notes.search.note_set import NoteSet

# How near a line is to the work.
_DIRECT = "direct"  # its evidence or a name is in the diff, or it cites a changed file and no name
_SAME_FILE = "same file"  # it cites only other names in a changed file
_LOOSE = "loose"  # it cites something that the work uses, or a folder around it
_MAX_LINES = {_SAME_FILE: 10, _LOOSE: 3}

_TITLE = "Note lines that cite what this work changed, closest first"


def touched_fact(
    note_set: NoteSet, check: CodeCheck, work: Work, touched: list[tuple[str, int]]
) -> Fact:
    """A section of a brief that quotes the `touched` lines, each a note's path and a line number.

    It has all that cite changed code, and the first few of those further from it. The order is
    kept, and a last line counts the ones that are left out.
    """
    notes = dict.fromkeys(path for path, _number in touched)
    citations = {path: citations_by_line(note_set.note(path)) for path in notes}
    diffs = {path: work.changes.get(path, "").encode() for path in work.all_files}
    room = {_DIRECT: len(touched), **_MAX_LINES}
    kept = []
    for path, number in touched:
        nearness = _nearness(citations[path].get(number, {}).items(), diffs)
        if any(_is_in_a_diff(one, work) for one in note_set.note(path).evidence(number)):
            nearness = _DIRECT
        if room[nearness]:
            room[nearness] -= 1
            kept.append((path, number))

    lines = list(quoted_lines(_TITLE, note_set, check, kept).lines)
    if left_out := len(touched) - len(kept):
        lines.append(f"[{plural(left_out, 'more line')} on nearby code: `repo-notes load <file>`]")
    return Fact(_TITLE, lines)


def _is_in_a_diff(fragment: str, work: Work) -> bool:
    return any(best_occurrence(fragment, diff) for diff in work.changes.values())


def citations_by_line(note: Note) -> dict[int, dict[str, Place]]:
    """The recorded citations of `note` with their places, by the number of their line."""
    by_line: dict[int, dict[str, Place]] = {}
    for citation in read_citations(note.outline):
        if place := note.cites.get(citation.text):
            by_line.setdefault(citation.line, {})[citation.text] = place
    return by_line


def _nearness(citations: Iterable[tuple[str, Place]], diffs: dict[str, bytes]) -> str:
    """How near a line with these `citations` is to the work, whose `diffs` are by changed file.

    A file whose diff could not be read counts as changed throughout.
    """
    names_in_file: dict[str, list[bytes]] = {}
    for cite, place in citations:
        if place.path in diffs:
            names = names_in_file.setdefault(place.path, [])
            if name := recorded_name(cite, place):
                names.append(split_name(name).member)
    for path, names in names_in_file.items():
        if not names or not diffs[path] or any(has_word(diffs[path], name) for name in names):
            return _DIRECT
    return _SAME_FILE if names_in_file else _LOOSE
