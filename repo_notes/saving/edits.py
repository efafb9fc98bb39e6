"""Changes to one notes folder, held in memory until they are committed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import fold
from repo_notes.store.reader import list_notes, read_text
from repo_notes.store.transaction import Change


class Edits:
    """Paths are relative to `folder`. A text of None means that there is no such file."""

    def __init__(self, folder: Path, after: Edits | None = None) -> None:
        self.folder = folder
        self.texts: dict[str, str | None] = {}
        self.revised: set[str] = set()  # still to be capped and have their citations recorded
        self.verified: set[str] = set()  # to be tied to the code's current commit
        self.confirmed: set[str] = set()  # checked whole, so broken citations are let go
        self.moved_from: dict[str, str] = {}
        self.committed: Mapping[str, str | None] = {}  # where the disk is ahead of the last commit
        self.held: dict[str, str] = dict(after.held) if after else {}  # not to be touched, and why
        self._after = after
        self._found: dict[str, str | None] = {}

    def found(self, path: str) -> str | None:
        """The text before any of these edits."""
        if path not in self._found:
            earlier = self._after.texts if self._after else {}
            self._found[path] = earlier[path] if path in earlier else read_text(self.folder, path)
        return self._found[path]

    def previous(self, path: str) -> str | None:
        """The text that this change is measured against, followed through a move."""
        origin = self.moved_from.get(path, path)
        return self.committed[origin] if origin in self.committed else self.found(origin)

    def read(self, path: str) -> str | None:
        return self.texts[path] if path in self.texts else self.found(path)

    def document(self, path: str) -> Document:
        return parse_document(self.read(path) or "")

    def write(self, path: str, text: str | None) -> None:
        """Store exactly this text."""
        if path in self.held:
            raise NotesError(self.held[path])
        self.found(path)
        self.texts[path] = text

    def revise(self, path: str, document: Document) -> None:
        """Store a note whose content has changed."""
        if self.read(path) is None:
            self.verified.add(path)
        # With a header in place, a body that starts with `---` cannot pass for one.
        self.write(path, document.with_fields({"updated": date.today().isoformat()}).text())
        self.revised.add(path)

    def move(self, old: str, new: str) -> None:
        text = self.read(old)
        self.write(old, None)
        self.write(new, text)
        self.moved_from[new] = self.moved_from.pop(old, old)
        for marked in (self.revised, self.verified, self.confirmed):
            if old in marked:
                marked.remove(old)
                marked.add(new)

    def paths(self, *, archived: bool = False) -> list[str]:
        """The live notes, or else the archived ones, as they will be."""
        pending = self._pending()
        every = {*list_notes(self.folder, archived=archived).files, *pending}
        there = (path for path in every if pending.get(path, "") is not None)
        return sorted(path for path in there if is_kind(path, "archived") == archived)

    def spelling(self, path: str) -> str:
        """`path`, with each name spelled as the file or folder that already goes by it."""
        parts: list[str] = []
        for name in path.split("/"):
            prefix = "".join(f"{part}/" for part in parts)
            folder = self.folder / prefix
            names = os.listdir(folder) if folder.is_dir() else []
            pending = (p for p in self._pending() if p.startswith(prefix))
            names += [p[len(prefix) :].partition("/")[0] for p in pending]
            wanted = fold(name)
            same = [name] if name in names else [n for n in names if fold(n) == wanted]
            parts.append(min(same, default=name))
        return "/".join(parts)

    def __contains__(self, path: object) -> bool:
        """Whether a note or folder goes by this name, in any spelling."""
        spelled = self.spelling(str(path))
        pending = (p for p in self._pending() if f"{p}/".startswith(f"{spelled}/"))
        return os.path.lexists(self.folder / spelled) or any(pending)

    def changed(self) -> dict[str, str | None]:
        texts = sorted(self.texts.items(), key=lambda pair: pair[0])
        return {p: text for p, text in texts if text != self.committed.get(p, self.found(p))}

    def changes(self) -> dict[str, Change]:
        """What the transaction is to do, by path from the root."""
        return {
            f"{self.folder.name}/{path}": Change(_encoded(self.found(path)), _encoded(text))
            for path, text in self.changed().items()
        }

    def _pending(self) -> dict[str, str | None]:
        return {**self._after.texts, **self.texts} if self._after else self.texts


# Raises when a write to this note, or to this section of it, would replace text unseen.
WriteGuard = Callable[[Edits, str, "str | None"], None]


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode()
