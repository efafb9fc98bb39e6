"""The arguments of `load`, from a shell or typed in an agent.

They are parsed here and not by click, which takes too long to import for the commonest command.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

BUDGET_OPTION = "--budget"


class LoadArguments(NamedTuple):
    topic: str
    budget: int | None


class BadOption(ValueError):
    """A known option has no value, or one that it cannot take."""


def from_shell(words: Sequence[str]) -> LoadArguments:
    """Parse the words after `load`, or raise `BadOption`. After `--`, every word is topic."""
    end = words.index("--") if "--" in words else len(words)
    topic_words, budget = _take_options(words[:end], strict=True)
    return LoadArguments(" ".join([*topic_words, *words[end + 1 :]]), budget)


def from_typed_text(text: str) -> LoadArguments:
    """Parse the text that follows `/repo-notes load` in an agent. It never raises.

    A valid `--budget N` is taken out, and all the rest is the topic, with its spacing as typed.
    """
    text = text.replace(f"{BUDGET_OPTION} =", f"{BUDGET_OPTION}=")
    text = text.replace(f"{BUDGET_OPTION}= ", f"{BUDGET_OPTION}=")
    words_with_spacing = re.findall(r"\S+\s*", text)
    topic_words, budget = _take_options(words_with_spacing, strict=False)
    return LoadArguments("".join(topic_words).strip(), budget)


def _take_options(words: Sequence[str], strict: bool) -> tuple[list[str], int | None]:
    """Take `--budget N` or `--budget=N` out of `words`. Returns the other words, and N or None.

    If N is not a positive integer, `strict` raises `BadOption`; otherwise the option stays among
    the words.
    """
    others = []
    budget = None
    position = 0
    while position < len(words):
        name, equals, value = words[position].rstrip().partition("=")
        length = 1
        if name == BUDGET_OPTION and not equals:
            value = "".join(words[position + 1 : position + 2])
            length = 2
        if name == BUDGET_OPTION and (number := _positive_number(value)):
            budget = number
            position += length
        elif name == BUDGET_OPTION and strict:
            given = f"not {value!r}" if value else "but none was given"
            raise BadOption(f"{BUDGET_OPTION} takes a number of characters, from 1 up, {given}.")
        else:
            others.append(words[position])
            position += 1
    return others, budget


def _positive_number(text: str) -> int | None:
    try:
        number = int(text)
    except ValueError:
        return None
    return number if number > 0 else None
