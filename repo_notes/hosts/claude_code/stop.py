"""After a reply: remind of unsaved work, or ask for a session log. Each once a session."""

from __future__ import annotations

from contextlib import suppress

from repo_notes.errors import NotesError
from repo_notes.hosts.session import Call, Event, Json, Session
from repo_notes.hosts.unsaved import has_unsaved_work
from repo_notes.launcher.packages import Packages
from repo_notes.store.config import read_config
from repo_notes.store.locate import Repo, tracked_repo

LOG_AFTER_REPLIES = 3


def on_stop(event: Event, session: Session, packages: Packages) -> Json | None:
    """Nobody asked for this, so a broken set-up is left for the next command to report."""
    with suppress(NotesError, OSError):
        session.forget_old_sessions()
        config = read_config()
        if config.auto_log and _log_is_due(event, session):
            return _ask_for_log(event, session, packages)
        if not config.reminder:
            session.mark("quiet")
        if not session.marked_at("quiet"):
            return _reminder(session)
    return None


def _reminder(session: Session) -> Json | None:
    calls = session.take_calls()
    for repo in _repos_worked_in(calls):
        if has_unsaved_work(repo, calls, session):
            session.mark("quiet")
            line = f"repo-notes: unsaved session work in {repo.name}. /repo-notes save to keep it."
            return {"systemMessage": line}
    return None


def _repos_worked_in(calls: list[Call]) -> list[Repo]:
    """The working folder follows the model's `cd`, and a subagent may have its own worktree."""
    repos = {}
    for folder in {call.event.cwd for call in calls}:
        with suppress(NotesError):  # such as a folder that has since been removed
            if repo := tracked_repo(folder):
                repos[repo.checkout.top] = repo
    return list(repos.values())


def _log_is_due(event: Event, session: Session) -> bool:
    if event.follows_block or event.planning or session.marked_at("log-asked"):
        return False
    return session.replies() >= LOG_AFTER_REPLIES and tracked_repo(event.cwd) is not None


def _ask_for_log(event: Event, session: Session, packages: Packages) -> Json:
    session.mark("log-asked")  # first, so that no failure below can bring a second request
    packages.provide()
    from repo_notes.briefs.brief import brief

    text, draft = brief(event.cwd, "log", "")
    session.grant(draft)
    return {"decision": "block", "reason": text}
