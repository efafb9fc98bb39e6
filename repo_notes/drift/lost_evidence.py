"""What became of evidence that has left its file: refactored, moved, unmerged or really gone."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from repo_notes.drift.cited_paths import PathIndex, is_test_or_example
from repo_notes.drift.code_history import CodeHistory, Loss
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
        self._changed_since: dict[str, set[str]] = {}

    def finding(self, missing: MissingEvidence) -> EvidenceFinding | None:
        """What to report of this fragment; None if the code has it in another form or file.

        Raises `GitError` if time runs out before that is known.
        """
        old_text = self._text_that_had(missing)
        text = self._comparison.decoded_now(missing.version)
        if _is_in_other_form(missing, old_text, text) or self._has_moved(missing):
            return None
        self._tree.time_left()  # raises at the deadline

        finding = EvidenceFinding(missing.fragment, self._state(missing), [missing.line])
        if finding.state == UNSURE:
            return finding._replace(lacks_history=self._tree.checkout.is_shallow)
        # Front matter could name a file that git ignores, and that must never be quoted.
        may_be_quoted = self._paths.exists(self._comparison.path_now(missing.version))
        if finding.state == SUSPECT and may_be_quoted:
            change = CodeChange(old_text or missing.fragment, text)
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
        if version.branch != branch_checksum(checkout) or not checkout.has_commit(version.commit):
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
        if commit:
            candidates = self._files_changed_since(commit)
        elif self._comparison.text_now(missing.version) is None:
            candidates = set(self._tree.listing)
        else:
            return False

        holders = []
        for path in candidates:
            if _may_move_to(missing.version.path, path):
                self._tree.time_left()  # raises at the deadline
                if is_in_code(missing.fragment, decoded(self._tree.text_on_disk(path))):
                    holders.append(path)
        if not commit:
            return bool(holders)
        earlier_texts = self._tree.objects([f"{commit}:{path}" for path in holders])
        return any(not is_in_code(missing.fragment, decoded(text)) for text in earlier_texts)

    def _commit_before_loss(self, missing: MissingEvidence) -> str:
        """A commit from before the fragment left its file; "" if this clone has none."""
        if commit := self._history.held_at.get(_loss(missing)):
            return commit
        return (
            missing.version.commit if self._tree.checkout.has_commit(missing.version.commit) else ""
        )

    def _files_changed_since(self, commit: str) -> set[str]:
        """The files that differ from `commit`, committed or not."""
        if commit not in self._changed_since:
            options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM")
            committed = os.fsdecode(self._tree.git("diff-tree", *options, commit, "HEAD", "--"))
            self._changed_since[commit] = {*committed.split("\0"), *self._uncommitted}
        return self._changed_since[commit]


def _loss(missing: MissingEvidence) -> Loss:
    return Loss(missing.version.path, "", missing.version.commit or None, missing.fragment)


def _is_in_other_form(missing: MissingEvidence, old_text: str, text: str) -> bool:
    """Whether the file's `text` has the fragment after all, given any `old_text` of it."""
    if not is_in_code(missing.fragment, old_text) and best_occurrence(missing.fragment, text):
        return True  # it was taken from a comment, or from part of a word
    return is_refactored(missing.fragment, missing.claim, old_text or missing.fragment, text)


def _may_move_to(old_path: str, path: str) -> bool:
    """Whether code from `old_path` would still be the same code if it stood in the file `path`."""
    if path == old_path or os.path.splitext(path)[1] != os.path.splitext(old_path)[1]:
        return False
    return is_test_or_example(old_path) or not is_test_or_example(path)
