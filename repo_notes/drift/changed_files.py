"""Which of the files that a note cites have changed since it was verified."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.checkout.trees import Tree, is_relative, may_be_truncated
from repo_notes.drift.places import is_about_its_file, notes_that_can_drift
from repo_notes.git import GitError
from repo_notes.notes.note import Note


class _Baseline(NamedTuple):
    """A cited file's path, with the commit and the day to compare the file against.

    `verified` is the commit at which the note that cites it was last verified, and `updated` is the
    day of that note's last update.
    """

    path: str
    verified: str
    updated: date | None


def changed_files(checkout: Checkout, notes: Iterable[Note]) -> dict[str, list[str]]:
    """For each note's path, the files it cites that have changed since it was verified.

    A deleted file counts as changed. Notes with no changed file are left out, and outside git the
    result is empty.
    """
    if not checkout.is_git:
        return {}
    baselines = {note.path: _baselines(note) for note in notes_that_can_drift(notes)}
    every_baseline = set().union(*baselines.values())
    changed = _changed(Tree(checkout), list(every_baseline))
    files = {}
    for path, own in baselines.items():
        if own & changed:
            files[path] = sorted(baseline.path for baseline in own & changed)
    return files


def _baselines(note: Note) -> set[_Baseline]:
    """Each file that the note cites, paired with the note's verified commit and updated day.

    The file of a cited name counts too. Folders do not, nor do recorded citations that the text no
    longer has. Empty for a note that was never verified.
    """
    verified, updated = note.verified, note.updated
    if not verified:
        return set()
    text = note.outline.text()
    baselines = set()
    for cite, place in note.cites.items():
        is_file = is_relative(place.path) and not place.path.endswith("/")
        if is_file and cite in text and is_about_its_file(cite, place):
            baselines.add(_Baseline(place.path, verified, updated))
    return baselines


def _changed(tree: Tree, baselines: list[_Baseline]) -> set[_Baseline]:
    """The baselines whose file is no longer as it was at their `verified` commit.

    Contents are compared, and not commit ids, because a squash or a rebase changes only the ids.
    Where git lacks the old version, the file has changed if it was committed after the `updated`
    day. If git fails or times out, the result is what was found until then.
    """
    changed = set()
    with suppress(GitError):  # what was compared in time still counts
        old_texts = tree.objects([f"{baseline.verified}:{baseline.path}" for baseline in baselines])
        without_old_text = []
        for baseline, old_text in zip(baselines, old_texts):
            if old_text is None:
                without_old_text.append(baseline)
            elif _differs(tree, baseline.path, old_text):
                changed.add(baseline)
        changed.update(_committed_after_update(tree, without_old_text))
    return changed


def _differs(tree: Tree, path: str, old: bytes) -> bool:
    """Whether the file is gone, or differs from its earlier content `old` beyond line endings.

    A symlink or a Git LFS file that is still there counts as unchanged.
    """
    new = tree.text_on_disk(path) or tree.text(path)
    if not new and not tree.is_on_disk(path) and not tree.is_only_in_git(path):
        return True
    if tree.is_link(path) or old.startswith(b"version https://git-lfs"):
        return False  # git holds a pointer, not what is read here
    if may_be_truncated(new):
        return not old.startswith(new)
    return old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n")


def _committed_after_update(tree: Tree, baselines: list[_Baseline]) -> list[_Baseline]:
    """The baselines whose file has a commit on a later day than their note's `updated` day.

    One with no such date is left out.
    """
    updated = {baseline: baseline.updated for baseline in baselines if baseline.updated}
    if not updated:
        return []
    paths = {baseline.path for baseline in updated}
    last_changed = _last_changes(tree, paths, since=min(updated.values()))
    return [one for one, day in updated.items() if last_changed.get(one.path, day) > day]


def _last_changes(tree: Tree, paths: Collection[str], since: date) -> dict[str, date]:
    """The day of the last commit to each path, for those that have one on or after `since`."""
    log = tree.git(
        "log",
        "--min-parents=1",  # a shallow clone's first commit seems to add every file
        *("--format=/%cd", "--date=short-local", "--name-only", "-z", "--no-renames"),
        f"--since={since} 00:00",
        *("HEAD", "--", *paths),
    )
    last: dict[str, date] = {}
    day = since
    for field in os.fsdecode(log).split("\0"):
        if field.startswith("/"):  # a date, since no path starts with a slash
            day = date.fromisoformat(field[1:11])
        else:
            last.setdefault(field.removeprefix("\n"), day)
    return last
