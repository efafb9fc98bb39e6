"""Which workstream the work on a main branch came from, as after a squash merge."""

from __future__ import annotations

import re

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.work import Work, start_of_work, unmerged_changes
from repo_notes.loading.workstreams import Workstream
from repo_notes.search.note_set import NoteSet

_MAX_WORKSTREAMS = 12  # the most recently saved
_MAX_TIPS = 4  # of each workstream
_MAX_REFLOG_ENTRIES = 1000
# The work came from a branch if it holds more than this share of the lines that the branch changed.
_MIN_SHARE = 0.5


def merged_workstream(
    checkout: Checkout, note_set: NoteSet, active: list[Workstream], work: Work, since: float
) -> Workstream | None:
    """The workstream in `active` whose branch `work` came from; None unless git shows that one did.

    Either the work makes the same changes as the branch, or git has recorded a merge of the branch
    since the Unix time `since`. Changing the same files is not enough.
    """
    candidates = [workstream for workstream in active if workstream.branches][:_MAX_WORKSTREAMS]
    if not candidates:
        return None
    tips_of_branch = _branch_tips(checkout)
    in_work = _changed_lines(work.changes)
    best, best_share = None, _MIN_SHARE
    for workstream in candidates:
        for tip in _tips(workstream, note_set, tips_of_branch):
            on_branch = _changed_lines(unmerged_changes(checkout, tip, work))
            share = len(on_branch & in_work) / max(len(on_branch), 1)
            if share > best_share:
                best, best_share = workstream, share
    return best or _named_by_a_merge(checkout, candidates, work, since)


def _branch_tips(checkout: Checkout) -> dict[str, list[str]]:
    """The latest known commits of each branch, by its name: local, remote, and as it was last left.

    The last comes from HEAD's reflog, which outlives a deleted branch.
    """
    tips: dict[str, list[str]] = {}
    refs = checkout.ask("for-each-ref", "--format=%(objectname) %(refname)") or ""
    for commit, branch in re.findall(r"^(\w+) refs/(?:heads|remotes/[^/]+)/(.+)", refs, re.M):
        tips.setdefault(branch, []).append(commit)

    reflog = checkout.ask("reflog", f"-{_MAX_REFLOG_ENTRIES}", "--format=%H %gs") or ""
    # Newest first, so the next line has the commit that was left.
    left = re.findall(r"^\w+ checkout: moving from (\S+) to .*\n(?=(\w+))", reflog, re.M)
    for branch, commit in dict(reversed(left)).items():
        tips.setdefault(branch, []).append(commit)
    return tips


def _tips(
    workstream: Workstream, note_set: NoteSet, tips_of_branch: dict[str, list[str]]
) -> list[str]:
    """A few commits that hold a workstream's code: its branches', or else those its notes name."""
    tips = []
    for branch in reversed(workstream.branches):
        tips += tips_of_branch.get(branch, [])
    if not tips:
        verified = [note_set.note(path).verified for path in workstream.paths]
        tips = [commit for commit in verified if commit]
    return list(dict.fromkeys(tips))[:_MAX_TIPS]


def _changed_lines(changes: dict[str, str]) -> set[tuple[str, str]]:
    """The path and text of each added or removed line that holds a word, from each file's hunks."""
    lines = set()
    for path, hunks in changes.items():
        lines |= {(path, line) for line in re.findall(r"^[+-].*\w.*", hunks, re.M)}
    return lines


def _named_by_a_merge(
    checkout: Checkout, candidates: list[Workstream], work: Work, since: float
) -> Workstream | None:
    """The first of `candidates` with a branch that was merged by name since the Unix time `since`.

    A subject in `work` also counts if it spells out a branch whose name is more than a plain word.
    """
    recent = f"--since=@{int(start_of_work(since))}"
    merges = checkout.ask("log", "-50", "--first-parent", "--merges", recent, "--format=%s") or ""
    this_branch = f"refs/heads/{checkout.branch}"  # HEAD's reflog has other branches' merges too
    reflog = checkout.ask("reflog", "show", "-50", recent, "--format=%gs", this_branch, "--") or ""
    merged = re.findall(r"^Merge (?:branch '|pull request #\d+ from [^/]+/)([^\s']+)", merges, re.M)
    merged += re.findall(r"^merge (\S+): ", reflog, re.M)
    words = re.findall(r"\w+(?:[/-]\w+)+", "\n".join(work.commits).lower())
    for workstream in candidates:
        if any(branch in merged or branch.lower() in words for branch in workstream.branches):
            return workstream
    return None
