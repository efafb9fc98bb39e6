"""Auto memory and agent memory. A folder's MEMORY.md loads up to a limit, and no other file."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.context.context_file import (
    AGENT_MEMORY,
    AUTO_MEMORY,
    LAZY,
    NEVER,
    OTHER_MEMORY,
    START,
    ContextFile,
)
from repo_notes.context.descriptions import DescribedExtension
from repo_notes.context.file_text import FileText, read_file, without_comments
from repo_notes.context.launch import Launch
from repo_notes.context.scanning import markdown_files
from repo_notes.importing.claude_code import auto_memory_dir
from repo_notes.notes.outline import split_lines

_INDEX = "MEMORY.md"
_MAX_LINES = 200
_MAX_CHARACTERS = 25_000


class _MemoryFolder(NamedTuple):
    """A folder that Claude Code keeps memory in, and when its index loads."""

    path: Path
    kind: str  # AUTO_MEMORY or AGENT_MEMORY
    when: str
    why: str = ""


def memory_files(launch: Launch, agents: list[DescribedExtension]) -> Iterator[ContextFile]:
    """The files of auto memory and of the agents' memory, then those that no one reads.

    An agent's files may come a second time among the last. The first mention is the true one.
    """
    auto_memory = auto_memory_dir(launch.checkout, launch.settings)
    folders = [_MemoryFolder(auto_memory, AUTO_MEMORY, START), *_agent_folders(launch, agents)]
    is_on = _is_memory_on(launch)
    for folder in folders:
        if not is_on:
            folder = folder._replace(when=NEVER, why="auto memory is switched off")
        yield from _files_in(folder)

    for parent in (launch.user_dir, launch.checkout.top / ".claude", launch.folder / ".claude"):
        for name in ("agent-memory", "agent-memory-local"):
            paths = markdown_files(parent / name)
            yield from _not_loaded(paths, AGENT_MEMORY, "no agent here has this memory")
        paths = markdown_files(parent / "memory")
        yield from _not_loaded(paths, OTHER_MEMORY, "not a folder that Claude Code reads")


def _is_memory_on(launch: Launch) -> bool:
    """Whether auto memory is on, and with it agent memory. The variable overrides the setting."""
    disabled = launch.environment_variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY").lower()
    if disabled:
        return disabled in ("0", "false", "no", "off")
    return launch.settings.get("autoMemoryEnabled") is not False


def _agent_folders(launch: Launch, agents: list[DescribedExtension]) -> Iterator[_MemoryFolder]:
    """The folder of each available agent that has a `memory` scope in its front matter."""
    by_scope = {
        "user": launch.user_dir / "agent-memory",
        "project": launch.folder / ".claude/agent-memory",
        "local": launch.folder / ".claude/agent-memory-local",
    }
    for agent, file in agents:
        scope = agent.text.string_field("memory")
        if scope not in by_scope or file.when != START:
            continue
        path = by_scope[scope] / agent.name.replace(":", "-")
        if launch.settings.get("agent") == agent.name:  # the session itself runs as this agent
            yield _MemoryFolder(path, AGENT_MEMORY, START)
        else:
            yield _MemoryFolder(path, AGENT_MEMORY, LAZY, f"when the agent {agent.name} runs")


def _files_in(folder: _MemoryFolder) -> Iterator[ContextFile]:
    index = folder.path / _INDEX
    if text := read_file(index):
        yield _index_file(folder, text)
    others = [path for path in markdown_files(folder.path) if path != index]
    yield from _not_loaded(others, folder.kind, "only if Claude opens it")


def _index_file(folder: _MemoryFolder, text: FileText) -> ContextFile:
    """The folder's MEMORY.md, with advice if only a part of it loads."""
    whole = without_comments(text.body)
    sent = _cut_to_limits(whole)
    path = folder.path / _INDEX
    file = ContextFile(path, folder.kind, folder.when, text.line_count, sent, folder.why)
    if not sent:
        return file.never_loaded("empty")
    if sent == whole or not file.loads:
        return file
    return file._replace(
        why=f"only {len(split_lines(sent))} of its {len(split_lines(whole)):,} lines load",
        advice=f"Keep it to {_MAX_LINES} lines and {_MAX_CHARACTERS:,} characters, "
        f"or copy it into notes: repo-notes import {shlex.quote(str(folder.path))}",
    )


def _cut_to_limits(index: str) -> str:
    """The start of an index that loads: whole lines, unless the first alone is too long."""
    kept = "\n".join(split_lines(index)[:_MAX_LINES])
    if len(kept) <= _MAX_CHARACTERS:
        return kept
    # One more, so that a line which ends exactly at the limit still has its line break.
    whole_lines = kept[: _MAX_CHARACTERS + 1].rpartition("\n")[0]
    return whole_lines or kept[:_MAX_CHARACTERS]


def _not_loaded(paths: Iterable[Path], kind: str, why: str) -> Iterator[ContextFile]:
    """Each of the files that can be read, marked as never loading."""
    for path in paths:
        if text := read_file(path):
            yield ContextFile(path, kind, NEVER, text.line_count, text.body, why)
