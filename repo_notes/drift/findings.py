"""What a check can find wrong with a line, and the mark that each finding puts on it."""

from __future__ import annotations

import re
from typing import NamedTuple, Union

BROKEN = "broken"  # a citation was on this branch, and is gone or has moved
SUSPECT = "suspect"  # evidence was on this branch, and is gone
ELSEWHERE = "elsewhere"  # it has never been on this branch, as with unmerged work
UNSURE = "unchecked"  # time ran out, or the clone lacks the history to tell

_MAX_CODE_CHARS = 90
_MARKS = r"(?m) +\[(?:broken|suspect|unchecked|not on this branch): .*\]$"


class CitationFinding(NamedTuple):
    """A citation that is no longer at its recorded place in the code, or could not be checked.

    `cite` is its text in the note, and `moved_to` is its new path, if one is known.
    """

    cite: str
    state: str  # BROKEN, ELSEWHERE or UNSURE
    moved_to: str | None
    lines: list[int]  # the lines of the note's body that it affects, from 0
    left_file: str = ""  # the file that a name has left, if other files still have the name
    lacks_history: bool = False  # it is missing, and the clone is too shallow to say why

    @property
    def label(self) -> str:
        """The mark for the affected lines, such as "broken: `rotate` is gone"."""
        if self.state == ELSEWHERE:
            return f"not on this branch: `{self.cite}`"
        if self.lacks_history:
            return f"unchecked: `{self.cite}` is missing, and the clone is too shallow to say why"
        if self.state == UNSURE:
            return f"unchecked: `{self.cite}`"
        if self.moved_to:
            return f"broken: `{self.cite}` moved to {self.moved_to}"
        if self.left_file:
            return f"broken: `{self.cite}` is gone from {self.left_file}"
        return f"broken: `{self.cite}` is gone"


class EvidenceFinding(NamedTuple):
    """A line's evidence that the code no longer bears out, or that could not be checked.

    `evidence` is the fragment of code that is gone. For a line that says that a file lacks some
    name, it is that name, and `appeared_in` is the file, which has it now.
    """

    evidence: str
    state: str  # SUSPECT, ELSEWHERE or UNSURE
    lines: list[int]
    code_now: str = ""  # the nearest code as it is now, if there is any
    appeared_in: str = ""
    lacks_history: bool = False

    @property
    def label(self) -> str:
        """The mark for the line, such as "suspect: the nearest code is now `limit = 3`"."""
        evidence = _code_span(self.evidence)
        if self.state == ELSEWHERE:
            return f"not on this branch: {evidence}"
        if self.lacks_history:
            return f"unchecked: {evidence} is missing, and the clone is too shallow to say why"
        if self.state == UNSURE:
            return f"unchecked: {evidence}"
        if self.appeared_in:
            return f"suspect: {evidence} is new in {self.appeared_in}"
        if self.code_now:
            return f"suspect: the nearest code is now {_code_span(self.code_now)}"
        return f"suspect: {evidence} is gone"


Finding = Union[CitationFinding, EvidenceFinding]


def marks_by_line(findings: list[Finding]) -> dict[int, str]:
    """The text to put after each affected line, by its number: "  [broken: `a.py` is gone]"."""
    labels: dict[int, list[str]] = {}
    for finding in findings:
        for number in finding.lines:
            labels.setdefault(number, []).append(f"  [{finding.label}]")
    return {number: "".join(dict.fromkeys(marks)) for number, marks in labels.items()}


def without_marks(text: str) -> str:
    """Lines that were copied from a load, without the marks at their ends."""
    return re.sub(_MARKS, "", text)


def _code_span(code: str) -> str:
    """`code` as a short Markdown code span, with nothing in it that a terminal would act on."""
    code = "".join(filter(str.isprintable, " ".join(code.split())))
    if len(code) > _MAX_CODE_CHARS:
        code = code[:_MAX_CODE_CHARS] + "…"
    longest_run = max(re.findall("`+", code), key=len, default="")
    if not longest_run:
        return f"`{code}`"
    return f"`{longest_run} {code} {longest_run}`"
