"""Where this machine keeps the tool's own files."""

from __future__ import annotations

import json
import os
from pathlib import Path

LAUNCHER_CACHE = "_REPO_NOTES_CACHE"  # the environment variable that names the cache folder


def claude_dir() -> Path:
    """Claude Code's own folder of settings."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def config_file() -> Path:
    return claude_dir() / "repo-notes.json"


def cache_dir() -> Path:
    """The folder for files that are safe to delete at any time."""
    # The launcher passes the folder on, because importing platformdirs is a tenth of a load.
    if from_launcher := os.environ.get(LAUNCHER_CACHE):
        return Path(from_launcher)
    import platformdirs  # the reminder runs on the standard library alone

    return platformdirs.user_cache_path("repo-notes", appauthor=False)


def state_dir() -> Path:
    """The folder for drafts, and for the day on which each workstream was last loaded here."""
    import platformdirs

    return platformdirs.user_state_path("repo-notes", appauthor=False)


def private_dir(path: Path) -> Path:
    """Make the folder if it is not there, closed to other users, and return its path."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def json_text(value: object) -> str:
    """`value` as the text of a JSON file that people edit: indented, with letters left unescaped.

    What UTF-8 cannot hold, such as a stray byte in a folder's name, is written as an escape.
    """
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode() + "\n"


def replace_file(path: Path, data: bytes) -> None:
    """Write `data` to `path` atomically, making its folder if need be.

    An existing file keeps its mode. If `path` is a symlink, the file that it points to is replaced.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    staged = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        staged.write_bytes(data)
        if target.exists():
            staged.chmod(target.stat().st_mode)
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)


def is_possible_path(text: str) -> bool:
    """Whether a file could have this path. JSON can spell what none has: NUL, half a character."""
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False
