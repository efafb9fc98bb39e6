"""What is wrong with the set-up, and everything that the tool keeps."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.git import git
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.wording import some
from repo_notes.saving.hand_edits import hand_edits
from repo_notes.store.config import Config, read_config
from repo_notes.store.drafts import drafts_dir
from repo_notes.store.identity import read_identity
from repo_notes.store.locate import all_folders, tracked_repo
from repo_notes.store.own_files import cache_dir, config_file, state_dir
from repo_notes.store.reader import list_notes
from repo_notes.store.root import is_repo

_OLDEST_GIT = (2, 26)


def problems(cwd: Path) -> list[str]:
    """A check that fails outright is itself a finding, and the others still run."""
    found: list[str] = []
    for check in (_programs(cwd), _roots(), _folders(), _this_repo(cwd)):
        try:
            found.extend(check)
        except (NotesError, OSError) as error:
            found.append(str(error))
    return list(dict.fromkeys(found))


def kept(cwd: Path) -> list[tuple[str, str]]:
    """What each file or folder is, and where."""
    try:
        config, repo = read_config(), tracked_repo(cwd)
        here = str(repo.folder) if repo else "not tracked: repo-notes init"
    except NotesError:
        config, here = _readable_config(), "unknown"
    drafts = [("unsaved draft", str(draft)) for draft in sorted(drafts_dir().glob("*.yaml"))]
    blocks = [("rules block in", path) for path in config.settings.get("rules", {})]
    return [
        ("this repo", here),
        ("config", str(config_file())),
        *(("notes root", str(root)) for root in config.roots()),
        ("cache", f"{cache_dir()} (safe to delete)"),
        *(("", str(entry)) for entry in sorted(cache_dir().glob("*"))),
        ("drafts and load dates", str(state_dir())),
        *drafts,
        *blocks,
    ]


def _readable_config() -> Config:
    try:
        return read_config()
    except NotesError:
        return Config({})


def _programs(cwd: Path) -> Iterator[str]:
    with closing(sqlite3.connect(":memory:")) as db:
        if ("ENABLE_FTS5",) not in db.execute("PRAGMA compile_options").fetchall():
            yield "This Python's SQLite lacks FTS5. Install one from python.org."
    version = git(cwd, "version").split()[2]
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_GIT:
        yield f"git {version} is too old. Install {'.'.join(map(str, _OLDEST_GIT))} or newer."


def _roots() -> Iterator[str]:
    config = read_config()
    for root in config.roots() if config.has_root or config.repos() else ():
        if not root.is_dir():
            yield f"The notes root {root} is missing. Put it back, or: repo-notes init --from URL"
        elif not is_repo(root):
            yield f"{root} is not a git repo. Make it one: repo-notes init"
        elif not os.access(root, os.W_OK):
            yield f"{root} is not writable, so nothing can be saved. Mend its permissions."
        elif os.name == "posix" and root.stat().st_mode & 0o077:
            yield f"Other users can enter {root}. Close it: chmod 700 '{root}'"


def _folders() -> Iterator[str]:
    for folder in all_folders():
        held: list[str] = []
        if is_repo(folder.parent):
            hand_edits(folder.parent, [folder.name], held)
        for why in held or map(str, list_notes(folder).skipped):
            yield f"{folder.name}: {why}"
        if folder.name != PERSONAL:
            read_identity(folder)


def _this_repo(cwd: Path) -> Iterator[str]:
    tracked_repo(cwd)
    if gone := [str(folder) for folder in read_config().repos().values() if not folder.is_dir()]:
        yield f"The config names missing notes folders: {some(gone)}. Mend {config_file()}."
