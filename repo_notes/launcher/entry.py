"""What the plugin's shell scripts start: a command, or the decision on one event."""

from __future__ import annotations

import gc
import json
import os
import sys
from pathlib import Path

from repo_notes.errors import NotesError, explain
from repo_notes.hosts.session import Event, Json, Session, parse_event
from repo_notes.launcher.packages import Packages
from repo_notes.store.own_files import LAUNCHER_CACHE


def main(cache: str, mode: str, *args: str) -> None:
    gc.set_threshold(100_000)  # or it searches the imports for garbage again and again
    os.environ[LAUNCHER_CACHE] = os.path.dirname(cache)
    packages = Packages(Path(cache))
    if mode == "shell":
        _run_command(packages, list(args))
        return
    reply = _reply(mode, parse_event(sys.stdin.read()), Session(Path(args[0])), packages)
    if reply:
        print(json.dumps(reply), flush=True)
    os._exit(0)  # every file is closed, and the user should not wait for modules to be freed


def _run_command(packages: Packages, args: list[str]) -> None:
    try:
        packages.provide(*args[:1])
    except (NotesError, OSError) as error:
        sys.exit(explain(error))
    from repo_notes.__main__ import main as run

    sys.argv = ["repo-notes", *args]
    run()


def _reply(mode: str, event: Event, session: Session, packages: Packages) -> Json | None:
    """Each event imports only what it needs, because start-up is most of its time."""
    if mode == "skill":
        from repo_notes.hosts.claude_code.skill import on_skill

        return on_skill(event, session, packages)
    if mode == "stop":
        from repo_notes.hosts.claude_code.stop import on_stop

        return on_stop(event, session, packages)
    from repo_notes.hosts.claude_code.draft import after_draft, before_draft

    if mode == "before-draft":
        return before_draft(event, session)
    return after_draft(event, session, packages)
