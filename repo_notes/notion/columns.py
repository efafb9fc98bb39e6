"""The columns of the two databases, and the front matter that each of them mirrors.

Here, "fields" are the values of a row as plain text, by the `key` of each column. "Properties"
are the same values in the form of Notion's API. A note outside these databases has neither.
"""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from repo_notes.notes import orders, sessions
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document
from repo_notes.notes.names import stem
from repo_notes.notes.parsing import parse_note
from repo_notes.notion.api import Refused
from repo_notes.notion.api_values import Json, plain_text, rich_text

# These two fields come from the note's path, so an edit to them in Notion is never pulled.
PATH_FIELD = "path"
DAY_FIELD = "day"


class Column(NamedTuple):
    """One column of a Notion database, and the value of a note that it shows."""

    name: str  # as Notion shows it
    key: str  # in the front matter, unless it is PATH_FIELD or DAY_FIELD
    type: str  # "date", "select" or "rich_text"
    options: tuple[str, ...] = ()  # of a select


# Both tables are by the folder whose notes the database holds.
DATABASE_TITLES = {"sessions": "Session logs", "orders": "Standing orders"}
_COLUMNS = {
    "sessions": (
        Column("Date", DAY_FIELD, "date"),
        Column("Status", "status", "select", ("open", "closed")),
        Column("Note", PATH_FIELD, "rich_text"),
    ),
    "orders": (
        Column("Status", "status", "select", orders.STATUSES),
        Column("Cadence", "cadence", "select", orders.CADENCES),
        Column("Last run", "last_run", "date"),
        Column("Next run", "next_run", "date"),
        Column("Note", PATH_FIELD, "rich_text"),
    ),
}


def database_schema(folder: str) -> Json:
    """The column definitions, in the API's form, for creating the database of `folder`.

    `folder` is "sessions" or "orders".
    """
    schema: Json = {"Name": {"title": {}}}
    for column in _COLUMNS[folder]:
        settings = {}
        if column.options:
            settings["options"] = [{"name": option} for option in column.options]
        schema[column.name] = {column.type: settings}
    return schema


def note_fields(folder: str, path: str, text: str) -> dict[str, str]:
    """The values that the database row of the note with this `path` and `text` should show.

    They are plain text by column key, such as `{"status": "open", ...}`. The result is empty unless
    `folder` is "sessions" or "orders", the two that have a database.
    """
    if folder not in _COLUMNS:
        return {}
    note = parse_note(path, text)
    values = {"status": "active", **note.fields}
    values[PATH_FIELD] = path
    values[DAY_FIELD] = stem(path)[: len("YYYY-MM-DD")]
    if folder == "sessions":
        values["status"] = "closed" if sessions.is_closed(note) else "open"

    fields = {}
    for column in _COLUMNS[folder]:
        fields[column.key] = _normalised(column, values.get(column.key, ""))
    return fields


def row_fields(folder: str, properties: Json) -> dict[str, str]:
    """The values that a database row shows now, as plain text by column key, such as "status".

    `properties` is the row's, as the API gives it. A column that was renamed, deleted or given
    another type is left out. The result is empty unless `folder` is "sessions" or "orders".
    """
    fields = {}
    for column in _COLUMNS.get(folder, ()):
        cell = properties.get(column.name, {})
        if column.type in cell:
            text = _cell_text(column, cell)
            fields[column.key] = _normalised(column, text) or text
    return fields


def row_properties(folder: str, fields: dict[str, str]) -> Json:
    """The `properties` value of an API request that sets these values in a database row.

    `fields` is plain text by column key, such as `{"status": "open"}`. The result is empty unless
    `folder` is "sessions" or "orders", the two that have a database.
    """
    properties = {}
    for column in _COLUMNS.get(folder, ()):
        if column.key in fields:
            properties[column.name] = _cell(column, fields[column.key])
    return properties


def with_edited_fields(
    document: Document, folder: str, before: dict[str, str], now: dict[str, str]
) -> Document:
    """The note, with each value that was edited in its Notion row set in its front matter.

    `before` and `now` are the row's values by front matter key, at the last push or pull and now.
    `folder` names the database, such as "orders". A new cadence or last run also sets `next_run`,
    unless that was edited too. Raises `Refused` for a value that a note cannot hold.
    """
    edited = {}
    for key, value in now.items():
        if value != before.get(key, "") and key not in (PATH_FIELD, DAY_FIELD):
            edited[key] = value
    _check_fields(folder, edited)

    is_rescheduled = "cadence" in edited or "last_run" in edited
    if is_rescheduled and "next_run" not in edited:
        last_run = read_date(now.get("last_run", ""))
        next_run = orders.next_run(now.get("cadence"), last_run, date.today())
        edited["next_run"] = str(next_run or "")
    return document.with_fields(edited)


def _check_fields(folder: str, fields: dict[str, str]) -> None:
    """Raise `Refused` for a value that a note cannot hold, such as an option added in Notion.

    `fields` holds a row's values by column key, and `folder` names its database, such as "orders".
    """
    for column in _COLUMNS.get(folder, ()):
        value = fields.get(column.key)
        if value and not _normalised(column, value):
            choices = ", ".join(column.options) or "the calendar's days"
            raise Refused(f"its {column.name} must be one of {choices}.", "Change it in Notion.")


def _cell_text(column: Column, cell: Json) -> str:
    """The plain text of `cell`, which is the API's JSON for a row's value; empty if it is unset."""
    value = cell[column.type]
    if not value:
        return ""
    if column.type == "rich_text":
        return plain_text(value)
    text: str = value["name"] if column.type == "select" else value["start"]
    return text


def _cell(column: Column, text: str) -> Json:
    """The JSON that sets a row's value in this column to `text`. An empty text clears it."""
    if column.type == "rich_text":
        return {"rich_text": rich_text(text)}
    if not text:
        return {column.type: None}
    if column.type == "select":
        return {"select": {"name": text}}
    return {"date": {"start": text}}


def _normalised(column: Column, text: str) -> str:
    """`text` as front matter writes it; empty if it is not a valid value for the column."""
    if column.type == "date":
        return str(read_date(text) or "")
    if column.key == "cadence":
        return orders.read_cadence(text) or ""
    if column.options:
        return text.lower() if text.lower() in column.options else ""
    return text
