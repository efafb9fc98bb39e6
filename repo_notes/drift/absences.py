"""Lines that say that a file lacks some name, which go false when the name appears there."""

from __future__ import annotations

import re

from repo_notes.drift.fragments import is_in_code

_NAME_IN_BACKTICKS = r"`(?:\w+(?:\.|::))*(?P<name>[\w-]{3,})(?:\(\))?`"
_CLAUSE_BREAK = r"; |\. |, (?:so|because) "
# ", not" is left out, since "raises `A`, not `B`" says nothing of the rest of the file.
_NEGATION = (
    r"(?i)\b(?:(?<!, )not|never|no|neither|nor|without|lacks?|omits?|ignores?|missing|unset)\b"
    r"|n't\b"
)


def names_on_line(line: str) -> list[str]:
    """The code names that a line has in backticks, each without its owner: `save` of `a.save()`."""
    return list(dict.fromkeys(re.findall(_NAME_IN_BACKTICKS, line)))


def denies_something(text: str) -> bool:
    """Whether `text` has a word such as "not", "never" or "lacks"."""
    return bool(re.search(_NEGATION, text))


def names_said_missing(line: str, cited_file: str, path: str, text: str) -> list[str]:
    """The names of which `line` seems to say that a file lacks them, and which it does lack.

    `cited_file` is that file as the line spells it, `path` its path and `text` its content. A name
    counts if it follows a denial in its clause, or if the clause goes on from it to the file.
    """
    names = []
    for clause in re.split(_CLAUSE_BREAK, line):
        if denial := re.search(_NEGATION, clause):
            before_file = clause[: max(clause.rfind(cited_file), 0)]
            names += names_on_line(clause[denial.end() :]) + names_on_line(before_file)
    return [name for name in dict.fromkeys(names) if not is_in_code(name, text, path)]
