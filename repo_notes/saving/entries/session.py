"""The `session` part of a change set: a log of one working session, and closing older ones."""

from __future__ import annotations

from datetime import date, datetime, timezone
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes import sessions
from repo_notes.notes.editing import one_line
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.names import first_free, slug, stem
from repo_notes.notes.paths import find_by_name
from repo_notes.notes.remarks import visible_text
from repo_notes.notes.wording import first_few
from repo_notes.saving.closing_logs import close_log
from repo_notes.saving.edits import Edits


def apply_session(edits: Edits, entry: dict[str, Any], branch: str | None) -> list[str]:
    """Close the logs that a `session` entry names, and write its new log, if it has a topic.

    `branch` is the code's feature branch, if any. Returns sentences for the user.
    """
    for name in entry.get("close", ()):
        close_log(edits, _log_named(edits, name.strip()))
    return _write_log(edits, entry, branch) if "topic" in entry else []


def _log_named(edits: Edits, name: str) -> str:
    """The path of the one log that `name` means: its path, its file's name or its topic."""
    logs = [path for path in edits.paths() if is_kind(path, "session")]
    found = list(find_by_name(logs, name))
    found = found or [path for path in logs if stem(path)[len("YYYY-MM-DD-") :] == slug(name)]
    if len(found) > 1:
        raise NotesError(f'"{name}" matches {first_few(found)}.', "Name one by its path.")
    if not found:
        fix = f"The latest are: {first_few(reversed(logs))}" if logs else "There is none yet."
        raise NotesError(f'no log to close is named "{name}".', fix)
    return found[0]


def _write_log(edits: Edits, entry: dict[str, Any], branch: str | None) -> list[str]:
    """Write a `session` entry to `edits` as a new log, `sessions/<date>-<topic>.md`.

    `branch` is the code's feature branch, if any, which the log records. If today's log on that
    topic already says the same, it only returns a sentence that says so. Otherwise the list is
    empty.
    """
    if len(entry.get("decisions", ())) > sessions.MAX_DECISIONS:
        raise NotesError(
            f"a log holds at most {sessions.MAX_DECISIONS} decisions.",
            "Keep the main ones, and put the rest in the workstream.",
        )
    topic = one_line(entry["topic"])
    body = _log_body(topic, entry)
    name = f"sessions/{date.today()}-{slug(visible_text(topic)) or 'session'}"
    logged = edits.document(edits.spelling(f"{name}.md")).body
    if visible_body(logged) == visible_body(body):
        return [f"Already logged: {name}.md"]

    path = edits.spelling(first_free(name, edits.exists, ".md"))
    fields = {
        "logged": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
        "status": "open" if entry.get("next") or entry.get("open") else "closed",
        "branches": [branch] if branch else [],
    }
    edits.revise(path, edits.document(path).with_fields(fields)._replace(body=body))
    return []


def _log_body(topic: str, entry: dict[str, Any]) -> str:
    paragraphs = [f"# {topic}"]
    if summary := entry.get("summary", "").strip():
        paragraphs.append(summary)
    for key, heading in sessions.HEADINGS.items():
        bullets = [f"- {one_line(item)}" for item in entry.get(key, ())]
        if bullets:
            paragraphs.append("\n".join([f"## {heading}", *bullets]))
    return "\n\n".join(paragraphs) + "\n"
