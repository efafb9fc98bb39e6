"""The one kind of failure that users see."""

from __future__ import annotations


class NotesError(Exception):
    """A refusal whose message names the cause and the next step."""


def explain(error: NotesError | OSError) -> str:
    """The text to show for a failure, in place of a traceback."""
    if isinstance(error, NotesError):
        return f"Error: {error}"
    where = f": {error.filename}" if error.filename else ""
    return (
        f"Error: {error.strerror or error}{where}.\n"
        "Check permissions and free space, then try again. `repo-notes doctor` lists the folders."
    )
