"""Which files differ from what they were when a note was verified."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from repo_notes.checkout.trees import MAX_BYTES, Tree
from repo_notes.git import GitError


class Baseline(NamedTuple):
    """A file as a note knew it."""

    path: str
    verified: str
    updated: date | None


def changed_since(tree: Tree, baselines: Collection[Baseline]) -> set[Baseline]:
    """Compares contents, which a squash or a rebase leaves alone, and else goes by the date."""
    changed: set[Baseline] = set()
    with suppress(GitError):
        texts = tree.objects([f"{base.verified}:{base.path}" for base in baselines])
        known = {base: text for base, text in zip(baselines, texts) if text is not None}
        changed.update(base for base, text in known.items() if _differs(tree, base.path, text))
        dated = {base: base.updated for base in baselines if base not in known and base.updated}
        last = _last_changes(tree, {b.path for b in dated}, min(dated.values())) if dated else {}
        changed.update(base for base, day in dated.items() if last.get(base.path, day) > day)
    return changed


def _differs(tree: Tree, path: str, old: bytes) -> bool:
    new = tree.text_on_disk(path) or tree.text(path)
    if not new and not tree.is_on_disk(path) and not tree.is_only_in_git(path):
        return True
    if tree.is_link(path) or old.startswith(b"version https://git-lfs"):
        return False  # git holds a pointer, not what is read here
    if len(new) >= 1 << 16 and (b"\0" in new or len(new) > MAX_BYTES):
        return not old.startswith(new)  # only its start was read
    return old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n")


def _last_changes(tree: Tree, paths: Collection[str], since: date) -> dict[str, date]:
    """A shallow clone's first commit seems to add every file, so only those with a parent count."""
    options = ("--min-parents=1", "--format=/%cd", "--date=short-local", "--name-only", "-z")
    log = tree.git("log", *options, "--no-renames", f"--since={since} 00:00", "HEAD", "--", *paths)
    last: dict[str, date] = {}
    day = since
    for field in os.fsdecode(log).split("\0"):
        if field.startswith("/"):
            day = date.fromisoformat(field[1:11])
        else:
            last.setdefault(field.removeprefix("\n"), day)
    return last
