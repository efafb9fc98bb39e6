"""Every git call, shielded from the caller's environment and git settings."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from repo_notes.errors import NotesError

# Git hooks and some shells export these, and they would aim a call at another repo.
_INHERITED = frozenset(
    f"GIT_{name}"
    for name in (
        "DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "NAMESPACE", "PREFIX",
        "ALTERNATE_OBJECT_DIRECTORIES", "SHALLOW_FILE", "GRAFT_FILE", "QUARANTINE_PATH",
        "EXTERNAL_DIFF", "DIFF_OPTS", "GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS",
    )
)  # fmt: skip
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # or `status` rewrites the index
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_SETTINGS = (
    "color.ui=false",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "log.follow=false",
    "log.showSignature=false",
)


class GitError(NotesError):
    """Git exited with a failure."""

    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


class GitTimeout(GitError):
    """Git ran past the time that the caller allowed."""


_started: dict[tuple[Path, tuple[str, ...]], subprocess.Popen[bytes]] = {}


def start_git(cwd: Path, *args: str) -> None:
    """Begin a call whose answer `git` is about to be asked for, so that it runs meanwhile."""
    _started[cwd, args] = _spawn(cwd, args, network=False, env={})


def git_bytes(
    cwd: Path,
    *args: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    timeout: float | None = None,
    network: bool = False,
    env: Mapping[str, str] | None = None,
) -> bytes:
    """What git prints. An exit status outside `ok` raises `GitError`."""
    with _started.pop((cwd, args), None) or _spawn(cwd, args, network, env or {}) as process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise GitTimeout(f"git gave no answer in {cwd} in time. Try again.") from None
        finally:
            process.kill()  # if it still runs
    if process.returncode not in ok:
        stderr = errors.decode(errors="replace").strip()
        raise GitError(f"git failed in {cwd}:\n{stderr}\nMend that, then try again.", stderr)
    return output


def _spawn(
    cwd: Path, args: tuple[str, ...], network: bool, env: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    environment = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    if not network:
        environment["GIT_ALLOW_PROTOCOL"] = ""  # a partial clone would fetch missing blobs
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            ["git", "-C", str(cwd), *settings, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**environment, **_ENVIRONMENT, **env},
            start_new_session=network,  # with no terminal, ssh cannot wait for a password
        )
    except FileNotFoundError:
        raise NotesError("git is not on PATH. Install git, then try again.") from None


def git(cwd: Path, *args: str, ok: tuple[int, ...] = (0,), timeout: float | None = None) -> str:
    """What git prints, as text without the final newline."""
    return as_text(git_bytes(cwd, *args, ok=ok, timeout=timeout))


def as_text(output: bytes) -> str:
    return output.decode(errors="replace").removesuffix("\n")


def split_z(output: str) -> list[str]:
    """The entries of output that was asked for with `-z`."""
    return [entry for entry in output.split("\0") if entry]
