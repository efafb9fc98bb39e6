"""Lines that say that a file lacks some name, which go false when the name appears there."""

from __future__ import annotations

import re

from repo_notes.drift.fragments import is_in_code

_NAME_IN_BACKTICKS = r"`(?:\w+(?:\.|::))*(?P<name>[\w-]{3,})(?:\(\))?`"
_NEGATION = (
    r"(?i)\b(?:not|never|no|neither|nor|without|lacks?|omits?|ignores?|missing|unset|left out)\b"
    r"|n't\b"
)


def names_on_line(line: str) -> list[str]:
    """The code names that a line has in backticks, each without its owner: `save` of `a.save()`."""
    return list(dict.fromkeys(re.findall(_NAME_IN_BACKTICKS, line)))


def denies_something(text: str) -> bool:
    """Whether `text` has a word such as "not", "never" or "lacks"."""
    return bool(re.search(_NEGATION, text))


def names_said_missing(line: str, text: str) -> list[str]:
    """The names of which `line` may be saying that they are missing from the file `text`.

    Those are the names that the file lacks, in a clause of the line that denies something.
    """
    names = []
    for clause in re.split(r"; |\. |, (?:so|because|while) ", line):
        if denies_something(clause):
            names += [name for name in names_on_line(clause) if not is_in_code(name, text)]
    return names
