"""Finding a tracked repo by its name, from any folder."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.names import fold
from repo_notes.notes.wording import first_few
from repo_notes.store.config import read_config, with_tilde
from repo_notes.store.locate import NO_CHECKOUT, Repo, all_folders, checkout_of, tracked_repo

_MAX_LISTED = 20
_MAX_NAME_SHOWN = 100


def named_repo(name: str, cwd: Path) -> Repo:
    """The tracked repo called `name`. Raises `NotesError` if none or several are.

    `name` is its notes folder's name or, since two roots may use the same, that folder's path or
    the end of it. If `cwd` is in a checkout of the repo, that is the one returned.
    """
    folder = _folder_named(name)
    with suppress(NotesError):  # a fault in the working folder's repo is no matter here
        here = tracked_repo(cwd)
        if here and here.folder == folder:
            return here
    config = read_config()
    checkout = checkout_of(folder, config.repos()) or Checkout(folder / NO_CHECKOUT)
    return Repo(checkout, folder, config)


def repo_names() -> list[str]:
    """A name for each tracked repo that `named_repo` takes, sorted."""
    folders = _repo_folders()
    names = [folder.name for folder in folders]
    return sorted(f.name if names.count(f.name) == 1 else with_tilde(f) for f in folders)


def _repo_folders() -> list[Path]:
    return [folder for folder in all_folders() if folder.name != PERSONAL]


def _folder_named(name: str) -> Path:
    folders = _repo_folders()
    path = os.path.expanduser(name) if name.startswith("~/") else name
    ending = "/" + path.replace(os.sep, "/").strip("/")
    found = [folder for folder in folders if f"/{folder.as_posix()}".endswith(ending)]
    found = found or [folder for folder in folders if fold(folder.name) == fold(name)]
    if len(found) == 1:
        return found[0]

    shown = name[:_MAX_NAME_SHOWN]
    if found:
        paths = [with_tilde(folder) for folder in found]
        raise NotesError(
            f'"{shown}" is ambiguous: it matches {first_few(paths, _MAX_LISTED)}.',
            f"Name one by its path: repo-notes load --repo {paths[0]}",
        )
    fix = "None is tracked yet. Start in one: repo-notes init"
    if folders:
        fix = f"There are: {first_few(repo_names(), _MAX_LISTED)}"
    raise NotesError(f'No tracked repo is named "{shown}".', fix)
