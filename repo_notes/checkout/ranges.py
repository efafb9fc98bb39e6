"""The change that `load --diff` is about: a git range, or else this branch's own work."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.checkout.repo import MAIN_BRANCHES, Checkout
from repo_notes.errors import NotesError
from repo_notes.git import git, split_z

_MAX_RANGE_CHARS = 1000
_MAX_RANGE_SHOWN = 100
_RANGE_FIX = "Name a range such as main..HEAD, or a revision to compare with, such as HEAD~3."


class ChangeRange(NamedTuple):
    """The two states of the code between which a change lies."""

    base: str  # a commit, or git's empty tree
    tip: str | None  # a commit; None for the work tree, with its uncommitted files
    lacks_main: bool = False  # there was no main branch to tell this branch's commits by

    @property
    def diff_command(self) -> tuple[str, ...]:
        """The git command that compares the two. Unlike `git diff`, it never writes the index."""
        if self.tip is None:
            return ("diff-index", self.base)
        return ("diff-tree", "-r", self.base, self.tip)


def find_range(checkout: Checkout, typed: str) -> ChangeRange:
    """The change that `typed` names: a git range, a revision, or "" for the current branch's work.

    A change starts where its two ends forked, so what only the other side did is no part of it.
    A single revision is compared with the work tree. Raises `NotesError` if git cannot tell.
    """
    if not checkout.is_git:
        cause = f"{checkout.top} is not a git repo, so it has no diff."
        raise NotesError(cause, "Name the files instead: repo-notes load PATH PATH")
    if typed:
        return _named_range(checkout, typed)
    if checkout.head is None:
        return ChangeRange(_empty_tree(checkout), None)
    return _branch_range(checkout, checkout.head)


def changed_files(checkout: Checkout, change: ChangeRange) -> list[str]:
    """The files that `change` adds, alters or deletes. A renamed one is there under both names."""
    files = []
    if tip := change.tip or checkout.head:
        options = ("-r", "-z", "--name-only", "--no-renames")
        files += split_z(git(checkout.top, "diff-tree", *options, change.base, tip, "--"))
    if change.tip is None:
        files += checkout.uncommitted()
    return list(dict.fromkeys(files))


def _branch_range(checkout: Checkout, head: str) -> ChangeRange:
    """The work that no main branch has or, on a main branch, that its upstream lacks."""
    is_on_main = checkout.branch in MAIN_BRANCHES
    others = [] if is_on_main else _main_commits(checkout)
    lacks_main = not is_on_main and not others
    if lacks_main and checkout.is_shallow:
        raise _too_shallow("to tell which commits are this branch's")
    if not others:
        others = [checkout.ask("rev-parse", "-q", "--verify", "@{upstream}") or head]
    return ChangeRange(_fork_point(checkout, head, others), None, lacks_main)


def _main_commits(checkout: Checkout) -> list[str]:
    """The commits that the main branches are at, local and remote.

    If no branch has a usual name, a remote's default branch counts, unless HEAD is at it: a clone
    of a work tree takes whatever branch was checked out there for the default.
    """
    patterns = [f"refs/heads/{name}" for name in MAIN_BRANCHES]
    patterns += [f"refs/remotes/*/{name}" for name in MAIN_BRANCHES]
    if commits := _commits_at(checkout, patterns):
        return commits
    defaults = _commits_at(checkout, ["refs/remotes/*/HEAD"])
    return [commit for commit in defaults if commit != checkout.head]


def _commits_at(checkout: Checkout, ref_patterns: list[str]) -> list[str]:
    return git(checkout.top, "for-each-ref", "--format=%(objectname)", *ref_patterns).split()


def _named_range(checkout: Checkout, typed: str) -> ChangeRange:
    """The change for a range such as `a..b`, `a...b` or `a^!`, or since a single revision."""
    tip, *others = _commits_named(checkout, typed)
    if others:
        return ChangeRange(_fork_point(checkout, tip, others[:1]), tip)
    if not typed.endswith("^!"):
        return ChangeRange(_fork_point(checkout, checkout.head or tip, [tip]), None)
    # One commit was asked for, and git knows of no parent.
    if checkout.is_shallow:
        raise _too_shallow(f'for "{typed[:_MAX_RANGE_SHOWN]}"')
    return ChangeRange(_empty_tree(checkout), tip)


def _commits_named(checkout: Checkout, typed: str) -> list[str]:
    """The ids of the commits that bound the range `typed`, with the one that it ends at first."""
    shown = typed[:_MAX_RANGE_SHOWN]
    # Git would take a leading dash for an option. From here on, it is given only ids.
    if typed.startswith(("-", "^")) or "\0" in typed or len(typed) > _MAX_RANGE_CHARS:
        raise NotesError(f'"{shown}" is not a git range or revision.', _RANGE_FIX)
    listed = (checkout.ask("rev-parse", typed, "--") or "").split()
    names = [f"{name.removeprefix('^')}^{{commit}}" for name in listed if name != "--"]
    if names and (commits := checkout.ask("rev-parse", *names)):
        return commits.split()
    if checkout.is_shallow:
        raise _too_shallow(f'for "{shown}", or that is not a git range or revision')
    raise NotesError(f'"{shown}" is not a git range or revision in {checkout.top}.', _RANGE_FIX)


def _fork_point(checkout: Checkout, tip: str, others: list[str]) -> str:
    """The latest commit that `tip` shares with any of `others`; the empty tree if there is none."""
    if shared := checkout.ask("merge-base", tip, *others):
        return shared
    if checkout.is_shallow:
        raise _too_shallow("to tell where the change starts")
    return _empty_tree(checkout)


def _empty_tree(checkout: Checkout) -> str:
    return git(checkout.top, "hash-object", "-t", "tree", "--stdin")


def _too_shallow(for_what: str) -> NotesError:
    return NotesError(
        f"This clone is too shallow {for_what}.",
        "Fetch the history: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'",
    )
