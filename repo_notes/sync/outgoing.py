"""What a push would publish: every unpushed commit, not only the files as they are now.

Throughout, `head` is the commit to push, and `pushed` is the remote's, or None if it has none.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.git import as_text
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.notes.wording import first_few
from repo_notes.saving.checks import SECRET_FIX
from repo_notes.store.root import root_git
from repo_notes.sync.objects import git_listing, stream_objects

_MAX_SECRETS_NAMED = 10


def unpushed_commits(root: Path, head: str, pushed: str | None) -> list[str]:
    """The ids of the commits up to the local `head` that the remote lacks, newest first.

    `pushed` is the remote's latest commit, or None if it has none.
    """
    return _rev_list(root, head, pushed)


def new_folders(root: Path, head: str, pushed: str | None) -> set[str]:
    """The top-level folders that a push of the commit `head` would publish for the first time.

    `pushed` is the remote's latest commit, or None. A folder that has since been deleted counts,
    because the history holds it. So does `_personal` if it was created here, even if the remote has
    one.
    """
    commits = unpushed_commits(root, head, pushed)
    folders = set(_added_paths(root, commits, "-m"))  # -m: a merge too, against each parent
    if pushed:
        folders -= set(git_listing(root, "ls-tree", "-z", "--name-only", pushed))

    # A teammate's personal folder on the remote is no consent to publish one's own.
    own_commits = _rev_list(root, head, pushed, "--no-merges")
    if PERSONAL in _added_paths(root, own_commits):
        folders.add(PERSONAL)
    return folders


def refuse_secrets(root: Path, head: str, pushed: str | None) -> None:
    """Raise if an unpushed commit holds a secret, in a file, a file's name or its message.

    `head` is the commit to push, and `pushed` the remote's latest, or None. Call it only once
    `head` has merged `pushed`. Before that, the commands that the error suggests would undo the
    remote's work.
    """
    found = [*_secrets_in_names(root, head, pushed), *_secrets_in_objects(root, head, pushed)]
    if not found:
        return
    places = mask_secrets(first_few(dict.fromkeys(found), _MAX_SECRETS_NAMED))
    commands = [*_commands_to_drop_history(root, pushed), "repo-notes sync"]
    raise NotesError(
        f"Nothing was pushed, because unpushed commits hold a secret: {places}.",
        f"If it is still in the file: {SECRET_FIX}\n"
        "Then drop the unpushed history, which keeps every file as it is now, and sync again:\n"
        + "\n".join(f"  {command}" for command in commands),
    )


def _commands_to_drop_history(root: Path, pushed: str | None) -> list[str]:
    """Shell commands for the user that drop the unpushed commits and keep every file as it is.

    `pushed` is the remote's latest commit. With None, they drop all commits.
    """
    git = f"git -C {shlex.quote(str(root))}"
    if pushed:
        return [f"{git} reset -q {pushed[:12]}"]
    return [f"{git} update-ref -d HEAD", f"{git} read-tree --empty"]


def _secrets_in_names(root: Path, head: str, pushed: str | None) -> Iterator[str]:
    """Yield "<kind> in the name <path>" for each secret in the name of a newly added file.

    It searches the commits after `pushed`, the remote's latest or None, up to the local `head`.
    """
    commits = unpushed_commits(root, head, pushed)
    # -c: of a merge, only the files that neither parent has
    for path in set(_added_paths(root, commits, "-r", "-c")):
        for secret in find_secrets(path):
            yield f"{secret.kind} in the name {path}"


def _secrets_in_objects(root: Path, head: str, pushed: str | None) -> Iterator[str]:
    """Yield a phrase such as "<kind> in <path> line 3" for each secret in a file or commit message.

    It searches the commits after `pushed`, the remote's latest or None, up to the local `head`.
    """
    paths = {}  # by object id; a commit has an empty one
    for row in _rev_list(root, head, pushed, "--objects"):
        object_id, _, path = row.partition(" ")
        paths[object_id] = path

    objects = stream_objects(root, list(paths))
    for (object_id, path), found in zip(paths.items(), objects):
        if found.kind == "tree":
            continue
        # Without its NULs, a UTF-16 file can be searched too.
        text = found.content.replace(b"\0", b"").decode(errors="replace")
        for secret in find_secrets(text):
            if path:
                yield f"{secret.kind} in {path} line {secret.line}"
            else:
                yield f"{secret.kind} in the message of commit {object_id[:7]}"


def _rev_list(root: Path, head: str, pushed: str | None, *options: str) -> list[str]:
    """The lines that `git rev-list <options> pushed..head` prints.

    If `pushed` is None, they cover the whole history of `head`.
    """
    span = f"{pushed}..{head}" if pushed else head
    listing = as_text(root_git(root, "--no-replace-objects", "rev-list", *options, span, "--"))
    return listing.split("\n") if listing else []


def _added_paths(root: Path, commits: list[str], *options: str) -> list[str]:
    """The paths that these commits add, according to `git diff-tree` with these extra `options`.

    Only top-level files and folders are listed, unless `-r` is among the options.
    """
    only_added = ("--root", "--no-commit-id", "-z", "--name-only", "--diff-filter=A")
    request = "".join(f"{commit}\n" for commit in commits).encode()
    return git_listing(root, "diff-tree", "--stdin", *only_added, *options, stdin=request)
