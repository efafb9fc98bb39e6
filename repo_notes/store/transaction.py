"""Every write to a root: all of it or none, whenever the process dies.

The commit and the new files are made first, where nothing refers to them. Writing the journal is
the point of no return: whoever finds one finishes its work, and each step is safe to repeat.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.git import GitError, as_text
from repo_notes.notes.names import is_markdown
from repo_notes.store.lock import exclusive
from repo_notes.store.reader import refuse_symlinks
from repo_notes.store.root import git_dir, is_repo, refuse_unfinished_merge, root_git, root_head


class Change(NamedTuple):
    """None means no file. `old` is what the caller saw on disk, so that a later edit is noticed."""

    old: bytes | None
    new: bytes | None


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold this from the first read of a change to its commit. It is not re-entrant."""
    if not is_repo(root):
        raise NotesError(f"{root} is not a git repo. Make it one: repo-notes init")
    _own_dir(root).mkdir(exist_ok=True)
    with exclusive(_own_dir(root) / "lock"):
        _resume(root)
        yield


def recover(root: Path) -> None:
    """Finish a save that was cut off. Without write access, reading goes on regardless."""
    if _journal(root).exists():
        with suppress(NotesError, OSError), locked(root):
            pass


def commit(root: Path, changes: Mapping[str, Change], message: str, merged: str = "") -> str:
    """Make `changes` one commit, with `merged` as a second parent. Call it inside `locked`."""
    refuse_unfinished_merge(root)
    _check_paths(root, changes)
    parent = root_head(root)
    new = _write_commit(root, [p for p in (parent, merged) if p], changes, message)
    advance(root, parent, new, changes)
    return new


def advance(root: Path, old: str | None, new: str, changes: Mapping[str, Change]) -> None:
    """Move the root to an existing commit, whose files differ from those on disk by `changes`."""
    _check_paths(root, changes)
    try:
        _clear_stage(root)
        for number, change in enumerate(changes.values()):
            for side, data in zip(Change._fields, change):
                if data is not None:
                    (_stage(root) / f"{number}.{side}").write_bytes(data)
        removes = {path: change.new is None for path, change in changes.items()}
        (_stage(root) / "journal").write_text(json.dumps([old, new, removes]))
        (_stage(root) / "journal").replace(_journal(root))
        for path in changes:
            (root / path).parent.mkdir(parents=True, exist_ok=True)  # last chance for a full disk
        root_git(root, "update-ref", "HEAD", new, old or "")
    except (OSError, NotesError):
        if root_head(root) != new:
            _journal(root).unlink(missing_ok=True)
            _clear_stage(root)
            for path in changes:
                _prune(root, path)
            raise
    _finish(root, removes)


def mark_saved(root: Path, name: str) -> None:
    with suppress(OSError):
        (_own_dir(root) / f"saved-{name}").touch()


def last_saved(root: Path, name: str) -> float:
    """When this machine last saved work on that repo, or 0."""
    try:
        return (_own_dir(root) / f"saved-{name}").stat().st_mtime
    except OSError:
        return 0


def _check_paths(root: Path, changes: Mapping[str, Change]) -> None:
    folders = {
        str(folder)
        for p, c in changes.items()
        if c.new is not None
        for folder in PurePosixPath(p).parents
    }
    for path in changes:
        parts = [part.lower().rstrip(". ") for part in path.replace("\\", "/").split("/")]
        if {"", ".git", "git~1"} & set(parts):  # fast-import would accept these
            raise NotesError(f"{path!r} is not a path that a notes root may hold. Rename it.")
        refuse_symlinks(root, path)
        nearest = next(folder for folder in (root / path).parents if folder.exists())
        if path in folders or (root / path).is_dir() or not nearest.is_dir():
            raise NotesError(f"A file and a folder would share a name in {path}. Pick another.")
        if not os.access(nearest, os.W_OK):
            raise NotesError(f"{nearest} is not writable. Mend its permissions, then try again.")


def _write_commit(
    root: Path, parents: list[str], changes: Mapping[str, Change], message: str
) -> str:
    def data(content: bytes) -> bytes:
        return b"data %d\n%b\n" % (len(content), content)

    stream = [
        b"commit refs/repo-notes/pending\nmark :1\n",
        f"committer repo-notes <repo-notes@localhost> {int(time.time())} ".encode(),
        time.strftime("%z\n").encode(),
        data(message.replace("\0", "").encode(errors="replace") + b"\n"),
        *(f"{word} {parent}\n".encode() for word, parent in zip(("from", "merge"), parents)),
    ]
    for path, change in changes.items():
        quoted = b'"%b"' % b"".join(b"\\%03o" % byte for byte in path.encode())
        if change.new is None:
            stream.append(b"D %b\n" % quoted)
        else:
            stream += [b"M 100644 inline %b\n" % quoted, data(change.new)]
    # The reset leaves no ref behind, and so no ref lock after a kill.
    stream.append(b"\nget-mark :1\nreset refs/repo-notes/pending\n\ndone\n")
    return as_text(root_git(root, "fast-import", "--quiet", "--done", stdin=b"".join(stream)))


def _resume(root: Path) -> None:
    if not _journal(root).exists():
        return
    old, new, removes = json.loads(_journal(root).read_text())
    for pattern in ("index.lock", "HEAD.lock", "refs/heads/**/*.lock"):
        for left_behind in git_dir(root).glob(pattern):
            left_behind.unlink(missing_ok=True)
    if root_head(root) == old:
        root_git(root, "update-ref", "HEAD", new)
    _finish(root, removes)


def _finish(root: Path, removes: Mapping[str, bool]) -> None:
    staged = {path: _stage(root) / str(number) for number, path in enumerate(removes)}
    # Removals go first: where case does not count, `Auth.md` may be replacing `auth.md`.
    for path in sorted(removes, key=removes.__getitem__, reverse=True):
        (_remove if removes[path] else _place)(root, path, staged[path])
    try:
        if removes:
            paths = "\0".join(removes).encode()
            root_git(
                root, "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=paths
            )
    except GitError:
        return  # the save has landed; the journal stays so that the next command mends the index
    _journal(root).unlink()
    _clear_stage(root)


def _remove(root: Path, path: str, staged: Path) -> None:
    """A file that was edited meanwhile stays."""
    old = staged.with_suffix(".old")
    if old.exists():
        refuse_symlinks(root, path)
        if _read(root / path) == old.read_bytes():
            (root / path).unlink()
        old.unlink()
    _prune(root, path)


def _place(root: Path, path: str, staged: Path) -> None:
    target, new = root / path, staged.with_suffix(".new")
    if not new.exists():
        return
    refuse_symlinks(root, path)
    seen, current = _read(staged.with_suffix(".old")), _read(target)
    if current is not None and current != seen and is_markdown(path):
        from repo_notes.notes.merge.whole_note import (
            merge_note,  # the note was edited by hand meanwhile
        )

        texts = (text.decode(errors="surrogateescape") for text in (current, new.read_bytes()))
        base = (seen or b"").decode(errors="surrogateescape")
        merged = merge_note(path.partition("/")[2], base, *texts).text
        staged.write_bytes(merged.encode(errors="surrogateescape"))
        staged.replace(new)
    target.parent.mkdir(parents=True, exist_ok=True)
    new.replace(target)


def _prune(root: Path, path: str) -> None:
    """Remove the folders above `path` that are now empty."""
    with suppress(OSError):
        for folder in list(Path(path).parents)[:-1]:
            (root / folder).rmdir()


def _clear_stage(root: Path) -> None:
    _stage(root).mkdir(exist_ok=True)
    for file in _stage(root).iterdir():
        file.unlink()


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _own_dir(root: Path) -> Path:
    return git_dir(root) / "repo-notes"


def _stage(root: Path) -> Path:
    return _own_dir(root) / "stage"


def _journal(root: Path) -> Path:
    return _own_dir(root) / "journal"
