"""What became of evidence that has left its file: refactored, moved, unmerged or really gone."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from repo_notes.drift.cited_paths import PathIndex, is_test_or_example
from repo_notes.drift.code_history import CodeHistory, Loss
from repo_notes.drift.code_names import words_of
from repo_notes.drift.evidence import MissingEvidence
from repo_notes.drift.file_versions import Difference, VersionComparison, branch_checksum
from repo_notes.drift.findings import ELSEWHERE, SUSPECT, UNSURE, EvidenceFinding
from repo_notes.drift.fragments import best_occurrence, decoded, is_in_code
from repo_notes.drift.hunks import CodeChange
from repo_notes.drift.refactors import is_refactored
from repo_notes.git import GitError
from repo_notes.notes.baselines import FileVersion


def judge_missing(
    comparison: VersionComparison, missing: Collection[MissingEvidence]
) -> dict[MissingEvidence, EvidenceFinding]:
    """A finding for each of the `missing` fragments, except those that were refactored or moved."""
    inquiry = _Inquiry(comparison, missing)
    findings = {}
    for one in missing:
        try:
            finding = inquiry.finding(one)
        except GitError:
            finding = EvidenceFinding(one.fragment, UNSURE, [one.line])
        if finding:
            findings[one] = finding
    return findings


class _Inquiry:
    """The search for some missing evidence in the checkout and its history."""

    def __init__(self, comparison: VersionComparison, missing: Collection[MissingEvidence]) -> None:
        self._comparison = comparison
        self._tree = comparison.tree
        self._paths = PathIndex(self._tree)
        self._missing = missing
        self._changes: dict[tuple[str, str], CodeChange] = {}
        self._is_known: dict[str, bool] = {}  # by a commit's id
        self._found_destinations: dict[tuple[str, str], dict[str, set[bytes]]] = {}
        self._words: dict[str, set[bytes]] = {}
        self._changed_since: dict[str, set[str]] = {}

    def finding(self, missing: MissingEvidence) -> EvidenceFinding | None:
        """What to report of this fragment; None if the code has it in another form or file.

        Raises `GitError` if time runs out before that is known.
        """
        self._tree.time_left()  # raises at the deadline
        change = self._change(missing)
        if _is_in_other_form(missing, change) or self._has_moved(missing):
            return None

        finding = EvidenceFinding(missing.fragment, self._state(missing), [missing.line])
        if finding.state == UNSURE:
            return finding._replace(lacks_history=self._tree.checkout.is_shallow)
        # Front matter could name a file that git ignores, and that must never be quoted.
        may_be_quoted = self._paths.exists(self._comparison.path_now(missing.version))
        if finding.state == SUSPECT and may_be_quoted:
            return finding._replace(code_now=change.nearest_code(missing.fragment))
        return finding

    @cached_property
    def _history(self) -> CodeHistory:
        on_this_branch = [one for one in self._missing if not self._is_unmerged(one.version)]
        return CodeHistory(self._tree, {_loss(one) for one in on_this_branch})

    @cached_property
    def _old_texts(self) -> dict[FileVersion, bytes]:
        return self._comparison.old_texts({one.version for one in self._missing})

    @cached_property
    def _uncommitted(self) -> list[str]:
        return self._tree.checkout.uncommitted()

    def _is_unmerged(self, version: FileVersion) -> bool:
        return self._comparison.differences[version] is Difference.UNMERGED

    def _change(self, missing: MissingEvidence) -> CodeChange:
        """The fragment's file as it is, and as it was: or only the fragment, if git lacks that."""
        old_text = self._text_that_had(missing) or missing.fragment
        key = (missing.version.path, old_text)
        if key not in self._changes:
            self._changes[key] = CodeChange(old_text, self._comparison.decoded_now(missing.version))
        return self._changes[key]

    def _text_that_had(self, missing: MissingEvidence) -> str:
        """An earlier text of the fragment's file that has the fragment; "" if git has none."""
        text = decoded(self._old_texts.get(missing.version))
        if best_occurrence(missing.fragment, text):
            return text
        return decoded(self._history.held_text.get(_loss(missing)))

    def _state(self, missing: MissingEvidence) -> str:
        """Whether a fragment that is nowhere to be found is `SUSPECT`, `ELSEWHERE` or `UNSURE`."""
        if self._is_unmerged(missing.version):
            return ELSEWHERE
        was_on_branch = self._history.was_on_branch.get(_loss(missing))
        if was_on_branch or self._was_replaced_here(missing.version):
            return SUSPECT
        return UNSURE if was_on_branch is None else ELSEWHERE

    def _was_replaced_here(self, version: FileVersion) -> bool:
        """Whether a version that is in no commit of this branch was work on it, since replaced.

        That is so for uncommitted work that has changed again, and for an amended commit.
        """
        checkout = self._tree.checkout
        if version.branch != branch_checksum(checkout) or not self._has_commit(version.commit):
            return False
        if self._comparison.is_on_other_branch(version):
            return bool(version.branch)  # a main branch is not rewritten, only behind
        committed = self._comparison.texts_at_commit([version]).get(version)
        return committed != self._comparison.text_now(version)  # or the work is only stashed

    def _has_moved(self, missing: MissingEvidence) -> bool:
        """Whether another file of the same language has gained the fragment.

        With no commit to tell what is gained, any such file will do if the old one is gone.
        """
        commit = self._commit_before_loss(missing)
        if not commit and self._comparison.text_now(missing.version) is not None:
            return False
        words = words_of(missing.fragment.encode(errors="replace"))
        holders = []
        for path, words_in_file in self._destinations(missing.version.path, commit).items():
            has_words = words <= words_in_file
            if has_words and is_in_code(missing.fragment, self._comparison.decoded_at(path)):
                holders.append(path)
        if not commit:
            return bool(holders)
        earlier_texts = self._tree.objects([f"{commit}:{path}" for path in holders])
        return any(not is_in_code(missing.fragment, decoded(text)) for text in earlier_texts)

    def _commit_before_loss(self, missing: MissingEvidence) -> str:
        """A commit from before the fragment left its file; "" if this clone has none."""
        if commit := self._history.held_at.get(_loss(missing)):
            return commit
        commit = missing.version.commit
        return commit if self._has_commit(commit) else ""

    def _has_commit(self, commit: str) -> bool:
        if commit not in self._is_known:
            self._is_known[commit] = self._tree.checkout.has_commit(commit)
        return self._is_known[commit]

    def _destinations(self, old_path: str, commit: str) -> dict[str, set[bytes]]:
        """The words in each file that code may have moved to from `old_path`, by the file's path.

        Those are the files that differ from `commit` or, if that is "", all of them.
        """
        if (old_path, commit) not in self._found_destinations:
            paths = self._files_changed_since(commit) if commit else self._tree.listing
            found = {path: self._words_in(path) for path in paths if _may_move_to(old_path, path)}
            self._found_destinations[old_path, commit] = found
        return self._found_destinations[old_path, commit]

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


def _loss(missing: MissingEvidence) -> Loss:
    return Loss(missing.version.path, "", missing.version.commit or None, missing.fragment)


def _is_in_other_form(missing: MissingEvidence, change: CodeChange) -> bool:
    """Whether the file, whose old and new text are in `change`, has the fragment after all."""
    fragment = missing.fragment
    was_code = change.old_text != fragment and is_in_code(fragment, change.old_text)
    if not was_code and best_occurrence(fragment, change.text):
        return True  # it was taken from a comment, or from part of a word
    return is_refactored(fragment, missing.claim, change)


def _may_move_to(old_path: str, path: str) -> bool:
    """Whether code from `old_path` would still be the same code if it stood in the file `path`."""
    if path == old_path or path.rpartition(".")[2] != old_path.rpartition(".")[2]:
        return False
    return is_test_or_example(old_path) or not is_test_or_example(path)
