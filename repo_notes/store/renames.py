"""Which files of a root were moved between two commits."""

from __future__ import annotations

from pathlib import Path

from repo_notes.git import split_z
from repo_notes.notes.document import parse_document
from repo_notes.notes.merge.alignment import is_similar
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.store.root import read_blobs, root_git

_RENAME_LIMIT = 5000  # files; with more, git finds only the renames that changed nothing


def renames(root: Path, base: str, side: str) -> dict[str, str]:
    """The `{old path: new path}` of each file moved between the root's commits `base` and `side`.

    Archiving is a move. A file that was also edited counts only if it stayed in its notes folder
    and its body is still similar.
    """
    # A save rewrites much of a short note's front matter, so git is asked for little likeness.
    options = ("-r", "-z", "-M30%", f"-l{_RENAME_LIMIT}", "--diff-filter=R")
    diff = root_git(root, "diff-tree", *options, base, side)
    fields = split_z(diff.decode(errors="surrogateescape"))  # three for each file
    moved = {}
    moved_and_edited = {}
    for status, old, new in zip(fields[::3], fields[1::3], fields[2::3]):
        if status.endswith("R100"):  # renamed, and 100% the same
            moved[old] = new
        else:
            moved_and_edited[old] = new

    before = read_blobs(root, base, moved_and_edited.keys())
    after = read_blobs(root, side, moved_and_edited.values())
    for old, new in moved_and_edited.items():
        is_in_same_folder = old.partition("/")[0] == new.partition("/")[0]
        if is_in_same_folder and _have_similar_bodies(before.get(old, b""), after.get(new, b"")):
            moved[old] = new
    return moved


def _have_similar_bodies(old: bytes, new: bytes) -> bool:
    # Git compares whole files, and two short notes can be mostly the same front matter.
    old_body = parse_document(old.decode(errors="replace")).body
    new_body = parse_document(new.decode(errors="replace")).body
    return is_similar(visible_body(old_body), visible_body(new_body))
