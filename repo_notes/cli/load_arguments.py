"""The arguments of `load`, from a shell or typed in an agent.

They are parsed here and not by click, which takes too long to import for the commonest command.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.checkout.repo import MAIN_BRANCHES
from repo_notes.loading.load import load

BUDGET_OPTION = "--budget"
DIFF_OPTION = "--diff"
REPO_OPTION = "--repo"
_OPTIONS = (BUDGET_OPTION, DIFF_OPTION, REPO_OPTION)
_HELP_OPTION = "--help"
_END_OF_OPTIONS = "--"
_STDIN = "-"

# Anything else that starts with a dash is text, such as "- fix the login", "->" or "-1".
_SHAPED_LIKE_OPTION = r"--?[A-Za-z]\S*"
_SHAPED_LIKE_REVISION = r"\.\.|[~^/@]|^HEAD$|^[0-9a-f]{7,64}$"


class LoadArguments(NamedTuple):
    """What a `load` is asked for."""

    topic: str
    budget: int | None = None
    diff: str | None = None  # a git range; "" for the current branch's work
    repo: str = ""  # the name of another tracked repo
    reads_stdin: bool = False  # the topic is to come from there
    wants_help: bool = False

    def load_text(self, cwd: Path, session: str = "") -> str:
        """The text of this load from the folder `cwd`, for the agent's `session`, if any."""
        return load(cwd, self.topic, self.budget, session, diff=self.diff, repo_name=self.repo)

    def shell_words(self) -> list[str]:
        """The words after `load` that ask for the same in a shell."""
        words = []
        if self.repo:
            words += [REPO_OPTION, self.repo]
        if self.budget:
            words += [BUDGET_OPTION, str(self.budget)]
        if self.diff is not None:
            words.append(f"{DIFF_OPTION}={self.diff}")
        if self.reads_stdin:
            return [*words, _STDIN]
        topic_words = self.topic.split()
        if any(word.startswith("-") for word in topic_words):
            words.append(_END_OF_OPTIONS)
        return words + topic_words


class BadOption(ValueError):
    """An option is unknown, or has no value, or one that it cannot take."""


def from_shell(words: Sequence[str]) -> LoadArguments:
    """Parse the words after `load`, or raise `BadOption`. After `--`, every word is topic."""
    end = words.index(_END_OF_OPTIONS) if _END_OF_OPTIONS in words else len(words)
    others, options = _take_options(words[:end], in_shell=True)
    if _HELP_OPTION in others:
        return LoadArguments("", wants_help=True)
    for word in others:
        if re.fullmatch(_SHAPED_LIKE_OPTION, word):
            raise BadOption(f"No such option: {word}. To use it as a topic, put -- before it.")
    topic = " ".join([*others, *words[end + 1 :]])
    if topic == _STDIN and others:
        return LoadArguments("", reads_stdin=True, **options)
    return LoadArguments(topic, **options)


def from_typed_text(text: str) -> LoadArguments:
    """Parse the text that follows `/repo-notes load` in an agent. It never raises.

    Each known option with a valid value is taken out, and all the rest is the topic, with its
    spacing as typed. `--diff` and `--repo` count only before the topic or at its end, since a
    ticket may speak of another tool's.
    """
    for option in _OPTIONS:
        text = text.replace(f"{option} =", f"{option}=").replace(f"{option}= ", f"{option}=")
    words_with_spacing = re.findall(r"\S+\s*", text)
    if text.split()[:1] == [_END_OF_OPTIONS]:
        return LoadArguments("".join(words_with_spacing[1:]).strip())
    others, options = _take_options(words_with_spacing, in_shell=False)
    topic = "".join(others).strip()
    if _unquoted(topic) == _STDIN:
        return LoadArguments("", reads_stdin=True, **options)
    return LoadArguments(topic, **options)


def _take_options(words: Sequence[str], in_shell: bool) -> tuple[list[str], dict[str, Any]]:
    """Take the known options out of `words`. Returns the other words, and each option's value.

    An option with a value that it cannot take raises `BadOption` in a shell. In an agent it stays
    among the words.
    """
    plain = list(words) if in_shell else [_unquoted(word.rstrip()) for word in words]
    others: list[str] = []
    options = {}
    position = 0
    while position < len(words):
        name, text, length = _option_at(plain, position, in_shell)
        if (
            others
            and not in_shell
            and not _may_follow_topic(name, text, plain[position + length :])
        ):
            name = ""
        try:
            if name:
                options[name.removeprefix("--")] = _value_of(name, text)
                position += length
                continue
        except BadOption:
            if in_shell:
                raise
        others.append(words[position])
        position += 1
    return others, options


def _may_follow_topic(name: str, text: str, rest: list[str]) -> bool:
    """Whether a typed option with the value `text` is meant for `load`, though a topic has begun.

    `rest` are the words after it.
    """
    is_at_end = not rest or rest[0].partition("=")[0] in _OPTIONS
    if name == DIFF_OPTION:
        return is_at_end and (not text or _is_shaped_like_revision(text))
    return is_at_end or name == BUDGET_OPTION


def _option_at(words: list[str], position: int, in_shell: bool) -> tuple[str, str, int]:
    """The known option at `position`: its name, its value's text, and how many words they take.

    The name is "" if the word is no known option.
    """
    name, equals, text = words[position].partition("=")
    # A pasted ticket may start with "--diff=main fails", as one quoted argument.
    is_prose = name != BUDGET_OPTION and len(text.split()) > 1
    if name not in _OPTIONS or is_prose:
        return "", "", 1
    if equals:
        return name, text if in_shell else _unquoted(text), 1
    following = words[position + 1 : position + 3]
    if not following or (name == DIFF_OPTION and not _starts_with_range(following, in_shell)):
        return name, "", 1
    return name, following[0], 2


def _starts_with_range(words: list[str], in_shell: bool) -> bool:
    """Whether the first of the `words` after `--diff` is its range, which may be left out.

    In an agent, an ordinary word with more text after it starts a topic instead.
    """
    first = words[0]
    if first.startswith("-"):
        return False
    if in_shell or len(words) == 1 or words[1].startswith("-"):
        return True
    return _is_shaped_like_revision(first)


def _is_shaped_like_revision(word: str) -> bool:
    return word in MAIN_BRANCHES or bool(re.search(_SHAPED_LIKE_REVISION, word))


def _value_of(option: str, text: str) -> int | str:
    """The value that `text` gives to `option`. Raises `BadOption` if it cannot take that."""
    given = f"not {text!r}" if text else "but none was given"
    if option == BUDGET_OPTION:
        if number := _positive_number(text):
            return number
        raise BadOption(f"{option} takes a number of characters, from 1 up, {given}.")
    if option == REPO_OPTION and (not text or text.startswith("-")):
        raise BadOption(f"{option} takes the name of a tracked repo, {given}.")
    if text.startswith("-"):
        raise BadOption(f"{option} takes a git range or revision, {given}.")
    return text


def _positive_number(text: str) -> int | None:
    try:
        number = int(text)
    except ValueError:
        return None
    return number if number > 0 else None


def _unquoted(word: str) -> str:
    """`word` without a pair of quotes around the whole of it."""
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "\"'"
    return word[1:-1] if is_quoted else word
