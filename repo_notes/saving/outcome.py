"""What a save gives back: a result when it succeeds, and its problems when it is refused."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import plural

NEW, UPDATED, MOVED, REMOVED = "new", "updated", "moved", "removed"


class FileChange(NamedTuple):
    """What a commit did to one file. `folder` names its notes folder, where the paths start."""

    action: str  # NEW, UPDATED, MOVED or REMOVED
    folder: str
    path: str
    moved_from: str = ""


class SavedCommit(NamedTuple):
    """One commit that a save made or, in a dry run, would make."""

    id: str | None  # None in a dry run
    subject: str
    files: list[FileChange]


class SaveResult(NamedTuple):
    """What a save committed, and what the user should be told.

    There are up to three commits, in this order: hand edits in the repo's notes folder, hand edits
    in `_personal/`, and the save's own edits.
    """

    folder: Path  # the repo's notes folder
    commits: list[SavedCommit]  # empty when there was nothing to save
    notices: list[str]  # sentences for the user, such as a citation that was not found
    covers_work: bool = False  # whether the work done in the code now counts as saved


class SaveRefused(NotesError):
    """Nothing was saved. `problems` holds every reason, so that all can be fixed at once."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = [_masked(problem) for problem in dict.fromkeys(problems)]
        count = plural(len(self.problems), "problem")
        listed = "".join(f"\n- {problem}" for problem in self.problems)
        super().__init__("Nothing was saved.", f"Fix {count} and save again:{listed}")


def _masked(problem: Problem) -> Problem:
    path, cause, fix = problem
    return Problem(mask_secrets(path), mask_secrets(cause), mask_secrets(fix))
