"""Telling code that is still on its way to this branch from code that will never come."""

from __future__ import annotations

import os
from functools import cached_property

from repo_notes.checkout.trees import Tree
from repo_notes.drift.code_history import Loss, holds
from repo_notes.notes.baselines import checksum

_MAX_TIPS = 300  # the most recently changed


class OtherBranches:
    """This clone's other branches and its stash. Its methods raise `GitError` if time runs out."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def have_dropped(self, loss: Loss, branch: str = "") -> bool:
        """Whether something that this branch never had was replaced before it could arrive.

        That happens when a commit is amended, or a branch changes again and is then squashed.
        This branch has changed the file since the commit `loss.verified`, and no other has the
        thing now. If that commit lacks it, as it does uncommitted work, `branch` must be the
        checksum of the name of a branch that is gone.
        """
        commit = loss.verified
        if not commit or not self._tree.checkout.has_commit(commit):
            return False
        [text] = self._tree.objects([f"{commit}:{loss.path}"])
        if not holds(loss, text) and (not branch or branch in self._name_checksums):
            return False
        if not self._tree.git("log", "-1", "--format=%h", f"{commit}..HEAD", "--", loss.path):
            return False
        texts = self._tree.objects([f"{ref}:{loss.path}" for ref in self._refs])
        return not any(holds(loss, text) for text in texts)

    @cached_property
    def _refs(self) -> list[str]:
        options = ("--format=%(refname)", "--sort=-committerdate", f"--count={_MAX_TIPS}")
        refs = self._tree.git("for-each-ref", *options, "refs/heads", "refs/remotes", "refs/stash")
        return os.fsdecode(refs).splitlines()

    @cached_property
    def _name_checksums(self) -> set[str]:
        local = [ref for ref in self._refs if ref.startswith("refs/heads/")]
        return {checksum(os.fsencode(ref.removeprefix("refs/heads/"))) for ref in local}
