"""Saving from a draft, where no `write` may replace text that the model has not seen."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.editing import find_section, is_blank, section_text
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.saving.changeset import ChangeSet, read_change_set
from repo_notes.saving.edits import Edits
from repo_notes.saving.save import save_changes
from repo_notes.saving.strict_yaml import MAX_CHANGE_SET_BYTES
from repo_notes.store.drafts import Briefing, read_briefing, remove_draft, store_briefing
from repo_notes.store.drafts import is_draft as is_draft
from repo_notes.store.locate import find_repo
from repo_notes.store.root import read_blobs

_ONLY_PART = {"knowledge": "knowledge", "log": "session"}
_SHOWN_CHARS = 7000  # the host passes on 10,000 characters of a hook's answer


def read_change_file(path: Path) -> ChangeSet:
    try:
        with path.open("rb") as file:
            return read_change_set(file.read(MAX_CHANGE_SET_BYTES + 1))
    except FileNotFoundError:
        raise NotesError(f"There is no {path}. Write the change set there first.") from None


def apply_draft(
    draft: Path, *, message: str = "", workstream: str = "", dry_run: bool = False
) -> str:
    """The report. A refused draft stays, to be mended."""
    briefing = read_briefing(draft)
    guard = _Guard(briefing)
    try:
        report = save_changes(
            find_repo(Path(briefing.cwd)),
            _limited(read_change_file(draft), briefing.job),
            message=message,
            workstream=workstream or briefing.workstream,
            dry_run=dry_run,
            guard=guard,
            covers_work=briefing.job in ("init", "save"),
        )
    except NotesError as error:
        if guard.shown:
            store_briefing(draft, briefing._replace(shown=[*briefing.shown, *guard.shown]))
        raise NotesError(f"{error}\nThe draft is kept: {draft}") from None
    if not dry_run:
        with suppress(OSError):
            remove_draft(draft)
    return report


def _limited(changes: ChangeSet, job: str) -> ChangeSet:
    only = _ONLY_PART.get(job)
    others = [entry.label for entry in changes.entries if only and entry.part != only]
    problems = [f"{label}: this draft takes only {only}. Remove the rest." for label in others]
    return changes._replace(problems=[*changes.problems, *problems])


class _Guard:
    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self.shown: list[str] = []

    def __call__(self, edits: Edits, path: str, section: str | None) -> None:
        origin = edits.moved_from.get(path, path)
        key = f"{edits.folder.name}/{origin}"
        body = _body(edits.found(origin) or "")
        now = _replaced(body, section)
        if is_blank(now) or now in self._briefing.shown or edits.read(path) is None:
            return
        if _is_whole(body, section) and key not in self._briefing.quoted:
            cause = "write would replace a whole note that the brief did not quote"
        elif now != _replaced(self._body_then(edits.folder.parent, key), section):
            cause = "the text that write would replace has changed since the brief"
        else:
            return
        fits = sum(map(len, [*self.shown, now])) < _SHOWN_CHARS
        text = f"It now reads:\n{now}" if fits else f"Read it in {edits.folder / origin}."
        self.shown.append(now)
        raise NotesError(f"{cause}. Keep in your text what still holds. {text}")

    def _body_then(self, root: Path, key: str) -> str:
        if key in self._briefing.uncommitted:
            return self._briefing.uncommitted[key]
        blob = read_blobs(root, self._briefing.commit, [key]).get(key, b"")
        return _body(blob.decode(errors="replace"))


def _body(text: str) -> str:
    return parse_document(mask_secrets(text)).body


def _replaced(body: str, section: str | None) -> str:
    return (section_text(body, section) if section else body).strip("\n")


def _is_whole(body: str, section: str | None) -> bool:
    """The section under a note's only title is the note."""
    if not section:
        return True
    outline = parse_outline(body)
    heading = find_section(outline, section)
    titles = [other for other in outline.headings() if other.level == 1]
    return titles == [heading] and heading == outline.blocks[0]
