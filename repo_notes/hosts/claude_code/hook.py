"""Where Python starts for one of Claude Code's events. `hooks/run` has picked out its fields."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from repo_notes.hosts.claude_code.events import Event, Reply, parse_event
from repo_notes.hosts.session import Session
from repo_notes.launcher.entry import start
from repo_notes.launcher.packages import Packages


def main(cache: str, mode: str, session_folder: str) -> None:
    """Read an event's fields from stdin, print the JSON reply if there is one, and exit.

    `cache` is the plugin's cache folder, and `session_folder` holds this session's state. `mode`
    says which hook this is: "skill", "stop", "before-draft" or "after-draft".
    """
    packages = start(cache)
    event = parse_event(sys.stdin.read())
    reply = _reply(mode, event, Session(Path(session_folder)), packages)
    if reply:
        print(json.dumps(reply), flush=True)
    os._exit(0)  # every file is closed, and the user should not wait for modules to be freed


def _reply(mode: str, event: Event, session: Session, packages: Packages) -> Reply | None:
    """Handle the event, and return the JSON reply for Claude Code; None if there is none.

    `mode` is "skill", "stop", "before-draft" or "after-draft". Each imports only what it needs,
    because start-up is most of a hook's time.
    """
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
