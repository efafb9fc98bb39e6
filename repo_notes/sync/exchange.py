"""A whole sync: commit hand edits, fetch, merge, check what would be published, push."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from repo_notes.checkout.repo import Checkout, normalise_remote
from repo_notes.errors import NotesError
from repo_notes.notes.wording import first_few
from repo_notes.saving.commit import save_hand_edits, save_hand_edits_without_code
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.locate import Repo, checkout_of, find_repo
from repo_notes.store.root import create_root, refuse_unfinished_merge, root_head, uncommitted
from repo_notes.sync.incoming import receive
from repo_notes.sync.outgoing import new_folders, refuse_secrets, unpushed_commits
from repo_notes.sync.remote import NEW_REMOTE_FIX, Remote, Tip
from repo_notes.sync.steps import InStep, PasswordNotKept, Pushed, SyncStep

# Is given the folders that the remote lacks and the remote's URL, and says whether the user agrees.
MayPublish = Callable[[list[str], str], bool]

_PUSH_ATTEMPTS = 4
_MAX_FOLDERS_NAMED = 50


def sync(repo: Repo, url: str, may_publish: MayPublish) -> Iterator[SyncStep]:
    """Sync the repo's whole root with `url`, or with the remembered remote if that is empty.

    Each step is yielded as it ends, so that a failed push does not hide what came before it. Before
    folders are pushed for the first time, `may_publish` is called with their names and the remote's
    URL. If it returns False, this raises and pushes nothing.
    """
    refuse_unfinished_merge(repo.root)
    remote = Remote(repo.root, url)
    code_repo = (repo.checkout.origin, str(repo.checkout.home))
    if normalise_remote(remote.url, repo.root) in code_repo:
        cause = f"{remote.shown_url} is the code repo, and notes are kept out of it."
        raise NotesError(cause, NEW_REMOTE_FIX)

    yield from _save_all_hand_edits(repo)
    tip = remote.fetch()
    if remote.forgets_password:
        yield PasswordNotKept()
    yield from _merge_and_push(repo, remote, tip, may_publish)
    yield InStep(remote.shown_url)


def clone(url: str, root: Path) -> None:
    """Make `root` hold the remote's notes. It is a sync that pushes nothing."""
    was_empty = not root.is_dir() or not any(root.iterdir())
    create_root(root)
    current_remote = Checkout(root, root / ".git").origin
    if current_remote and current_remote != normalise_remote(url, root):
        raise NotesError(f"{root} syncs with another remote.", "Clone elsewhere with --root DIR.")
    try:
        tip = Remote(root, url).fetch()
    except NotesError:
        if was_empty:
            shutil.rmtree(root)
        raise
    if tip.commit:
        receive(root, tip.commit)


def _save_all_hand_edits(repo: Repo) -> Iterator[SaveResult]:
    """Commit the hand edits in every repo's notes folder, since a sync exchanges them all.

    Yields the result of one save for `repo`, and one for each other folder that has edits.
    """
    yield save_hand_edits(repo)
    edited_folders = {path.partition("/")[0] for path in uncommitted(repo.root)}
    for name in sorted(edited_folders - {repo.name}):
        folder = repo.root / name
        if not (folder / IDENTITY_FILE).is_file() or folder.is_symlink():
            continue
        checkout = checkout_of(folder, repo.config.repos())
        if checkout:
            yield save_hand_edits(Repo(checkout, folder, repo.config))
        else:
            yield save_hand_edits_without_code(folder)


def _merge_and_push(
    repo: Repo, remote: Remote, tip: Tip, may_publish: MayPublish
) -> Iterator[SyncStep]:
    """Merge the remote's fetched `tip` into the root and push the result, yielding each step.

    If another machine pushed first, this fetches and starts over, a few times at most. It raises
    and pushes nothing if an unpushed commit holds a secret, or if `may_publish` returns False for
    the folders that would be pushed for the first time.
    """
    agreed: set[str] = set()
    for attempt in range(1, _PUSH_ATTEMPTS + 1):
        if tip.commit:
            yield from _receive_and_refresh_rules(repo, tip.commit)
        head = root_head(repo.root)
        if not head or head == tip.commit:
            return

        refuse_secrets(repo.root, head, tip.commit)
        folders = new_folders(repo.root, head, tip.commit) - agreed
        _require_consent(sorted(folders), remote.shown_url, may_publish)
        agreed |= folders

        try:
            remote.push(Tip(tip.branch, head))
        except NotesError:
            latest = remote.fetch()
            if latest == tip or attempt == _PUSH_ATTEMPTS:
                raise
            tip = latest
        else:
            yield Pushed(len(unpushed_commits(repo.root, head, tip.commit)))
            return


def _receive_and_refresh_rules(repo: Repo, commit: str) -> Iterator[SyncStep]:
    """Merge the fetched `commit` into the root, then update the checkout's rules block.

    Yields the result of each. The second happens only if the block is installed and files changed.
    """
    received = receive(repo.root, commit)
    yield received
    if received.paths and repo.config.for_checkout("rules", repo.checkout.home):
        repo = find_repo(repo.checkout.top)  # the merge may have renamed its folder
        yield save_hand_edits(repo)  # every save refreshes the block


def _require_consent(folders: list[str], url: str, may_publish: MayPublish) -> None:
    """Raise unless the user agrees to publish these folders to `url` for the first time.

    `may_publish` asks the user. It is not called if `folders` is empty.
    """
    if folders and not may_publish(folders, url):
        names = first_few(folders, _MAX_FOLDERS_NAMED)
        raise NotesError(
            f"Nothing was pushed. It would publish {names} to {url} for the first time.",
            "To agree: repo-notes sync --yes\n"
            "To keep a repo's notes apart, give it another root: repo-notes init --root DIR",
        )
