"""YAML as strings, lists and mappings, so that `no` and `1.10` stay as typed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from repo_notes.errors import NotesError

if TYPE_CHECKING:
    from ruamel.yaml.events import Event

MAX_DEPTH = 20


class YamlError(NotesError):
    """The text is not YAML that this tool reads."""


def yaml_events(text: str) -> Iterator[Event]:
    """The parser's events, stopping at once where nesting passes the limit."""
    from ruamel.yaml import YAML, events
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    depth = 0
    try:
        for event in YAML(typ="base", pure=True).parse(text):
            depth += isinstance(event, events.CollectionStartEvent)
            depth -= isinstance(event, events.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise YamlError(f"line {event.start_mark.line + 1}: nested over {MAX_DEPTH} deep")
            yield event
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise YamlError(f"line {mark.line + 1}: {error.problem or error.context}") from None
    # ruamel lets the last three escape for bad escapes and `%YAML` directives.
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise YamlError(str(error).partition("\n")[0]) from None


def yaml_value(stream: Iterator[Event]) -> Any:
    """The next value among the events; None at the end of a collection or of the text."""
    from ruamel.yaml import events

    for event in stream:
        if isinstance(event, events.ScalarEvent):
            return event.value
        if isinstance(event, events.AliasEvent):
            return f"*{event.anchor}"
        if isinstance(event, events.CollectionEndEvent):
            return None
        if isinstance(event, events.CollectionStartEvent):
            values = list(iter(lambda: yaml_value(stream), None))
            if isinstance(event, events.SequenceStartEvent):
                return values
            return dict(zip(map(str, values[::2]), values[1::2]))
    return None


def yaml_scalar(text: str) -> str:
    """`text` on one line, quoted unless every YAML reader would take it as it stands."""
    plain = re.fullmatch(r"[^\W\d][\w./()' ,+-]*(?<! )|\d{4}-\d\d-\d\d", text)
    if plain and text.lower() not in ("y", "n", "yes", "no", "on", "off", "true", "false", "null"):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
