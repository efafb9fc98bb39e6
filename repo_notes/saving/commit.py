"""One save, from taking the lock to its result. Everything that changes a note goes through it.

with saving(repo) as save:
    save.notes.write(path, text)
    result = save.commit("What changed")
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.secrets.finding import find_secrets
from repo_notes.notes.wording import first_few
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.edits import Edits
from repo_notes.saving.finishing import finish
from repo_notes.saving.hand_edits import hand_edits
from repo_notes.saving.outcome import (
    MOVED,
    NEW,
    REMOVED,
    UPDATED,
    FileChange,
    SavedCommit,
    SaveRefused,
    SaveResult,
)
from repo_notes.saving.rules import RulesBlock
from repo_notes.store import transaction
from repo_notes.store.commits import REPO_TRAILER
from repo_notes.store.config import changing_config, folder_setting
from repo_notes.store.identity import IDENTITY_FILE, parse_identity
from repo_notes.store.locate import Repo
from repo_notes.store.root import is_repo
from repo_notes.store.transaction import Change

_NAMES_IN_SUBJECT = 3


@contextmanager
def saving(repo: Repo, *, dry_run: bool = False) -> Iterator[Save]:
    """Start a save, and hold the root's lock until it ends. A dry run needs no lock."""
    only_reads = dry_run and is_repo(repo.root)
    with nullcontext() if only_reads else transaction.locked(repo.root):
        yield Save(repo, dry_run)


class Save:
    """One save in progress, as `saving` starts it. Change notes through it, then `commit` once.

    `notes` collects the edits to the repo's notes folder, and `personal` those to `_personal/`. Add
    a reason to refuse the save to `problems`, and a sentence for the user to `notices`. Edits that
    the user made by hand are picked up first, and get commits of their own.
    """

    def __init__(self, repo: Repo, dry_run: bool) -> None:
        self.repo = repo
        self.dry_run = dry_run
        self.problems: list[Problem] = []
        self.notices: list[str] = []
        self.rules = RulesBlock(repo, repo.config.for_checkout("rules", repo.checkout.home))
        self.by_hand = hand_edits(repo.root, [repo.name, PERSONAL], self.notices)
        for edits in self.by_hand:
            # The text is on disk already, so refusing it would only keep it out of git.
            for problem in finish(edits, repo.checkout, self.notices):
                self.notices.append(f"An edit made by hand is kept, but needs a fix: {problem}")
        self.notes = Edits(repo.folder, after=self.by_hand[0])
        self.personal = Edits(repo.personal, after=self.by_hand[1])

    def owner_of(self, path: str) -> tuple[Edits, str]:
        """Which edits a path typed by the user belongs to, and the path within their folder.

        `_personal/a.md` gives `(self.personal, "a.md")`, and `a.md` gives `(self.notes, "a.md")`.
        """
        top, _, rest = path.strip().removeprefix("./").partition("/")
        if top.lower() == PERSONAL and rest:
            return self.personal, rest
        return self.notes, path

    def commit(self, message: str = "", trailers: Mapping[str, str] | None = None) -> SaveResult:
        """Check the edits, commit the hand edits and then the save's own, and return the result.

        If there is any problem, it commits nothing and raises `SaveRefused`. An empty `message`
        gives one that names the changed files. `trailers` become `Key: value` lines at the end of
        the message of the save's own commit. The rules block is refreshed afterwards.
        """
        self.rules.adopt(self.notes, self.personal, self.notices)
        self._finish_and_check(message)
        if self.problems:
            raise SaveRefused(self.problems)
        if self.notes.changed():
            self._update_identity()
        commits = self._commit_all(message, trailers or {})
        if not self.dry_run:
            self.notices += self.rules.refresh(self.notes, self.personal)
            self._remember_checkout()
        return SaveResult(self.repo.folder, commits, self.notices)

    def _commit_all(self, message: str, trailers: Mapping[str, str]) -> list[SavedCommit]:
        """Commit each folder's hand edits and then the save's own edits. Returns the commits.

        `message` goes to the save's own commit or, if it edits nothing, to the hand edits.
        `trailers` go only to its own commit.
        """
        own = [self.notes, self.personal]
        has_own_edits = bool(self.notes.changed() or self.personal.changed())
        message_by_hand = "" if has_own_edits else message
        commits = []
        for edits in self.by_hand:
            if edits.changed():
                subject = message_by_hand or _subject_by_hand(self.repo.name, edits)
                commits.append(self._commit([edits], subject, {}))
        if has_own_edits or trailers:  # an undo is recorded even when it changes no file
            subject = message or f"Update {_changed_names(self.repo.name, own)}"
            commits.append(self._commit(own, subject, trailers))
        return commits

    def _finish_and_check(self, message: str) -> None:
        """Cap the revised notes, record their citations, and add any faults to `self.problems`.

        `message` is the commit message, which is checked for secrets as the notes are.
        """
        for edits in (self.notes, self.personal):
            checkout = None if self.problems else self.repo.checkout
            self.problems += finish(edits, checkout, self.notices)
            for path, text in edits.changed().items():
                if text is not None:
                    self.problems += safety_problems(path, text)
        for secret in find_secrets(message):
            self.problems.append(Problem("", f"The message holds {secret.kind}.", "Remove it."))

    def _commit(self, group: list[Edits], message: str, trailers: Mapping[str, str]) -> SavedCommit:
        """Make one commit of all the edits in `group`. A dry run only describes it."""
        if self.dry_run:
            return _described(None, message, group)
        return _commit_edits(self.repo.folder, group, message, trailers)

    def _update_identity(self) -> None:
        """Add to `repo.json` a remote or first commit that the code has gained since `init`."""
        identity = parse_identity(self.notes.read(IDENTITY_FILE), self.repo.folder / IDENTITY_FILE)
        updated = identity.including(self.repo.checkout)
        if updated != identity:
            self.notes.write(IDENTITY_FILE, updated.text())

    def _remember_checkout(self) -> None:
        """Add this save's checkout to the config's `repos`, unless it is listed already.

        A moved or second clone is not listed at first. Once it is, `status --all` can find that
        code from any folder, and check the notes' citations against it.
        """
        home = self.repo.checkout.home
        if home not in self.repo.config.repos():
            with suppress(NotesError, OSError), changing_config() as config:
                config.set_for_checkout("repos", home, folder_setting(config, self.repo.folder))


def save_hand_edits(repo: Repo) -> SaveResult:
    """Commit what the user changed by hand, and refresh the rules block."""
    with saving(repo) as save:
        return save.commit()


def save_hand_edits_without_code(folder: Path) -> SaveResult:
    """Commit hand edits in a folder whose code is not on this machine. No citation is recorded."""
    notices: list[str] = []
    commits = []
    with transaction.locked(folder.parent):
        [edits] = hand_edits(folder.parent, [folder.name], notices)
        if edits.changed():
            commits.append(_commit_edits(folder, [edits], _subject_by_hand(folder.name, edits), {}))
    return SaveResult(folder, commits, notices)


def _commit_edits(
    folder: Path, group: list[Edits], message: str, trailers: Mapping[str, str]
) -> SavedCommit:
    """Make one commit in the root of all the edits in `group`, and return what it changed.

    `folder` is the notes folder of the repo that is saving. Its name and `trailers` go at the end
    of the message, as `Key: value` lines.
    """
    changes: dict[str, Change] = {}
    for edits in group:
        changes |= edits.changes()
    # Without the id, the same confirmation on two machines in one second would be one commit.
    footer = {REPO_TRAILER: folder.name, "Id": os.urandom(4).hex(), **trailers}
    footer_text = "\n".join(f"{key}: {value}" for key, value in footer.items())
    commit_id = transaction.commit(folder.parent, changes, f"{message}\n\n{footer_text}")
    return _described(commit_id, message, group)


def _subject_by_hand(repo_name: str, edits: Edits) -> str:
    """The commit subject for hand edits, such as "Edit summary.md by hand"."""
    return f"Edit {_changed_names(repo_name, [edits])} by hand"


def _changed_names(repo_name: str, group: list[Edits]) -> str:
    """The first few changed paths, as text for a commit's subject.

    A path outside the notes folder `repo_name` starts with its own folder, as in `_personal/a.md`.
    """
    names = []
    for edits in group:
        prefix = "" if edits.folder.name == repo_name else f"{edits.folder.name}/"
        names += [prefix + path for path in edits.changed()]
    return first_few(names, _NAMES_IN_SUBJECT)


def _described(commit_id: str | None, message: str, group: list[Edits]) -> SavedCommit:
    """The subject and changed files of a commit of `group`. `commit_id` is None in a dry run."""
    files: list[FileChange] = []
    for edits in group:
        files += _file_changes(edits)
    return SavedCommit(commit_id, message.splitlines()[0], files)


def _file_changes(edits: Edits) -> Iterator[FileChange]:
    """What the edits do to each file. A move is listed once, and hidden records not at all."""
    folder, changed = edits.folder.name, edits.changed()
    moved_away = {edits.moved_from(path) for path in changed}
    for path, text in changed.items():
        if path.startswith("."):
            continue
        if text is None:
            if path not in moved_away:
                yield FileChange(REMOVED, folder, path)
        elif old_path := edits.moved_from(path):
            yield FileChange(MOVED, folder, path, old_path)
        elif edits.previous(path) is None:
            yield FileChange(NEW, folder, path)
        else:
            yield FileChange(UPDATED, folder, path)
