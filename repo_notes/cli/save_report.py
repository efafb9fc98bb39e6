"""What a save did, as text."""

from __future__ import annotations

from repo_notes.notes.control_characters import without_controls
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.outline import split_lines
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.saving.outcome import MOVED, FileChange, SavedCommit, SaveResult

_MAX_FILES_LISTED = 30


def save_text(result: SaveResult) -> str:
    """The whole report of a save, which says so when there was nothing to commit."""
    nothing = [] if result.commits else ["Nothing to save."]
    return "\n".join([*nothing, *save_lines(result)])


def save_lines(result: SaveResult) -> list[str]:
    """The lines of a save's report: each commit with its files, then the sentences for the user.

    Secrets are masked. The list is empty when there is nothing to tell.
    """
    lines = []
    for commit in result.commits:
        lines.append(commit_heading(result, commit))
        lines += [_file_line(change) for change in commit.files[:_MAX_FILES_LISTED]]
        if len(commit.files) > _MAX_FILES_LISTED:
            lines.append(f"  and {len(commit.files) - _MAX_FILES_LISTED:,} more")
    lines += result.notices
    return split_lines(mask_secrets(without_controls("\n".join(lines))))


def commit_heading(result: SaveResult, commit: SavedCommit) -> str:
    """The line that reports one commit, such as "Saved to app (1a2b3c4): Update summary.md"."""
    if commit.id is None:
        return f"Would save to {result.folder.name} (dry run): {commit.subject}"
    return f"Saved to {result.folder.name} ({commit.id[:7]}): {commit.subject}"


def _file_line(change: FileChange) -> str:
    prefix = f"{PERSONAL}/" if change.folder == PERSONAL else ""
    if change.action == MOVED:
        return f"  {change.action:8} {prefix}{change.moved_from} -> {change.path}"
    return f"  {change.action:8} {prefix}{change.path}"
