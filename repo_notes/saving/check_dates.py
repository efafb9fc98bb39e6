"""Keeping the day on which a note's claims were last checked, apart from that of its last edit."""

from __future__ import annotations

from datetime import date

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.line_states import CodeCheck
from repo_notes.notes.baselines import LAST_CHECKED
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import goes_by_check
from repo_notes.notes.parsing import parse_note
from repo_notes.saving.edits import Edits
from repo_notes.store.commits import commits


def record_check_dates(edits: Edits, paths: list[str], checkout: Checkout | None) -> None:
    """Set `last_checked` in each of these revised notes whose kind goes by it.

    It moves on if the note was verified whole, or was reviewed and has no line left to recheck
    against `checkout`. A key of that name that holds no date is the user's own, and is left alone.
    """
    paths = [path for path in paths if goes_by_check(path)]
    settled = _with_nothing_to_recheck(edits, paths, checkout) if checkout else []
    for path in paths:
        document = edits.document(path)
        stated = document.get(LAST_CHECKED)
        if stated and not read_date(str(stated)):
            continue
        if edits.edit_of(path).is_verified or path in settled:
            day = read_date(str(document.get("updated"))) or date.today()
        else:
            day = _earlier_check(edits, path)
        if day != read_date(str(stated)):
            edits.write_fields(path, **{LAST_CHECKED: day.isoformat()})


def _with_nothing_to_recheck(edits: Edits, paths: list[str], checkout: Checkout) -> list[str]:
    """Those of these notes that this save reviewed, and that now have no line to recheck."""
    reviewed = [path for path in paths if edits.edit_of(path).is_reviewed]
    if not reviewed:
        return []
    check = CodeCheck(checkout, [parse_note(path, edits.read(path) or "") for path in reviewed])
    return [path for path in reviewed if not check.drift(path).recheck]


def _earlier_check(edits: Edits, path: str) -> date:
    """The day on which a note that this save only edited was last checked.

    That is its `last_checked`, but never after its last update unless it was typed in this edit.
    """
    document = edits.document(path)
    previous = parse_document(edits.previous(path) or "")
    stated = read_date(str(document.get(LAST_CHECKED)))
    if stated and document.get(LAST_CHECKED) != previous.get(LAST_CHECKED):
        return stated
    days = [stated, *(read_date(str(one.get("updated"))) for one in (previous, document))]
    if not stated and not read_date(str(previous.get("updated"))):
        from_root = f"{edits.folder.name}/{edits.moved_from(path) or path}"
        days += [commit.day for commit in commits(edits.folder.parent, [from_root], most=1)]
    return min(filter(None, days), default=date.today())
