"""Where Python starts when the plugin's shell scripts run it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from repo_notes.errors import NotesError, explain
from repo_notes.launcher.packages import Packages
from repo_notes.store.own_files import LAUNCHER_CACHE


def main(cache: str, *args: str) -> None:
    """Run the command line `args` for `bin/repo-notes`, and exit.

    The dependencies are installed first if need be, in `cache`, the plugin's cache folder.
    """
    packages = start(cache)
    try:
        packages.provide(args[0] if args else "")
    except (NotesError, OSError) as error:
        sys.exit(explain(error))
    from repo_notes.cli.main import main as run

    sys.argv = ["repo-notes", *args]
    run()


def start(cache: str) -> Packages:
    """Set up a process that one of the plugin's scripts started, for a command or a hook.

    `cache` is the plugin's cache folder. Its parent is put in the environment as the folder for all
    caches. Returns the object whose `provide` makes the dependencies importable.
    """
    os.environ[LAUNCHER_CACHE] = os.path.dirname(cache)
    return Packages(Path(cache))
