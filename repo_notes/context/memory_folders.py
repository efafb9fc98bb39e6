"""The memory folders that Claude Code keeps for a project (auto memory) and for its subagents.

Only a folder's MEMORY.md loads, and only up to a limit.
"""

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
    """A folder that Claude Code keeps memory in, and when its MEMORY.md loads."""

    path: Path
    kind: str  # AUTO_MEMORY or AGENT_MEMORY
    when: str
    why: str = ""


def memory_files(launch: Launch, agents: list[DescribedExtension]) -> Iterator[ContextFile]:
    """Yield the files in Claude Code's memory folders, each with when it loads.

    The project's own (auto memory) come first, then those of the subagents `agents`, then all files
    in the other places where memory may lie, marked as never loading. An agent's files may come a
    second time among those last, so the caller should keep the first entry for a path.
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
    """Whether Claude Code's auto memory is on, and with it the memory of subagents.

    The variable CLAUDE_CODE_DISABLE_AUTO_MEMORY overrides the setting `autoMemoryEnabled`.
    """
    disabled = launch.environment_variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY").lower()
    if disabled:
        return disabled in ("0", "false", "no", "off")
    return launch.settings.get("autoMemoryEnabled") is not False


def _agent_folders(launch: Launch, agents: list[DescribedExtension]) -> Iterator[_MemoryFolder]:
    """Yield the memory folder of each subagent that loads at the start and asks for one.

    It asks with `memory: user`, `project` or `local` in its front matter.
    """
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
    """Yield the folder's MEMORY.md, then its other Markdown files, marked as never loading."""
    index = folder.path / _INDEX
    if text := read_file(index):
        yield _index_file(folder, text)
    others = [path for path in markdown_files(folder.path) if path != index]
    yield from _not_loaded(others, folder.kind, "only if Claude opens it")


def _index_file(folder: _MemoryFolder, text: FileText) -> ContextFile:
    """The report's entry for the folder's MEMORY.md, whose content is `text`.

    It carries advice if the file is so long that only a part of it loads.
    """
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
    """The start of a MEMORY.md's text that Claude Code loads, by its limits on lines and size.

    It ends at a whole line, unless the first line alone is too long.
    """
    kept = "\n".join(split_lines(index)[:_MAX_LINES])
    if len(kept) <= _MAX_CHARACTERS:
        return kept
    # One more, so that a line which ends exactly at the limit still has its line break.
    whole_lines = kept[: _MAX_CHARACTERS + 1].rpartition("\n")[0]
    return whole_lines or kept[:_MAX_CHARACTERS]


def _not_loaded(paths: Iterable[Path], kind: str, why: str) -> Iterator[ContextFile]:
    """Yield an entry for each readable file, marked as never loading for the reason `why`.

    `kind` is what the report calls these files, such as AGENT_MEMORY.
    """
    for path in paths:
        if text := read_file(path):
            yield ContextFile(path, kind, NEVER, text.line_count, text.body, why)
