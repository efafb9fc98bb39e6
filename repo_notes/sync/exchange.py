"""Exchanging a root with its remote: take in edits, fetch, merge, check, push."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from repo_notes.checkout.repo import Checkout, normalise_remote
from repo_notes.errors import NotesError
from repo_notes.notes.names import is_markdown
from repo_notes.notes.wording import plural, some
from repo_notes.saving.commit import NOTHING_SAVED, saving
from repo_notes.saving.hand_edits import hand_edits
from repo_notes.store import transaction
from repo_notes.store.commits import REPO_TRAILER
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.locate import Repo, checkout_of, find_repo
from repo_notes.store.root import create_root, refuse_unfinished_merge, root_head, uncommitted
from repo_notes.sync.incoming import receive
from repo_notes.sync.outgoing import new_folders, refuse_secrets, unpushed
from repo_notes.sync.remote import Remote, Tip

MayPublish = Callable[[list[str], str], bool]  # is given the new folders and the remote

_ATTEMPTS = 4


def sync(repo: Repo, url: str, may_publish: MayPublish) -> Iterator[str]:
    """The report, line by line, so that what came in is told even when the push fails."""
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
        yield "The URL's password is used this once and not kept. Give it to a credential helper."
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
            yield f"Pushed {plural(len(unpushed(root, head, tip.commit)), 'commit')}."
            break
    yield f"In step with {remote.shown}."


def clone(url: str, root: Path) -> None:
    """Make `root` hold the remote's notes. It is a sync that pushes nothing."""
    was_empty = not root.is_dir() or not any(root.iterdir())
    create_root(root)
    known = Checkout(root, root / ".git").origin
    if known and known != normalise_remote(url, Path.cwd()):
        raise NotesError(f"{root} syncs with another remote. Clone elsewhere with --root DIR.")
    try:
        tip = Remote(root, url).fetch()
    except NotesError:
        if was_empty:
            shutil.rmtree(root)
        raise
    if tip.commit:
        receive(root, tip.commit)


def _receive(repo: Repo, tip: Tip) -> Iterator[str]:
    if not tip.commit:
        return
    received = receive(repo.root, tip.commit)
    if received.paths:
        paths = sorted(received.paths, key=lambda path: not is_markdown(path))
        yield f"Received changes to {plural(len(paths), 'file')}: {some(paths)}"
    yield from received.remarks
    if received.paths and repo.config.for_checkout("rules", repo.checkout.home):
        yield from _save(find_repo(repo.checkout.top))  # which refreshes the rules block


def _take_in_hand_edits(repo: Repo) -> Iterator[str]:
    """In every notes folder of the root, since all of them are exchanged."""
    yield from _save(repo)
    changed = uncommitted(repo.root)
    for name in sorted({path.partition("/")[0] for path in changed} - {repo.name}):
        folder = repo.root / name
        if (folder / IDENTITY_FILE).is_file() and not folder.is_symlink():
            checkout = checkout_of(folder, repo.config.repos())
            yield from _save(Repo(checkout, folder, repo.config)) if checkout else _commit(folder)


def _save(repo: Repo) -> list[str]:
    with saving(repo) as save:
        return [line for line in save.commit().split("\n") if line != NOTHING_SAVED]


def _commit(folder: Path) -> list[str]:
    """With no checkout on this machine, edits are dated and checked but cite nothing new."""
    remarks: list[str] = []
    with transaction.locked(folder.parent):
        [edits] = hand_edits(folder.parent, [folder.name], remarks)
        if changes := edits.changes():
            subject = f"Edit {some(edits.changed(), 3)} by hand"
            transaction.commit(
                folder.parent, changes, f"{subject}\n\n{REPO_TRAILER}: {folder.name}"
            )
            remarks.insert(0, f"Saved to {folder.name}: {subject}")
    return remarks
