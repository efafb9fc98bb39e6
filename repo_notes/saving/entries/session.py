"""The `session` part of a change set: a log of one working session."""

from __future__ import annotations

from datetime import date, datetime, timezone
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes import sessions
from repo_notes.notes.editing import one_line
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.names import first_free, slug
from repo_notes.notes.remarks import visible_text
from repo_notes.saving.edits import Edits


def apply_session(edits: Edits, entry: dict[str, Any], branch: str | None) -> list[str]:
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
