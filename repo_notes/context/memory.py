"""Auto memory and agent memory: an index that loads up to a limit, and files that do not."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from repo_notes.context.launch import LAZY, NEVER, START, ContextFile, Launch, markdown_files
from repo_notes.context.skills import Described
from repo_notes.context.text import read_file, without_comments
from repo_notes.importing.sources import auto_memory_dir
from repo_notes.notes.outline import split_lines

AUTO_MEMORY, AGENT_MEMORY = "auto memory", "agent memory"
_INDEX = "MEMORY.md"
_MAX_LINES = 200
_MAX_CHARACTERS = 25_000
_SWITCHED_OFF = (NEVER, "auto memory is switched off")


def memory_entries(launch: Launch, agents: Described) -> Iterator[ContextFile]:
    is_on = _is_on(launch)
    folder = auto_memory_dir(launch.checkout, launch.settings)
    yield from _folder_entries(folder, AUTO_MEMORY, *((START, "") if is_on else _SWITCHED_OFF))
    scopes = {
        "user": launch.user_dir / "agent-memory",
        "project": launch.folder / ".claude/agent-memory",
        "local": launch.folder / ".claude/agent-memory-local",
    }
    for agent, entry in agents:
        scope = scopes.get(agent.text.string("memory"))
        if scope and entry.when == START:
            is_main = launch.settings.get("agent") == agent.name
            state = (START, "") if is_main else (LAZY, f"when the agent {agent.name} runs")
            folder = scope / agent.name.replace(":", "-")
            yield from _folder_entries(folder, AGENT_MEMORY, *(state if is_on else _SWITCHED_OFF))
    for folder in (launch.user_dir, launch.checkout.top / ".claude", launch.folder / ".claude"):
        for name in ("agent-memory", "agent-memory-local"):
            for path in markdown_files(folder / name):
                yield from _unloaded(path, AGENT_MEMORY, "no agent here has this memory")
        for path in markdown_files(folder / "memory"):
            yield from _unloaded(path, "memory", "not a folder that Claude Code reads")


def _is_on(launch: Launch) -> bool:
    disabled = launch.variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY").lower()
    if disabled:
        return disabled in ("0", "false", "no", "off")
    return launch.settings.get("autoMemoryEnabled") is not False


def _folder_entries(folder: Path, kind: str, when: str, why: str) -> Iterator[ContextFile]:
    if text := read_file(folder / _INDEX):
        whole = without_comments(text.body)
        sent = "\n".join(split_lines(whole)[:_MAX_LINES])
        if len(sent) > _MAX_CHARACTERS:
            sent = sent[: _MAX_CHARACTERS + 1].rpartition("\n")[0] or sent[:_MAX_CHARACTERS]
        entry = ContextFile(folder / _INDEX, kind, when, text.lines, sent, why)
        if not sent:
            entry = entry._replace(when=NEVER, why="empty")
        elif sent != whole and when != NEVER:
            entry = entry._replace(
                why=f"only {len(split_lines(sent))} of its {len(split_lines(whole)):,} lines load",
                advice=f"Keep it to {_MAX_LINES} lines and {_MAX_CHARACTERS:,} characters, "
                f"or copy it into notes: repo-notes import {shlex.quote(str(folder))}",
            )
        yield entry
    for path in markdown_files(folder):
        if path != folder / _INDEX:
            yield from _unloaded(path, kind, "only if Claude opens it")


def _unloaded(path: Path, kind: str, why: str) -> Iterator[ContextFile]:
    if text := read_file(path):
        yield ContextFile(path, kind, NEVER, text.lines, text.body, why)
