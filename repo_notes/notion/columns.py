"""The two databases: which column mirrors which key of the front matter."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from repo_notes.notes import orders, sessions
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document
from repo_notes.notes.names import stem
from repo_notes.notes.note import parse_note
from repo_notes.notion.api import Json, Refused, plain_text, rich_text

PATH, DAY = "path", "day"  # these come from the note's name, so they only ever go out


class Column(NamedTuple):
    name: str
    key: str
    type: str
    options: tuple[str, ...] = ()


_NOTE = Column("Note", PATH, "rich_text")
DATABASES = {"sessions": "Session logs", "orders": "Standing orders"}
COLUMNS = {
    "sessions": (
        Column("Date", DAY, "date"),
        Column("Status", "status", "select", ("open", "closed")),
        _NOTE,
    ),
    "orders": (
        Column("Status", "status", "select", orders.STATUSES),
        Column("Cadence", "cadence", "select", orders.CADENCES),
        Column("Last run", "last_run", "date"),
        Column("Next run", "next_run", "date"),
        _NOTE,
    ),
}


def schema(shelf: str) -> Json:
    def settings(column: Column) -> Json:
        return {"options": [{"name": name} for name in column.options]} if column.options else {}

    return {"Name": {"title": {}}, **{c.name: {c.type: settings(c)} for c in COLUMNS[shelf]}}


def note_fields(shelf: str, path: str, text: str) -> dict[str, str]:
    """What the note's row should show."""
    if shelf not in COLUMNS:
        return {}
    note = parse_note(path, text)
    fields = {"status": "active", **note.fields, PATH: path, DAY: stem(path)[:10]}
    if shelf == "sessions":
        fields["status"] = "closed" if sessions.is_closed(note) else "open"
    return {column.key: _valid(column, fields.get(column.key, "")) for column in COLUMNS[shelf]}


def row_fields(shelf: str, properties: Json) -> dict[str, str]:
    """A column that was renamed, deleted or given another type is left out."""
    fields = {}
    for column in COLUMNS.get(shelf, ()):
        if column.type in properties.get(column.name, {}):
            value = properties[column.name][column.type]
            if column.type == "rich_text":
                text = plain_text(value)
            else:
                text = value["name" if column.options else "start"] if value else ""
            fields[column.key] = _valid(column, text) or text
    return fields


def row_properties(shelf: str, fields: dict[str, str]) -> Json:
    def value(column: Column, text: str) -> object:
        if column.type == "rich_text":
            return rich_text(text)
        return {"name" if column.options else "start": text} if text else None

    columns = (column for column in COLUMNS.get(shelf, ()) if column.key in fields)
    return {column.name: {column.type: value(column, fields[column.key])} for column in columns}


def with_edited_fields(
    document: Document, shelf: str, before: dict[str, str], now: dict[str, str]
) -> Document:
    edited = {k: v for k, v in now.items() if v != before.get(k, "") and k not in (PATH, DAY)}
    for column in COLUMNS.get(shelf, ()):
        if edited.get(column.key) and not _valid(column, edited[column.key]):
            choices = ", ".join(column.options) or "the calendar's days"
            raise Refused(f"its {column.name} must be one of {choices}. Change it in Notion.")
    if edited.keys() & {"cadence", "last_run"} and "next_run" not in edited:
        due = orders.next_run(now.get("cadence"), read_date(now.get("last_run", "")), date.today())
        edited["next_run"] = str(due or "")
    return document.with_fields(edited)


def _valid(column: Column, text: str) -> str:
    """`text` as the engine spells it, or nothing where this column cannot hold it."""
    if column.type == "date":
        return str(read_date(text) or "")
    if column.key == "cadence":
        return orders.read_cadence(text) or ""
    if column.options:
        return text.lower() if text.lower() in column.options else ""
    return text
