"""Which descriptions of skills, commands and agents are sent, and the budget that skills share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.context.extensions import (
    AGENTS,
    COMMANDS,
    SKILLS,
    Extension,
    active_extensions,
    extensions_in,
    plugin_extensions,
)
from repo_notes.context.launch import LAZY, NEVER, START, ContextFile, Launch, dig
from repo_notes.context.path_patterns import path_patterns
from repo_notes.git import as_text, git_bytes, split_z

OVER_BUDGET = "over the budget, so only its name is listed"
BUILT_IN = 6314  # characters that Claude Code's own skills take, and never give up
_MAX_DESCRIPTION = 1536
_MAX_FIRST_LINE = 100
_KINDS = {SKILLS: "skill", COMMANDS: "command", AGENTS: "agent"}
_SMALL_WINDOW = re.compile(r"claude-(?:3|[a-z]+-4-(?:[0-6]\b|\d{8}))")

Described = list[tuple[Extension, ContextFile]]


class Budget(NamedTuple):
    """Characters in the list of skills."""

    wanted: int
    allowed: int


def skill_entries(launch: Launch) -> tuple[list[ContextFile], Budget]:
    skills, commands = (active_extensions(launch, group) for group in (SKILLS, COMMANDS))
    found = [*skills, *sorted(commands, key=lambda command: command.name.lower())]
    found += [*plugin_extensions(launch, COMMANDS), *plugin_extensions(launch, SKILLS)]
    return _within_budget(launch, _first_of_each_name(launch, found))


def described_agents(launch: Launch) -> Described:
    found = [*active_extensions(launch, AGENTS), *plugin_extensions(launch, AGENTS)]
    return _first_of_each_name(launch, found)


def distant_entries(launch: Launch) -> Iterator[ContextFile]:
    """Those in folders below or beside the starting one, of which only a skill can still load."""
    ignored = _ignored(launch, [f for f in launch.below if (f / ".claude" / SKILLS).is_dir()])
    reachable = set(launch.below) - ignored
    for folder in (*launch.below, *launch.beside):
        for group in _KINDS:
            for found in extensions_in(folder / ".claude" / group, group):
                entry = _described(launch, found)
                if group != SKILLS or folder not in reachable:
                    yield entry._replace(when=NEVER, why="only for a start there", advice="")
                elif entry.when == START:
                    yield entry._replace(when=LAZY, why="description, on a Read in its folder")
                else:
                    yield entry


def _ignored(launch: Launch, folders: list[Path]) -> set[Path]:
    if not (folders and launch.checkout.is_git):
        return set()
    output = git_bytes(
        launch.folder,
        *("check-ignore", "-z", "--stdin"),
        stdin=b"\0".join(map(bytes, folders)),
        ok=(0, 1, 128),  # 128 for a folder inside a submodule
        env={"GIT_LITERAL_PATHSPECS": "0"},  # this command takes them literally, and refuses that
    )
    return set(map(Path, split_z(as_text(output))))


def _first_of_each_name(launch: Launch, found: list[Extension]) -> Described:
    winners: dict[str, Extension] = {}
    described = []
    for extension in found:
        entry = _described(launch, extension)
        if entry.when == START and winners.setdefault(extension.name, extension) is not extension:
            entry = entry._replace(when=NEVER, why="another of that name comes first", advice="")
        described.append((extension, entry))
    return described


def _described(launch: Launch, found: Extension) -> ContextFile:
    text, is_agent = found.text, found.group == AGENTS
    parts = [text.string("description"), "" if is_agent else text.string("when_to_use")]
    if not (parts[0] or is_agent or found.plugin):
        parts[0] = text.body.strip().partition("\n")[0].lstrip("# ")[:_MAX_FIRST_LINE]
    description = " - ".join(filter(None, parts))
    most = int(_number(launch.settings.get("skillListingMaxDescChars")) or _MAX_DESCRIPTION)
    alias = text.string("name")
    alias = f"{found.plugin}:{alias}" if found.plugin and alias else alias
    label = found.name if alias in ("", found.name) else f"{found.name} ({alias})"
    sent = f"- {label}: {description if is_agent else description[:most]}"
    entry = ContextFile(
        found.path, _KINDS[found.group], START, text.lines, sent, "description only"
    )
    if not (found.name and description):
        return entry._replace(when=NEVER, why="lacks a name or a description")
    if is_agent:
        return entry
    if text.string("disable-model-invocation").lower() in ("true", "yes", "on", "1"):
        return entry._replace(when=NEVER, why="only when you type it")
    if dig(launch.settings, "skillOverrides", found.name) not in (None, "on") and not found.plugin:
        return entry._replace(when=NEVER, why="in skillOverrides")
    if found.group == SKILLS and not found.plugin and (patterns := path_patterns(text)):
        return entry._replace(when=LAZY, why=f"description, on a Read of {', '.join(patterns)}")
    if len(description) > most:
        why = f"its description is cut at {most:,} characters"
        return entry._replace(why=why, advice="Shorten it to when the skill should be used.")
    return entry


def _within_budget(launch: Launch, described: Described) -> tuple[list[ContextFile], Budget]:
    """Every name is listed. Descriptions go in while they fit, those of the most used first."""
    listed = [(found.name, entry) for found, entry in described if entry.when == START]
    budget = Budget(BUILT_IN + sum(len(entry.sent) + 1 for _, entry in listed), _allowed(launch))
    room = budget.allowed - BUILT_IN - sum(len(f"- {name}\n") for name, _ in listed)
    listed.sort(key=lambda pair: -_number(dig(launch.state, "skillUsage", pair[0], "usageCount")))
    dropped = set()
    for name, entry in listed:
        cost = len(entry.sent) - len(f"- {name}")
        if cost <= room:
            room -= cost
        else:
            dropped.add(entry)
    entries = (entry for _, entry in described)
    over = {entry: entry._replace(when=NEVER, why=OVER_BUDGET, advice="") for entry in dropped}
    return [over.get(entry, entry) for entry in entries], budget


def _allowed(launch: Launch) -> int:
    """A share of the model's window, counted in characters."""
    model = launch.variable("ANTHROPIC_MODEL") or str(launch.settings.get("model"))
    window = 3_000_000
    if _SMALL_WINDOW.search(model):
        window = 4_000_000 if model.endswith("[1m]") else 800_000
    share = _number(launch.settings.get("skillListingBudgetFraction")) or 0.01
    return int(_number(launch.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")) or window * share)


def _number(setting: object) -> float:
    return float(str(setting)) if re.fullmatch(r"\d{1,12}(?:\.\d+)?", str(setting)) else 0
