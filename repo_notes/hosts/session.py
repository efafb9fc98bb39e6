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
    """A folder of small files, which the hooks of one session share."""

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

    def reply_count(self) -> int:
        """How many replies have ended. With `autoLog` on, a hook adds one byte for each."""
        return (self.folder / "replies").stat().st_size if self.marked_at("replies") else 0

    def store_answer(self, text: str) -> None:
        """Leave the text that `repo-notes-answer` is about to print."""
        (self.folder / "answer").write_bytes(f"{text}\n".encode(errors="replace"))

    def grant(self, draft: Path) -> None:
        """Let the model read and write this draft with no permission prompt."""
        self._grant_file(draft).write_bytes(bytes(draft))

    def has_granted(self, draft: Path) -> bool:
        grant = self._grant_file(draft)
        return grant.exists() and grant.read_bytes() == bytes(draft) and not draft.is_symlink()

    def revoke(self, draft: Path) -> None:
        self._grant_file(draft).unlink(missing_ok=True)

    def take_tool_records(self) -> list[tuple[str, float]]:
        """The text and end time of each tool call that was recorded since this was last asked."""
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
