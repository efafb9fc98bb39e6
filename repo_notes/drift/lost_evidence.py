"""What became of evidence that has left its file: refactored, moved, unmerged or really gone."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from repo_notes.drift.cited_paths import PathIndex
from repo_notes.drift.code_history import CodeHistory, Loss
from repo_notes.drift.dropped_work import OtherBranches
from repo_notes.drift.evidence import MissingEvidence
from repo_notes.drift.file_versions import Difference, VersionComparison, branch_checksum
from repo_notes.drift.findings import ELSEWHERE, SUSPECT, UNSURE, EvidenceFinding
from repo_notes.drift.fragments import best_occurrence, decoded, is_in_code
from repo_notes.drift.hunks import CodeChange
from repo_notes.drift.moved_evidence import MoveSearch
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
        self._moves = MoveSearch(comparison)
        self._other_branches = OtherBranches(self._tree)

    def finding(self, missing: MissingEvidence) -> EvidenceFinding | None:
        """What to report of this fragment; None if the code has it in another form or file.

        Raises `GitError` if time runs out before that is known.
        """
        self._tree.time_left()  # raises at the deadline
        change = self._change(missing)
        if _is_in_other_form(missing, change):
            return None
        commit = self._commit_before_loss(missing)
        if self._moves.has_moved(missing.fragment, missing.version.path, change, commit):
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
        if self._other_branches.have_dropped(_loss(missing), missing.version.branch):
            return SUSPECT
        return UNSURE if was_on_branch is None else ELSEWHERE

    def _was_replaced_here(self, version: FileVersion) -> bool:
        """Whether a version was uncommitted work on this branch, which has changed again since."""
        if version.branch != branch_checksum(self._tree.checkout):
            return False
        if not self._has_commit(version.commit) or self._comparison.is_on_other_branch(version):
            return False
        committed = self._comparison.texts_at_commit([version]).get(version)
        return committed != self._comparison.text_now(version)  # or the work is only stashed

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


def _loss(missing: MissingEvidence) -> Loss:
    return Loss(missing.version.path, "", missing.version.commit or None, missing.fragment)


def _is_in_other_form(missing: MissingEvidence, change: CodeChange) -> bool:
    """Whether the file, whose old and new text are in `change`, has the fragment after all."""
    fragment, path = missing.fragment, missing.version.path
    was_code = change.old_text != fragment and is_in_code(fragment, change.old_text, path)
    if not was_code and best_occurrence(fragment, change.text):
        return True  # it was taken from a comment, or from part of a word
    return is_refactored(fragment, missing.claim, change)
