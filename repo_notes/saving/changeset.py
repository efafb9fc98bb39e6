"""The shape of a change set."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from repo_notes.notes.names import fold
from repo_notes.saving.strict_yaml import FIX, read_yaml


class Shape(NamedTuple):
    required: str | None
    one_of: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    goes_with: tuple[tuple[str, ...], ...] = ()  # a key, then those of which it needs one

    @property
    def keys(self) -> list[str]:
        listed = (self.required, *self.one_of, *self.texts, *self.lists, *self.flags, "personal")
        return [key for key in dict.fromkeys(listed) if key]


SHAPES = {
    "notes": Shape(
        "path",
        one_of=("write", "append", "old", "check", "move", "archive"),
        texts=("description", "scope", "section", "new"),
        flags=("archive", "verified"),
        goes_with=(("old", "new"), ("new", "old"), ("section", "write", "append")),
    ),
    "knowledge": Shape(
        "domain",
        one_of=("fact", "hypothesis", "confirm", "contradict"),
        texts=("why",),
        goes_with=(
            ("contradict", "why"),
            ("why", "contradict"),
            ("domain", "fact", "hypothesis", "confirm", "contradict"),
        ),
    ),
    "session": Shape("topic", texts=("summary",), lists=("decisions", "next", "open", "outputs")),
    "memory": Shape(
        None, one_of=("add", "remove"), texts=("under",), goes_with=(("add", "under"),)
    ),
    "orders": Shape("name", texts=("cadence", "purpose", "output", "status"), flags=("ran",)),
}
_MAY_BE_EMPTY = ("new", "write", "description", "scope", "summary")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "": False}


class ChangeEntry(NamedTuple):
    part: str
    label: str  # how a message points at it
    values: dict[str, Any]


class ChangeSet(NamedTuple):
    message: str
    entries: list[ChangeEntry]  # only the well-formed ones
    problems: list[str]


NO_CHANGES = ChangeSet("", [], [])


def read_change_set(data: bytes) -> ChangeSet:
    top, problems = read_yaml(data)
    known = ", ".join(["message", *SHAPES])
    if top and not isinstance(top, dict):
        return ChangeSet("", [], [*problems, f"A change set is a mapping with the keys {known}."])
    message = ""
    entries: list[ChangeEntry] = []
    for key, value in (top or {}).items():
        if fold(key) in SHAPES:
            entries += _entries(fold(key), value, problems)
        elif fold(key) != "message":
            problems.append(f'Unknown key "{key[:60]}". The keys are {known}.')
        elif isinstance(value, str):
            message = value.strip()
        else:
            problems.append(f"message must be text. {FIX}")
    return ChangeSet(message, entries, problems)


def _entries(part: str, value: Any, problems: list[str]) -> Iterator[ChangeEntry]:
    shape = SHAPES[part]
    listed = value if isinstance(value, list) else [value] if value else []
    for number, typed in enumerate(listed, 1):
        label = f"{part} #{number}" if len(listed) > 1 else part
        if not isinstance(typed, dict):
            problems.append(f"{label}: expected keys, from {', '.join(shape.keys)}.")
            continue
        values = {fold(key): item for key, item in typed.items()}
        if isinstance(name := values.get(shape.required or ""), str):
            label += f" ({name[:120].strip()!r})" if not name.isprintable() else f" ({name[:120]})"
        found = [*_convert(shape, values)] or [*_missing(shape, values)]
        problems += [f"{label}: {problem}" for problem in found]
        if not found:
            yield ChangeEntry(part, label, values)


def _convert(shape: Shape, values: dict[str, Any]) -> Iterator[str]:
    """Give each value its type, in place. A flag that is off is the same as none."""
    for key, value in list(values.items()):
        if key not in shape.keys:
            yield f'unknown key "{key[:60]}". The keys are {", ".join(shape.keys)}.'
        elif key in shape.lists:
            items = value if isinstance(value, list) else [value]
            if all(isinstance(item, str) for item in items):
                values[key] = [item for item in items if item.strip()]
            else:
                yield f'an item of {key} is not text, perhaps because it holds ": ". {FIX}'
        elif not isinstance(value, str):
            yield f"{key} must be one value, not a list or mapping. {FIX}"
        elif key in (*shape.flags, "personal"):
            if value.lower() not in _FLAGS:
                yield f"{key} must be true or false."
            elif not _FLAGS[value.lower()]:
                del values[key]
        elif not value.strip() and key not in _MAY_BE_EMPTY:
            yield f"{key} is empty. Fill it in or leave it out."


def _missing(shape: Shape, values: dict[str, Any]) -> Iterator[str]:
    actions = [key for key in shape.one_of if key in values]
    if shape.required and shape.required not in values:
        yield f"{shape.required} is missing."
    elif shape.one_of and not values.keys() - {shape.required, "personal", "under"}:
        yield f"nothing to do. Add one of {', '.join(shape.one_of)}."
        return
    if len(actions) > 1:
        yield f"has {' and '.join(actions)}. Give each an entry of its own."
    for key, *needed in shape.goes_with:
        if key in values and not values.keys() & set(needed):
            yield f"{key} needs {' or '.join(needed)}."
