"""Judging whether the code still has each line's evidence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from repo_notes.drift.absences import names_on_line
from repo_notes.drift.changed_lines import LineVersions
from repo_notes.drift.file_versions import Difference, VersionComparison
from repo_notes.drift.findings import SUSPECT, EvidenceFinding
from repo_notes.drift.fragments import is_in_code
from repo_notes.notes.baselines import (
    ABSENT,
    EXCUSED,
    FileVersion,
    evidence_key,
    line_key,
    subkey,
)
from repo_notes.notes.note import Note


class MissingEvidence(NamedTuple):
    """A fragment of evidence that its file no longer has as it stood, on a line of some note."""

    note: str  # its path
    line: int
    claim: str  # the text of that line
    fragment: str
    version: FileVersion  # of the file, when it had the fragment


def evidence_versions(note: Note, fragment: str, of_line: list[FileVersion]) -> list[FileVersion]:
    """The file versions in which a fragment of a note's evidence was found; none if it never was.

    `of_line` are the versions that its line was checked against. They tell which file is meant,
    when two lines give the same fragment from different files.
    """
    versions = note.baselines.get(evidence_key(fragment), [])
    paths = {version.path for version in of_line}
    return [version for version in versions if version.path in paths] or versions


def missing_evidence(
    comparison: VersionComparison, note: Note, versions: LineVersions
) -> Iterator[MissingEvidence]:
    """Yield each fragment of a note's evidence that has left its file. Starts no git.

    `versions` are the note's `line_versions`. Evidence that no save has found is left out.
    """
    for number in note.remarks:
        claim = note.outline.lines[number]
        for fragment in note.evidence(number):
            found_in = evidence_versions(note, fragment, versions.get(number, []))
            found_in = [version for version in found_in if version in comparison.differences]
            if not found_in or any(_has(comparison, one, fragment) for one in found_in):
                continue
            if subkey(line_key(claim), EXCUSED, fragment) not in note.baselines:
                yield MissingEvidence(note.path, number, claim, fragment, found_in[0])


def appeared_names(
    comparison: VersionComparison, note: Note, lines: Iterable[int]
) -> Iterator[EvidenceFinding]:
    """Yield a finding for each name that these lines said was missing, and that a file has now."""
    for number in lines:
        line = note.outline.lines[number]
        names = names_on_line(line) if line else []
        for name in names:
            for version in note.baselines.get(subkey(line_key(line), ABSENT, name), []):
                is_changed = comparison.differences.get(version) is Difference.CHANGED
                path = comparison.path_now(version)
                if is_changed and is_in_code(name, comparison.decoded_at(path), path):
                    yield EvidenceFinding(name, SUSPECT, [number], appeared_in=path)
                    break


def _has(comparison: VersionComparison, version: FileVersion, fragment: str) -> bool:
    """Whether the file that had `fragment` in this `version` still has it in its code."""
    if comparison.differences[version] is Difference.NONE:
        return True
    return is_in_code(fragment, comparison.decoded_now(version), comparison.path_now(version))
