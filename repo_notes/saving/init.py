"""Starting a repo's notes."""

from __future__ import annotations

import re
import stat
from collections.abc import Callable
from datetime import date
from pathlib import Path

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
from repo_notes.store.locate import Repo, matching_folder, missing, notes_folder, working_checkout
from repo_notes.store.root import create_root, read_blobs


def init(
    cwd: Path, root: str = "", name: str = "", clone: Callable[[Path], None] | None = None
) -> tuple[Repo, bool]:
    """The tracked repo, and whether its notes folder is new. `clone` fills the root first."""
    if name and (name != _folder_name(name) or fold(name) == fold(PERSONAL)):
        raise NotesError(f'"{name}" cannot name a notes folder. Use letters, digits, - and _.')
    config = read_config()
    checkout = working_checkout(cwd, config)
    current = notes_folder(checkout, config)
    chosen = expand(root) if root else current.parent if current else config.root
    if not (root or clone or chosen.is_dir()) and (current or config.has_root):
        raise missing(chosen)
    _check_place(chosen, checkout)
    if clone:
        clone(chosen)
    with changing_config() as config:
        create_root(chosen)
        current = notes_folder(checkout, config) if clone else current
        with transaction.locked(chosen):
            folder = _choose_folder(checkout, chosen, name, current, config)
            is_new = not folder.exists()
            _start(folder, checkout)
        if not config.has_root:
            _set_default_root(config, chosen)
        if config.repos().get(checkout.home) != folder:
            # Consent that was given for other notes at this path does not carry over.
            config.set_for_checkout("rules", checkout.home, None)
            config.set_for_checkout("repos", checkout.home, folder_setting(config, folder))
    return Repo(checkout, folder, config), is_new


def _set_default_root(config: Config, root: Path) -> None:
    """Repos that a config without `notesRoot` maps by name must stay where they are."""
    tracked = config.repos()
    config.settings["notesRoot"] = with_tilde(root)
    for checkout, folder in tracked.items():
        config.set_for_checkout("repos", checkout, folder_setting(config, folder))


def _check_place(root: Path, checkout: Checkout) -> None:
    for code in {checkout.top, checkout.home}:
        if root.is_relative_to(code) or code.is_relative_to(root):
            raise NotesError(
                f"The notes root {root} and the code in {code} must not lie inside one another.\n"
                "Go to your code's folder, or pick another root: repo-notes init --root DIR"
            )
    if is_own_source(root):
        raise NotesError(f"{root} holds the source of repo-notes. Pick another with --root DIR.")
    if root.is_dir() and root.stat().st_mode & stat.S_ISVTX:
        raise NotesError(f"{root} is shared with other users. Pick a folder of your own in it.")


def _choose_folder(
    checkout: Checkout, root: Path, name: str, current: Path | None, config: Config
) -> Path:
    existing = {fold(path.name): path for path in root.iterdir()}
    if name:
        return root / name if (root / name).exists() else existing.get(fold(name), root / name)
    if current and current.parent == root:
        return current
    if matching := matching_folder(checkout, [root], config.repos()):
        return matching
    own = _folder_name(checkout.home.name.removesuffix(".git")) or "repo"
    taken = {*existing, fold(PERSONAL)}
    return root / first_free(lambda number: own + number, taken)


def _folder_name(name: str) -> str:
    return re.sub(r"[^\w.@+ -]+", "-", name).strip(" .-")[:80]


def _start(folder: Path, checkout: Checkout) -> None:
    edits, key = Edits(folder), f"{folder.name}/{IDENTITY_FILE}"
    identity = parse_identity(edits.read(IDENTITY_FILE), folder / IDENTITY_FILE)
    committed = read_blobs(folder.parent, "HEAD", [key]).get(key)
    edits.committed = {IDENTITY_FILE: committed.decode() if committed else None}
    edits.write(IDENTITY_FILE, identity.including(checkout, linking=True).text())
    if SUMMARY not in edits:
        edits.write(SUMMARY, f"---\nupdated: {date.today()}\n---\n# {folder.name}\n")
    if changes := edits.changes():
        trailers = f"{REPO_TRAILER}: {folder.name}\n{START_TRAILER}: {folder.name}"
        transaction.commit(folder.parent, changes, f"Track {folder.name}\n\n{trailers}")
