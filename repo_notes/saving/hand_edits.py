"""Taking in what the user changed in an editor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import is_markdown
from repo_notes.notes.note import recorded_cites
from repo_notes.saving.checks import unsafe
from repo_notes.saving.edits import Edits
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.reader import Unreadable, decode_note
from repo_notes.store.root import out_of_git, read_blobs

_IGNORED = "is ignored by the root's .gitignore, so git could not undo an edit. Edit it by hand."


def hand_edits(root: Path, names: list[str], remarks: list[str]) -> Iterator[Edits]:
    """The uncommitted notes in each of these folders. One that cannot go in is held as it is."""
    found = {path: ignored for path, ignored in out_of_git(root, *names).items() if _is_ours(path)}
    blobs = read_blobs(root, "HEAD", (path for path, ignored in found.items() if not ignored))
    for name in names:
        edits = Edits(root / name)
        own = {p.partition("/")[2]: found[p] for p in found if p.startswith(f"{name}/")}
        edits.held = {path: f"{path} {_IGNORED}" for path, ignored in own.items() if ignored}
        paths = [path for path, ignored in own.items() if not ignored]
        edits.committed = {path: _text(path, blobs.get(f"{name}/{path}")) for path in paths}
        for path in paths:
            if reasons := _take_in(edits, path):
                edits.held[path] = " ".join(reasons)
                remarks.append(f"Left uncommitted: {edits.held[path]}")
        _follow_moves(edits)
        for path in edits.changed():
            _date(edits, path)
        yield edits


def only_removes(edits: Edits) -> bool:
    """Whether these edits took text out and put none in."""

    def lines(text: str | None) -> set[str]:
        return set(parse_document(text or "").body.split("\n"))

    return all(lines(edits.found(path)) <= lines(edits.committed[path]) for path in edits.changed())


def _take_in(edits: Edits, path: str) -> list[str]:
    try:
        text = edits.read(path)
    except Unreadable as error:
        return [str(error)]
    reasons = list(unsafe(path, text)) if text is not None else []
    if not reasons:
        edits.write(path, text)
    return reasons


def _follow_moves(edits: Edits) -> None:
    """A new note with a removed one's text, or its recorded citations, is that note moved."""

    def signature(text: str | None) -> str:
        return str(recorded_cites(parse_document(text or "")) or text)

    changed = edits.changed()
    removed = {signature(edits.committed[p]): p for p, text in changed.items() if text is None}
    for path, text in changed.items():
        if removed and edits.committed[path] is None and signature(text) in removed:
            edits.moved_from[path] = removed.pop(signature(text))


def _date(edits: Edits, path: str) -> None:
    text, previous = edits.read(path), edits.previous(path)
    if text in (None, previous) or not is_markdown(path) or is_kind(path, "archived"):
        return
    now = edits.document(path)
    edits.revise(path, now)
    typed = now.get("updated")
    if typed != parse_document(previous or "").get("updated") and read_date(str(typed)):
        edits.write(path, text)  # a date typed in this edit stands
    if previous is None and now.get("verified") is None:
        edits.verified.add(path)


def _is_ours(path: str) -> bool:
    within = path.partition("/")[2]
    return within == IDENTITY_FILE or (is_markdown(within) and "/." not in path)


def _text(path: str, blob: bytes | None) -> str | None:
    with suppress(Unreadable):
        return None if blob is None else decode_note(path, blob)
    return ""
