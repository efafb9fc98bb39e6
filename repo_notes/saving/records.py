"""Records: hidden files in which a feature remembers things beside the notes, so that they sync.

A record is one line of JSON and then a text. Its file is called `<key>-<digest>.txt`. The key says
what the record is about. The digest changes with the content, so that two machines never write
different texts to one name, and a sync never has to merge a record.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from repo_notes.errors import NotesError
from repo_notes.saving.edits import Edits


class Record(NamedTuple):
    """A record as read from its file, `<key>-<digest>.txt`: a line of JSON, then a text."""

    path: str  # from the notes folder
    key: str
    digest: str
    header: dict[str, Any]
    text: str
    content: str  # the whole file


def text_digest(text: str, length: int) -> str:
    """A fingerprint of `text`, in `length` hex digits."""
    return sha256(text.encode(errors="surrogateescape")).hexdigest()[:length]


def record_path(folder: str, key: str, digest: str) -> str:
    """The path of a record in a hidden `folder`, both from the notes folder.

    `key` says what it is about, and `digest` is a hash of its content. Neither may hold a `-`.
    """
    return f"{folder}/{key}-{digest}.txt"


def record_content(header: Mapping[str, Any], text: str) -> str:
    """The content of a record's file: `header` as one line of JSON, then `text`."""
    return f"{json.dumps(header, ensure_ascii=False)}\n{text}"


def read_records(edits: Edits, folder: str) -> Iterator[Record]:
    """Yield the records in `folder`, a hidden subfolder of `edits.folder`, in order of name.

    A record may come from another machine, so one that is damaged is skipped.
    """
    if not (edits.folder / folder).is_dir():
        return
    for name in sorted(os.listdir(edits.folder / folder)):
        path = f"{folder}/{name}"
        try:
            key, digest = name.removesuffix(".txt").split("-")
            content = edits.read(path) or ""
            first_line, _, text = content.partition("\n")
            header = json.loads(first_line)
        except (NotesError, ValueError, RecursionError):
            continue
        if isinstance(header, dict):
            yield Record(path, key, digest, header, text, content)
