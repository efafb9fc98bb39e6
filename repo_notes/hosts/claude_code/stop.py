"""After a reply: remind the user of unsaved work, or ask for a session log. Each once a session."""

from __future__ import annotations

from contextlib import suppress

from repo_notes.errors import NotesError
from repo_notes.hosts.claude_code.events import Event, Reply, parse_event
from repo_notes.hosts.reminder import ToolCall, repo_with_unsaved_work
from repo_notes.hosts.session import LOG_ASKED, QUIET, Session
from repo_notes.launcher.packages import Packages
from repo_notes.store.config import read_config
from repo_notes.store.locate import tracked_repo

_LOG_AFTER_REPLIES = 3


def on_stop(event: Event, session: Session, packages: Packages) -> Reply | None:
    """The hook's reply once the model has finished a turn; None if nothing is due, or on error.

    It asks the model for a session log, or else reminds the user of unsaved work. Each happens at
    most once a session.
    """
    # Nobody asked for this, so a broken set-up is left for the next command to report.
    with suppress(NotesError, OSError):
        session.forget_old_sessions()
        config = read_config()
        if config.auto_log and _log_is_due(event, session):
            return _ask_for_log(event, session, packages)
        if not config.reminder:
            session.mark(QUIET)
        if not session.marked_at(QUIET):
            return _reminder(session)
    return None


def _reminder(session: Session) -> Reply | None:
    """The reply that reminds the user to save; None if there is no unsaved work.

    It uses up the tool calls that `session` has recorded, and after one reminder turns them off.
    """
    calls = []
    for text, ended in session.take_tool_records():
        event = parse_event(text)
        calls.append(ToolCall(event.cwd, event.file, ended, event.seconds, event.in_background))
    repo = repo_with_unsaved_work(calls, session)
    if repo is None:
        return None
    session.mark(QUIET)
    line = f"repo-notes: unsaved session work in {repo.name}. /repo-notes save to keep it."
    return {"systemMessage": line}


def _log_is_due(event: Event, session: Session) -> bool:
    if event.follows_block or event.planning or session.marked_at(LOG_ASKED):
        return False
    return session.reply_count() >= _LOG_AFTER_REPLIES and tracked_repo(event.cwd) is not None


def _ask_for_log(event: Event, session: Session, packages: Packages) -> Reply:
    """The reply that keeps the model going, with a brief for writing a session log."""
    session.mark(LOG_ASKED)  # first, so that no failure below can bring a second request
    packages.provide()
    from repo_notes.briefs.brief import brief

    text, draft = brief(event.cwd, "log", "")
    session.grant(draft)
    return {"decision": "block", "reason": text}
