"""Reading a change set's YAML, and refusing every form in which YAML would drop text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ruamel.yaml import events

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.names import fold
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.notes.yamltext import YamlError, yaml_events, yaml_value
from repo_notes.saving.checks import SECRET_FIX
from repo_notes.store.reader import MAX_NOTE_BYTES

MAX_CHANGE_SET_BYTES = 8 * 1024 * 1024
QUOTING_FIX = "Put the text in a | block or in quotes."
_JSON_WORD = re.compile(r"true|false|null|-?\d+(\.\d+)?|", re.I)
_NOTE_TEXT_KEY = re.compile(r"""\b(?:write|append|new)["']?[ \t]*:[ \t]*""", re.I)
_MAX_KEYS_COMPARED = 100


def read_yaml(data: bytes) -> tuple[Any, list[Problem]]:
    """Parse a change set's YAML into dicts, lists and strings, and list its problems.

    A problem is a secret, or a form in which YAML would drop text, such as a repeated key. Secrets
    in the value are masked, so that no later message shows one. Raises `NotesError` if `data` is
    too large, not UTF-8 or not YAML.
    """
    text = _decoded(data)
    try:
        stream = list(yaml_events(text))
    except YamlError as error:
        raise NotesError(
            "The change set is not valid YAML, so nothing was saved: "
            f"{mask_secrets(error.problem.cause)}.",
            "Use plain spaces, not tabs or no-break spaces; put prose in | blocks; and leave "
            "out any ``` fence around it.",
        ) from None
    inspection = _Inspection(text, stream[0])
    for event in stream:
        inspection.read(event)
    return yaml_value(iter(stream)), list(dict.fromkeys(inspection.problems))


def _decoded(data: bytes) -> str:
    """A change set's text, with LF line ends. Raises `NotesError` if too large or not UTF-8."""
    if len(data) > MAX_CHANGE_SET_BYTES:
        raise NotesError(
            "The change set is over the limit of 8 MiB.", "Split it into several saves."
        )
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise NotesError("The change set is not UTF-8.", "Save it as UTF-8.") from None
    if len(data) > MAX_NOTE_BYTES and max(_note_sizes(text), default=0) > MAX_NOTE_BYTES:
        raise NotesError("A text in the change set is over the limit of 2 MiB a note.", "Split it.")
    return text if text.endswith("\n") else f"{text}\n"


def _note_sizes(text: str) -> Iterator[int]:
    """Yield the size in bytes of each `write`, `append` or `new` value in a change set's YAML.

    They are found without the parser, which takes a second for each megabyte.
    """
    end = 0
    for key in _NOTE_TEXT_KEY.finditer(text):
        if key.start() < end:
            continue  # these words are inside the text before
        if text.startswith('"', key.end()):
            with suppress(ValueError):
                value, end = json.JSONDecoder(strict=False).raw_decode(text, key.end())
                yield len(value.encode(errors="replace"))
            continue
        # A block runs until a line that is indented no further than its key.
        column = key.start() - text.rfind("\n", 0, key.start()) - 1
        next_key = re.compile(rf"\n {{0,{column}}}\S").search(text, key.end())
        end = next_key.start() if next_key else len(text)
        block = text[key.end() : end]
        if indent := re.search(r"\n +(?=\S)", block):
            block = block.replace(indent.group(), "\n")
        yield len(block.encode()) - len("|\n")


class _Collection:
    """A list or mapping that the YAML parser has opened and not yet closed."""

    def __init__(self, start: events.CollectionStartEvent) -> None:
        self.is_mapping = isinstance(start, events.MappingStartEvent)
        self.is_flow = bool(start.flow_style)  # written with [] or {}
        self.column = start.start_mark.column
        self.count = 0  # of the keys and values met in it so far
        self.keys: list[str] = []

    @property
    def is_at_key(self) -> bool:
        """Whether this is a mapping, and the item last counted in it is a key and not a value."""
        return self.is_mapping and self.count % 2 == 1


class _Inspection:
    """Finds secrets, and forms that would lose text, among the YAML parser's events.

    `text` is the YAML, and `start` its first event. Pass every event to `read` in order, and then
    look at `problems`.
    """

    def __init__(self, text: str, start: events.Event) -> None:
        self.problems: list[Problem] = []
        self._text = text
        self._open: list[_Collection] = []
        # The parser skips comments, so they are looked for between one text and the next.
        self._last_text = start
        self._last_column = len(text)  # of the collection that holds that text
        self._has_opened_since = True

    def read(self, event: events.Event) -> None:
        """Check the next event, adding to `problems`. A scalar's value is tidied in place."""
        line = event.start_mark.line
        if isinstance(event, events.CollectionEndEvent):
            self._open.pop()
        elif isinstance(event, events.DocumentStartEvent):
            if isinstance(self._last_text, events.ScalarEvent):
                self._add(line, "a second YAML document starts here.", "Remove the --- line.")
        elif isinstance(event, events.StreamEndEvent):
            self._check_comments_before(event)
        elif isinstance(event, events.NodeEvent):
            self._read_node(event)

    def _read_node(self, event: events.NodeEvent) -> None:
        """Check an event that is a scalar, an alias, or the start of a list or mapping."""
        parent = self._open[-1] if self._open else None
        if isinstance(event, events.ScalarEvent):
            self._check_comments_before(event)
            self._last_text = event
            self._last_column = parent.column if parent else 0
            self._has_opened_since = False
        if event.anchor is not None or getattr(event, "ctag", None) is not None:
            cause = "a value that starts with !, & or * is read as a tag or an anchor."
            self._add(event.start_mark.line, cause, QUOTING_FIX)
        if parent:
            parent.count += 1
        if isinstance(event, events.CollectionStartEvent):
            self._open.append(_Collection(event))
            self._has_opened_since = True
        elif isinstance(event, events.ScalarEvent) and parent:
            event.value = self._checked_text(event, parent)

    def _check_comments_before(self, event: events.Event) -> None:
        """Add a problem for each `#` comment since the last scalar that may be meant as text."""
        end = self._last_text.end_mark
        gap = self._text[end.index : event.start_mark.index]
        if "#" not in gap:
            return
        for offset, line in enumerate(gap.split("\n")):
            before_comment, comment, _ = line.partition("#")
            starts_line = offset > 0 or end.column == 0
            if comment and not self._is_harmless_comment(before_comment, starts_line, offset):
                self._add(end.line + offset, "YAML would drop the text from # on.", QUOTING_FIX)

    def _is_harmless_comment(self, before_comment: str, starts_line: bool, offset: int) -> bool:
        """Whether a `#` starts a real comment, and not text that YAML would drop by mistake.

        A comment is fine on a line of its own, or after a key whose value is a list or mapping.
        `before_comment` is what precedes the `#` on its line, leaving out the last scalar, and
        `starts_line` says whether that is all of the line so far. `offset` is how many lines the
        `#` is below the end of that scalar.
        """
        if starts_line and not before_comment.strip():
            # Indented under a text, it is probably a heading that was meant as more of that text.
            return self._has_opened_since or len(before_comment) <= self._last_column
        return self._has_opened_since and offset == 0 and before_comment.strip() == ":"

    def _checked_text(self, event: events.ScalarEvent, parent: _Collection) -> str:
        """The text of a key or value in `parent`, with LF line ends and with secrets masked.

        It adds a problem for a secret, a bad escape, a repeated key, or unquoted text in [] or {}.
        The value of `old` keeps its secrets.
        """
        line = event.start_mark.line
        value = _as_plain_text(event.value)
        if value is None:
            self._add(line, "an escape spells something that is not text.", "Remove it.")
            value = ""
        if parent.is_at_key:
            if fold(value) in parent.keys[:_MAX_KEYS_COMPARED]:
                cause = f"{mask_secrets(value)} stands twice, and YAML would keep one."
                self._add(line, cause, "Join them.")
            parent.keys.append(fold(value))
        elif parent.is_flow and not event.style:
            if not _JSON_WORD.fullmatch(value):
                self._add(line, "unquoted text inside [] or {} is cut at commas.", QUOTING_FIX)
            elif value == "null":
                value = ""
        if parent.keys[-1:] == ["old"]:
            return value  # it quotes what is leaving the note, which is how a secret is taken out
        return self._without_secrets(value, event)

    def _without_secrets(self, value: str, event: events.ScalarEvent) -> str:
        """`value` with its secrets masked. Adds a problem for each, at its line of the YAML."""
        secrets = find_secrets(value)
        for secret in secrets:
            line = event.start_mark.line
            if event.style == "|":
                line += secret.line
            self._add(line, f"holds {secret.kind}.", SECRET_FIX)
        return mask_secrets(value) if secrets else value

    def _add(self, line: int, cause: str, fix: str) -> None:
        """Add a problem at `line` of the YAML, which counts from 0."""
        self.problems.append(Problem("", cause, fix).at(f"line {line + 1}"))


def _as_plain_text(value: str) -> str | None:
    """`value` with LF line ends; None when an escape in it spells NUL or half of a character."""
    try:  # JSON spells an emoji as two escapes, which the parser leaves apart
        joined = value.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        return None
    return None if "\0" in joined else joined.replace("\r\n", "\n")
