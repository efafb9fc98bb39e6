"""Reading a change set, and checking that each of its entries has the right keys."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.names import fold
from repo_notes.saving.strict_yaml import MAX_CHANGE_SET_BYTES, QUOTING_FIX, read_yaml


class Shape(NamedTuple):
    """The keys that an entry may have in one part of a change set, such as `notes` or `memory`."""

    required: str | None
    one_of: tuple[str, ...] = ()  # the actions, of which an entry may have only one
    texts: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    goes_with: tuple[tuple[str, ...], ...] = ()  # a key, then those of which it needs one
    alone: tuple[str, ...] = ()  # keys that need no `required` key, if the entry has no others

    @property
    def keys(self) -> list[str]:
        """Every key that an entry of this shape may have. `personal` is always among them."""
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
    "lines": Shape(
        None,
        one_of=("confirm", "mend", "delete"),
        texts=("new",),
        lists=("confirm", "delete", "evidence", "search"),
        goes_with=(
            ("mend", "new"),
            ("new", "mend"),
            ("evidence", "confirm", "mend"),
            ("search", "confirm", "mend"),
        ),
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
    "session": Shape(
        "topic",
        texts=("summary",),
        lists=("decisions", "next", "open", "outputs", "close"),
        alone=("close",),
    ),
    "memory": Shape(
        None, one_of=("add", "remove"), texts=("under",), goes_with=(("add", "under"),)
    ),
    "orders": Shape("name", texts=("cadence", "purpose", "output", "status"), flags=("ran",)),
}
_MAY_BE_EMPTY = ("new", "write", "description", "scope", "summary")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "": False}
_MAX_KEY_SHOWN = 60
_MAX_NAME_SHOWN = 120


class ChangeEntry(NamedTuple):
    """One entry of a change set, such as one item of the list under `notes`."""

    part: str  # a key of SHAPES
    label: str  # how a message points at it, such as "notes #2 (summary.md)"
    values: dict[str, Any]  # a flag is there only when it is on


class ChangeSet(NamedTuple):
    """A parsed change set: its commit message, its valid entries, and what is wrong with it."""

    message: str
    entries: list[ChangeEntry]  # only the well-formed ones
    problems: list[Problem]


def read_change_file(path: Path) -> ChangeSet:
    try:
        with path.open("rb") as file:
            return read_change_set(file.read(MAX_CHANGE_SET_BYTES + 1))
    except FileNotFoundError:
        raise NotesError(
            f"There is no {path.absolute()}.", "Write the change set there first."
        ) from None


def read_change_set(data: bytes) -> ChangeSet:
    """Parse the YAML of a change set, and check the keys of each entry.

    A faulty entry is left out and listed in the result's `problems`, so that all are reported
    together. Raises `NotesError` only if `data` is too large, not UTF-8 or not YAML.
    """
    top, problems = read_yaml(data)
    known_keys = f"The keys are {', '.join(['message', *SHAPES])}."
    if top and not isinstance(top, dict):
        problems.append(
            Problem("", "A change set is a mapping of keys, and this is not.", known_keys)
        )
        return ChangeSet("", [], problems)
    message = ""
    entries: list[ChangeEntry] = []
    for key, value in (top or {}).items():
        if fold(key) in SHAPES:
            entries += _read_part(fold(key), value, problems)
        elif fold(key) != "message":
            problems.append(Problem("", f'Unknown key "{key[:_MAX_KEY_SHOWN]}".', known_keys))
        elif isinstance(value, str):
            message = value.strip()
        else:
            problems.append(Problem("", "message must be text.", QUOTING_FIX))
    return ChangeSet(message, entries, problems)


def problem_in(entry: ChangeEntry, problem: Problem) -> Problem:
    """A copy of `problem` whose cause starts by naming the entry, as in "notes #2 (a.md): ...".

    A problem with no path gets the entry's `path`, if the entry has one.
    """
    path = problem.path or entry.values.get("path", "")
    return problem.at(entry.label)._replace(path=path if isinstance(path, str) else "")


def _read_part(part: str, value: Any, problems: list[Problem]) -> Iterator[ChangeEntry]:
    """Yield the valid entries of one part of a change set, and add the faults to `problems`.

    `part` is a top-level key, such as "notes". `value` is the parsed YAML under that key: one
    entry, or a list of them.
    """
    shape = SHAPES[part]
    listed = _as_list(value) if value else []
    for number, typed in enumerate(listed, 1):
        label = f"{part} #{number}" if len(listed) > 1 else part
        if not isinstance(typed, dict):
            fix = f"The keys are {', '.join(shape.keys)}."
            problems.append(
                Problem("", "an entry must be a mapping of keys, not a text or a list.", fix).at(
                    label
                )
            )
            continue
        values = {fold(key): item for key, item in typed.items()}
        entry = ChangeEntry(part, _with_name(label, values.get(shape.required or "")), values)
        faults = _type_faults(shape, values)
        if not faults:
            entry = entry._replace(values=_converted(shape, values))
            faults = list(_key_faults(shape, entry.values))
        problems += [problem_in(entry, fault) for fault in faults]
        if not faults:
            yield entry


def _with_name(label: str, name: Any) -> str:
    """`label` with the entry's name added, as in "notes #2 (a.md)", if `name` is a string."""
    if not isinstance(name, str):
        return label
    shown = name[:_MAX_NAME_SHOWN]
    return f"{label} ({shown})" if name.isprintable() else f"{label} ({shown.strip()!r})"


def _type_faults(shape: Shape, values: dict[str, Any]) -> list[Problem]:
    """A problem for each key of an entry that is unknown, or has a value that it cannot take."""
    faults = (_type_fault(shape, key, value) for key, value in values.items())
    return [fault for fault in faults if fault]


def _type_fault(shape: Shape, key: str, value: Any) -> Problem | None:
    """What is wrong with one key of an entry and its value; None if nothing is.

    The key may be one that `shape` does not allow, or the value empty or of the wrong type. The
    entry's other keys are not considered.
    """
    if key not in shape.keys:
        fix = f"The keys are {', '.join(shape.keys)}."
        return Problem("", f'unknown key "{key[:_MAX_KEY_SHOWN]}".', fix)
    if key in shape.lists:
        if all(isinstance(item, str) for item in _as_list(value)):
            return None
        cause = f'an item of {key} is not text, perhaps because it holds ": ".'
        return Problem("", cause, QUOTING_FIX)
    if not isinstance(value, str):
        return Problem("", f"{key} must be one value, not a list or mapping.", QUOTING_FIX)
    if _is_flag(shape, key):
        if value.lower() in _FLAGS:
            return None
        return Problem("", f"{key} must be true or false.", "Correct it or leave it out.")
    if value.strip() or key in _MAY_BE_EMPTY:
        return None
    return Problem("", f"{key} is empty.", "Fill it in or leave it out.")


def _converted(shape: Shape, values: dict[str, Any]) -> dict[str, Any]:
    """A tidied copy of an entry's keys and values, which must have passed the type checks.

    A key that takes a list always gets one, without blank items. A true-or-false key that is false
    is left out, so that `"archive" in values` tells whether it is on.
    """
    converted = {}
    for key, value in values.items():
        if key in shape.lists:
            converted[key] = [item for item in _as_list(value) if item.strip()]
        elif not _is_flag(shape, key) or _FLAGS[value.lower()]:
            converted[key] = value
    return converted


def _key_faults(shape: Shape, values: dict[str, Any]) -> Iterator[Problem]:
    """Yield a problem for each key that the entry `values` lacks, and for more than one action.

    An entry that asks for nothing is a problem too. An action is a key in `shape.one_of`, such as
    `write` or `append`.
    """
    asked = values.keys() - {"personal"}
    stands_alone = bool(asked) and asked.issubset(shape.alone)
    if shape.required and shape.required not in values and not stands_alone:
        yield Problem("", f"{shape.required} is missing.", "Add it.")
    elif shape.one_of and values.keys() <= {shape.required, "personal", "under"}:
        yield Problem("", "nothing to do.", f"Add one of {', '.join(shape.one_of)}.")
        return
    actions = [key for key in shape.one_of if key in values]
    if len(actions) > 1:
        yield Problem("", f"has {' and '.join(actions)}.", "Give each an entry of its own.")
    for key, *needed in shape.goes_with:
        if key in values and values.keys().isdisjoint(needed):
            yield Problem(
                "", f"{key} needs {' or '.join(needed)}.", f"Add that, or leave {key} out."
            )


def _is_flag(shape: Shape, key: str) -> bool:
    return key in shape.flags or key == "personal"


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
