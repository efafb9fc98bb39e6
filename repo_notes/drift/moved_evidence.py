"""Whether evidence that has left its file has only moved to another one."""

from __future__ import annotations

import os
from functools import cached_property

from repo_notes.drift.cited_paths import is_test_or_example
from repo_notes.drift.code_names import words_of
from repo_notes.drift.definitions import defined_name, definition_around
from repo_notes.drift.file_versions import VersionComparison
from repo_notes.drift.fragments import best_occurrence, decoded, is_in_code
from repo_notes.drift.hunks import CodeChange


class MoveSearch:
    """Looks for fragments in a checkout's other files. Raises `GitError` if time runs out."""

    def __init__(self, comparison: VersionComparison) -> None:
        self._comparison = comparison
        self._tree = comparison.tree
        self._changed_since: dict[str, set[str]] = {}
        self._destinations: dict[tuple[str, str], list[str]] = {}
        self._words: dict[str, set[bytes]] = {}

    def has_moved(self, fragment: str, old_path: str, change: CodeChange, commit: str) -> bool:
        """Whether another file of the same type has gained `fragment` since `commit`.

        `change` is that of the file that it has left. With no commit to tell what is gained, any
        file will do if the old one is gone.
        """
        if not commit and change.text:
            return False
        words = words_of(fragment.encode(errors="replace"))
        holders = []
        for path in self._possible_destinations(old_path, commit):
            if words <= self._words_in(path):
                text = self._comparison.decoded_at(path)
                if is_in_code(fragment, text, path) and _is_still_used(fragment, change, text):
                    holders.append(path)
        if not commit:
            return bool(holders)
        earlier = self._tree.objects([f"{commit}:{path}" for path in holders])
        return not all(is_in_code(fragment, decoded(t), path) for t, path in zip(earlier, holders))

    def _possible_destinations(self, old_path: str, commit: str) -> list[str]:
        """The files that code may have moved to: all, or those that differ from `commit`."""
        if (old_path, commit) not in self._destinations:
            paths = self._files_changed_since(commit) if commit else self._tree.listing
            self._destinations[old_path, commit] = [p for p in paths if _may_move_to(old_path, p)]
        return self._destinations[old_path, commit]

    def _words_in(self, path: str) -> set[bytes]:
        if path not in self._words:
            self._tree.time_left()  # raises at the deadline
            self._words[path] = words_of(self._tree.text_on_disk(path))
        return self._words[path]

    def _files_changed_since(self, commit: str) -> set[str]:
        """The files that differ from `commit`, committed or not."""
        if commit not in self._changed_since:
            options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM")
            committed = os.fsdecode(self._tree.git("diff-tree", *options, commit, "HEAD", "--"))
            self._changed_since[commit] = {*committed.split("\0"), *self._uncommitted}
        return self._changed_since[commit]

    @cached_property
    def _uncommitted(self) -> list[str]:
        return self._tree.checkout.uncommitted()


def _may_move_to(old_path: str, path: str) -> bool:
    """Whether code from `old_path` would still be the same code if it stood in the file `path`."""
    if path == old_path or path.rpartition(".")[2] != old_path.rpartition(".")[2]:
        return False
    return is_test_or_example(old_path) or not is_test_or_example(path)


def _is_still_used(fragment: str, change: CodeChange, other_text: str) -> bool:
    """Whether the function that lost `fragment` can still reach it in another file's text.

    If that function is still in the old file, the file must name the one that has the fragment now.
    """
    old_number = change.line_of(fragment)
    place = best_occurrence(fragment, other_text)
    if old_number is None or place is None:
        return True
    definition = definition_around(change.old_lines, old_number)
    if not defined_name(change.old_lines[definition.start]) or not change.counterpart(definition):
        return True
    lines = other_text.split("\n")
    new_home = definition_around(lines, other_text.count("\n", 0, place.start))
    name = defined_name(lines[new_home.start])
    return not name or name in change.words
