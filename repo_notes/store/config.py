"""This machine's settings: where the roots are, and which repo uses which folder."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.names import is_utf8
from repo_notes.store.lock import exclusive
from repo_notes.store.own_files import (
    cache_dir,
    config_file,
    is_possible_path,
    json_text,
    private_dir,
    replace_file,
)

# The settings that this version knows, with the type of each.
KEYS: dict[str, type] = {
    "notesRoot": str,
    "reminder": bool,
    "autoLog": bool,
    "repos": dict,
    "rules": dict,
}
_EXPECTED = {str: "a path in quotes", bool: "true or false", dict: 'an object of "path": "text"'}


class Config(NamedTuple):
    """The contents of `repo-notes.json`."""

    settings: dict[str, Any]  # also the keys that this version does not know

    @property
    def has_root(self) -> bool:
        """Whether a root has been chosen on this machine."""
        return "notesRoot" in self.settings

    @property
    def root(self) -> Path:
        """The default root: the chosen one, or else where `init` would make it."""
        return expand(self.settings.get("notesRoot") or default_root())

    @property
    def reminder(self) -> bool:
        """Whether to remind the user to save. It is on by default."""
        return bool(self.settings.get("reminder", True))

    @property
    def auto_log(self) -> bool:
        """Whether the model is asked for a session log automatically. It is off by default."""
        return bool(self.settings.get("autoLog", False))

    def repos(self) -> dict[Path, Path]:
        """The notes folder of each tracked checkout, by the checkout's path."""
        root = self.root
        folders = {}
        for checkout, name_or_path in self.settings.get("repos", {}).items():
            folder = root / os.path.expanduser(name_or_path)  # a full path replaces `root`
            # A root may be a symlink. A notes folder that is one must not be followed.
            folders[expand(checkout)] = folder.parent.resolve() / folder.name
        return folders

    def roots(self) -> list[Path]:
        """The default root, then each other root that holds a tracked repo's notes."""
        in_use = [folder.parent for folder in self.repos().values()]
        return list(dict.fromkeys([self.root, *in_use]))

    def for_checkout(self, table: str, checkout: Path) -> str | None:
        """The value that the setting `table` has for a checkout; None if it has none.

        `table` is "repos", for its notes folder, or "rules", for the mode of its rules block.
        `checkout` is a resolved path, and matches a key that is spelled with `~` or a symlink too.
        """
        entries: dict[str, str] = self.settings.get(table, {})
        for path, value in entries.items():
            if expand(path) == checkout:
                return value
        return None

    def set_for_checkout(self, table: str, checkout: Path, value: str | None) -> None:
        """Set a checkout's value in the setting `table` ("repos" or "rules"); None removes it.

        `checkout` is a resolved path, and replaces any key that spells it with `~` or a symlink.
        The change is in memory only: `changing_config` writes the file.
        """
        old_entries = self.settings.get(table, {})
        entries = {path: other for path, other in old_entries.items() if expand(path) != checkout}
        if value:
            entries[str(checkout)] = value
        if entries or table in self.settings:
            self.settings[table] = entries


def default_root() -> str:
    """Where the notes go unless the user picks a place."""
    if is_own_source(expand("~/repo-notes")):  # `git clone` in the home folder puts it there
        return "~/my-repo-notes"
    return "~/repo-notes"


def is_own_source(folder: Path) -> bool:
    """Whether `folder` holds the source code of this tool."""
    return (folder / "repo_notes" / "__main__.py").is_file()


def expand(path: str) -> Path:
    """A path that the user typed, as a full path without `~` or symlinks."""
    return Path(os.path.realpath(os.path.expanduser(path.strip())))


def folder_setting(config: Config, folder: Path) -> str:
    """The text to store for the notes folder `folder` in the config's "repos" setting.

    It is just the folder's name if that lies in the default root, and otherwise its path.
    """
    return folder.name if folder.parent == config.root else with_tilde(folder)


def with_tilde(path: Path) -> str:
    """`path` as text, starting with `~/` if it lies in the home folder."""
    home = expand("~")
    if home in path.parents:
        return f"~/{path.relative_to(home).as_posix()}"
    return str(path)


def read_config() -> Config:
    """The settings, which are empty when there is no file. A faulty file raises `NotesError`."""
    try:
        stored = json.loads(config_file().read_bytes())
    except FileNotFoundError:
        return Config({})
    except json.JSONDecodeError as error:
        raise _config_error(f"line {error.lineno}: {error.msg}") from None
    except (UnicodeDecodeError, RecursionError):
        raise _config_error("it is not JSON in UTF-8") from None
    except ValueError:
        raise _config_error("it holds a number with too many digits") from None
    if not isinstance(stored, dict):
        raise _config_error("line 1: it must be an object, in {}")

    settings = _with_standard_keys(stored)
    for key in KEYS:
        if key in settings:
            _check_setting(key, settings[key])
    return Config(settings)


@contextmanager
def changing_config() -> Iterator[Config]:
    """The current config, under a lock, and written back afterwards if it was changed."""
    with exclusive(private_dir(cache_dir()) / "config.lock"):
        config = read_config()
        before = json.dumps(config.settings)
        yield config
        if json.dumps(config.settings) != before:
            replace_file(config_file(), json_text(config.settings).encode())


def _with_standard_keys(stored: dict[str, Any]) -> dict[str, Any]:
    """The settings with each known key spelled as in `KEYS`: `notes_root` becomes `notesRoot`."""
    standard_keys = {_folded_key(key): key for key in KEYS}
    settings = {}
    for key, value in stored.items():
        standard_key = standard_keys.get(_folded_key(key), key)
        if standard_key in settings:
            raise _config_error("a key stands twice, in different spellings")
        settings[standard_key] = value
    return settings


def _folded_key(key: str) -> str:
    """A key as lower-case letters and digits only, so that `notes_root` equals `notesRoot`."""
    return "".join(filter(str.isalnum, key)).lower()


def _check_setting(key: str, value: Any) -> None:
    """Raise `NotesError` if a known setting has the wrong type, or a path that is unusable."""
    expected_type = KEYS[key]
    if not _is_valid(value, expected_type):
        raise _config_error(f'"{key}" must be {_EXPECTED[expected_type]}')
    if expected_type is str:
        _check_full_path(key, value)
    elif expected_type is dict:
        for checkout, entry in value.items():
            _check_full_path(key, checkout)
            # A notes folder's own name also goes into commits.
            if not is_possible_path(entry) or not is_utf8(Path(entry).name):
                raise _characters_error(key, entry)


def _is_valid(value: Any, expected_type: type) -> bool:
    """Whether `value` has that type. Text must not be blank, and an object must hold only text."""
    if not isinstance(value, expected_type):
        return False
    if isinstance(value, str):
        return value.strip() != ""
    if isinstance(value, dict):
        return all(_is_valid(entry, str) for entry in value.values())
    return True


def _check_full_path(key: str, path: str) -> None:
    """Raise `NotesError`, naming the setting `key`, unless `path` is absolute or starts at `~`."""
    if not is_possible_path(path):
        raise _characters_error(key, path)
    if not os.path.isabs(os.path.expanduser(path.strip())):
        raise _config_error(f'{json.dumps(path)} in "{key}" must be a full path, or start with ~/')


def _characters_error(key: str, path: str) -> NotesError:
    return _config_error(f'{json.dumps(path)} in "{key}" holds a character that it cannot have')


def _config_error(cause: str) -> NotesError:
    return NotesError(f"{config_file()}: {cause}.", "Fix that file; it was left as it is.")
