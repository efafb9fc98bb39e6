"""The `notes` part of a change set: writing, editing, moving and archiving any note."""

from __future__ import annotations

from typing import Any

from repo_notes.drift.findings import without_marks
from repo_notes.errors import NotesError
from repo_notes.notes import editing
from repo_notes.notes.checklist import tasks, ticked
from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.keeping_remarks import dropped_remarks, keep_remarks, replace_visible
from repo_notes.notes.kinds import ARCHIVE, PERSONAL
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import fold, is_markdown
from repo_notes.notes.note import clean_scope
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notes.paths import clean_path, is_workstream_path
from repo_notes.notes.remarks import visible_text
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.saving.edits import Edits, WriteGuard
from repo_notes.saving.moving import move, move_to_archive
from repo_notes.store.reader import MAX_NOTE_BYTES

_ENGINE_KEYS = ("updated", "verified", "cites", "branches", "checked-against", "last-checked")
_MAX_QUOTED_LINES = 15
_MAX_QUOTED_CHARS = 200


def apply_note(edits: Edits, entry: dict[str, Any], guard: WriteGuard | None) -> list[str]:
    """Apply a `notes` entry to `edits`, and return sentences for the user.

    The entry changes the text or front matter of the note at its `path`, and may then move or
    archive it. `guard` is called before a `write` replaces text, and raises to refuse that.
    """
    only_moves = entry.keys() <= {"path", "personal", "move", "archive"}
    path = edits.spelling(_checked_path(entry["path"], may_be_workstream=only_moves))
    notices = [] if only_moves else _revise(edits, path, entry, guard)
    if "archive" in entry:
        move_to_archive(edits, path)
    elif "move" in entry:
        new = _checked_path(entry["move"], may_be_workstream=not is_markdown(path))
        if is_markdown(new) != is_markdown(path):
            raise NotesError("a workstream can only move to workstreams/<name>.", "Correct move.")
        for moved in move(edits, path, new):
            edits.mark(moved, is_revised=True)  # its new place may have a cap or other limits
    return notices


def _checked_path(typed: str, may_be_workstream: bool) -> str:
    """A path from a change set, cleaned up. Raises `NotesError` if an entry may not use it.

    It must lie outside the archive and `_personal/`, and name a Markdown file or, with
    `may_be_workstream`, a workstream's folder.
    """
    path = clean_path(typed)
    top = path.partition("/")[0]
    if fold(top) == ARCHIVE:
        fix = "Bring the note back with `repo-notes restore`."
        raise NotesError("the archive is not edited.", fix)
    if top.lower() == PERSONAL:
        fix = "Write it there, and archive this one."
        raise NotesError(f"a note cannot move into {PERSONAL}.", fix)
    if not is_markdown(path) and not (may_be_workstream and is_workstream_path(path)):
        raise NotesError("the path is not Markdown.", "End it in .md.")
    return path


def _revise(edits: Edits, path: str, entry: dict[str, Any], guard: WriteGuard | None) -> list[str]:
    """Write a `notes` entry's change of body and front matter to the note at `path` in `edits`.

    Returns lines for the user that quote what a `write` dropped. `guard` is called before a
    `write`, and raises to refuse it.
    """
    _refuse_early(edits.read(path), entry)
    before = edits.document(path)
    if "write" in entry and guard:
        guard(edits, path, entry.get("section"))
    after = _with_described_fields(_edited(before, entry), entry)
    if not after.body.strip() and edits.read(path) is None:
        raise NotesError("write is empty.", "Put the text on indented lines under `write: |`.")

    edits.revise(path, after)
    edits.loose_remarks |= dropped_remarks(before.body, after.body)
    if _writes_whole_note(entry):
        edits.mark(path, is_verified=True)
    if "verified" in entry:
        edits.mark(path, is_verified=True, is_rechecked=True)
    if "write" in entry and not editing.is_blank(before.body):
        return _quote_dropped_lines(path, before.body, after.body)
    return []


def _refuse_early(text: str | None, entry: dict[str, Any]) -> None:
    """Raise `NotesError` if the entry needs a note that is missing, or would make it too large.

    `text` is the note's present text, or None if there is no such note. These checks come first
    because they need no parsing, which is slow for a note near the size limit.
    """
    if text is None and "write" not in entry and "append" not in entry:
        raise NotesError("there is no such note.", "Create it with write, or correct the path.")
    with_appended = (text or "") + entry.get("append", "")
    if len(with_appended.encode()) > MAX_NOTE_BYTES:
        raise NotesError("the note would be over the limit of 2 MiB.", "Split it.")


def _writes_whole_note(entry: dict[str, Any]) -> bool:
    return "write" in entry and not entry.get("section")


def _edited(document: Document, entry: dict[str, Any]) -> Document:
    """The note after the entry's `write`, `append`, `old` and `new`, or `check`, if it has one."""
    if _writes_whole_note(entry):
        rewritten = _rewritten(document, entry["write"])
        return rewritten._replace(body=keep_remarks(document.body, rewritten.body))
    body = document.body
    if "write" in entry:
        body = keep_remarks(body, editing.write_section(body, entry["section"], entry["write"]))
    elif "append" in entry:
        body = editing.append(body, entry["append"], entry.get("section"))
    elif "old" in entry:
        body = _replaced(body, entry["old"], entry["new"])
    elif "check" in entry:
        body = _with_task_ticked(body, entry["check"])
    return document._replace(body=body)


def _replaced(body: str, old: str, new: str) -> str:
    """`body` with `new` for `old`, which may have been copied from a load with its marks."""
    if old.strip() not in body and without_marks(old) != old:
        old, new = without_marks(old), without_marks(new)
    return replace_visible(body, old, new)


def _with_described_fields(document: Document, entry: dict[str, Any]) -> Document:
    """The note with the entry's `description` and `scope`, if given, in its front matter."""
    fields = {}
    if "description" in entry:
        fields["description"] = editing.one_line(entry["description"])
    if "scope" in entry:
        fields["scope"] = clean_scope(entry["scope"])
    return document.with_fields(fields)


def _rewritten(document: Document, text: str) -> Document:
    """The note with `text` as its body.

    If `text` has front matter, its keys are added to the note's or replace them, except for those
    that a save maintains, such as `updated`.
    """
    written = parse_document(text)
    if not written.closing:
        return document._replace(body=_without_outer_blanks(text))
    given = {}
    for entry in written.entries:
        if entry_key(entry) not in _ENGINE_KEYS:
            given[entry_key(entry) or entry] = entry.replace("\n", document.newline)
    entries = []
    for entry in document.entries:
        entries.append(given.pop(entry_key(entry) or entry, entry))
    entries += given.values()
    return document.with_entries(entries)._replace(body=_without_outer_blanks(written.body))


def _without_outer_blanks(text: str) -> str:
    return join_lines(editing.trimmed(split_lines(text)))


def _with_task_ticked(body: str, wanted: str) -> str:
    """`body` with a tick on the checklist item whose text is, or starts with, `wanted`."""
    outline = parse_outline(body)
    open_first = sorted(tasks(outline), key=lambda task: task.done)
    texts = {task.line: task.text for task in open_first}
    line = editing.pick(texts, wanted, "checklist item")
    return editing.spliced(outline.lines, line, line + 1, [ticked(outline.lines[line])])


def _quote_dropped_lines(path: str, before: str, after: str) -> list[str]:
    """Lines for the user that quote what a `write` left out of a note, so that it is noticed.

    `before` and `after` are the note's bodies. The list is empty if no line was dropped.
    """
    kept = {visible_text(line) for line in split_lines(after)}
    # Masked first, since a secret is not recognised once its lines are quoted or cut short.
    old_lines = zip(split_lines(before), split_lines(mask_secrets(before)))
    dropped = []
    for line, masked in old_lines:
        visible = visible_text(line)
        if visible.strip() and visible not in kept:
            dropped.append(visible_text(masked))
    if not dropped:
        return []
    notices = [f"Dropped from {path} (`repo-notes undo` brings it back):"]
    for line in dropped[:_MAX_QUOTED_LINES]:
        notices.append(f"  | {line[:_MAX_QUOTED_CHARS]}")
    if len(dropped) > _MAX_QUOTED_LINES:
        notices.append(f"  and {len(dropped) - _MAX_QUOTED_LINES:,} more")
    return notices
