"""Which of the lines to recheck are likeliest to be false, and the change that bears on each."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from repo_notes.drift.absences import denies_something, names_on_line
from repo_notes.drift.comments import is_comment
from repo_notes.drift.definitions import definition_around
from repo_notes.drift.evidence import evidence_versions
from repo_notes.drift.findings import BROKEN, SUSPECT, UNSURE
from repo_notes.drift.fragments import decoded, word_parts, words_of_claim
from repo_notes.drift.hunks import CodeChange
from repo_notes.drift.line_states import CodeCheck
from repo_notes.git import GitError
from repo_notes.notes.baselines import FileVersion
from repo_notes.notes.note import Note

# What each sign adds to a line's risk. A mark outweighs all the others together.
_RISK_OF_MARK = {SUSPECT: 20, BROKEN: 10, UNSURE: 8}
_DEFINITION_REWRITTEN = 3  # times the share of its lines that changed
_DEFINITION_CHANGED = 1
_NEXT_TO_EVIDENCE = 1
_NEW_WORDS_OF_CLAIM = 1  # the definition has gained a word that the claim uses
_DENIAL = 0.5  # added code defeats a "never" and leaves its evidence alone
_NO_ANCHOR = 1  # the file has changed, and nothing says which part the line is about


class Anchor(NamedTuple):
    """The place that a line is about in a changed file: its evidence, or a name's definition."""

    version: FileVersion
    path: str  # of the file now, which may have been renamed
    change: CodeChange
    line: int | None  # in the old text; None if the line only cites the file


class RecheckOrder:
    """Weighs the lines to recheck in some checked notes, by how their code has changed."""

    def __init__(self, check: CodeCheck, notes: Iterable[Note]) -> None:
        self._check = check
        self._changes: dict[FileVersion, CodeChange] = {}
        self._old_texts: dict[FileVersion, bytes] = {}
        versions: set[FileVersion] = set()
        for note in notes:
            versions.update(*check.drift(note.path).changed.values())
        check.comparison.tree.extend_deadline()
        with suppress(GitError):  # without them, the lines are only ordered less well
            self._old_texts = check.comparison.old_texts(versions)

    def risks(self, note: Note) -> dict[int, float]:
        """A score for each of the note's lines to recheck, by its number, the highest first."""
        drift = self._check.drift(note.path)
        risks = dict.fromkeys(drift.recheck, 0.0)
        for state, weight in _RISK_OF_MARK.items():
            for number in drift.lines_in_state(state).intersection(risks):
                risks[number] += weight
        with suppress(GitError):
            for number in risks:
                self._check.comparison.tree.time_left()  # raises at the deadline
                claim = note.outline.lines[number]
                anchors = self.anchors(note, number)
                risks[number] += max((_risk(claim, anchor) for anchor in anchors), default=0)
        return dict(sorted(risks.items(), key=lambda item: -item[1]))

    def anchors(self, note: Note, number: int) -> list[Anchor]:
        """The places in changed files that line `number` is about, where git has their old text."""
        changed = self._check.drift(note.path).changed.get(number, [])
        anchors = []
        for version in changed:
            if version not in self._old_texts:
                continue
            change = self._change(version)
            lines = []
            for fragment in note.evidence(number):
                found_in = evidence_versions(note, fragment, changed)
                if any(other.path == version.path for other in found_in):
                    lines.append(change.line_of(fragment))
            if all(line is None for line in lines):
                lines = [change.line_defining(n) for n in names_on_line(note.outline.lines[number])]
            known = [line for line in lines if line is not None]
            path = self._check.comparison.path_now(version)
            if not known:
                anchors.append(Anchor(version, path, change, None))
            anchors += [Anchor(version, path, change, line) for line in known]
        return anchors

    def _change(self, version: FileVersion) -> CodeChange:
        if version not in self._changes:
            old_text = decoded(self._old_texts[version])
            self._changes[version] = CodeChange(
                old_text, self._check.comparison.decoded_now(version)
            )
        return self._changes[version]


def riskiest(claim: str, anchors: list[Anchor]) -> Anchor | None:
    """The one of a line's `anchors` where the code has changed most; None if there are none."""
    return max(anchors, key=lambda anchor: _risk(claim, anchor), default=None)


def _risk(claim: str, anchor: Anchor) -> float:
    """A score for how much the code at `anchor` has changed in ways that bear on `claim`."""
    if anchor.line is None:
        return _NO_ANCHOR
    change = anchor.change
    definition = definition_around(change.old_lines, anchor.line)
    old = _code_lines(change.old_lines, definition)
    new = _code_lines(change.lines, change.counterpart(definition) or range(0))
    if old == new:
        return 0

    differing = set(old) ^ set(new)
    risk = _DEFINITION_CHANGED + _DEFINITION_REWRITTEN * len(differing) / (len(old) + len(new))
    beside = range(max(anchor.line - 1, definition.start), min(anchor.line + 2, definition.stop))
    if "\n".join(_code_lines(change.old_lines, beside)) not in "\n".join(new):
        risk += _NEXT_TO_EVIDENCE
    gained = word_parts(" ".join(set(new) - set(old))) - word_parts(" ".join(old))
    if gained & words_of_claim(claim):
        risk += _NEW_WORDS_OF_CLAIM
    if denies_something(claim):
        risk += _DENIAL
    return risk


def _code_lines(lines: list[str], numbers: range) -> list[str]:
    """These lines without their indents, leaving out blank ones and comments."""
    stripped = [lines[number].strip() for number in numbers]
    return [line for line in stripped if line and not is_comment(line)]
