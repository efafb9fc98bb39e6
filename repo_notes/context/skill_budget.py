"""Claude Code's limit on the list of skills and commands, and which descriptions do not fit."""

from __future__ import annotations

import re
from typing import NamedTuple

from repo_notes.context.context_file import START, ContextFile
from repo_notes.context.descriptions import DescribedExtension
from repo_notes.context.launch import Launch
from repo_notes.context.loose_json import as_number, value_at

OVER_BUDGET = "over the budget, so only its name is listed"
BUILT_IN_CHARACTERS = 6314  # what Claude Code's own skills take, and never give up

# The budget is a share of the model's context window, which is counted in characters here.
_DEFAULT_SHARE = 0.01
_DEFAULT_WINDOW = 3_000_000
_OLDER_WINDOW = 800_000  # 200,000 tokens
_OLDER_EXTENDED_WINDOW = 4_000_000  # a million tokens, chosen with `[1m]` after the model's name
_OLDER_MODEL = re.compile(r"claude-(?:3|[a-z]+-4-(?:[0-6]\b|\d{8}))")  # versions 3 to 4.6


class SkillBudget(NamedTuple):
    """The length in characters of Claude Code's list of skills and commands, and its limit."""

    wanted: int  # with every description in it
    allowed: int


def measure_skill_budget(launch: Launch, skills: list[DescribedExtension]) -> SkillBudget:
    """How many characters the model's list of skills and commands would take, and may take.

    The list holds Claude Code's built-in skills, and those of `skills` that load at the start.
    """
    wanted = BUILT_IN_CHARACTERS
    for skill in skills:
        if skill.file.when == START:
            wanted += len(f"{skill.file.sent}\n")
    return SkillBudget(wanted, _allowed_characters(launch))


def apply_skill_budget(
    launch: Launch, skills: list[DescribedExtension], budget: SkillBudget
) -> list[ContextFile]:
    """The `file` of each of `skills`, marked as never loading if its description does not fit.

    Claude Code lists every name. It adds descriptions while the list stays within `budget.allowed`
    characters, those of the most used skills first.
    """
    listed = [skill for skill in skills if skill.file.when == START]
    listed.sort(key=lambda skill: _times_used(launch, skill.extension.name), reverse=True)
    names_only = sum(len(f"- {skill.extension.name}\n") for skill in listed)
    room = budget.allowed - BUILT_IN_CHARACTERS - names_only

    left_out = {}
    for extension, file in listed:
        cost = len(file.sent) - len(f"- {extension.name}")
        if cost <= room:
            room -= cost
        else:
            left_out[file] = file.never_loaded(OVER_BUDGET)
    return [left_out.get(skill.file, skill.file) for skill in skills]


def _times_used(launch: Launch, name: str) -> float:
    return as_number(value_at(launch.state, "skillUsage", name, "usageCount"))


def _allowed_characters(launch: Launch) -> int:
    """How many characters Claude Code allows for its list of skills and commands.

    That is SLASH_COMMAND_TOOL_CHAR_BUDGET if set, or else a share of the model's context window.
    """
    chosen = as_number(launch.environment_variable("SLASH_COMMAND_TOOL_CHAR_BUDGET"))
    if chosen:
        return int(chosen)
    model = launch.environment_variable("ANTHROPIC_MODEL") or str(launch.settings.get("model"))
    share = as_number(launch.settings.get("skillListingBudgetFraction")) or _DEFAULT_SHARE
    return int(_window_characters(model) * share)


def _window_characters(model: str) -> int:
    """The size in characters of the context window of the model with this name."""
    if not _OLDER_MODEL.search(model):
        return _DEFAULT_WINDOW
    if model.endswith("[1m]"):
        return _OLDER_EXTENDED_WINDOW
    return _OLDER_WINDOW
