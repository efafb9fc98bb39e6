"""Which repo am I in, and where are its notes?"""

from __future__ import annotations

from collections.abc import Iterator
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
    folder: Path
    config: Config

    @property
    def root(self) -> Path:
        return self.folder.parent

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def personal(self) -> Path:
        return self.root / PERSONAL


def find_repo(cwd: Path) -> Repo:
    repo = tracked_repo(cwd)
    if repo:
        return repo
    checkout = find_checkout(cwd)
    earlier = read_config().repos().get(checkout.home)
    link = (
        f"\nIf it is the repo that was here before: repo-notes init --name {earlier.name}"
        if earlier
        else ""
    )
    raise NotesError(f"{checkout.top} is not tracked yet. Start its notes: repo-notes init{link}")


def tracked_repo(cwd: Path) -> Repo | None:
    config = read_config()
    checkout = working_checkout(cwd, config)
    folder = notes_folder(checkout, config)
    if folder is None:
        if config.has_root and not config.root.is_dir():
            raise missing(config.root)
        return None
    if not folder.is_dir():
        raise missing(folder if folder.parent.is_dir() else folder.parent)
    return Repo(checkout, folder, config)


def working_checkout(cwd: Path, config: Config) -> Checkout:
    """Outside git, the nearest tracked folder above stands in for the work tree."""
    checkout = find_checkout(cwd)
    if checkout.is_git:
        return checkout
    tracked = config.repos()
    return next(
        (Checkout(f) for f in (checkout.top, *checkout.top.parents) if f in tracked), checkout
    )


def notes_folder(checkout: Checkout, config: Config) -> Path | None:
    for root in config.roots():
        recover(root)
    tracked = config.repos()
    mapped = tracked.get(checkout.home) or tracked.get(checkout.top)
    if mapped and read_identity(mapped).allows(checkout):
        return mapped
    return matching_folder(checkout, config.roots(), tracked)


def matching_folder(
    checkout: Checkout, roots: list[Path], tracked: dict[Path, Path]
) -> Path | None:
    """The folder of a second clone, or of a repo that was moved or comes from another machine."""
    identities = dict(_identities(roots)) if checkout.is_git else {}
    clones = [f for f, identity in identities.items() if checkout.origin in identity.origins]
    if clones:
        return max(clones, key=lambda folder: folder in tracked.values())
    source = tracked.get(Path(checkout.origin)) if checkout.origin else None  # a local clone
    if source in identities and any(map(checkout.has_commit, identities[source].first_commits)):
        return source
    # Forks and templates share a first commit, so it counts only when the old checkout is gone.
    moved = [
        folder
        for folder, identity in identities.items()
        if not identity.origins
        and any(map(checkout.has_commit, identity.seen_commits or identity.first_commits))
        and checkout_of(folder, tracked) is None
    ]
    return moved[0] if len(moved) == 1 else None


def checkout_of(folder: Path, tracked: dict[Path, Path]) -> Checkout | None:
    """A checkout on this machine that the notes in `folder` describe."""
    for path in (path for path, mapped in tracked.items() if mapped == folder and path.is_dir()):
        with suppress(NotesError):
            checkout = find_checkout(path)
            if read_identity(folder).allows(checkout):
                return checkout
    return None


def all_folders() -> list[Path]:
    """Every notes folder in every root, `_personal` included."""
    config = read_config()
    if config.has_root and not config.root.is_dir():
        raise missing(config.root)
    for root in config.roots():
        recover(root)
    known = [*config.repos().values(), *(root / PERSONAL for root in config.roots())]
    folders = {*_repo_folders(config.roots()), *known}
    return sorted(folder for folder in folders if folder.is_dir() and not folder.is_symlink())


def _repo_folders(roots: list[Path]) -> list[Path]:
    return [file.parent for root in roots for file in sorted(root.glob(f"*/{IDENTITY_FILE}"))]


def _identities(roots: list[Path]) -> Iterator[tuple[Path, Identity]]:
    for folder in _repo_folders(roots):
        with suppress(NotesError):  # another repo's trouble; `doctor` reports it
            yield folder, read_identity(folder)


def missing(path: Path) -> NotesError:
    return NotesError(
        f"{path} is missing, and the notes should be there.\n"
        f"Put it back, or correct the path in {config_file()}.\n"
        "To clone it: repo-notes init --from URL\n"
        "To start again with no notes: repo-notes init --root DIR"
    )
