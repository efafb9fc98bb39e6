"""The files that an instruction file imports by mentioning them as `@path`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mistune import BlockParser, BlockState, InlineParser

from repo_notes.context.file_text import HTML_COMMENT

# An `@` at the start of a word, then a path in which a space is written as `\ `.
_MENTION = re.compile(r"(?:^|\s)@((?:[A-Za-z0-9._/-]|~/)(?:[^\s\\]|\\ )*)")
_CLOSING_PUNCTUATION = ".,;:!?)]}"
_BLOCK_PARSER = BlockParser()
_INLINE_PARSER = InlineParser()


def imported_files(body: str, folder: Path) -> list[Path]:
    """The existing files that `body` mentions as `@path`, outside code and HTML.

    A relative path starts from `folder`.
    """
    if "@" not in body:
        return []
    state = BlockState()
    state.process(body + "\n")
    _BLOCK_PARSER.parse(state)

    found = []
    for text in _searched_texts(state.tokens, state):
        for mention in _MENTION.findall(text):
            if file := _mentioned_file(mention, folder):
                found.append(file)
    return list(dict.fromkeys(found))


def _mentioned_file(mention: str, folder: Path) -> Path | None:
    """The existing file that `mention`, the text after an `@`, names; None if there is none.

    A relative path starts from `folder`. A `#heading` or closing punctuation may follow it.
    """
    name = mention.partition("#")[0].replace("\\ ", " ")
    for spelling in (name, name.rstrip(_CLOSING_PUNCTUATION)):
        path = os.path.normpath(folder / os.path.expanduser(spelling))
        if os.path.isfile(path):
            return Path(path)
    return None


def _searched_texts(
    tokens: list[dict[str, Any]], state: BlockState, parent_type: str = ""
) -> Iterator[str]:
    """Yield the pieces of a Markdown text in which Claude Code looks for `@path` imports.

    `tokens` and `state` come from mistune's parser. `parent_type` is the type of the token that
    holds `tokens`, or "" at the top.
    """
    yield _plain_text(tokens)
    for token in tokens:
        raw = token.get("raw", "")
        inline_source = token.get("text", "")
        if token["type"] == "block_html" and raw.lstrip().startswith("<!--"):
            yield HTML_COMMENT.sub("", raw)
        elif "@" in inline_source:
            if parent_type == "list_item":
                yield inline_source  # Claude Code searches an item's code spans too
            yield from _searched_texts(_INLINE_PARSER(inline_source, state.env), state)
        elif "children" in token and token["type"] != "image":
            yield from _searched_texts(token["children"], state, token["type"])


def _plain_text(tokens: list[dict[str, Any]]) -> str:
    """Mistune's text tokens as one string, with a space in place of each other token.

    They have to be joined, because mistune cuts plain text at each `_`.
    """
    return "".join(token["raw"] if token["type"] == "text" else " " for token in tokens)
