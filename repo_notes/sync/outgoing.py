"""What a push would publish: every unpushed commit, not only the files as they are now."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.git import as_text
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.notes.wording import some
from repo_notes.saving.checks import SECRET_FIX
from repo_notes.store.root import root_git
from repo_notes.sync.objects import fields, stream_objects


def unpushed(root: Path, head: str, pushed: str | None, *options: str) -> list[str]:
    span = f"{pushed}..{head}" if pushed else head
    listing = as_text(root_git(root, "--no-replace-objects", "rev-list", *options, span, "--"))
    return listing.split("\n") if listing else []


def new_folders(root: Path, head: str, pushed: str | None) -> list[str]:
    """The folders that this push would be the first to publish, also those since deleted."""
    there = set(fields(root, "ls-tree", "-z", "--name-only", pushed)) if pushed else set()
    new = set(_added(root, unpushed(root, head, pushed), "-m")) - there
    # A teammate's personal folder on the remote is no consent to publish one's own.
    started = _added(root, unpushed(root, head, pushed, "--no-merges"))
    return sorted(new | ({PERSONAL} & set(started)))


def refuse_secrets(root: Path, head: str, pushed: str | None) -> None:
    """Call it once `head` has merged `pushed`, or the advice would undo the remote's work."""
    found = list(dict.fromkeys(_secrets(root, head, pushed)))
    if not found:
        return
    git = f"git -C {shlex.quote(str(root))}"
    drop = f"{git} reset -q {pushed[:12]}" if pushed else f"{git} update-ref -d HEAD"
    unstage = "" if pushed else f"\n  {git} read-tree --empty"
    raise NotesError(
        f"Nothing was pushed, because unpushed commits hold a secret: "
        f"{mask_secrets(some(found, 10))}.\n"
        f"If it is still in the file: {SECRET_FIX}\n"
        "Then drop the unpushed history, which keeps every file as it is now, and sync again:\n"
        f"  {drop}{unstage}\n  repo-notes sync"
    )


def _added(root: Path, commits: list[str], *options: str) -> list[str]:
    """The paths that these commits add: only top-level ones, unless `-r` is an option."""
    shape = ("--stdin", "--root", "--no-commit-id", "-z", "--name-only", "--diff-filter=A")
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    return fields(root, "diff-tree", *shape, *options, stdin=listed)


def _secrets(root: Path, head: str, pushed: str | None) -> Iterator[str]:
    for path in set(_added(root, unpushed(root, head, pushed), "-r", "-c")):
        yield from (f"{secret.kind} in the name {path}" for secret in find_secrets(path))
    listed = [row.partition(" ")[::2] for row in unpushed(root, head, pushed, "--objects")]
    for (name, path), (kind, data) in zip(listed, stream_objects(root, (row[0] for row in listed))):
        text = data.replace(b"\0", b"").decode(errors="replace")  # without NULs, UTF-16 reads too
        for secret in find_secrets(text) if kind != "tree" else ():
            place = f"{path} line {secret.line}" if path else f"the message of commit {name[:7]}"
            yield f"{secret.kind} in {place}"
