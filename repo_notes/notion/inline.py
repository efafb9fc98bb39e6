"""Converting the text within one block between CommonMark and Notion's dialect."""

from __future__ import annotations

import re
from typing import Any

import mistune

_PARSER = mistune.create_markdown(renderer=None, plugins=["strikethrough"]).inline
_MARKS = {"emphasis": "*", "strong": "**", "strikethrough": "~~"}
_MAX_URL_LENGTH = 2000

# All the characters that Notion escapes, and those of them that a note can usually leave bare.
_ESCAPED_IN_NOTION = r"[\\*~`$\[\]<>{}|^]"
_USUALLY_HARMLESS = r"[$\[\]<>{}|^]"

_ESCAPE_OR_CODE = r"(?P<literal>\\.|(?P<ticks>`+).+?(?P=ticks))"
_TAG_WITH_URL = (
    r'<(?P<tag>[\w-]+) [^<>]*?(?:url|src)="(?P<url>[^"]*)"[^<>]*>(?P<label>[^<>]*)</(?P=tag)>'
)
_EMPTY_MENTION = r"<mention-(?:date|page|user|database) (?P<attributes>[^<>]*)/>"
_LINK_TO_ITSELF = r"\[(?P<address>[^\[\]]+)\]\((?:http://|mailto:)?(?P=address)/?\)"
_STYLE_TAG = r"</?(?:span|summary)\b[^<>]*>"
_BLOCK_ATTRIBUTES = r' ?\{(?:[\w-]+="[^"]*" ?)+\}$'  # such as {color="red"}
_STYLING = re.compile(
    f"{_ESCAPE_OR_CODE}|{_TAG_WITH_URL}|{_EMPTY_MENTION}|{_LINK_TO_ITSELF}"
    f"|{_STYLE_TAG}|{_BLOCK_ATTRIBUTES}"
)


def to_notion(text: str) -> str:
    """Convert the CommonMark text of one block to Notion's Markdown, on one line.

    Whatever Notion cannot hold, such as HTML or a link to a note, becomes plain text.
    """
    tokens = _PARSER(text, {"ref_links": {}})
    return _render_all(tokens).strip()


def from_notion(text: str) -> str:
    """Convert one block's text from Notion's Markdown to CommonMark, dropping needless escapes."""
    bare = _unescape(text, _ESCAPED_IN_NOTION)
    if to_notion(bare) == text:
        return bare
    return _unescape(text, _USUALLY_HARMLESS)


def without_styling(text: str) -> str:
    """Text from a page with its colours removed, and its mentions and files turned into links."""
    plain = _STYLING.sub(_unstyled, text)
    # The address of an uploaded file is signed anew at each reading, and is a credential.
    return re.sub(r"\?X-Amz-[^\s)]*", "", plain).strip()


def escape_block_marker(text: str) -> str:
    """`text`, with a backslash if it would start a list, heading, quote, rule or code block."""
    text = re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", text)
    return re.sub(r"^(?=(?:#+|[-+*])(?:\s|$)|>|[-=_]{3,}$|~~~)", r"\\", text)


def _unstyled(match: re.Match[str]) -> str:
    """The plain Markdown that replaces one bit of Notion's markup, as matched by `_STYLING`.

    A tag with a web URL becomes a link, a mention or a link to itself becomes text, and a colour is
    dropped. An escape or a code span stays as it is.
    """
    if match["literal"]:
        return match["literal"]
    if match["tag"]:
        label = match["label"] or match["tag"]
        return f"[{label}]({match['url']})" if match["url"].startswith("http") else label
    if match["attributes"]:
        values = re.findall(r'"([^"]*)"', match["attributes"])
        return " ".join(values)
    return match["address"] or ""


def _render_all(tokens: list[dict[str, Any]]) -> str:
    return "".join(_render(token) for token in tokens)


def _render(token: dict[str, Any]) -> str:
    """One inline token from the parser mistune, with its children, as Notion's Markdown."""
    kind = token["type"]
    raw = token.get("raw", "")
    inner = _render_all(token.get("children", []))
    if kind in _MARKS:
        return f"{_MARKS[kind]}{inner}{_MARKS[kind]}"
    if kind == "codespan":
        return _code_span(raw)
    if kind == "link":
        return _link(inner, token["attrs"]["url"])
    if kind == "image":
        return _link(inner, token["attrs"]["url"], prefix="!")
    if kind == "linebreak" or raw == "<br>":
        return "<br>"
    if kind == "softbreak":
        return " "
    return _escape(raw.replace("\n", " "))


def _code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    longest_run = max(re.findall("`+", code), key=len)
    ticks = f"{longest_run}`"
    return f"{ticks} {code} {ticks}"


def _link(label: str, url: str, prefix: str = "") -> str:
    """A link in Notion's Markdown, or escaped as plain text if Notion would reject the URL.

    `label` is in Notion's Markdown already. `prefix` is "!" for an image.
    """
    if not re.match("https?://|mailto:", url) or len(url) > _MAX_URL_LENGTH:
        return f"{prefix}\\[{label}\\]({_escape(url)})"
    if label == url:
        return url
    return f"{prefix}[{label}]({url})"


def _escape(text: str) -> str:
    """`text` with a backslash before each character that is special in Notion's Markdown."""
    return re.sub(_ESCAPED_IN_NOTION, r"\\\g<0>", text)


def _unescape(text: str, characters: str) -> str:
    """`text` without the backslash before any of `characters`, except within code spans.

    `characters` is a regex class, such as `[<>]`.
    """
    pattern = rf"\\(?P<character>{characters})|{_ESCAPE_OR_CODE}"
    return re.sub(pattern, lambda match: match["character"] or match["literal"], text)
