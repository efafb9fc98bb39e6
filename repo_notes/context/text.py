"""A file as Claude Code reads it: front matter, the text that it sends, and `@` imports."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mistune import BlockParser, BlockState, InlineParser

from repo_notes.notes.document import entry_key, parse_document
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.outline import split_lines
from repo_notes.notes.yamltext import YamlError, yaml_events

MAX_BYTES = 4 * 1024 * 1024
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_COMMENT = re.compile(r"<!--.*?-->", re.S)
_MENTION = re.compile(r"(?:^|\s)@((?:[A-Za-z0-9._/-]|~/)(?:[^\s\\]|\\ )*)")
_BLOCKS, _INLINE = BlockParser(), InlineParser()


class Text(NamedTuple):
    whole: str
    header: str  # the front matter; empty where Claude Code cannot parse it
    body: str
    bad_header: bool = False
    too_big: bool = False

    @property
    def lines(self) -> int:
        return len(split_lines(self.whole))

    def field(self, key: str) -> Any:
        written = re.search(rf"^{re.escape(key)}[ \t]*:", self.header, re.M)
        return parse_document(f"---\n{self.header}---\n").get(key) if written else None

    def string(self, key: str) -> str:
        value = self.field(key)
        return value.strip() if isinstance(value, str) else ""


def read_file(path: Path) -> Text | None:
    """None where there is no regular file to read."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError:
        return None
    whole = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    front = _FRONT_MATTER.match(whole)
    header, body = (front.group(1), whole[front.end() :]) if front else ("", whole)
    valid = _is_valid(header)
    return Text(whole, header if valid else "", body, not valid, len(data) > MAX_BYTES)


def _is_valid(header: str) -> bool:
    """Claude Code quotes a faulty one-line value and tries again; any other fault voids all."""
    entries = parse_document(f"---\n{header}---\n").entries
    longer = [entry for entry in entries if entry.count("\n") > 1 or not entry_key(entry)]
    try:
        events = [event for entry in longer for event in yaml_events(entry)]
    except YamlError:
        return False
    return not any(type(event).__name__ == "AliasEvent" for event in events)  # `- **/*.ts`


def without_comments(body: str) -> str:
    """The body as it is sent: HTML comments that start a block are dropped."""
    if "<!--" not in body:
        return body.strip()
    outline = parse_outline(body)
    starts = [0, *(block.start for block in outline.blocks), len(outline.lines)]
    parts = (outline.text(start, end) + "\n" for start, end in zip(starts, starts[1:]) if end)
    kept = (_COMMENT.sub("", p).lstrip() if re.match(" {0,3}<!--", p) else p for p in parts)
    return "".join(kept).strip()


def imported_files(body: str, folder: Path) -> list[Path]:
    """The existing files that `@path` mentions name, outside code and HTML."""
    if "@" not in body:
        return []
    state = BlockState()
    state.process(body + "\n")
    _BLOCKS.parse(state)
    found = []
    for text in _prose(state.tokens, state):
        for mention in _MENTION.findall(text):
            name = mention.partition("#")[0].replace("\\ ", " ")
            spellings = (name, name.rstrip(".,;:!?)]}"))
            paths = (os.path.normpath(folder / os.path.expanduser(s)) for s in spellings)
            found += [Path(path) for path in paths if os.path.isfile(path)][:1]
    return list(dict.fromkeys(found))


def _prose(tokens: list[dict[str, Any]], state: BlockState, parent: str = "") -> Iterator[str]:
    # mistune cuts plain text at each `_`, so neighbouring pieces are one text.
    yield "".join(token["raw"] if token["type"] == "text" else " " for token in tokens)
    for token in tokens:
        kind, raw = token["type"], token.get("raw", "")
        if kind == "block_html" and raw.lstrip().startswith("<!--"):
            yield _COMMENT.sub("", raw)
        elif "@" in token.get("text", ""):
            if parent == "list_item":
                yield token["text"]  # Claude Code searches an item's code spans too
            yield from _prose(_INLINE(token["text"], state.env), state)
        elif "children" in token and kind != "image":
            yield from _prose(token["children"], state, kind)
