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

# A repo whose code is not on this machine gets an empty stand-in for its checkout: a folder of this
# name in its notes folder, which does not exist.
NO_CHECKOUT = ".no-checkout"


class Repo(NamedTuple):
    """A code repo that has notes: its checkout, its notes folder and this machine's config."""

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
    def has_checkout(self) -> bool:
        """Whether this machine has the code. Only a repo that was asked for by name may lack it."""
        return self.checkout.top != self.folder / NO_CHECKOUT

    @property
    def personal(self) -> Path:
        """The folder of the personal notes, which all the repos in its root share."""
        return self.root / PERSONAL


def find_repo(cwd: Path) -> Repo:
    """The checkout that `cwd` lies in, with its notes folder. Raises `NotesError` if untracked."""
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
    """The checkout that `cwd` lies in, with its notes folder; None if it has none.

    Raises `NotesError` if the config names a notes folder or a root that is missing from the disk.
    """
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
    """The git work tree that `cwd` lies in.

    Outside git, it is the nearest folder at or above `cwd` that the config lists as a repo, or else
    `cwd` itself.
    """
    checkout = find_checkout(cwd)
    if checkout.is_git:
        return checkout
    tracked = config.repos()
    for folder in (checkout.top, *checkout.top.parents):
        if folder in tracked:
            return Checkout(folder)
    return checkout


def notes_folder(checkout: Checkout, config: Config) -> Path | None:
    """The checkout's notes folder; None if it has none.

    It is the one that the config lists, unless another repo has taken the checkout's path. Failing
    that, it is one whose `repo.json` matches. Any save that was cut off is finished first.
    """
    roots = config.roots()
    for root in roots:
        recover(root)
    tracked = config.repos()
    folder = tracked.get(checkout.home) or tracked.get(checkout.top)
    if folder and read_identity(folder).allows(checkout):
        return folder
    if folder:
        checkout.refuse_if_damaged()  # it would pass for another repo, as no commit can be found
    return matching_folder(checkout, roots, tracked)


def matching_folder(
    checkout: Checkout, roots: list[Path], tracked: dict[Path, Path]
) -> Path | None:
    """The notes folder in `roots` whose `repo.json` matches the checkout; None if there is none.

    It is for a checkout that the config does not list: a second clone, a repo that was moved, or
    one whose notes come from another machine. `tracked` is the config's notes folders, by the
    checkout's path.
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
    """A notes folder whose `repo.json` lists the checkout's origin; None if there is none.

    `identities` has each notes folder's `repo.json`. Of several matches, one that this machine
    already uses is preferred: `tracked` has those, by the checkout's path.
    """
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
    """The notes folder of the checkout on this machine that `checkout` was cloned from, or None.

    `tracked` has the notes folders by the checkout's path, and `identities` has each folder's
    `repo.json`. The clone must have a first commit that is listed there.
    """
    if not checkout.origin:
        return None
    folder = tracked.get(Path(checkout.origin))
    if folder in identities and checkout.has_any_commit(identities[folder].first_commits):
        return folder
    return None


def _folder_of_moved_repo(
    checkout: Checkout, identities: dict[Path, Identity], tracked: dict[Path, Path]
) -> Path | None:
    """The notes folder of a repo with no origin that seems to have been moved to `checkout`.

    The checkout must have a commit from the folder's `repo.json`, and the folder's old checkout
    must be gone. None unless exactly one folder fits. `identities` has each folder's `repo.json`,
    and `tracked` has the notes folders by the checkout's path.
    """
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
    """A checkout on this machine that the notes in `folder` describe; None if none is left.

    `tracked` is the config's notes folders, by the checkout's path.
    """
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
    """The folders directly in these roots that have a `repo.json`."""
    folders = []
    for root in roots:
        for file in sorted(root.glob(f"*/{IDENTITY_FILE}")):
            folders.append(file.parent)
    return folders


def _readable_identities(roots: list[Path]) -> dict[Path, Identity]:
    """The parsed `repo.json` of each notes folder in these roots, skipping faulty ones."""
    identities = {}
    for folder in _folders_with_identity(roots):
        with suppress(NotesError):  # it may be another repo's problem, and `doctor` reports it
            identities[folder] = read_identity(folder)
    return identities


def _refuse_missing_root(config: Config) -> None:
    """Raise `NotesError` if the config names a default root that is not on disk."""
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
