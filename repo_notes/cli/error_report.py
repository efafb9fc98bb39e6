"""An error as users and models are shown it."""

from __future__ import annotations

from repo_notes.errors import NotesError, explain
from repo_notes.notes.control_characters import without_controls


def error_text(error: NotesError | OSError) -> str:
    """The cause and the next step, with any secret masked, such as one in a file's name."""
    from repo_notes.notes.secrets.finding import mask_secrets  # only a failure pays for it

    return mask_secrets(without_controls(explain(error)))
