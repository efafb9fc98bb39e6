"""Draft files, and what the model had been shown when it wrote each."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.store.own_files import private_dir, replace_file, state_dir

_NAME = re.compile(r"repo-notes-draft-[0-9a-f]+\.yaml")
_KEPT_SECONDS = 30 * 86400


class Briefing(NamedTuple):
    """Paths are from the top of the root."""

    cwd: str
    job: str
    workstream: str
    commit: str | None  # the root's, at the time
    uncommitted: dict[str, str]  # the bodies that differed from it, masked
    quoted: list[str]  # the notes that the brief held whole
    shown: list[str]  # texts that a refusal has shown since


def drafts_dir() -> Path:
    return state_dir() / "drafts"


def is_draft(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name)) and path.parent.resolve() == drafts_dir().resolve()


def new_draft(briefing: Briefing) -> Path:
    """The file itself is left for the model to create."""
    draft = private_dir(drafts_dir()) / f"repo-notes-draft-{os.urandom(4).hex()}.yaml"
    store_briefing(draft, briefing)
    oldest = _record(draft).stat().st_mtime - _KEPT_SECONDS
    for record in drafts_dir().glob("*.json"):
        # A draft that was written but never applied holds text, and stays.
        if not record.with_suffix(".yaml").exists() and os.path.getmtime(record) < oldest:
            record.unlink(missing_ok=True)
    return draft


def read_briefing(draft: Path) -> Briefing:
    try:
        return Briefing(**json.loads(_record(draft).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise NotesError(
            f"No brief is on record for {draft}.\n"
            "Run `repo-notes brief save`, and move the text to the draft that it names."
        ) from None


def store_briefing(draft: Path, briefing: Briefing) -> None:
    replace_file(_record(draft), json.dumps(briefing._asdict()).encode())


def remove_draft(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _record(draft).unlink(missing_ok=True)


def _record(draft: Path) -> Path:
    return draft.with_suffix(".json")
