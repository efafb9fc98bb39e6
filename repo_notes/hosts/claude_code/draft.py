"""The hooks around a draft. The model saves by writing the draft file that its brief named."""

from __future__ import annotations

from repo_notes.errors import NotesError, explain
from repo_notes.hosts.claude_code.events import Event, Reply
from repo_notes.hosts.session import SAVED, Session
from repo_notes.launcher.packages import Packages

_MAX_REPORT_CHARS = 9_500  # Claude Code puts a longer `additionalContext` in a file instead


def before_draft(event: Event, session: Session) -> Reply | None:
    """Spare the user a permission prompt for a draft that their own command asked for."""
    if not event.file or event.planning or not session.has_granted(event.file):
        return None
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def after_draft(event: Event, session: Session, packages: Packages) -> Reply | None:
    """Save the draft that was just written, and hand the model the report or the refusal."""
    try:
        report = _save(event, session, packages)
    except (NotesError, OSError) as error:
        report = f"repo-notes saved nothing.\n{explain(error)}"
    if report is None:
        return None
    if len(report) > _MAX_REPORT_CHARS:
        half = _MAX_REPORT_CHARS // 2  # the end is kept too, since the next step comes last
        report = f"{report[:half]}\n[Some lines are left out here.]\n{report[-half:]}"
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": report}}


def _save(event: Event, session: Session, packages: Packages) -> str | None:
    """The report; None for a file that is only named like a draft."""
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
