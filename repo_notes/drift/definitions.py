"""The extent of a function or other definition, told from indentation in any language."""

from __future__ import annotations

import re

_KEYWORD_HEADER = (
    r"\b(?:def|defp|fn|func|fun|function|sub|class|struct|enum|trait|interface)\s+"
    r"(?:\([^()]*\)\s*)?(?P<name>\w+)"
)
# `run(a) {`, `int run(a) {` or `const run = (a) => {`
_BRACE_HEADER = (
    r"\s*(?!\W|(?:if|else|for|while|switch|match|catch|return|await)\b)(?:[\w<>\[\]*&,]+\s+){0,5}"
    r"(?P<name>\w+)\s*(?:=\s*(?:async\s*)?)?\([^()]*\)[^;()]*\{\s*$"
)
_MAX_HEADER_CHARS = 300
_MIN_LIKENESS = 0.35  # the share of its words that a moved definition keeps
_MAX_COMPARED = 10


def defined_name(line: str) -> str:
    """The name of the function or type whose definition starts on this line; "" if none does."""
    line = line[:_MAX_HEADER_CHARS]
    if line.lstrip().startswith(("#", "//", "*")):
        return ""
    header = re.search(_KEYWORD_HEADER, line) or re.match(_BRACE_HEADER, line)
    return header["name"] if header else ""


def lines_defining(name: str, lines: list[str]) -> list[int]:
    """The number of each line on which a definition of `name` starts."""
    return [n for n, line in enumerate(lines) if name in line and defined_name(line) == name]


def definition_around(lines: list[str], number: int) -> range:
    """The line numbers of the innermost definition that holds line `number`.

    Outside any, it is the statement or block that starts at the left margin.
    """
    start = number
    outer_indent = _indent(lines[number]) + 1
    for above in range(number, -1, -1):
        line = lines[above]
        if _indent(line) >= outer_indent or not line.strip() or _goes_on_from_above(line):
            continue
        start, outer_indent = above, _indent(line)
        if outer_indent == 0 or defined_name(line):
            break

    end = number + 1
    for below in range(end, len(lines)):
        line = lines[below]
        if not line.strip():
            continue
        is_beside = _indent(line) == outer_indent and _goes_on_from_above(line)
        if _indent(line) <= outer_indent and not is_beside:
            break
        end = below + 1
    return range(start, end)


def are_unlike(name: str, old_text: str, new_text: str) -> bool:
    """Whether two files' definitions of `name` share so few words that they are two things.

    False if either file has no definition of it that can be told.
    """
    old, new = _words_of_each(name, old_text), _words_of_each(name, new_text)
    likeness = [2 * len(one & other) / (len(one) + len(other)) for one in old for other in new]
    return max(likeness, default=1) < _MIN_LIKENESS


def _words_of_each(name: str, text: str) -> list[set[str]]:
    """The words in each of the first few definitions of `name` in a file's text."""
    lines = text.split("\n")
    found = []
    for number in lines_defining(name, lines)[:_MAX_COMPARED]:
        definition = definition_around(lines, number)
        found.append(set(re.findall(r"\w+", " ".join(lines[definition.start : definition.stop]))))
    return found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _goes_on_from_above(line: str) -> bool:
    """Whether a line belongs to the block above it although it is not indented, as `) {` does."""
    return line.lstrip().startswith((")", "]", "}", "{")) or line.strip() in ("end", "where")
