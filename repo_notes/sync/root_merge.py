"""Three-way merge of two versions of a whole root. Nothing here touches a file."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.notes.caps import cap_note, is_over_cap
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notes.names import first_free, fold, is_markdown
from repo_notes.notes.paths import archive_path
from repo_notes.store.commits import renames
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.reader import MAX_NOTE_BYTES, Unreadable, decode_note
from repo_notes.sync.matching import identity_of, respellings
from repo_notes.sync.objects import RootTree, TreeEntry, read_entries, read_tree, write_blob


def merge_roots(
    root: Path, base: str | None, ours: str, theirs: str, moves: Mapping[str, str]
) -> tuple[RootTree, list[str]]:
    """The merged tree, and what the user should hear. `moves` renames our top-level folders."""
    old, own, other = (read_tree(root, commit) for commit in (base, ours, theirs))
    own_moved, other_moved = (renames(root, base, side) if base else {} for side in (ours, theirs))
    spelled = respellings(own, other, moves)
    merge = _Merge(root, [*own, *other, *spelled.values()])
    for path, entry in old.items():
        here, there = own_moved.get(path, path), other_moved.get(path, path)
        one, another = own.pop(here, None), other.pop(there, None)
        target = there if there != path or here == path else spelled[here]
        if target != path and one and another and entry != (one if here == path else another):
            merge.remarks += [f"{path} moved to {target}, with the edits of both sides."]
        merge.place(target, merge.combined(target, entry, one, another))
    for path, entry in other.items():
        merge.place(path, entry)
    for path, entry in own.items():
        merge.place(spelled[path], entry)
    _refuse_shared_names(merge.tree)
    return merge.tree, merge.remarks


class _Merge:
    def __init__(self, root: Path, paths: list[str]) -> None:
        self.tree: RootTree = {}
        self.remarks: list[str] = []
        self._root = root
        self._taken = set(map(fold, paths))

    def place(self, path: str, entry: TreeEntry | None) -> None:
        if entry and (placed := self.combined(path, None, entry, self.tree.get(path))):
            self.tree[path] = placed

    def combined(
        self, path: str, base: TreeEntry | None, ours: TreeEntry | None, theirs: TreeEntry | None
    ) -> TreeEntry | None:
        within = path.partition("/")[2]
        if base in (ours, theirs):
            return theirs if ours == base else ours
        if ours == theirs and not (ours and is_kind(within, "domain")):
            return ours
        if not ours or not theirs:
            self.remarks.append(f"{path} was deleted on one side and edited on the other: kept.")
            return ours or theirs
        old, one, other = read_entries(self._root, base, ours, theirs)
        if one is not None and other is not None:
            if within == IDENTITY_FILE:
                return write_blob(self._root, _merged_identity(path, one, other))
            with suppress(Unreadable):
                if is_markdown(path):
                    texts = (decode_note(path, data) for data in (old or b"", one, other))
                    return write_blob(self._root, self._merged_note(path, *texts))
        if ours != theirs:
            stem, suffix = posixpath.splitext(path)
            copy = self._add(first_free(stem, self._is_taken, suffix), ours)
            self.remarks.append(f"{path} cannot be merged. This machine's version is now {copy}.")
        return theirs

    def _merged_note(self, path: str, base: str, ours: str, theirs: str) -> bytes:
        merged = merge_note(path.partition("/")[2], base, ours, theirs)
        data = self._capped(path, merged.text, base).encode()
        if len(data) > MAX_NOTE_BYTES:
            raise Unreadable(path)
        if merged.clashed:
            self.remarks.append(f"Clash in {path}: both texts are kept. Edit it to keep one.")
        return data

    def _capped(self, path: str, text: str, base: str) -> str:
        """Two notes that each fit their cap may not fit it together."""
        folder, _, within = path.partition("/")
        if not is_over_cap(within, text):
            return text
        today = date.today()
        overflow_path = archive_path(within, today, lambda p: self._is_taken(f"{folder}/{p}"))
        try:
            capped = cap_note(within, text, base, overflow_path, today)
        except NotesError:
            return text  # one block is over the cap by itself, as the next save will say
        if capped.overflow:
            blob = write_blob(self._root, capped.overflow.text().encode())
            self._add(f"{folder}/{overflow_path}", blob)
            self.remarks.append(f"{path} went over its cap: older lines moved to {overflow_path}.")
        return capped.text

    def _is_taken(self, path: str) -> bool:
        return fold(path) in self._taken

    def _add(self, path: str, entry: TreeEntry) -> str:
        self.tree[path] = entry
        self._taken.add(fold(path))
        return path


def _merged_identity(path: str, ours: bytes, theirs: bytes) -> bytes:
    one, other = identity_of(path, ours), identity_of(path, theirs)
    merged = other._replace(
        origins=sorted({*one.origins, *other.origins}),
        first_commits=sorted({*one.first_commits, *other.first_commits}),
        seen_commits=sorted({*one.seen_commits, *other.seen_commits}),
        others={**one.others, **other.others},
    )
    return merged.text().encode()


def _refuse_shared_names(tree: RootTree) -> None:
    for folder in {posixpath.dirname(path) for path in tree}:
        while folder:
            if folder in tree:
                raise NotesError(
                    f"{folder} is a file on one side and a folder on the other.\n"
                    "Rename this machine's, commit that, then sync again."
                )
            folder = posixpath.dirname(folder)
