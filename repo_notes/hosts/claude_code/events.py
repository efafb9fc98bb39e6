"""A hook event from Claude Code, reduced to the fields that `hooks/event.sh` picks out."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

Reply = dict[str, Any]  # the JSON that a hook prints


class Event(NamedTuple):
    """The fields of one of Claude Code's hook events. One that it lacks is empty, 0 or false."""

    cwd: Path
    file: Path | None  # the one that a tool read or wrote
    skill: str  # without the plugin's prefix
    words: str  # the skill's arguments
    typed: bool  # the user typed the command, as against the model calling the skill
    planning: bool
    seconds: float  # how long a shell command ran
    in_background: bool
    follows_block: bool  # a Stop hook has already made this reply go on


def parse_event(lines: str) -> Event:
    """Parse the output of `hooks/event.sh`, which has one JSON `"key": value` on each line.

    Where a key stands twice, the first counts.
    """
    fields: dict[str, Any] = {}
    for line in lines.split("\n"):
        for key, value in json.loads("{" + line + "}", strict=False).items():
            fields.setdefault(key, value)
    cwd = Path(fields.get("cwd", "."))
    file = _first_of(fields, "file_path", "notebook_path")
    skill = _first_of(fields, "command_name", "skill")
    return Event(
        cwd=cwd,
        file=cwd / file if file else None,
        skill=skill.rpartition(":")[2].lstrip("/"),
        words=_first_of(fields, "command_args", "args").strip(),
        typed="command_name" in fields,
        planning=fields.get("permission_mode") == "plan",
        seconds=fields.get("duration_ms", 0) / 1000,
        in_background="backgroundTaskId" in fields,
        follows_block="stop_hook_active" in fields,
    )


def _first_of(fields: dict[str, Any], key: str, other_key: str) -> str:
    """The value of `key`, or else of `other_key`, or else "".

    Different events have different names for the same field.
    """
    text: str = fields.get(key) or fields.get(other_key) or ""
    return text
