"""The state of each line of some notes: broken, suspect, to recheck, or none of those."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift.changed_lines import (
    LineVersions,
    changed_lines,
    line_versions,
    with_difference,
)
from repo_notes.drift.checking import check_citations
from repo_notes.drift.evidence import MissingEvidence, appeared_names, missing_evidence
from repo_notes.drift.file_versions import Difference, VersionComparison
from repo_notes.drift.findings import (
    BROKEN,
    ELSEWHERE,
    SUSPECT,
    UNSURE,
    CitationFinding,
    Finding,
)
from repo_notes.drift.places import notes_that_can_drift
from repo_notes.notes.baselines import FileVersion
from repo_notes.notes.note import Note

_SHARE_FOR_EVIDENCE = 0.55  # of the time limit, so that some is always left for citations
_SHARE_FOR_ALL = 0.9  # the rest is for ordering the lines to recheck


class Drift(NamedTuple):
    """How the code has moved away from one note. Line numbers count from 0 in its body."""

    findings: list[Finding]  # each puts a mark on its lines
    changed: LineVersions  # the lines that cite a changed file, with the versions that they saw

    def lines_in_state(self, state: str) -> set[int]:
        """The lines that have a finding in this state, such as `SUSPECT`."""
        return {line for one in self.findings if one.state == state for line in one.lines}

    @property
    def recheck(self) -> list[int]:
        """The lines that may have become false, from the top down.

        A line about another branch's code is not among them, since it cannot be judged here.
        """
        marked = self.lines_in_state(BROKEN) | self.lines_in_state(SUSPECT)
        for finding in self.findings:
            if finding.lacks_history:
                marked.update(finding.lines)
        return sorted(marked | (self.changed.keys() - self.lines_in_state(ELSEWHERE)))

    @property
    def changed_files(self) -> list[str]:
        """The sorted paths of the cited files that have changed."""
        return sorted({version.path for versions in self.changed.values() for version in versions})


NO_DRIFT = Drift([], {})


class CodeCheck:
    """Some notes, checked against a checkout. While the files that they cite stand, no git runs.

    `shown` has the numbers of the lines to look for marks on, by each note's path; by default all.
    The others are only tested for a changed file, which is quick.
    """

    def __init__(
        self,
        checkout: Checkout,
        notes: Iterable[Note],
        shown: Mapping[str, Collection[int]] | None = None,
    ) -> None:
        tree = Tree(checkout, patience=_SHARE_FOR_EVIDENCE)
        self._notes = notes_that_can_drift(notes)
        self._versions = {note.path: line_versions(note) for note in self._notes}
        self.comparison = VersionComparison(tree, self._every_version())
        self._changed = changed_lines(self.comparison, self._notes, self._versions)
        if shown is not None:
            self._notes = [_cut_down(note, shown[note.path]) for note in self._notes]
        of_evidence = self._evidence_findings()
        tree.set_patience(_SHARE_FOR_ALL)
        of_citations = check_citations(tree, self._notes)
        self._findings: dict[str, list[Finding]] = {}
        for note in self._notes:
            findings = [*of_citations.get(note.path, []), *of_evidence[note.path]]
            self._findings[note.path] = findings + self._not_compared(note)

    def drift(self, path: str) -> Drift:
        """What was found for the note at `path`. Nothing is, for one that cannot drift."""
        return Drift(self._findings.get(path, []), self._changed.get(path, {}))

    def _every_version(self) -> set[FileVersion]:
        versions: set[FileVersion] = set()
        for note in self._notes:
            versions.update(*self._versions[note.path].values(), *note.baselines.values())
        return {version for version in versions if is_relative(version.path)}

    def _evidence_findings(self) -> dict[str, list[Finding]]:
        """For each note's path, its evidence that the code no longer bears out."""
        findings: dict[str, list[Finding]] = {}
        missing: list[MissingEvidence] = []
        for note in self._notes:
            findings[note.path] = [*appeared_names(self.comparison, note, self._changed[note.path])]
            missing += missing_evidence(self.comparison, note, self._versions[note.path])
        if missing:
            from repo_notes.drift.lost_evidence import judge_missing  # most loads never need it

            for evidence, finding in judge_missing(self.comparison, missing).items():
                findings[evidence.note].append(finding)
        return findings

    def _not_compared(self, note: Note) -> list[Finding]:
        """A finding for each file of a line that there was no time to compare."""
        differences = self.comparison.differences
        unchecked = with_difference(self._versions[note.path], differences, Difference.UNCHECKED)
        findings: list[Finding] = []
        for number, versions in unchecked.items():
            findings += [CitationFinding(one.path, UNSURE, None, [number]) for one in versions]
        return findings


def _cut_down(note: Note, numbers: Collection[int]) -> Note:
    """`note` with only these lines, their remarks and their citations. The others are blank."""
    lines = [""] * len(note.outline.lines)
    for number in numbers:
        lines[number] = note.outline.lines[number]
    text = "\n".join(lines)
    return note._replace(
        outline=note.outline._replace(lines=lines),
        remarks={number: note.remarks[number] for number in numbers if number in note.remarks},
        cites={cite: place for cite, place in note.cites.items() if cite in text},
    )
