"""One save, from taking the lock to the report. Everything that changes a note goes through it.

with saving(repo) as save:
    save.notes.write(path, text)
    report = save.commit("What changed")
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress

from repo_notes.errors import NotesError
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.notes.wording import plural, some
from repo_notes.saving.checks import unsafe
from repo_notes.saving.edits import Edits
from repo_notes.saving.finishing import finish
from repo_notes.saving.hand_edits import hand_edits
from repo_notes.saving.rules import RulesBlock
from repo_notes.store import transaction
from repo_notes.store.commits import REPO_TRAILER
from repo_notes.store.config import changing_config, folder_setting
from repo_notes.store.identity import IDENTITY_FILE, parse_identity
from repo_notes.store.locate import Repo
from repo_notes.store.root import is_repo

NOTHING_SAVED = "Nothing to save."
_LISTED = 30


@contextmanager
def saving(repo: Repo, *, dry_run: bool = False) -> Iterator[Save]:
    only_reads = dry_run and is_repo(repo.root)
    with nullcontext() if only_reads else transaction.locked(repo.root):
        yield Save(repo, dry_run)


class Save:
    """Edit `notes` and `personal`, add to `problems` and `remarks`, then call `commit` once."""

    def __init__(self, repo: Repo, dry_run: bool) -> None:
        self.repo = repo
        self.dry_run = dry_run
        self.problems: list[str] = []
        self.remarks: list[str] = []
        self.rules = RulesBlock(repo, repo.config.for_checkout("rules", repo.checkout.home))
        self.by_hand = list(hand_edits(repo.root, [repo.name, PERSONAL], self.remarks))
        for edits in self.by_hand:
            # The text is on disk already, so refusing it would only keep it out of git.
            passed = finish(edits, repo.checkout, self.remarks)
            self.remarks += [f"Taken in, but mend it: {problem}" for problem in passed]
        self.notes, self.personal = (Edits(edits.folder, after=edits) for edits in self.by_hand)

    def owner_of(self, path: str) -> tuple[Edits, str]:
        """The folder that a typed path lies in, and the path within it."""
        top, _, rest = path.strip().removeprefix("./").partition("/")
        return (self.personal, rest) if top.lower() == PERSONAL and rest else (self.notes, path)

    def commit(self, message: str = "", trailers: Mapping[str, str] | None = None) -> str:
        """Commit the edits by hand, then these, and give the report. Or refuse them all."""
        own = [self.notes, self.personal]
        self.rules.adopt(self.notes, self.personal, self.remarks)
        for edits in own:
            self.problems += finish(
                edits, None if self.problems else self.repo.checkout, self.remarks
            )
            for path, text in edits.changed().items():
                self.problems += unsafe(path, text) if text is not None else []
        self.problems += [f"The message holds {s.kind}. Remove it." for s in find_secrets(message)]
        if self.problems:
            listed = "".join(f"\n- {problem}" for problem in dict.fromkeys(self.problems))
            count = plural(len(set(self.problems)), "problem")
            raise NotesError(
                mask_secrets(f"Nothing was saved. Mend {count} and save again:{listed}")
            )
        if self.notes.changed():
            self._update_identity()
        hand_message = "" if any(edits.changed() for edits in own) else message
        report = [
            line for e in self.by_hand for line in self._land([e], hand_message, by_hand=True)
        ]
        report += self._land(own, message, trailers=trailers)
        if not self.dry_run:
            self.remarks += self.rules.refresh(self.notes, self.personal)
            self._remember_checkout()
        return mask_secrets("\n".join([*(report or [NOTHING_SAVED]), *self.remarks]))

    def _land(
        self,
        group: list[Edits],
        message: str,
        *,
        by_hand: bool = False,
        trailers: Mapping[str, str] | None = None,
    ) -> list[str]:
        changes = {path: change for edits in group for path, change in edits.changes().items()}
        if not changes and not trailers:
            return []
        listed = [line for edits in group for line in _listing(edits)]
        names = some((path.removeprefix(f"{self.repo.name}/") for path in changes), 3)
        message = message or (f"Edit {names} by hand" if by_hand else f"Update {names}")
        outcome = f"Would save to {self.repo.name} (dry run)"
        if not self.dry_run:
            # Without the id, the same confirmation on two machines in one second is one commit.
            footer = {REPO_TRAILER: self.repo.name, "Id": os.urandom(4).hex(), **(trailers or {})}
            text = f"{message}\n\n" + "\n".join(f"{key}: {value}" for key, value in footer.items())
            commit = transaction.commit(self.repo.root, changes, text)
            outcome = f"Saved to {self.repo.name} ({commit[:7]})"
        more = [f"  and {len(listed) - _LISTED:,} more"] if len(listed) > _LISTED else []
        return [f"{outcome}: {message.splitlines()[0]}", *listed[:_LISTED], *more]

    def _update_identity(self) -> None:
        """The repo may have gained a remote or its first commit since `init`."""
        identity = parse_identity(self.notes.read(IDENTITY_FILE), self.repo.folder / IDENTITY_FILE)
        if (grown := identity.including(self.repo.checkout)) != identity:
            self.notes.write(IDENTITY_FILE, grown.text())

    def _remember_checkout(self) -> None:
        """A moved or second clone is noted, so that `status --all` can check against it."""
        home = self.repo.checkout.home
        if home not in self.repo.config.repos():
            with suppress(NotesError, OSError), changing_config() as config:
                config.set_for_checkout("repos", home, folder_setting(config, self.repo.folder))


def _listing(edits: Edits) -> Iterator[str]:
    prefix = f"{PERSONAL}/" if edits.folder.name == PERSONAL else ""
    for path, text in edits.changed().items():
        if path.startswith("."):
            continue  # the records that import and Notion keep
        if text is not None and path in edits.moved_from:
            yield f"  moved    {prefix}{edits.moved_from[path]} -> {path}"
        elif text is not None:
            yield f"  {'new' if edits.previous(path) is None else 'updated':8} {prefix}{path}"
        elif path not in edits.moved_from.values():
            yield f"  removed  {prefix}{path}"
