"""The hooks around a draft. The model saves by writing the draft file that its brief named."""

from __future__ import annotations

from repo_notes.cli.error_report import error_text
from repo_notes.errors import NotesError
from repo_notes.hosts.claude_code.events import Event, Reply
from repo_notes.hosts.session import SAVED, Session
from repo_notes.launcher.packages import Packages

_MAX_REPORT_CHARS = 9_500  # Claude Code puts a longer `additionalContext` in a file instead


def before_draft(event: Event, session: Session) -> Reply | None:
    """The reply that lets the model read or write a draft with no permission prompt.

    It is None, which leaves the decision to Claude Code, in plan mode and for any file but a draft
    that `session` has granted, as it does when the user's own command asked for one.
    """
    if not event.file or event.planning or not session.has_granted(event.file):
        return None
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def after_draft(event: Event, session: Session, packages: Packages) -> Reply | None:
    """Save the draft that the model just wrote, and return a reply with the report or refusal.

    The result is None if the event's file is not a draft.
    """
    try:
        report = _save(event, session, packages)
    except (NotesError, OSError) as error:
        report = f"repo-notes saved nothing.\n{error_text(error)}"
    if report is None:
        return None
    if len(report) > _MAX_REPORT_CHARS:
        half = _MAX_REPORT_CHARS // 2  # the end is kept too, since the next step comes last
        report = f"{report[:half]}\n[Some lines are left out here.]\n{report[-half:]}"
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": report}}


def _save(event: Event, session: Session, packages: Packages) -> str | None:
    """Save the draft at `event.file`, and return the report; None if it is only named like one.

    If the save covers the work in this session's repo, `session` records that, for the reminder.
    """
    packages.provide()
    from repo_notes.cli.save_report import save_text
    from repo_notes.saving.drafts import apply_draft
    from repo_notes.store.drafts import is_draft
    from repo_notes.store.locate import tracked_repo

    if not event.file or not is_draft(event.file):
        return None
    repo = tracked_repo(event.cwd)
    result = apply_draft(event.file)
    session.revoke(event.file)
    if repo and result.folder == repo.folder and result.covers_work:
        session.mark(SAVED)
    return save_text(result)
