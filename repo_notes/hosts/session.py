"""What the hooks remember about one session. `hooks/run` uses the same file names."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

_KEEP_SECONDS = 30 * 24 * 3600

# A mark is a small file that matters only by being there, or by its time.
PROMPTED = "prompted"  # the user sent a prompt
SAVED = "saved"  # a draft saved the session's work
QUIET = "quiet"  # no more reminders are due
LOG_ASKED = "log-asked"  # the model has been asked for a session log
_SWEPT = "swept"  # old sessions have been removed


class Session:
    """What the hooks remember about one session of an agent, kept as small files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def mark(self, name: str) -> None:
        """Record that the event `name`, such as `SAVED`, happened now, by writing a file."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        (self.folder / name).write_bytes(b"\n")

    def marked_at(self, name: str) -> float:
        """The Unix time at which the event `name`, such as `SAVED`, was last recorded, or 0."""
        try:
            return (self.folder / name).stat().st_mtime
        except OSError:
            return 0

    def reply_count(self) -> int:
        """How many turns the model has finished in this session; 0 unless `autoLog` is on.

        It is the size of a file to which a hook adds one byte for each.
        """
        return (self.folder / "replies").stat().st_size if self.marked_at("replies") else 0

    def store_answer(self, text: str) -> None:
        """Store a command's output, for the skill to pass to the model by `repo-notes-answer`."""
        (self.folder / "answer").write_bytes(f"{text}\n".encode(errors="replace"))

    def grant(self, draft: Path) -> None:
        """Let the model read and write this draft with no permission prompt."""
        self._grant_file(draft).write_bytes(bytes(draft))

    def has_granted(self, draft: Path) -> bool:
        """Whether `grant` was called for exactly this path and not revoked. False for a symlink."""
        grant = self._grant_file(draft)
        return grant.exists() and grant.read_bytes() == bytes(draft) and not draft.is_symlink()

    def revoke(self, draft: Path) -> None:
        """Undo `grant`, so that the draft needs the usual permission again."""
        self._grant_file(draft).unlink(missing_ok=True)

    def take_tool_records(self) -> list[tuple[str, float]]:
        """Return the tool calls that the hook has recorded, in no order, and delete the records.

        Each is a pair: the event's fields as `"key": value` lines, and the Unix time of its end.
        """
        records = []
        for file in self.folder.glob("*.call"):
            records.append((file.read_text("utf-8", "replace"), file.stat().st_mtime))
            file.unlink()
        return records

    def forget_old_sessions(self) -> None:
        """Remove the folders of sessions that have been idle for 30 days. Runs once a session."""
        if self.marked_at(_SWEPT):
            return
        self.mark(_SWEPT)
        for folder in self.folder.parent.iterdir():
            with suppress(OSError):  # another session may be doing the same
                if folder.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    for file in folder.iterdir():
                        file.unlink()
                    folder.rmdir()

    def _grant_file(self, draft: Path) -> Path:
        return self.folder / f"{draft.name}.grant"
