"""Changes to one notes folder, held in memory until they are committed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import fold
from repo_notes.notes.remarks import Remark
from repo_notes.store.reader import list_notes, read_text
from repo_notes.store.transaction import Change


class Edit(NamedTuple):
    """The pending change to one file: its new text, and what the save has still to do for it."""

    text: str | None  # None removes the file
    moved_from: str | None = None
    is_revised: bool = False  # its content changed, so it is to be capped and its citations found
    is_verified: bool = False  # it is to be tied to the code's current commit
    is_rechecked: bool = False  # every line was checked, so broken citations are dropped
    confirmed: frozenset[str] = frozenset()  # the keys of single lines that were checked
    is_reviewed: bool = False  # its date of last check moves on, if no line is left to recheck


class Edits:
    """Pending changes to one notes folder, through which it can be read as if they were made.

    Nothing is written to disk here. Paths start at `folder`, and a text of None means that there is
    no such file.

    `after` holds edits that will be committed first, so these are made on top of them. `committed`
    maps each file that was changed on disk since the last commit to its text in that commit. The
    attribute `held` maps each file that must not be written to the reason.
    """

    def __init__(
        self,
        folder: Path,
        *,
        after: Edits | None = None,
        committed: Mapping[str, str | None] | None = None,
    ) -> None:
        self.folder = folder
        self.held: dict[str, Problem] = dict(after.held) if after else {}
        # The remarks of the lines that these edits took out, in case a line is put back elsewhere.
        self.loose_remarks: dict[str, list[Remark]] = {}
        self._after = after
        self._committed: Mapping[str, str | None] = committed or {}
        self._edits: dict[str, Edit] = {}
        self._found: dict[str, str | None] = {}  # each file is read from disk once

    def read(self, path: str) -> str | None:
        """The file's text, with the edits so far; None if there is no such file."""
        edit = self._edits.get(path)
        return edit.text if edit else self.found(path)

    def document(self, path: str) -> Document:
        """The note, with the edits so far; an empty one when there is no such file."""
        return parse_document(self.read(path) or "")

    def found(self, path: str) -> str | None:
        """The file's text before any of these edits; None if there was no such file.

        That is its text on disk, or in the earlier edits that these are made on top of.
        """
        if path not in self._found:
            if self._after and path in self._after._edits:
                self._found[path] = self._after.read(path)
            else:
                self._found[path] = read_text(self.folder, path)
        return self._found[path]

    def in_last_commit(self, path: str) -> str | None:
        """The file's text in the commit that these edits will follow; None if it is not there."""
        return self._committed[path] if path in self._committed else self.found(path)

    def previous(self, path: str) -> str | None:
        """The note's text in the last commit, at its old path if it was moved; None if new."""
        return self.in_last_commit(self.moved_from(path) or path)

    def edit_of(self, path: str) -> Edit:
        """The pending change to a file. Raises `KeyError` unless it was written or moved here."""
        return self._edits[path]

    def confirmed_in(self, path: str) -> frozenset[str]:
        """The keys of the lines of this note that the edits so far have confirmed."""
        return self._edits[path].confirmed if path in self._edits else frozenset()

    def moved_from(self, path: str) -> str | None:
        """The path that the note had before these edits, if they moved it."""
        edit = self._edits.get(path)
        return edit.moved_from if edit else None

    def write(self, path: str, text: str | None) -> None:
        """Set the file's pending text, without dating it. None removes the file.

        Raises `NotesError` for a file that must not be touched, such as one that git ignores.
        """
        if problem := self.held.get(path):
            raise NotesError(problem.cause, problem.fix, path)
        self.found(path)  # read now, so that the commit notices an edit by hand made after this
        earlier = self._edits.get(path, Edit(text))
        self._edits[path] = earlier._replace(text=text)

    def write_fields(self, path: str, **fields: object) -> None:
        """Set these keys in the note's front matter."""
        self.write(path, self.document(path).with_fields(fields).text())

    def revise(self, path: str, document: Document) -> None:
        """Write `document` to `path`, with today as its `updated` date, and flag it as revised.

        The save then caps the note and records its citations. A new note also becomes verified.
        """
        is_new = self.read(path) is None
        # With a header in place, a body that starts with `---` cannot pass for one.
        dated = document.with_fields({"updated": date.today().isoformat()})
        self.write(path, dated.text())
        self.mark(path, is_revised=True)
        if is_new:
            self.mark(path, is_verified=True)

    def mark(self, path: str, **facts: Any) -> None:
        """Set fields of a file's pending `Edit`, as in `mark(path, is_verified=True)`.

        The file must already have been written or moved through this object.
        """
        self._edits[path] = self._edits[path]._replace(**facts)

    def move(self, old: str, new: str) -> None:
        """Move a file from `old` to `new`, with its pending text and flags such as `is_revised`.

        It replaces any file at `new`, and updates no links.
        """
        edit = self._edits.get(old) or Edit(self.found(old))
        self.write(old, None)
        self.write(new, edit.text)
        self._edits[old] = Edit(None)
        self._edits[new] = edit._replace(moved_from=edit.moved_from or old)

    def revised_paths(self) -> list[str]:
        """The sorted paths of the notes that are flagged `is_revised`, and still exist."""
        edits = self._edits.items()
        return sorted(path for path, edit in edits if edit.is_revised and edit.text is not None)

    def paths(self, *, archived: bool = False) -> list[str]:
        """The sorted paths of the notes outside the archive or, with `archived`, of those in it.

        The edits so far count: a removed note is left out, and any file that they write is listed.
        """
        paths = set(list_notes(self.folder, archived=archived).files)
        for path, edit in self._pending().items():
            if edit.text is None:
                paths.discard(path)
            else:
                paths.add(path)
        return sorted(path for path in paths if is_kind(path, "archived") == archived)

    def spelling(self, path: str) -> str:
        """`path` as existing files and folders spell it, ignoring case, spacing and Unicode form.

        So a write to `architecture/Auth.md` goes to an existing `architecture/auth.md`. A part of
        the path that matches nothing stays as it is.
        """
        spelled = ""
        for name in path.split("/"):
            names = self._names_in(spelled)
            if name not in names:
                wanted = fold(name)
                name = min((other for other in names if fold(other) == wanted), default=name)
            spelled += f"{name}/"
        return spelled.removesuffix("/")

    def exists(self, path: str) -> bool:
        """Whether a file or folder has this path, on disk or among the edits.

        Case, spacing and Unicode form are ignored. A file that the edits remove still counts.
        """
        spelled = self.spelling(path)
        if os.path.lexists(self.folder / spelled):
            return True
        return any(f"{pending}/".startswith(f"{spelled}/") for pending in self._pending())

    def changed(self) -> dict[str, str | None]:
        """The new text of each file that will differ from the last commit, by path, in order.

        The text is None for a file that is removed.
        """
        changed = {}
        for path in sorted(self._edits):
            text = self._edits[path].text
            if text != self.in_last_commit(path):
                changed[path] = text
        return changed

    def changes(self) -> dict[str, Change]:
        """The old and new bytes of each changed file, for `transaction.commit`.

        The keys are paths from the root, such as `app/summary.md`.
        """
        changes = {}
        for path, text in self.changed().items():
            change = Change(old=_encoded(self.found(path)), new=_encoded(text))
            changes[f"{self.folder.name}/{path}"] = change
        return changes

    def _names_in(self, prefix: str) -> list[str]:
        """The names of the files and folders directly in a subfolder, on disk or among the edits.

        `prefix` is its path with a final slash, such as "pages/", or "" for the notes folder.
        """
        folder = self.folder / prefix
        names = os.listdir(folder) if folder.is_dir() else []
        for path in self._pending():
            if path.startswith(prefix):
                names.append(path.removeprefix(prefix).partition("/")[0])
        return names

    def _pending(self) -> dict[str, Edit]:
        """These edits and the earlier ones that they are made on top of, by path."""
        return self._after._edits | self._edits if self._after else self._edits


# Is given a note's path and perhaps a section, and raises if a `write` may not replace that text.
WriteGuard = Callable[[Edits, str, "str | None"], None]


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode()
