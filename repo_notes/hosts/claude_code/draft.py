"""The model saves by writing the draft that its brief named."""

from __future__ import annotations

from repo_notes.errors import NotesError, explain
from repo_notes.hosts.session import Event, Json, Session
from repo_notes.launcher.packages import Packages

CONTEXT_CHARS = 9_500  # the host puts a longer `additionalContext` in a file instead


def before_draft(event: Event, session: Session) -> Json | None:
    if not event.file or event.planning or not session.has_granted(event.file):
        return None
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def after_draft(event: Event, session: Session, packages: Packages) -> Json | None:
    try:
        report = _apply(event, session, packages)
    except (NotesError, OSError) as error:
        report = f"repo-notes saved nothing.\n{explain(error)}"
    if report is None:
        return None
    if len(report) > CONTEXT_CHARS:
        half = CONTEXT_CHARS // 2  # the next step comes last
        report = f"{report[:half]}\n[Some lines are left out here.]\n{report[-half:]}"
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": report}}


def _apply(event: Event, session: Session, packages: Packages) -> str | None:
    packages.provide()
    from repo_notes.saving.drafts import apply_draft
    from repo_notes.store.drafts import is_draft
    from repo_notes.store.locate import tracked_repo
    from repo_notes.store.transaction import last_saved

    if not event.file or not is_draft(event.file):
        return None
    repo = tracked_repo(event.cwd)
    before = repo and last_saved(repo.root, repo.name)
    report = apply_draft(event.file)
    session.revoke(event.file)
    # Not every draft records the work: a remembered preference leaves it unsaved.
    if repo and last_saved(repo.root, repo.name) != before:
        session.mark("saved")
    return report
