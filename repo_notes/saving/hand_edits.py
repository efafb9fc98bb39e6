"""Taking in what the user changed in an editor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import is_markdown
from repo_notes.saving.checks import unsafe
from repo_notes.saving.edits import Edits
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.reader import Unreadable, decode_note
from repo_notes.store.root import read_blobs, uncommitted


def hand_edits(root: Path, names: list[str], remarks: list[str]) -> Iterator[Edits]:
    """The uncommitted notes in each of these folders. One that cannot go in is held as it is."""
    changed = [path for path in uncommitted(root, *names) if _is_ours(path)]
    blobs = read_blobs(root, "HEAD", changed)
    for name in names:
        edits = Edits(root / name)
        paths = [path.partition("/")[2] for path in changed if path.startswith(f"{name}/")]
        edits.committed = {path: _text(path, blobs.get(f"{name}/{path}")) for path in paths}
        for path in paths:
            if reasons := _take_in(edits, path):
                edits.held[path] = " ".join(reasons)
                remarks.append(f"Left uncommitted: {edits.held[path]}")
        yield edits


def _take_in(edits: Edits, path: str) -> list[str]:
    try:
        text = edits.read(path)
    except Unreadable as error:
        return [str(error)]
    reasons = list(unsafe(path, text)) if text is not None else []
    if reasons or text == edits.committed[path]:
        return reasons
    edits.write(path, text)
    if text is not None and is_markdown(path) and not is_kind(path, "archived"):
        now, before = parse_document(text), parse_document(edits.committed[path] or "")
        edits.revise(path, now)
        typed = now.get("updated")
        if typed != before.get("updated") and read_date(str(typed)):
            edits.write(path, text)  # a date typed in this edit stands, as does a moved note's
        if edits.committed[path] is None and now.get("verified") is None:
            edits.verified.add(path)
    return []


def _is_ours(path: str) -> bool:
    within = path.partition("/")[2]
    return within == IDENTITY_FILE or (is_markdown(within) and "/." not in path)


def _text(path: str, blob: bytes | None) -> str | None:
    with suppress(Unreadable):
        return None if blob is None else decode_note(path, blob)
    return ""
