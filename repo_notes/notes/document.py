"""A note's text as front matter and body. The user's front matter survives byte for byte."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from repo_notes.notes.names import fold
from repo_notes.notes.outline import lines_with_ends
from repo_notes.notes.yamltext import YamlError, yaml_events, yaml_scalar, yaml_value

_BOM = "\ufeff"
# A key and its colon. YAML wants a space after the colon, but `updated:2026-03-14` is read too.
_KEY = re.compile(r"""["']?(\w[\w .-]{0,80}?)["']?[ \t]*:(?:\s|$|(?=\d{4}-))""")
_OPENING = rf"{_BOM}?(?:[ \t]*\r?\n){{0,3}}---[ \t]*\r?\n"  # after at most three blank lines
_MAX_ENTRY_LENGTH = 200_000


class Document(NamedTuple):
    """A note's text in parts. `body` has LF line endings; the rest is exactly as in the file."""

    opening: str  # the first `---` line, and any byte order mark or blank lines before it
    entries: tuple[str, ...]  # each top-level key with its value, or a line that belongs to none
    closing: str  # the line that ends the front matter; empty when there is none
    body: str
    newline: str  # the file's line ending

    def text(self) -> str:
        """The whole note, as it is written to its file."""
        body = self.body.replace("\n", self.newline)
        return self.opening + "".join(self.entries) + self.closing + body

    def get(self, key: str) -> Any:
        """The value of a front-matter key: a string, list or mapping, or None when it is absent.

        The last entry with that key counts. Each is parsed alone, so invalid YAML spoils no other.
        """
        wanted = fold(key)
        for entry in reversed(self.entries):
            if entry_key(entry) == wanted:
                return _entry_value(entry)
        return None

    def with_fields(self, fields: Mapping[str, Any]) -> Document:
        """A copy with these front-matter keys set, each to a string, or a list or mapping of them.

        An empty value removes its key. A key whose value does not change stays as it was typed.
        """
        entries = list(self.entries)
        for key, value in fields.items():
            current = self.get(key)
            if current == value or (not current and not value):
                continue  # the entry stays as it was typed
            entries, position = _without_key(entries, key)
            if value:
                entry = _entry_text(key, value).replace("\n", self.newline)
                entries.insert(position, entry)
        return self.with_entries(entries)

    def with_entries(self, entries: list[str]) -> Document:
        """A copy whose front matter is `entries`, with the `---` lines added if they are missing.

        Each entry is the text of one top-level key with its value, such as `scope: src`, or a
        comment or blank line. With no entries, a note that has no closing `---` is returned
        unchanged.
        """
        if not entries and not self.closing:
            return self
        fence = "---" + self.newline
        opening = self.opening
        if "---" not in opening:
            opening += fence
        return self._replace(
            opening=opening,
            entries=tuple(self._with_line_end(entry) for entry in entries),
            closing=self._with_line_end(self.closing or fence),
        )

    def _with_line_end(self, line: str) -> str:
        return line if line.endswith("\n") else line + self.newline


def parse_document(text: str) -> Document:
    """Split a note into front matter and body. Any text is accepted."""
    first_line = text[: text.find("\n") + 1]
    newline = "\r\n" if first_line.endswith("\r\n") else "\n"

    if opening := re.match(_OPENING, text):
        lines = lines_with_ends(text[opening.end() :])
        front_matter, closing = _front_matter(lines)
        if front_matter or closing:
            body_start = opening.end() + len("".join(front_matter)) + len(closing)
            body = text[body_start:].replace("\r\n", "\n")
            return Document(opening.group(), _entries(front_matter), closing, body, newline)

    bom = _BOM if text.startswith(_BOM) else ""
    body = text.removeprefix(bom).replace("\r\n", "\n")
    return Document(opening=bom, entries=(), closing="", body=body, newline=newline)


def entry_key(entry: str) -> str | None:
    """The key with which a piece of front matter starts, in the form used to compare names.

    `Last_Run: x` gives `last-run`. None when it starts with no key, as a comment does.
    """
    key = _KEY.match(entry)
    return fold(key.group(1)) if key else None


def _without_key(entries: list[str], key: str) -> tuple[list[str], int]:
    """Remove `key` from front matter that is given as one text for each key and its value.

    Returns the remaining entries, and the index among them at which `key` first stood. If it was
    absent, that is the end of the list.
    """
    folded = fold(key)
    keys = [entry_key(entry) for entry in entries]
    others = [entry for entry, own_key in zip(entries, keys) if own_key != folded]
    position = keys.index(folded) if folded in keys else len(entries)
    return others, position


def _front_matter(lines: list[str]) -> tuple[list[str], str]:
    """The lines of the front matter, and the line that closes it.

    `lines` is all of the note after its opening `---`. When nothing closes it, the closing line is
    "" and the front matter is the unbroken run of keys and values at the top.
    """
    end = _closing_line_number(lines)
    if end is not None:
        return lines[:end], lines[end]

    run: list[str] = []
    for line, role in zip(lines, _line_roles(lines)):
        continues_run = role == "key" or (role == "value" and bool(run))
        if not continues_run:
            break
        run.append(line)
    return run, ""


def _closing_line_number(lines: list[str]) -> int | None:
    """The index of the line that closes the front matter, in the `lines` after the opening `---`.

    None when there is no `---` or `...` line, or the first one seems to be a horizontal rule in the
    body.
    """
    has_key = False
    has_gap = False
    for number, role in enumerate(_line_roles(lines)):
        if role == "fence":
            return number if has_key or not has_gap else None
        if role == "key":
            has_key = True
        elif role == "gap":
            has_gap = True
        elif role == "prose" and has_gap:
            return None  # the body has begun
    return None


def _line_roles(lines: list[str]) -> Iterator[str]:
    """For each line after a note's opening `---`, what it would be if it were front matter.

    One of "fence" (`---` or `...`), "gap" (blank or a comment), "key", "value" (more of the key
    above), "other YAML" and "prose".
    """
    takes_list = False  # the last key has no value on its own line
    for line in lines:
        if line.rstrip() in ("---", "..."):
            yield "fence"
        elif _is_blank_or_comment(line):
            yield "gap"
        elif _KEY.match(line):
            without_comment = line.partition(" #")[0]
            takes_list = without_comment.rstrip().endswith(":")
            yield "key"
        elif line[0] in " \t" or (takes_list and line.startswith("-")):
            yield "value"
        elif re.match(r"[]}]|[^\s:]+:(\s|$)", line):  # a closing bracket, or an unusual key
            yield "other YAML"
        else:
            yield "prose"


def _is_blank_or_comment(line: str) -> bool:
    return not line.strip() or line.startswith("#")


def _entries(lines: list[str]) -> tuple[str, ...]:
    """Group the lines of front matter into one text for each top-level key with its value.

    A line that belongs to no key, such as a comment between two keys, is a text by itself.
    """
    entries: list[list[str]] = []
    gap: list[str] = []  # blank lines and comments belong to an entry only when it goes on
    for line in lines:
        if _is_blank_or_comment(line):
            gap.append(line)
            continue
        continues_entry = line[0] in " \t-]}"
        if entries and continues_entry:
            entries[-1] += [*gap, line]
        else:
            for own_entry in [*gap, line]:
                entries.append([own_entry])
        gap = []
    texts = ["".join(entry) for entry in entries]
    return tuple(texts + gap)


@lru_cache(maxsize=1024)
def _entry_value(entry: str) -> Any:
    """The string, list or mapping in `entry`, the text of one front-matter key with its value.

    Invalid YAML gives the text after the colon. None when the entry is too long to parse.
    """
    if len(entry) > _MAX_ENTRY_LENGTH:
        return None
    as_typed = entry.partition(":")[2].strip()
    if re.fullmatch(r"\w[\w ,./()-]*", as_typed):
        return as_typed  # the usual case, and the parser would cost a millisecond to agree
    try:
        parsed = yaml_value(yaml_events(entry))
    except YamlError:
        return as_typed
    if not isinstance(parsed, dict):
        return as_typed
    return next(iter(parsed.values()), None)


def _entry_text(key: str, value: str | list[str] | Mapping[str, str]) -> str:
    """`key` and `value` as lines of YAML, each ending in LF."""
    if isinstance(value, str):
        return f"{key}: {yaml_scalar(value)}\n"
    if isinstance(value, list):
        lines = [f"  - {yaml_scalar(item)}\n" for item in value]
    else:
        lines = [f"  {yaml_scalar(name)}: {yaml_scalar(item)}\n" for name, item in value.items()]
    return f"{key}:\n" + "".join(lines)
