"""A home folder and a code folder of a benchmark's own, in which to run the command."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "repo_notes"]


class Scratch:
    def __init__(self, folder: Path, code: Path | None = None) -> None:
        self.home, self.code = folder / "home", code or folder / "code"
        self.home.mkdir(parents=True, exist_ok=True)
        self.code.mkdir(exist_ok=True)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "PYTHONPATH": str(SOURCE)}

    def run(self, *args: str, stdin: str = "", check: bool = True) -> str:
        """What repo-notes prints."""
        done = subprocess.run(
            [*COMMAND, *args],
            cwd=self.code,
            env=self.env,
            input=stdin.encode(),
            capture_output=True,
        )
        if check and done.returncode:
            raise RuntimeError(done.stderr.decode())
        return done.stdout.decode()
