"""How a failure reaches the user: as a cause and a next step, never as a traceback."""

from __future__ import annotations

from typing import NamedTuple


class Problem(NamedTuple):
    """One thing that is wrong, and what the user can do about it."""

    path: str  # the note or file at fault; empty when there is none
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"

    def at(self, where: str) -> Problem:
        """The same problem, with `where` (such as "line 3") put before its cause."""
        return self._replace(cause=f"{where}: {self.cause}")


class NotesError(Exception):
    """A command cannot go on. `cause` says why, and `fix` says what to do next.

    `path` is the note or file at fault, if there is one. All three are kept in `problem`.
    """

    def __init__(self, cause: str, fix: str, path: str = "") -> None:
        super().__init__(cause, fix, path)
        self.problem = Problem(path, cause, fix)

    def __str__(self) -> str:
        return str(self.problem)


def problem_of(error: NotesError | OSError) -> Problem:
    """The cause and the next step for an error, also for one from the file system."""
    if isinstance(error, NotesError):
        return error.problem
    path = str(error.filename or "")
    if isinstance(error, FileNotFoundError) and not path:  # as `Path.cwd` raises it
        return Problem("", "The working folder no longer exists.", "Go to one that does.")
    cause = error.strerror or str(error)
    if path:
        cause = f"{cause}: {path}"
    fix = "Check permissions and free space, then try again. `repo-notes doctor` lists the folders."
    return Problem(path, f"{cause}.", fix)


def explain(error: NotesError | OSError) -> str:
    """The text to show for a failure: the cause on one line, and the next step below it."""
    problem = problem_of(error)
    return f"Error: {problem.cause}\n{problem.fix}"
