"""What a sync reports as it goes: one value for each step that has ended."""

from __future__ import annotations

from typing import NamedTuple, Union

from repo_notes.saving.outcome import SaveResult


class PasswordNotKept(NamedTuple):
    """The URL held a password, which was used for this sync only."""


class Received(NamedTuple):
    """A step of a sync: the remote's new commits, if it had any, were merged into the root."""

    paths: list[str]  # the files that changed on disk, from the top of the root
    moved_folders: dict[str, str]  # the new name of each folder that was renamed to fit the remote
    notices: list[str]  # sentences for the user, such as that a note has a clash


class Pushed(NamedTuple):
    """A step of a sync: the push succeeded, and sent this number of `commits`."""

    commits: int


class InStep(NamedTuple):
    """The root and the remote now hold the same notes."""

    remote: str  # its URL, without any login


# A SaveResult comes from committing hand edits, or from refreshing the rules block.
SyncStep = Union[SaveResult, PasswordNotKept, Received, Pushed, InStep]
