"""Reading a change set's YAML, refusing every form in which YAML would drop text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ruamel.yaml import events

from repo_notes.errors import NotesError
from repo_notes.notes.names import fold
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.notes.yamltext import YamlError, yaml_events, yaml_value
from repo_notes.saving.checks import SECRET_FIX
from repo_notes.store.reader import MAX_NOTE_BYTES

MAX_CHANGE_SET_BYTES = 8 * 1024 * 1024
FIX = "Put the text in a | block or in quotes."
_JSON_WORD = re.compile(r"true|false|null|-?\d+(\.\d+)?|", re.I)


def read_yaml(data: bytes) -> tuple[Any, list[str]]:
    """The value, with secrets masked so that no later message can show one, and the problems."""
    if len(data) > MAX_CHANGE_SET_BYTES:
        raise NotesError("The change set is over the limit of 8 MiB. Split it into several saves.")
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise NotesError("The change set is not UTF-8. Save it as UTF-8.") from None
    if len(data) > MAX_NOTE_BYTES and max(_note_sizes(text), default=0) > MAX_NOTE_BYTES:
        raise NotesError("A text in the change set is over the limit of 2 MiB a note. Split it.")
    text += "" if text.endswith("\n") else "\n"
    try:
        stream = list(yaml_events(text))
    except YamlError as error:
        raise NotesError(
            f"The change set is not valid YAML, so nothing was saved: {mask_secrets(str(error))}.\n"
            "Use plain spaces, not tabs or no-break spaces; put prose in | blocks; and leave "
            "out any ``` fence around it."
        ) from None
    problems = [f"line {line + 1}: {problem}" for line, problem in _problems(text, stream)]
    return yaml_value(iter(stream)), list(dict.fromkeys(problems))


def _note_sizes(text: str) -> Iterator[int]:
    """The sizes of the note texts, found without the parser, which takes a second a megabyte."""
    end = 0
    for key in re.finditer(r"""\b(?:write|append|new)["']?[ \t]*:[ \t]*""", text, re.I):
        if key.start() < end:
            continue
        if text.startswith('"', key.end()):
            with suppress(ValueError):
                value, end = json.JSONDecoder(strict=False).raw_decode(text, key.end())
                yield len(value.encode(errors="replace"))
            continue
        column = key.start() - text.rfind("\n", 0, key.start()) - 1
        dedent = re.compile(rf"\n {{0,{column}}}\S").search(text, key.end())
        end = dedent.start() if dedent else len(text)
        value = text[key.end() : end]
        indent = re.search(r"\n +(?=\S)", value)
        yield len(value.replace(indent.group() if indent else "\n", "\n").encode()) - 2


class _Collection:
    def __init__(self, start: events.CollectionStartEvent) -> None:
        self.is_mapping = isinstance(start, events.MappingStartEvent)
        self.is_flow = bool(start.flow_style)
        self.column = start.start_mark.column
        self.count = 0
        self.keys: list[str] = []


def _problems(text: str, stream: list[events.Event]) -> Iterator[tuple[int, str]]:
    inside: list[_Collection] = []
    last: events.Event = stream[0]
    opened, column = True, len(text)
    for event in stream:
        line = event.start_mark.line
        if isinstance(event, events.CollectionEndEvent):
            inside.pop()
        elif isinstance(event, events.DocumentStartEvent) and last is not stream[0]:
            yield line, "a second YAML document starts here. Remove the --- line."
        elif isinstance(event, (events.ScalarEvent, events.StreamEndEvent)):
            yield from _lost_comments(text, last, event, column, opened)
            last, opened, column = event, False, inside[-1].column if inside else 0
        if not isinstance(event, events.NodeEvent):
            continue
        if event.anchor is not None or getattr(event, "ctag", None) is not None:
            yield line, f"a value that starts with !, & or * is read as a tag or an anchor. {FIX}"
        parent = inside[-1] if inside else None
        if parent:
            parent.count += 1
        if isinstance(event, events.CollectionStartEvent):
            inside.append(_Collection(event))
            opened = True
        elif isinstance(event, events.ScalarEvent) and parent:
            yield from _scalar_problems(event, parent)


def _lost_comments(
    text: str, before: events.Event, after: events.Event, column: int, opened: bool
) -> Iterator[tuple[int, str]]:
    """A comment is fine on a line of its own, or after a key whose value is a list or mapping."""
    gap = text[before.end_mark.index : after.start_mark.index]
    for offset, part in enumerate(gap.split("\n") if "#" in gap else ()):
        lead, comment, _ = part.partition("#")
        alone = not lead.strip() and (offset or before.end_mark.column == 0)
        after_key = opened and (alone or (offset == 0 and lead.strip() == ":"))
        if comment and not after_key and not (alone and len(lead) <= column):
            yield before.end_mark.line + offset, f"YAML would drop the text from # on. {FIX}"


def _scalar_problems(event: events.ScalarEvent, parent: _Collection) -> Iterator[tuple[int, str]]:
    line = event.start_mark.line
    try:  # JSON spells an emoji as two escapes, which the parser leaves apart
        value = event.value.encode("utf-16", "surrogatepass").decode("utf-16").replace("\r\n", "\n")
    except UnicodeDecodeError:
        value = "\0"
    if "\0" in value:
        value = ""
        yield line, "an escape spells something that is not text. Remove it."
    if parent.is_mapping and parent.count % 2:
        if fold(value) in parent.keys[:100]:
            yield line, f"{mask_secrets(value)} stands twice, and YAML would keep one. Join them."
        parent.keys.append(fold(value))
    elif parent.is_flow and not event.style and not _JSON_WORD.fullmatch(value):
        yield line, f"unquoted text inside [] or {{}} is cut at commas. {FIX}"
    elif not event.style and parent.is_flow and value == "null":
        value = ""
    # `old` quotes what is leaving the note, which is how a secret is taken out.
    secrets = [] if parent.keys[-1:] == ["old"] else find_secrets(value)
    for secret in secrets:
        yield (
            line + (secret.line if event.style == "|" else 0),
            f"holds {secret.kind}. {SECRET_FIX}",
        )
    event.value = mask_secrets(value) if secrets else value
