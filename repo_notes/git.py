"""Every git call, shielded from the caller's environment and git settings."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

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
    """Git exited with a failure. `stderr` holds what it said."""

    def __init__(self, cause: str, fix: str, stderr: str = "") -> None:
        super().__init__(cause, fix)
        self.stderr = stderr


class GitTimeout(GitError):
    """Git ran past the time that the caller allowed."""


class GitObject(NamedTuple):
    """An object read from a git repo: its type and its raw content."""

    kind: str  # blob, tree, commit or tag
    content: bytes


def git_bytes(
    cwd: Path,
    *args: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    timeout: float | None = None,
    network: bool = False,
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Run git with `args` in the folder `cwd`, and return its standard output.

    An exit status outside `ok` raises `GitError`, and running past `timeout` seconds raises
    `GitTimeout`. Git can reach a remote only if `network` is true. `env` adds environment
    variables.
    """
    with _start(cwd, args, network, env or {}) as process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise GitTimeout(f"git gave no answer in {cwd} in time.", "Try again.") from None
        finally:
            process.kill()  # if it still runs
    if process.returncode not in ok:
        stderr = errors.decode(errors="replace").strip()
        raise GitError(f"git failed in {cwd}:\n{stderr}", "Fix that, then try again.", stderr)
    return output


def _start(
    cwd: Path, args: tuple[str, ...], network: bool, env: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    """Start git in `cwd` with its three streams piped. Raises `NotesError` if git is missing.

    Hooks, prompts and inherited variables such as `GIT_DIR` are turned off, and `env` adds
    variables. Git can reach a remote only if `network` is true.
    """
    environment = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    if not network:
        environment["GIT_ALLOW_PROTOCOL"] = ""  # a partial clone would fetch missing blobs
    try:
        return subprocess.Popen(
            ["git", "-C", str(cwd), *config_options(_SETTINGS), *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**environment, **_ENVIRONMENT, **env},
            start_new_session=network,  # with no terminal, ssh cannot wait for a password
        )
    except FileNotFoundError:
        raise NotesError("git is not on PATH.", "Install git, then try again.") from None


def git(cwd: Path, *args: str, ok: tuple[int, ...] = (0,), timeout: float | None = None) -> str:
    """Run git with `args` in `cwd`, and return its standard output without the final newline.

    An exit status outside `ok` raises `GitError`, and running past `timeout` seconds raises
    `GitTimeout`. Git cannot reach a remote.
    """
    return as_text(git_bytes(cwd, *args, ok=ok, timeout=timeout))


def config_options(settings: Iterable[str]) -> list[str]:
    """Git's arguments to apply `name=value` settings to one call: `a=b` gives `-c`, `a=b`."""
    options = []
    for setting in settings:
        options += ["-c", setting]
    return options


def as_text(output: bytes) -> str:
    """Git's output as text, without the final newline."""
    return output.decode(errors="replace").removesuffix("\n")


def split_z(output: str) -> list[str]:
    """Split the output of a git command run with `-z` at each NUL, leaving out empty pieces."""
    return [entry for entry in output.split("\0") if entry]


def read_objects(run_git: Callable[..., bytes], names: Sequence[str]) -> list[GitObject | None]:
    """Read many git objects with one call. Each of `names` is an object id or `commit:path`.

    `run_git(*args, stdin=...)` must run git in the repo and return its output, as
    `partial(git_bytes, repo)` does. The result is in the order of `names`, with None for each one
    that the repo lacks or that holds a newline.
    """
    # Git takes one name a line, so a name that holds a newline cannot be asked for.
    asked = [name for name in names if "\n" not in name]
    found: dict[str, GitObject] = {}
    if asked:
        request = "".join(f"{name}\n" for name in asked).encode(errors="surrogateescape")
        reply = io.BytesIO(run_git("cat-file", "--batch", stdin=request))
        for name in asked:
            header = reply.readline().split()  # id, kind and size, or the name and "missing"
            if header[-1].isdigit():
                found[name] = GitObject(header[1].decode(), reply.read(int(header[-1])))
                reply.readline()  # the newline after the content
    return [found.get(name) for name in names]
