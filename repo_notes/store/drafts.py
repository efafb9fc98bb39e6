"""Draft files, and what the model had been shown when it wrote each."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.store.own_files import private_dir, replace_file, state_dir

_DRAFT_NAME = re.compile(r"repo-notes-draft-[0-9a-f]+\.yaml")
_UNUSED_BRIEFING_SECONDS = 30 * 24 * 60 * 60  # how long one is kept


class Briefing(NamedTuple):
    """What a brief showed the model, so that a save can refuse to overwrite text that it never saw.

    It is stored as JSON beside the draft, with these names as keys. The paths of notes are from the
    top of the root.
    """

    cwd: str  # where the brief was asked for
    job: str
    workstream: str
    commit: str | None  # the root's HEAD at the time
    uncommitted: dict[str, str]  # the bodies that differed from that commit, with secrets masked
    quoted: list[str]  # the notes that the brief held whole
    shown: list[str]  # texts that a refusal has shown since


def drafts_dir() -> Path:
    return state_dir() / "drafts"


def is_draft(path: Path) -> bool:
    """Whether `path` has the name and the folder of a draft. The file need not exist."""
    if not _DRAFT_NAME.fullmatch(path.name):
        return False
    return path.parent.resolve() == drafts_dir().resolve()


def new_draft(briefing: Briefing) -> Path:
    """Return an unused path for a draft, and store beside it what the brief showed the model.

    The model creates the draft itself. Old briefings that never got a draft are deleted.
    """
    draft = private_dir(drafts_dir()) / f"repo-notes-draft-{os.urandom(4).hex()}.yaml"
    store_briefing(draft, briefing)
    now = _briefing_file(draft).stat().st_mtime  # by the clock that dated the other files
    _remove_unused_briefings(before=now - _UNUSED_BRIEFING_SECONDS)
    return draft


def _remove_unused_briefings(before: float) -> None:
    """Delete the stored briefings that have no draft and are older than the Unix time `before`."""
    for file in drafts_dir().glob("*.json"):
        # A draft that was written but never applied holds text, so its briefing stays.
        has_draft = file.with_suffix(".yaml").exists()
        if not has_draft and os.path.getmtime(file) < before:
            file.unlink(missing_ok=True)


def read_briefing(draft: Path) -> Briefing:
    """What the model was shown for this draft. Raises `NotesError` if that is not on record."""
    try:
        return Briefing(**json.loads(_briefing_file(draft).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise NotesError(
            f"No brief is on record for {draft}.",
            "Run `repo-notes brief save`, and move the text to the draft that it names.",
        ) from None


def store_briefing(draft: Path, briefing: Briefing) -> None:
    """Write what the model was shown for this draft to a JSON file beside it."""
    replace_file(_briefing_file(draft), json.dumps(briefing._asdict()).encode())


def remove_draft(draft: Path) -> None:
    """Delete the draft, and the file beside it that says what the model was shown."""
    draft.unlink(missing_ok=True)
    _briefing_file(draft).unlink(missing_ok=True)


def _briefing_file(draft: Path) -> Path:
    return draft.with_suffix(".json")
