"""The `notes` part of a change set."""

from __future__ import annotations

from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes import editing
from repo_notes.notes.checklist import tasks, ticked
from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.kinds import ARCHIVE, PERSONAL
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import fold, is_markdown
from repo_notes.notes.note import clean_scope
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notes.paths import clean_path, is_workstream_path
from repo_notes.saving.edits import Edits, WriteGuard
from repo_notes.saving.moving import move, move_to_archive
from repo_notes.store.reader import MAX_NOTE_BYTES

ENGINE_KEYS = ("updated", "verified", "cites", "branches")
_QUOTED_LINES = 15


def apply_note(edits: Edits, entry: dict[str, Any], guard: WriteGuard | None) -> list[str]:
    only_moves = entry.keys() <= {"path", "personal", "move", "archive"}
    path = edits.spelling(_note_path(entry["path"], may_be_folder=only_moves))
    remarks = [] if only_moves else _revise(edits, path, entry, guard)
    if "archive" in entry:
        move_to_archive(edits, path)
    elif "move" in entry:
        new = _note_path(entry["move"], may_be_folder=not is_markdown(path))
        if is_markdown(new) != is_markdown(path):
            raise NotesError("a workstream can only move to workstreams/<name>.")
        # Its new place may have a cap or other limits.
        edits.revised.update(move(edits, path, new))
    return remarks


def _note_path(typed: str, may_be_folder: bool) -> str:
    path = clean_path(typed)
    if fold(path.partition("/")[0]) == ARCHIVE:
        raise NotesError(
            "the archive is not edited. Bring the note back with `repo-notes restore`."
        )
    if path.partition("/")[0].lower() == PERSONAL:
        raise NotesError(
            f"a note cannot move into {PERSONAL}. Write it there, and archive this one."
        )
    if not is_markdown(path) and not (may_be_folder and is_workstream_path(path)):
        raise NotesError("the path is not Markdown. End it in .md.")
    return path


def _revise(edits: Edits, path: str, entry: dict[str, Any], guard: WriteGuard | None) -> list[str]:
    if edits.read(path) is None and not entry.keys() & {"write", "append"}:
        raise NotesError("there is no such note. Create it with write, or correct the path.")
    if len(f"{edits.read(path) or ''}{entry.get('append', '')}".encode()) > MAX_NOTE_BYTES:
        raise NotesError(
            "the note would be over the limit of 2 MiB. Split it."
        )  # before any parsing
    before, section = edits.document(path), entry.get("section")
    if "write" in entry and guard:
        guard(edits, path, section)
    is_whole = "write" in entry and not section
    after = _rewritten(before, entry["write"]) if is_whole else _edited(before, entry)
    fields = {"description": editing.one_line, "scope": clean_scope}
    after = after.with_fields(
        {key: tidy(entry[key]) for key, tidy in fields.items() if key in entry}
    )
    if not after.body.strip() and edits.read(path) is None:
        raise NotesError("write is empty. Put the text on indented lines under `write: |`.")
    edits.revise(path, after)
    if is_whole or "verified" in entry:
        edits.verified.add(path)
    if "verified" in entry:
        edits.confirmed.add(path)
    is_loss = "write" in entry and not editing.is_blank(before.body)
    return _dropped(path, before.body, after.body) if is_loss else []


def _rewritten(document: Document, text: str) -> Document:
    """Front matter in `text` joins the note's own, so that there is never a second header."""
    written = parse_document(text)
    if not written.closing:
        return document._replace(body=join_lines(editing.trimmed(split_lines(text))))
    given = [entry for entry in written.entries if entry_key(entry) not in ENGINE_KEYS]
    replacing = {
        entry_key(entry) or entry: entry.replace("\n", document.newline) for entry in given
    }
    entries = [replacing.pop(entry_key(entry) or entry, entry) for entry in document.entries]
    body = join_lines(editing.trimmed(split_lines(written.body)))
    return document.with_entries([*entries, *replacing.values()])._replace(body=body)


def _edited(document: Document, entry: dict[str, Any]) -> Document:
    body = document.body
    if "write" in entry:
        body = editing.write_section(body, entry["section"], entry["write"])
    elif "append" in entry:
        body = editing.append(body, entry["append"], entry.get("section"))
    elif "old" in entry:
        body = editing.replace_once(body, entry["old"], entry["new"])
    elif "check" in entry:
        body = _checked(body, entry["check"])
    return document._replace(body=body)


def _checked(body: str, wanted: str) -> str:
    outline = parse_outline(body)
    open_first = sorted(tasks(outline), key=lambda task: task.done)
    line = editing.pick({task.line: task.text for task in open_first}, wanted, "checklist item")
    return editing.spliced(outline.lines, line, line + 1, [ticked(outline.lines[line])])


def _dropped(path: str, before: str, after: str) -> list[str]:
    kept = set(split_lines(after))
    lines = [line for line in split_lines(before) if line.strip() and line not in kept]
    more = len(lines) - _QUOTED_LINES
    quoted = [f"  | {line[:200]}" for line in lines[:_QUOTED_LINES]]
    rest = [f"  and {more:,} more"] if more > 0 else []
    return (
        [f"Dropped from {path} (`repo-notes undo` brings it back):", *quoted, *rest]
        if lines
        else []
    )
