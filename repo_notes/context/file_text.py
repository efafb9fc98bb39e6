"""A file as Claude Code reads it: its front matter, and the text that it sends."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import split_lines
from repo_notes.notes.yamltext import YamlError, yaml_events

HTML_COMMENT = re.compile(r"<!--.*?-->", re.S)
_STARTS_WITH_COMMENT = re.compile(" {0,3}<!--")  # a fourth space would make it a code block
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_MAX_BYTES = 4 * 1024 * 1024


class FileText(NamedTuple):
    """A file's text, split into front matter and body."""

    whole: str
    front_matter: str  # without its `---` lines; empty where Claude Code cannot parse it
    body: str
    has_invalid_front_matter: bool
    is_too_big: bool  # for Claude Code to load; only the start of it was read

    @property
    def line_count(self) -> int:
        return len(split_lines(self.whole))

    def field(self, key: str) -> Any:
        """The value of a front-matter key, or None."""
        # The key must be spelled exactly so, whereas `Document.get` ignores letter case.
        if not re.search(rf"^{re.escape(key)}[ \t]*:", self.front_matter, re.M):
            return None
        return _parse_front_matter(self.front_matter).get(key)

    def string_field(self, key: str) -> str:
        """The value of a front-matter key, stripped, or "" if that is not a string."""
        value = self.field(key)
        return value.strip() if isinstance(value, str) else ""


def read_file(path: Path) -> FileText | None:
    """The file's text, or None if it is not a regular file or cannot be read."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError:
        return None

    whole = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    front_matter = ""
    body = whole
    if match := _FRONT_MATTER.match(whole):
        front_matter = match.group(1)
        body = whole[match.end() :]
    is_valid = _claude_can_parse(front_matter)
    return FileText(
        whole=whole,
        front_matter=front_matter if is_valid else "",
        body=body,
        has_invalid_front_matter=not is_valid,
        is_too_big=len(data) > _MAX_BYTES,
    )


def _parse_front_matter(front_matter: str) -> Document:
    return parse_document(f"---\n{front_matter}---\n")


def _claude_can_parse(front_matter: str) -> bool:
    """Whether Claude Code accepts this front matter. If not, it ignores every key in it."""
    for entry in _parse_front_matter(front_matter).entries:
        if entry_key(entry) and entry.count("\n") <= 1:
            continue  # Claude Code quotes a faulty one-line value and tries again
        try:
            event_types = [type(event).__name__ for event in yaml_events(entry)]
        except YamlError:
            return False
        if "AliasEvent" in event_types:  # YAML reads an unquoted `- **/*.ts` as an alias
            return False
    return True


def without_comments(body: str) -> str:
    """A Markdown body as Claude Code sends it to the model, stripped of outer blank space.

    A block that starts with an HTML comment loses its comments. Comments elsewhere stay.
    """
    if "<!--" not in body:
        return body.strip()
    outline = parse_outline(body)
    block_starts = [block.start for block in outline.blocks]
    kept = []
    start = 0
    for end in [*block_starts, len(outline.lines)]:
        text = outline.text(start, end) + "\n"
        if _STARTS_WITH_COMMENT.match(text):
            text = HTML_COMMENT.sub("", text).lstrip()
        kept.append(text)
        start = end
    return "".join(kept).strip()
