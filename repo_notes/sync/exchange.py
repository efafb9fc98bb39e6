"""Exchanging a root with its remote: take in edits, fetch, merge, check, push."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Union

from repo_notes.checkout.repo import Checkout, normalise_remote
from repo_notes.errors import NotesError
from repo_notes.notes.wording import some
from repo_notes.saving.commit import save_hand_edits, save_hand_edits_without_code
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.locate import Repo, checkout_of, find_repo
from repo_notes.store.root import create_root, refuse_unfinished_merge, root_head, uncommitted
from repo_notes.sync.incoming import Received, receive
from repo_notes.sync.outgoing import new_folders, refuse_secrets, unpushed
from repo_notes.sync.remote import Remote, Tip

MayPublish = Callable[[list[str], str], bool]  # is given the new folders and the remote

_ATTEMPTS = 4


class PasswordNotKept(NamedTuple):
    """The URL held a password, which was used for this sync only."""


class Pushed(NamedTuple):
    commits: int


class InStep(NamedTuple):
    """The root and the remote now hold the same notes."""

    remote: str  # its URL, without any login


SyncEvent = Union[SaveResult, PasswordNotKept, Received, Pushed, InStep]


def sync(repo: Repo, url: str, may_publish: MayPublish) -> Iterator[SyncEvent]:
    """Sync the root, yielding each step as it ends, so that a failed push hides no earlier one."""
    root = repo.root
    refuse_unfinished_merge(root)
    remote = Remote(root, url)
    if normalise_remote(remote.url, root) in (repo.checkout.origin, str(repo.checkout.home)):
        raise NotesError(
            f"{remote.shown} is the code repo, and notes are kept out of it.\n"
            "Make an empty, private git repo, then run: repo-notes sync --remote URL"
        )
    yield from _take_in_hand_edits(repo)
    tip = remote.fetch()
    if remote.forgets_password:
        yield PasswordNotKept()
    agreed: set[str] = set()
    for attempts_left in reversed(range(_ATTEMPTS)):
        yield from _receive(repo, tip)
        head = root_head(root)
        if not head or head == tip.commit:
            break
        refuse_secrets(root, head, tip.commit)
        folders = [name for name in new_folders(root, head, tip.commit) if name not in agreed]
        if folders and not may_publish(folders, remote.shown):
            raise NotesError(
                f"Nothing was pushed. It would publish {some(folders, 50)} to {remote.shown} for "
                "the first time.\nTo agree: repo-notes sync --yes\n"
                "To keep a repo's notes apart, give it another root: repo-notes init --root DIR"
            )
        agreed.update(folders)
        try:
            remote.push(tip._replace(commit=head))
        except NotesError:  # if another machine pushed first, merge that and try again
            tip, before = remote.fetch(), tip
            if tip == before or not attempts_left:
                raise
        else:
            yield Pushed(len(unpushed(root, head, tip.commit)))
            break
    yield InStep(remote.shown)


def clone(url: str, root: Path) -> None:
    """Make `root` hold the remote's notes. It is a sync that pushes nothing."""
    was_empty = not root.is_dir() or not any(root.iterdir())
    create_root(root)
    known = Checkout(root, root / ".git").origin
    if known and known != normalise_remote(url, root):
        raise NotesError(f"{root} syncs with another remote. Clone elsewhere with --root DIR.")
    try:
        tip = Remote(root, url).fetch()
    except NotesError:
        if was_empty:
            shutil.rmtree(root)
        raise
    if tip.commit:
        receive(root, tip.commit)


def _receive(repo: Repo, tip: Tip) -> Iterator[SyncEvent]:
    if not tip.commit:
        return
    received = receive(repo.root, tip.commit)
    yield received
    if received.paths and repo.config.for_checkout("rules", repo.checkout.home):
        yield save_hand_edits(find_repo(repo.checkout.top))  # which refreshes the rules block


def _take_in_hand_edits(repo: Repo) -> Iterator[SyncEvent]:
    """In every notes folder of the root, since all of them are exchanged."""
    yield save_hand_edits(repo)
    changed = uncommitted(repo.root)
    for name in sorted({path.partition("/")[0] for path in changed} - {repo.name}):
        folder = repo.root / name
        if (folder / IDENTITY_FILE).is_file() and not folder.is_symlink():
            checkout = checkout_of(folder, repo.config.repos())
            if checkout:
                yield save_hand_edits(Repo(checkout, folder, repo.config))
            else:
                yield save_hand_edits_without_code(folder)
