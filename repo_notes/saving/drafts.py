"""Saving from a draft, without letting the model overwrite text that it has not seen."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.document import parse_document
from repo_notes.notes.editing import find_section, is_blank, section_text
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.remarks import visible_outline
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.saving.changeset import ChangeSet, problem_in, read_change_file
from repo_notes.saving.edits import Edits
from repo_notes.saving.outcome import SaveResult
from repo_notes.saving.save import save_changes
from repo_notes.store.drafts import Briefing, read_briefing, remove_draft, store_briefing
from repo_notes.store.locate import find_repo
from repo_notes.store.root import read_blobs

_ONLY_PART = {"knowledge": "knowledge", "log": "session"}  # by the brief's job
_JOBS_THAT_COVER_WORK = ("init", "save")
_SHOWN_CHARS = 7000  # a host passes on only about 10,000 characters of a refusal


def apply_draft(
    draft: Path, *, message: str = "", workstream: str = "", dry_run: bool = False
) -> SaveResult:
    """Save the change set in a draft, and remove the draft. A refused one stays, to be fixed.

    The repo is the one that the draft's brief was made for. `message` overrides the change set's
    commit message, and `workstream` the brief's choice of a workstream to record the current branch
    in. A dry run commits nothing and keeps the draft.
    """
    briefing = read_briefing(draft)
    guard = _UnseenTextGuard(briefing)
    try:
        result = save_changes(
            find_repo(Path(briefing.cwd)),
            _limited_to_job(read_change_file(draft), briefing.job),
            message=message,
            workstream=workstream or briefing.workstream,
            dry_run=dry_run,
            guard=guard,
            covers_work=briefing.job in _JOBS_THAT_COVER_WORK,
            is_review=briefing.job == "review",
        )
    except NotesError as error:
        if guard.shown:
            store_briefing(draft, briefing._replace(shown=[*briefing.shown, *guard.shown]))
        fix = f"{error.problem.fix}\nThe draft is kept: {draft}"
        error.problem = error.problem._replace(fix=fix)
        raise
    if not dry_run:
        with suppress(OSError):
            remove_draft(draft)
    return result


def _limited_to_job(changes: ChangeSet, job: str) -> ChangeSet:
    """`changes`, with a problem added for each entry that a draft for `job` may not hold.

    `job` is that of the draft's brief. "knowledge" allows only `knowledge` entries, "log" only
    `session` entries, and any other job allows all.
    """
    only = _ONLY_PART.get(job)
    if only is None:
        return changes
    out_of_place = Problem("", f"this draft takes only {only}.", "Remove the rest.")
    problems = [problem_in(entry, out_of_place) for entry in changes.entries if entry.part != only]
    return changes._replace(problems=[*changes.problems, *problems])


class _UnseenTextGuard:
    """A check, called before text in a note is overwritten, that the model has seen that text.

    `briefing` records what the brief showed. The check refuses if the text has changed since then,
    or is a whole note that the brief did not quote. The refusal shows the text and adds it to
    `shown`. The caller stores that beside the draft, so the same write passes on the next try.
    """

    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self.shown: list[str] = []

    def __call__(self, edits: Edits, path: str, section: str | None) -> None:
        """Raise `NotesError` if the model has not seen the text that a write would replace.

        That is the text under the heading `section` in the note at `path` or, with None, its body.
        """
        origin = edits.moved_from(path) or path
        from_root = f"{edits.folder.name}/{origin}"
        body = _masked_body(edits.found(origin) or "")
        at_stake = _text_replaced(body, section)
        if is_blank(at_stake) or at_stake in self._briefing.shown or edits.read(path) is None:
            return
        if _is_whole_note(body, section) and from_root not in self._briefing.quoted:
            cause = "write would replace a whole note that the brief did not quote."
        elif at_stake != _text_replaced(self._body_at_brief(edits, from_root), section):
            cause = "the text that write would replace has changed since the brief."
        else:
            return
        self.shown.append(at_stake)
        if sum(len(text) for text in self.shown) < _SHOWN_CHARS:
            where = f"It now reads:\n{at_stake}"
        else:
            where = f"Read it in {edits.folder / origin}."
        raise NotesError(cause, f"Keep in your text what still holds. {where}", path)

    def _body_at_brief(self, edits: Edits, from_root: str) -> str:
        """A note's body when the brief was made, with secrets masked; "" if it did not exist.

        `from_root` is the note's path with its notes folder in front, such as `app/summary.md`.
        """
        if from_root in self._briefing.uncommitted:
            return self._briefing.uncommitted[from_root]
        blobs = read_blobs(edits.folder.parent, self._briefing.commit, [from_root])
        return _masked_body(blobs.get(from_root, b"").decode(errors="replace"))


def _masked_body(text: str) -> str:
    """A note's body as a brief shows it: with secrets masked, and without its remarks."""
    return visible_outline(parse_outline(parse_document(mask_secrets(text)).body)).text()


def _text_replaced(body: str, section: str | None) -> str:
    """The text that a write would replace: that under the heading `section`, or else `body`."""
    text = section_text(body, section) if section else body
    return text.strip("\n")


def _is_whole_note(body: str, section: str | None) -> bool:
    """Whether a write to the heading `section` would replace all of the note's `body`.

    It would with no section, and when the section is the note's only `#` title and stands first.
    """
    if not section:
        return True
    outline = parse_outline(body)
    heading = find_section(outline, section)
    titles = [other for other in outline.headings() if other.level == 1]
    return titles == [heading] and heading == outline.blocks[0]
