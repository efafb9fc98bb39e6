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
_FIX = "Correct the YAML."

# Text that needs no quotes: words that start with a letter and end in no space, or a date.
_PLAIN = r"[^\W\d][\w./()' ,+-]*(?<! )|\d{4}-\d\d-\d\d"
_READ_AS_BOOLEAN_OR_NULL = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class YamlError(NotesError):
    """The text is not YAML that this tool reads."""


def yaml_events(text: str) -> Iterator[Event]:
    """Parse `text` into ruamel.yaml's events, such as a scalar or the start of a mapping.

    Iterating raises `YamlError` at invalid YAML, or as soon as it nests over `MAX_DEPTH` deep.
    """
    from ruamel.yaml import YAML, events
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    depth = 0
    try:
        for event in YAML(typ="base", pure=True).parse(text):
            if isinstance(event, events.CollectionStartEvent):
                depth += 1
            elif isinstance(event, events.CollectionEndEvent):
                depth -= 1
            if depth > MAX_DEPTH:
                cause = f"line {event.start_mark.line + 1}: nested over {MAX_DEPTH} deep"
                raise YamlError(cause, "Use fewer levels.")
            yield event
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise YamlError(f"line {mark.line + 1}: {error.problem or error.context}", _FIX) from None
    # ruamel lets the last three escape for bad escapes and `%YAML` directives.
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        first_line = str(error).partition("\n")[0]
        raise YamlError(first_line, _FIX) from None


def yaml_value(stream: Iterator[Event]) -> Any:
    """Read one whole value from a stream of YAML parser events, as a string, list or dict.

    Every scalar stays a string. None when the enclosing list or mapping ends, or the stream does.
    """
    from ruamel.yaml import events

    for event in stream:
        if isinstance(event, events.ScalarEvent):
            return event.value
        if isinstance(event, events.AliasEvent):
            return f"*{event.anchor}"  # as typed; an alias is never expanded
        if isinstance(event, events.CollectionEndEvent):
            return None
        if isinstance(event, events.SequenceStartEvent):
            return _values_to_end(stream)
        if isinstance(event, events.MappingStartEvent):
            keys_and_values = _values_to_end(stream)
            keys = [str(key) for key in keys_and_values[::2]]
            return dict(zip(keys, keys_and_values[1::2]))
    return None


def _values_to_end(stream: Iterator[Event]) -> list[Any]:
    """Read values from YAML parser events until the list or mapping that is open ends.

    For a mapping, keys and values alternate in the result.
    """
    values: list[Any] = []
    while True:
        value = yaml_value(stream)
        if value is None:
            return values
        values.append(value)


def yaml_scalar(text: str) -> str:
    """`text` on one line, quoted unless every YAML reader would take it as it stands."""
    if re.fullmatch(_PLAIN, text) and text.lower() not in _READ_AS_BOOLEAN_OR_NULL:
        return text
    # A JSON string is a YAML string too.
    return json.dumps(text, ensure_ascii=not text.isprintable())
