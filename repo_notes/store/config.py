"""This machine's settings: where the roots are, and which repo uses which folder."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.errors import NotesError
from repo_notes.store.lock import exclusive
from repo_notes.store.own_files import cache_dir, config_file, private_dir, replace_file

KEYS: dict[str, type] = {
    "notesRoot": str,
    "reminder": bool,
    "autoLog": bool,
    "repos": dict,
    "rules": dict,
}
_EXPECTED = {str: "a path in quotes", bool: "true or false", dict: 'an object of "path": "text"'}


class Config(NamedTuple):
    settings: dict[str, Any]

    @property
    def has_root(self) -> bool:
        return "notesRoot" in self.settings

    @property
    def root(self) -> Path:
        return expand(self.settings.get("notesRoot") or default_root())

    @property
    def reminder(self) -> bool:
        return bool(self.settings.get("reminder", True))

    @property
    def auto_log(self) -> bool:
        return bool(self.settings.get("autoLog", False))

    def repos(self) -> dict[Path, Path]:
        """Each tracked checkout, and its notes folder."""
        pairs = self.settings.get("repos", {}).items()
        root = self.root
        folders = {expand(path): root / os.path.expanduser(target) for path, target in pairs}
        return {path: folder.parent.resolve() / folder.name for path, folder in folders.items()}

    def roots(self) -> list[Path]:
        return list(dict.fromkeys([self.root, *(f.parent for f in self.repos().values())]))

    def for_checkout(self, table: str, checkout: Path) -> str | None:
        entries = self.settings.get(table, {}).items()
        return next((value for path, value in entries if expand(path) == checkout), None)

    def set_for_checkout(self, table: str, checkout: Path, value: str | None) -> None:
        """Set or, with None, remove a checkout's entry, however its path was spelled."""
        entries = self.settings.get(table, {}).items()
        others = {path: other for path, other in entries if expand(path) != checkout}
        if value or table in self.settings:
            self.settings[table] = {**others, str(checkout): value} if value else others


def default_root() -> str:
    """`git clone` in the home folder puts this tool's own source at the usual place."""
    return "~/my-repo-notes" if is_own_source(expand("~/repo-notes")) else "~/repo-notes"


def is_own_source(folder: Path) -> bool:
    return (folder / "repo_notes" / "__main__.py").is_file()


def expand(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path.strip())))


def folder_setting(config: Config, folder: Path) -> str:
    """How `repos` spells a notes folder: by name in the default root, and by path elsewhere."""
    return folder.name if folder.parent == config.root else with_tilde(folder)


def with_tilde(path: Path) -> str:
    home = expand("~")
    return f"~/{path.relative_to(home).as_posix()}" if home in path.parents else str(path)


def read_config() -> Config:
    try:
        settings = json.loads(config_file().read_bytes())
    except FileNotFoundError:
        return Config({})
    except json.JSONDecodeError as error:
        raise _broken(f"line {error.lineno}: {error.msg}") from None
    except (UnicodeDecodeError, RecursionError):
        raise _broken("it is not JSON in UTF-8") from None
    if not isinstance(settings, dict):
        raise _broken("line 1: it must be an object, in {}")
    spellings = {_plain(key): key for key in KEYS}
    known = {spellings.get(_plain(key), str(key)): value for key, value in settings.items()}
    if len(known) < len(settings):
        raise _broken("a key stands twice, in different spellings")
    for key in KEYS.keys() & known.keys():
        _check(key, known[key])
    return Config(known)


@contextmanager
def changing_config() -> Iterator[Config]:
    """The current config, written back afterwards if it was changed."""
    with exclusive(private_dir(cache_dir()) / "config.lock"):
        config = read_config()
        before = json.dumps(config.settings)
        yield config
        if json.dumps(config.settings) != before:
            text = json.dumps(config.settings, indent=2, ensure_ascii=False)
            replace_file(config_file(), f"{text}\n".encode())


def _check(key: str, value: Any) -> None:
    kind = KEYS[key]
    texts = value.values() if isinstance(value, dict) else [value] if kind is str else []
    if not isinstance(value, kind) or not all(isinstance(t, str) and t.strip() for t in texts):
        raise _broken(f'"{key}" must be {_EXPECTED[kind]}')
    for path in value if isinstance(value, dict) else texts:
        if "\0" in path or not os.path.isabs(os.path.expanduser(path.strip())):
            raise _broken(f'{json.dumps(path)} in "{key}" must be a full path, or start with ~/')


def _plain(key: str) -> str:
    return "".join(filter(str.isalnum, key)).lower()


def _broken(cause: str) -> NotesError:
    return NotesError(f"{config_file()}: {cause}.\nMend that file; it was left as it is.")
