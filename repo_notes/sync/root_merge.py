"""Three-way merge of two versions of a whole root. It writes git objects, but no file."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.caps import cap_note, is_over_cap
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notes.names import first_free, fold, is_markdown
from repo_notes.notes.paths import archive_path
from repo_notes.store.identity import IDENTITY_FILE, merge_identities
from repo_notes.store.reader import MAX_NOTE_BYTES, Unreadable, decode_note
from repo_notes.store.renames import renames
from repo_notes.sync.matching import respellings
from repo_notes.sync.objects import RootTree, TreeEntry, read_entries, read_tree, write_blob


class _BaseFile(NamedTuple):
    """Three versions of one file: in the merge base, on this machine and on the remote.

    `ours` or `theirs` is None if that side deleted the file.
    """

    base: TreeEntry
    ours: TreeEntry | None
    theirs: TreeEntry | None


def merge_roots(
    root: Path, base: str | None, ours: str, theirs: str, folder_moves: Mapping[str, str]
) -> tuple[RootTree, list[str]]:
    """Merge the local commit `ours` with the remote's `theirs`; return the files and any notices.

    The notices are sentences for the user. No commit is made and no file on disk changes. `base` is
    the merge base, or None if there is none. `folder_moves` maps the name of each local notes
    folder that must be renamed to its new name.
    """
    our_files = read_tree(root, ours)
    their_files = read_tree(root, theirs)
    our_renames = renames(root, base, ours) if base else {}
    their_renames = renames(root, base, theirs) if base else {}
    respelled = respellings(our_files, their_files, folder_moves)
    merged = _MergedTree(root, [*our_files, *their_files, *respelled.values()])

    for path, entry in read_tree(root, base).items():
        our_path = our_renames.get(path, path)
        their_path = their_renames.get(path, path)
        file = _BaseFile(entry, our_files.pop(our_path, None), their_files.pop(their_path, None))
        we_moved = our_path != path
        # If both sides moved the file, the remote's move wins.
        new_path = respelled[our_path] if we_moved and their_path == path else their_path
        if new_path != path and _was_edited_during_move(file, we_moved):
            merged.notices.append(f"{path} moved to {new_path}, with the edits of both sides.")
        merged.add_base_file(new_path, file)

    # The files that are left are new since the base.
    for path, entry in their_files.items():
        merged.add(path, entry)
    for path, entry in our_files.items():
        merged.add(respelled[path], entry)

    _refuse_file_and_folder_of_one_name(merged.files)
    return merged.files, merged.notices


def _was_edited_during_move(file: _BaseFile, we_moved: bool) -> bool:
    """Whether a file that one side moved was edited by the other, and deleted by neither.

    `we_moved` is True if this machine moved it, and False if the remote did.
    """
    if not file.ours or not file.theirs:
        return False
    other_side = file.theirs if we_moved else file.ours
    return other_side != file.base


class _MergedTree:
    """The result of merging two versions of a root, built up file by file.

    `files` holds it by path, and `notices` collects sentences for the user. A file that the merge
    itself creates, such as a copy of one that cannot be merged, avoids `paths_in_use`.
    """

    def __init__(self, root: Path, paths_in_use: list[str]) -> None:
        self.files: RootTree = {}
        self.notices: list[str] = []
        self._root = root
        self._taken = {fold(path) for path in paths_in_use}

    def add(self, path: str, entry: TreeEntry) -> None:
        """Put a file in the result at `path`. If one is there already, the two are merged.

        `entry` then counts as this machine's version, so add the remote's first.
        """
        if path in self.files:
            entry = self._merge_file(path, None, entry, self.files[path])
        self.files[path] = entry

    def add_base_file(self, path: str, file: _BaseFile) -> None:
        """Merge both sides' changes to a file of the merge base, and put the outcome at `path`.

        An edit wins over a deletion. A file that one side deleted and neither edited is left out.
        """
        if file.ours == file.base:
            entry = file.theirs
        elif file.theirs == file.base:
            entry = file.ours
        elif file.ours and file.theirs:
            entry = self._merge_file(path, file.base, file.ours, file.theirs)
        else:
            entry = file.ours or file.theirs
            if entry:
                notice = f"{path} was deleted on one side and edited on the other: kept."
                self.notices.append(notice)
        if entry:
            self.add(path, entry)

    def _merge_file(
        self, path: str, base: TreeEntry | None, ours: TreeEntry, theirs: TreeEntry
    ) -> TreeEntry:
        """Merge a file that both sides wrote, and return the entry that belongs at `path`.

        `base` is None if they have no common version. If the two cannot be merged, this returns
        `theirs`, and adds `ours` to the result under a numbered name such as `a-2.png`.
        """
        # Two equal domain notes may each hold a new confirmation, and those must add up.
        if ours == theirs and not is_kind(_within_repo(path), "domain"):
            return ours
        content = self._merge_content(path, base, ours, theirs)
        if content is not None:
            return write_blob(self._root, content)
        if ours != theirs:
            stem, suffix = posixpath.splitext(path)
            copy = first_free(stem, self._is_taken, suffix)
            self._create(copy, ours)
            self.notices.append(f"{path} cannot be merged. This machine's version is now {copy}.")
        return theirs

    def _merge_content(
        self, path: str, base: TreeEntry | None, ours: TreeEntry, theirs: TreeEntry
    ) -> bytes | None:
        """The bytes of a three-way merge of a note or a `repo.json`; `base` is None for a new file.

        Returns None for any other file, and for a note that is unreadable or would be too large.
        """
        base_data, our_data, their_data = read_entries(self._root, [base, ours, theirs])
        if our_data is None or their_data is None:
            return None  # a symlink or a submodule
        if _within_repo(path) == IDENTITY_FILE:
            return merge_identities(path, our_data, their_data)
        if not is_markdown(path):
            return None
        try:
            base_text = decode_note(path, base_data or b"")
            our_text = decode_note(path, our_data)
            their_text = decode_note(path, their_data)
        except Unreadable:
            return None
        return self._merge_note(path, base_text, our_text, their_text)

    def _merge_note(self, path: str, base: str, ours: str, theirs: str) -> bytes | None:
        """The bytes of a three-way merge of these texts of a note; None if they are over 2 MiB.

        Lines over the note's cap go to a new file in the archive. A clash adds a notice for the
        user.
        """
        merged = merge_note(_within_repo(path), base, ours, theirs)
        content = self._cap(path, merged.text, base).encode()
        if len(content) > MAX_NOTE_BYTES:
            return None
        if merged.clashed:
            self.notices.append(f"Clash in {path}: both texts are kept. Edit it to keep one.")
        return content

    def _cap(self, path: str, text: str, base: str) -> str:
        """Move what is over a merged note's cap to the archive, and return the text that stays.

        `text` is the merged note, and `base` the note before either side changed it. Two versions
        that each fit the cap may not fit it once they are merged.
        """
        folder, _, within = path.partition("/")
        if not is_over_cap(within, text):
            return text
        today = date.today()
        overflow_path = archive_path(within, today, lambda name: self._is_taken(f"{folder}/{name}"))
        try:
            capped = cap_note(within, text, base, overflow_path, today)
        except NotesError:
            return text  # one block is over the cap by itself, as the next save will say
        if capped.overflow:
            overflow = write_blob(self._root, capped.overflow.text().encode())
            self._create(f"{folder}/{overflow_path}", overflow)
            self.notices.append(f"{path} went over its cap: older lines moved to {overflow_path}.")
        return capped.text

    def _is_taken(self, path: str) -> bool:
        return fold(path) in self._taken

    def _create(self, path: str, entry: TreeEntry) -> None:
        """Add a file that neither side has to the result, and mark its path as taken."""
        self.files[path] = entry
        self._taken.add(fold(path))


def _within_repo(path: str) -> str:
    """A path without its top-level folder: `api/summary.md` gives `summary.md`."""
    return path.partition("/")[2]


def _refuse_file_and_folder_of_one_name(tree: RootTree) -> None:
    folders = {posixpath.dirname(path) for path in tree}
    for folder in folders:
        while folder:
            if folder in tree:
                raise NotesError(
                    f"{folder} is a file on one side and a folder on the other.",
                    "Rename this machine's, commit that, then sync again.",
                )
            folder = posixpath.dirname(folder)
