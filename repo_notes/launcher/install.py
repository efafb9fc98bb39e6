"""Installing the packages of a lock file into a folder, with pip or uv, whichever is here."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from repo_notes.errors import NotesError
from repo_notes.store.own_files import private_dir

_PIP = ["-m", "pip", "install", "--no-user", "--no-input", "--retries=1", "--timeout=20"]
_LOCKED = ["--quiet", "--require-hashes", "--no-deps", "--only-binary=:all:"]
_ENVIRONMENT = {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
_NO_INSTALLER = "this Python has neither pip nor venv, and uv is not on PATH"


def install(lock: Path, folder: Path, retry: list[str]) -> None:
    """Install the packages that the requirements file `lock` pins into `folder`.

    `folder` appears only once it is complete, so a kill or a parallel install does no harm. If no
    installer succeeds, raises `NotesError`, which suggests running the command line `retry`.
    """
    if sys.stderr.isatty():
        sys.stderr.write("Installing repo-notes' dependencies, once...\n")
    causes = []
    with tempfile.TemporaryDirectory(prefix=".new-", dir=private_dir(folder.parent)) as name:
        scratch = Path(name)
        for attempt, installer in enumerate(_installers(scratch)):
            staged = scratch / str(attempt)
            done = _run([*installer, *_LOCKED, "--target", str(staged), "-r", str(lock)], scratch)
            if done.returncode == 0:
                _publish(staged, folder)
                return
            causes.append(done.stderr.strip())
    raise NotesError(
        "The launcher could not install the dependencies, which it downloads once:\n"
        f"{_excerpt(causes[0] if causes else _NO_INSTALLER)}",
        "With a network connection, and pip or uv, run this in a terminal:\n"
        f"  {shlex.join(filter(None, retry))}",
    )


def _installers(scratch: Path) -> Iterator[list[str]]:
    """Yield the first words of each `pip install` or `uv` command to try, the likeliest first.

    If this Python has no pip, the last resort is a venv, made in the temporary folder `scratch`.
    """
    has_pip = _run([sys.executable, "-c", "import pip"], scratch).returncode == 0
    if has_pip:
        yield [sys.executable, *_PIP]
    if uv := shutil.which("uv"):
        yield [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode"]
    if not has_pip and _run([sys.executable, "-m", "venv", "venv"], scratch).returncode == 0:
        yield [str(scratch / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"), *_PIP]


def _run(command: list[str], scratch: Path) -> subprocess.CompletedProcess[str]:
    """Run `command` with its output captured. It does not raise for a failing exit status.

    It runs in the temporary folder `scratch` and without PYTHONPATH, away from the modules and
    settings in the user's folder.
    """
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return subprocess.run(
        command,
        cwd=scratch,
        env={**inherited, **_ENVIRONMENT},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )


def _publish(staged: Path, folder: Path) -> None:
    """Rename the finished install `staged` to `folder`, unless a parallel one got there first."""
    try:
        staged.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise


def _excerpt(output: str) -> str:
    """The last six lines of an installer's error output, indented and cut in length.

    pip names a network failure just before it gives up.
    """
    return "\n".join(f"  {line[:400]}" for line in output.splitlines()[-6:])
