"""A note's text as front matter and body. The user's front matter survives byte for byte."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from repo_notes.notes.names import fold
from repo_notes.notes.outline import lines_with_ends
from repo_notes.notes.yamltext import YamlError, yaml_events, yaml_scalar, yaml_value

_BOM = "\ufeff"
_KEY = re.compile(r"""["']?(\w[\w .-]{0,80}?)["']?[ \t]*:(?:\s|$|(?=\d{4}-))""")
_MAX_ENTRY = 200_000


class Document(NamedTuple):
    """`body` has LF line endings; the other parts are exactly as in the file."""

    opening: str
    entries: tuple[str, ...]  # each top-level key with its value, or a stray line
    closing: str
    body: str
    newline: str

    def text(self) -> str:
        body = self.body.replace("\n", self.newline)
        return self.opening + "".join(self.entries) + self.closing + body

    def get(self, key: str) -> Any:
        """A string, list or mapping; None when absent. One invalid entry spoils no other."""
        found = [entry for entry in self.entries if entry_key(entry) == fold(key)]
        return _entry_value(found[-1]) if found else None

    def with_fields(self, fields: Mapping[str, Any]) -> Document:
        """A copy with these keys set. An empty value removes its key."""
        entries = list(self.entries)
        for key, value in fields.items():
            if (self.get(key) or None) == (value or None):
                continue
            places = [i for i, entry in enumerate(entries) if entry_key(entry) == fold(key)]
            written = [_entry_text(key, value).replace("\n", self.newline)] if value else []
            entries = [entry for i, entry in enumerate(entries) if i not in places]
            at = places[0] if places else len(entries)
            entries[at:at] = written
        return self.with_entries(entries)

    def with_entries(self, entries: list[str]) -> Document:
        """A copy with this front matter, opened and closed properly."""
        if not entries and not self.closing:
            return self
        fence = "---" + self.newline
        return self._replace(
            opening=self.opening if "-" in self.opening else self.opening + fence,
            entries=tuple(self._ended(entry) for entry in entries),
            closing=self._ended(self.closing or fence),
        )

    def _ended(self, line: str) -> str:
        return line if line.endswith("\n") else line + self.newline


def parse_document(text: str) -> Document:
    first_line = text[: text.find("\n") + 1]
    newline = "\r\n" if first_line.endswith("\r\n") else "\n"
    opening = re.match(rf"{_BOM}?(?:[ \t]*\r?\n){{0,3}}---[ \t]*\r?\n", text)
    lines = lines_with_ends(text[opening.end() :]) if opening else []
    length, closed = _front_matter_length(lines)
    if opening and (length or closed):
        start, closing = opening.group(), lines[length] if closed else ""
        body = "".join(lines[length + closed :])
    else:
        start, closing = _BOM if text.startswith(_BOM) else "", ""
        body = text[len(start) :]
    return Document(start, _entries(lines[:length]), closing, body.replace("\r\n", "\n"), newline)


def entry_key(entry: str) -> str | None:
    """The folded key of a front-matter entry."""
    key = _KEY.match(entry)
    return fold(key.group(1)) if key else None


def _front_matter_length(lines: list[str]) -> tuple[int, bool]:
    """How many lines after the opening `---` are front matter, and whether a `---` closes them."""
    keys_end, interrupted, takes_list = 0, False, False
    for number, line in enumerate(lines):
        if line.rstrip() in ("---", "..."):
            has_keys = any(map(_KEY.match, lines[:number]))
            return (number, True) if has_keys or not interrupted else (0, False)
        is_key = bool(_KEY.match(line))
        if is_key:
            takes_list = line.partition(" #")[0].rstrip().endswith(":")
        if not line.strip() or line.startswith("#"):
            interrupted = True
        elif is_key or line[0] in " \t" or (takes_list and line.startswith("-")):
            if keys_end == number and (is_key or keys_end):
                keys_end = number + 1
        elif interrupted and not re.match(r"[]}]|[^\s:]+:(\s|$)", line):
            break  # prose: a later `---` is a rule in the body
    return keys_end, False


def _entries(lines: list[str]) -> tuple[str, ...]:
    entries: list[list[str]] = []
    gap: list[str] = []  # blank lines and comments belong to an entry only when it goes on
    for line in lines:
        if not line.strip() or line.startswith("#"):
            gap.append(line)
            continue
        if entries and line[0] in " \t-]}":
            entries[-1] += [*gap, line]
        else:
            entries += [*([stray] for stray in gap), [line]]
        gap = []
    return (*("".join(entry) for entry in entries), *gap)


@lru_cache(maxsize=1024)
def _entry_value(entry: str) -> Any:
    as_typed = entry.partition(":")[2].strip()
    if len(entry) > _MAX_ENTRY:
        return None
    if re.fullmatch(r"\w[\w ,./()-]*", as_typed):
        return as_typed  # the usual case, and the parser would cost a millisecond to agree
    try:
        parsed = yaml_value(yaml_events(entry))
    except YamlError:
        return as_typed
    return next(iter(parsed.values()), None) if isinstance(parsed, dict) else as_typed


def _entry_text(key: str, value: str | list[str] | Mapping[str, str]) -> str:
    if isinstance(value, str):
        return f"{key}: {yaml_scalar(value)}\n"
    if isinstance(value, list):
        return f"{key}:\n" + "".join(f"  - {yaml_scalar(item)}\n" for item in value)
    pairs = (f"  {yaml_scalar(name)}: {yaml_scalar(item)}\n" for name, item in value.items())
    return f"{key}:\n" + "".join(pairs)
