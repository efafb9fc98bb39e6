"""Starting to track a repo: choosing its root and its folder, and making the first commit."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.notes.kinds import PERSONAL, SUMMARY
from repo_notes.notes.names import first_free, fold
from repo_notes.saving.edits import Edits
from repo_notes.store import transaction
from repo_notes.store.commits import REPO_TRAILER, START_TRAILER
from repo_notes.store.config import (
    Config,
    changing_config,
    expand,
    folder_setting,
    is_own_source,
    read_config,
    with_tilde,
)
from repo_notes.store.identity import IDENTITY_FILE, parse_identity
from repo_notes.store.locate import (
    Repo,
    matching_folder,
    missing_notes_error,
    notes_folder,
    working_checkout,
)
from repo_notes.store.root import create_root, read_blobs

_MAX_FOLDER_NAME = 80


class Tracked(NamedTuple):
    """The result of `init`: the repo, which is now tracked."""

    repo: Repo
    is_new: bool  # whether its notes folder was made just now


def init(
    cwd: Path, root: str = "", name: str = "", clone: Callable[[Path], None] | None = None
) -> Tracked:
    """Track the repo at `cwd`: give it a notes folder, and record that in the config.

    It is safe to repeat. `root` is the root's path as the user typed it, and `name` the notes
    folder's name; "" means the existing one, or else the default. `clone`, if given, is first
    called with the root's path, to fill it from a remote.
    """
    if name and (name != _folder_name(name) or fold(name) == fold(PERSONAL)):
        raise NotesError(f'"{name}" cannot name a notes folder.', "Use letters, digits, - and _.")
    config = read_config()
    checkout = working_checkout(cwd, config)
    current = notes_folder(checkout, config)
    if root:
        chosen = expand(str(cwd / os.path.expanduser(root.strip())))
    else:
        chosen = _known_root(config, current, must_exist=clone is None)
    _check_root(chosen, checkout)
    if clone:
        clone(chosen)

    with changing_config() as config:
        create_root(chosen)
        if clone:
            current = notes_folder(checkout, config)  # the clone may have brought its notes
        with transaction.locked(chosen):
            folder = _choose_folder(checkout, chosen, name, current, config)
            is_new = not folder.exists()
            _commit_first_files(folder, checkout)
        _record_in_config(config, checkout, folder)
    return Tracked(Repo(checkout, folder, config), is_new)


def _known_root(config: Config, current: Path | None, must_exist: bool) -> Path:
    """The root of `current`, the repo's notes folder; the default root if the repo has none.

    With `must_exist`, raises if that root was in use before but is no longer on disk.
    """
    root = current.parent if current else config.root
    was_in_use = current is not None or config.has_root
    if must_exist and was_in_use and not root.is_dir():
        raise missing_notes_error(root)  # starting an empty one would hide that the notes are gone
    return root


def _check_root(root: Path, checkout: Checkout) -> None:
    """Raise `NotesError` if `root` overlaps the code, holds repo-notes' source or is shared.

    Shared means that it has the sticky bit, as `/tmp` does.
    """
    for code in {checkout.top, checkout.home}:
        if root.is_relative_to(code) or code.is_relative_to(root):
            raise NotesError(
                f"The notes root {root} and the code in {code} must not lie inside one another.",
                "Go to your code's folder, or pick another root: repo-notes init --root DIR",
            )
    if is_own_source(root):
        raise NotesError(f"{root} holds the source of repo-notes.", "Pick another with --root DIR.")
    if root.is_dir() and root.stat().st_mode & stat.S_ISVTX:  # as /tmp is
        raise NotesError(f"{root} is shared with other users.", "Pick a folder of your own in it.")


def _choose_folder(
    checkout: Checkout, root: Path, name: str, current: Path | None, config: Config
) -> Path:
    """The notes folder in `root` for this checkout. It may not exist yet.

    That is the one called `name`, if given; or else `current`, the folder that the repo uses now,
    if it is in `root`; or else one whose `repo.json` matches; or else a new one named after the
    repo.
    """
    existing = {fold(path.name): path for path in root.iterdir()}
    if name:
        if (root / name).exists():
            return root / name
        return existing.get(fold(name), root / name)
    if current and current.parent == root:
        return current
    if matching := matching_folder(checkout, [root], config.repos()):
        return matching
    wanted = _folder_name(checkout.home.name.removesuffix(".git")) or "repo"
    taken = {*existing, fold(PERSONAL)}
    return root / first_free(wanted, lambda candidate: fold(candidate) in taken)


def _folder_name(name: str) -> str:
    """`name`, with only the characters that any file system takes."""
    return re.sub(r"[^\w.@+ -]+", "-", name).strip(" .-")[:_MAX_FOLDER_NAME]


def _commit_first_files(folder: Path, checkout: Checkout) -> None:
    """Commit `repo.json` and an empty summary, unless they are there already."""
    from_root = f"{folder.name}/{IDENTITY_FILE}"
    blob = read_blobs(folder.parent, "HEAD", [from_root]).get(from_root)
    edits = Edits(folder, committed={IDENTITY_FILE: blob.decode() if blob else None})
    identity = parse_identity(edits.read(IDENTITY_FILE), folder / IDENTITY_FILE)
    edits.write(IDENTITY_FILE, identity.including(checkout, linking=True).text())
    if not edits.exists(SUMMARY):
        edits.write(SUMMARY, f"---\nupdated: {date.today()}\n---\n# {folder.name}\n")
    if changes := edits.changes():
        trailers = f"{REPO_TRAILER}: {folder.name}\n{START_TRAILER}: {folder.name}"
        transaction.commit(folder.parent, changes, f"Track {folder.name}\n\n{trailers}")


def _record_in_config(config: Config, checkout: Checkout, folder: Path) -> None:
    """Map the checkout to its notes `folder` in `config`, and set a default root if it has none."""
    if not config.has_root:
        _set_default_root(config, folder.parent)
    if config.repos().get(checkout.home) != folder:
        # Consent to a rules block that was given for other notes at this path does not carry over.
        config.set_for_checkout("rules", checkout.home, None)
        config.set_for_checkout("repos", checkout.home, folder_setting(config, folder))


def _set_default_root(config: Config, root: Path) -> None:
    """Make `root` the config's `notesRoot`, while every tracked repo keeps its notes folder.

    The config gives a folder in the default root by name alone, so those entries are rewritten.
    """
    tracked = config.repos()
    config.settings["notesRoot"] = with_tilde(root)
    for checkout, folder in tracked.items():
        config.set_for_checkout("repos", checkout, folder_setting(config, folder))
