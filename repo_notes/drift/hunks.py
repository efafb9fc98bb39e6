"""How a file has changed around a line's evidence, or around the names that the line cites."""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from repo_notes.drift.comments import is_comment
from repo_notes.drift.definitions import defined_name, definition_around, lines_defining
from repo_notes.drift.fragments import best_occurrence, word_parts

_CONTEXT_LINES = 2
_MAX_COMPARED_LINES = 3000  # of each version; comparing more can take seconds
_MAX_LINE_CHARS = 500
_MAX_SAME_NAMED = 20
_MIN_LIKENESS = 0.5  # the share of their words that the old and the new line have in common
_SAME_DEFINITION_BONUS = 0.2
_COMMON_WORDS = frozenset(("self", "this", "return", "if", "const", "let", "var", "await", "get"))
_LINES_READ_FOR_SECRETS = 60  # above a line, since a private key starts well above its last line


class Hunk(NamedTuple):
    """A run of changed lines with a few unchanged ones around it. Line numbers count from 0."""

    old: range
    new: range
    lines: list[str]  # each starts with "-", "+" or a space

    def changed_text(self) -> list[str]:
        """The lines that were removed or added, each with its sign."""
        return [line for line in self.lines if line[0] != " "]


class CodeChange:
    """A file's text as it was and as it is."""

    def __init__(self, old_text: str, text: str) -> None:
        self.old_text = old_text
        self.text = text
        self.old_lines = old_text.split("\n")
        self.lines = text.split("\n")
        self._counterparts: dict[range, range | None] = {}

    def line_of(self, fragment: str) -> int | None:
        """The number of the old line on which `fragment` starts; None if the old text lacks it."""
        place = best_occurrence(fragment, self.old_text)
        return self.old_text.count("\n", 0, place.start) if place else None

    def line_defining(self, name: str) -> int | None:
        """The number of the first old line that starts a definition of `name`, if there is one."""
        return next(iter(lines_defining(name, self.old_lines)), None)

    def counterpart(self, definition: range) -> range | None:
        """The lines that the old `definition` has become; None if it is gone or cannot be told."""
        if definition not in self._counterparts:
            header = self.old_lines[definition.start]
            if name := defined_name(header):
                starts = lines_defining(name, self.lines)
            else:
                starts = [number for number, line in enumerate(self.lines) if line == header]
            old = set(self.old_lines[definition.start : definition.stop])
            self._counterparts[definition] = max(
                (definition_around(self.lines, start) for start in starts[:_MAX_SAME_NAMED]),
                key=lambda span: len(old.intersection(self.lines[span.start : span.stop])),
                default=None,
            )
        return self._counterparts[definition]

    def hunks_around(self, old_number: int) -> list[Hunk]:
        """The hunks in the definition that held this old line, the nearest to that line first.

        If the definition is gone, it is the one hunk of the whole file that is nearest.
        """
        definition = definition_around(self.old_lines, old_number)
        counterpart = self.counterpart(definition)
        hunks = self._hunks(definition, counterpart) if counterpart else self.all_hunks
        nearest_first = sorted(hunks, key=lambda hunk: _distance(hunk.old, old_number))
        return nearest_first if counterpart else nearest_first[:1]

    @cached_property
    def all_hunks(self) -> list[Hunk]:
        return self._hunks(range(len(self.old_lines)), range(len(self.lines)))

    def nearest_code(self, fragment: str) -> str:
        """The line that now stands where `fragment` stood, or is most like it; "" if none is.

        Secrets in it are masked.
        """
        old_number = self.line_of(fragment)
        if old_number is None:
            return ""
        definition = definition_around(self.old_lines, old_number)
        in_place = self.counterpart(definition) or range(0)
        wanted = f"{fragment} {self.old_lines[old_number]}"
        number = self._most_like(wanted, in_place)
        if number is None:
            number = self._replacement_of(old_number)
        return "" if number is None else masked_line(self.lines, number).strip()

    @cached_property
    def old_words(self) -> Counter[str]:
        """How often each word stands in the old text."""
        return Counter(re.findall(r"\w+", self.old_text))

    @cached_property
    def words(self) -> Counter[str]:
        """How often each word stands in the new text."""
        return Counter(re.findall(r"\w+", self.text))

    @cached_property
    def new_lines_with(self) -> dict[str, list[int]]:
        """The numbers of the lines of new code that have each word, as `word_parts` gives them."""
        lines_with: dict[str, list[int]] = {}
        for number, words in self._new_code.items():
            for word in words:
                lines_with.setdefault(word, []).append(number)
        return lines_with

    @cached_property
    def _new_code(self) -> dict[int, set[str]]:
        """The words of each line of code that the old text has nowhere, by the line's number."""
        known = {line.strip() for line in self.old_lines}
        new = {}
        for number, line in enumerate(self.lines):
            if line.strip() not in known and not is_comment(line):
                new[number] = word_parts(line[:_MAX_LINE_CHARS])
        return new

    def _most_like(self, code: str, in_place: range) -> int | None:
        """The new line that shares most words with `code`, if it shares enough.

        A line whose number is `in_place` needs fewer.
        """
        wanted = word_parts(code) - _COMMON_WORDS
        likeness = {}
        for number in sorted({n for word in wanted for n in self.new_lines_with.get(word, [])}):
            words = self._new_code[number] - _COMMON_WORDS
            likeness[number] = 2 * len(wanted & words) / (len(wanted) + len(words))
            if number in in_place:
                likeness[number] += _SAME_DEFINITION_BONUS
        best = max(likeness, key=lambda number: likeness[number], default=None)
        return best if best is not None and likeness[best] >= _MIN_LIKENESS else None

    def _replacement_of(self, old_number: int) -> int | None:
        """The new line that follows the line which this old line followed, if that is one line."""
        above = self.old_lines[old_number - 1] if old_number else ""
        if not above.strip() or self.lines.count(above) != 1:
            return None
        number = self.lines.index(above) + 1
        return number if number in self._new_code else None

    def _hunks(self, old: range, new: range) -> list[Hunk]:
        """The hunks between two runs of lines. Indentation does not count as a change."""
        before = [self.old_lines[number].strip() for number in old]
        after = [self.lines[number].strip() for number in new]
        if max(len(before), len(after)) > _MAX_COMPARED_LINES:
            return []
        hunks = []
        for group in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES):
            lines = []
            for action, old_start, old_end, start, end in group:
                if action != "equal":
                    lines += [f"-{self.old_lines[number]}" for number in old[old_start:old_end]]
                sign = " " if action == "equal" else "+"
                lines += [f"{sign}{self.lines[number]}" for number in new[start:end]]
            first, last = group[0], group[-1]
            hunks.append(Hunk(old[first[1] : last[2]], new[first[3] : last[4]], lines))
        return hunks


def masked_line(lines: list[str], number: int) -> str:
    """Line `number` of some code, with any secret in it masked."""
    from repo_notes.notes.secrets.finding import mask_secrets  # slow to import

    start = max(number - _LINES_READ_FOR_SECRETS, 0)
    return mask_secrets("\n".join(lines[start : number + 1])).rpartition("\n")[2]


def _distance(numbers: range, number: int) -> int:
    """How many lines lie between `number` and the range; 0 if it is inside."""
    return max(numbers.start - number, number - numbers.stop + 1, 0)
