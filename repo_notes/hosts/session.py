"""An event, and what the hooks keep on its session. `hooks/run` uses the same file names."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
KEEP_SECONDS = 30 * 24 * 3600


class Event(NamedTuple):
    """The fields that `hooks/event.sh` picks out."""

    cwd: Path
    file: Path | None
    skill: str
    words: str
    typed: bool
    planning: bool
    seconds: float
    in_background: bool
    follows_block: bool


def parse_event(lines: str) -> Event:
    fields: Json = {}
    for line in filter(None, lines.split("\n")):
        fields = {**json.loads(f"{{{line}}}", strict=False), **fields}
    cwd = Path(fields.get("cwd", "."))
    file = fields.get("file_path") or fields.get("notebook_path")
    skill = fields.get("command_name") or fields.get("skill") or ""
    return Event(
        cwd=cwd,
        file=cwd / file if file else None,
        skill=skill.rpartition(":")[2].lstrip("/"),
        words=(fields.get("command_args") or fields.get("args") or "").strip(),
        typed="command_name" in fields,
        planning=fields.get("permission_mode") == "plan",
        seconds=fields.get("duration_ms", 0) / 1000,
        in_background="backgroundTaskId" in fields,
        follows_block="stop_hook_active" in fields,
    )


class Call(NamedTuple):
    """A finished edit or shell command."""

    event: Event
    ended: float


class Session:
    """A folder of small files, most of which matter only by their time or by being there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def mark(self, name: str) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        (self.folder / name).write_bytes(b"\n")

    def marked_at(self, name: str) -> float:
        """When the mark was last set, or 0."""
        try:
            return (self.folder / name).stat().st_mtime
        except OSError:
            return 0

    def replies(self) -> int:
        """Counted only with `autoLog`, one byte each."""
        return (self.folder / "replies").stat().st_size if self.marked_at("replies") else 0

    def answer(self, text: str) -> None:
        (self.folder / "answer").write_bytes(f"{text}\n".encode(errors="replace"))

    def grant(self, draft: Path) -> None:
        (self.folder / f"{draft.name}.grant").write_bytes(bytes(draft))

    def has_granted(self, draft: Path) -> bool:
        grant = self.folder / f"{draft.name}.grant"
        return grant.exists() and grant.read_bytes() == bytes(draft) and not draft.is_symlink()

    def revoke(self, draft: Path) -> None:
        (self.folder / f"{draft.name}.grant").unlink(missing_ok=True)

    def take_calls(self) -> list[Call]:
        """The calls since this was last asked."""
        calls = []
        for record in self.folder.glob("*.call"):
            calls.append(
                Call(parse_event(record.read_text("utf-8", "replace")), record.stat().st_mtime)
            )
            record.unlink()
        return calls

    def forget_old_sessions(self) -> None:
        """Once a session."""
        if self.marked_at("swept"):
            return
        self.mark("swept")
        for folder in self.folder.parent.iterdir():
            with suppress(OSError):  # another session may be sweeping too
                if folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                    for file in folder.iterdir():
                        file.unlink()
                    folder.rmdir()
