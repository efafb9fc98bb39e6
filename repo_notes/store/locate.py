"""Which repo am I in, and where are its notes?"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout, find_checkout
from repo_notes.errors import NotesError
from repo_notes.notes.kinds import PERSONAL
from repo_notes.store.config import Config, read_config
from repo_notes.store.identity import IDENTITY_FILE, Identity, read_identity
from repo_notes.store.own_files import config_file
from repo_notes.store.transaction import recover


class Repo(NamedTuple):
    """A tracked code repo."""

    checkout: Checkout
    folder: Path  # where its notes are
    config: Config

    @property
    def root(self) -> Path:
        return self.folder.parent

    @property
    def name(self) -> str:
        """The name of its notes folder."""
        return self.folder.name

    @property
    def personal(self) -> Path:
        """The folder of the personal notes, which all the repos in its root share."""
        return self.root / PERSONAL


def find_repo(cwd: Path) -> Repo:
    """The tracked repo that `cwd` lies in. Raises `NotesError` when there is none."""
    repo = tracked_repo(cwd)
    if repo:
        return repo
    checkout = find_checkout(cwd)
    fix = "Start its notes: repo-notes init"
    old_folder = read_config().repos().get(checkout.home)
    if old_folder:
        fix += f"\nIf it is the repo that was here before: repo-notes init --name {old_folder.name}"
    raise NotesError(f"{checkout.top} is not tracked yet.", fix)


def tracked_repo(cwd: Path) -> Repo | None:
    """The tracked repo that `cwd` lies in, or None. Raises `NotesError` if the notes are gone."""
    config = read_config()
    checkout = working_checkout(cwd, config)
    folder = notes_folder(checkout, config)
    if folder is None:
        _refuse_missing_root(config)
        return None
    if folder.is_dir():
        return Repo(checkout, folder, config)
    root = folder.parent
    raise missing_notes_error(folder if root.is_dir() else root)


def working_checkout(cwd: Path, config: Config) -> Checkout:
    """The work tree that `cwd` lies in. Outside git, the nearest tracked folder, or else `cwd`."""
    checkout = find_checkout(cwd)
    if checkout.is_git:
        return checkout
    tracked = config.repos()
    for folder in (checkout.top, *checkout.top.parents):
        if folder in tracked:
            return Checkout(folder)
    return checkout


def notes_folder(checkout: Checkout, config: Config) -> Path | None:
    """The checkout's notes folder, from the config or else by its identity; None if it has none.

    Any save that was cut off is finished first.
    """
    roots = config.roots()
    for root in roots:
        recover(root)
    tracked = config.repos()
    folder = tracked.get(checkout.home) or tracked.get(checkout.top)
    if folder and read_identity(folder).allows(checkout):
        return folder
    return matching_folder(checkout, roots, tracked)


def matching_folder(
    checkout: Checkout, roots: list[Path], tracked: dict[Path, Path]
) -> Path | None:
    """The notes folder whose `repo.json` recognises a checkout that the config does not list.

    That may be a second clone, a repo that was moved, or one whose notes come from another machine.
    `tracked` is what `Config.repos` returns.
    """
    if not checkout.is_git:
        return None
    identities = _readable_identities(roots)
    return (
        _folder_with_same_origin(checkout, identities, tracked)
        or _folder_of_local_origin(checkout, identities, tracked)
        or _folder_of_moved_repo(checkout, identities, tracked)
    )


def _folder_with_same_origin(
    checkout: Checkout, identities: dict[Path, Identity], tracked: dict[Path, Path]
) -> Path | None:
    """A folder that lists the checkout's origin; of several, one that this machine already uses."""
    folders = [
        folder for folder, identity in identities.items() if checkout.origin in identity.origins
    ]
    for folder in folders:
        if folder in tracked.values():
            return folder
    return folders[0] if folders else None


def _folder_of_local_origin(
    checkout: Checkout, identities: dict[Path, Identity], tracked: dict[Path, Path]
) -> Path | None:
    """For a clone of a tracked checkout on this machine, the folder of that checkout."""
    if not checkout.origin:
        return None
    folder = tracked.get(Path(checkout.origin))
    if folder in identities and checkout.has_any_commit(identities[folder].first_commits):
        return folder
    return None


def _folder_of_moved_repo(
    checkout: Checkout, identities: dict[Path, Identity], tracked: dict[Path, Path]
) -> Path | None:
    """The folder of a repo with no origin whose commits the checkout has, if there is just one."""
    candidates = []
    for folder, identity in identities.items():
        if identity.origins:
            continue
        has_its_commits = checkout.has_any_commit(identity.seen_commits or identity.first_commits)
        # Forks and templates share commits, so those count only when the old checkout is gone.
        if has_its_commits and checkout_of(folder, tracked) is None:
            candidates.append(folder)
    return candidates[0] if len(candidates) == 1 else None


def checkout_of(folder: Path, tracked: dict[Path, Path]) -> Checkout | None:
    """A checkout on this machine that the notes in `folder` describe."""
    for path, its_folder in tracked.items():
        if its_folder != folder or not path.is_dir():
            continue
        with suppress(NotesError):
            checkout = find_checkout(path)
            if read_identity(folder).allows(checkout):
                return checkout
    return None


def all_folders() -> list[Path]:
    """Every notes folder in every root, `_personal` included."""
    config = read_config()
    _refuse_missing_root(config)
    roots = config.roots()
    for root in roots:
        recover(root)
    folders = set(_folders_with_identity(roots))
    folders.update(config.repos().values())
    folders.update(root / PERSONAL for root in roots)
    return sorted(folder for folder in folders if folder.is_dir() and not folder.is_symlink())


def _folders_with_identity(roots: list[Path]) -> list[Path]:
    folders = []
    for root in roots:
        for file in sorted(root.glob(f"*/{IDENTITY_FILE}")):
            folders.append(file.parent)
    return folders


def _readable_identities(roots: list[Path]) -> dict[Path, Identity]:
    identities = {}
    for folder in _folders_with_identity(roots):
        with suppress(NotesError):  # it may be another repo's problem, and `doctor` reports it
            identities[folder] = read_identity(folder)
    return identities


def _refuse_missing_root(config: Config) -> None:
    if config.has_root and not config.root.is_dir():
        raise missing_notes_error(config.root)


def missing_notes_error(path: Path) -> NotesError:
    """The error for a root or a notes folder that the config names, but that is not there."""
    return NotesError(
        f"{path} is missing, and the notes should be there.",
        f"Put it back, or correct the path in {config_file()}.\n"
        "To clone it: repo-notes init --from URL\n"
        "To start again with no notes: repo-notes init --root DIR",
    )
