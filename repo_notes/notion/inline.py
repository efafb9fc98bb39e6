"""The text within one block, between CommonMark and Notion's dialect."""

from __future__ import annotations

import re
from typing import Any

import mistune

_PARSER = mistune.create_markdown(renderer=None, plugins=["strikethrough"]).inline
_SPECIAL = r"[\\*~`$\[\]<>{}|^]"
_MARKS = {"emphasis": "*", "strong": "**", "strikethrough": "~~"}
_MAX_URL = 2000
_LITERAL = r"(?P<literal>\\.|(?P<ticks>`+).+?(?P=ticks))"
_NOTION_ONLY = re.compile(
    rf"{_LITERAL}"
    r'|<(?P<tag>[\w-]+) [^<>]*?(?:url|src)="(?P<url>[^"]*)"[^<>]*>(?P<label>[^<>]*)</(?P=tag)>'
    r"|<mention-(?:date|page|user|database) (?P<values>[^<>]*)/>"
    r"|\[(?P<bare>[^\[\]]+)\]\((?:http://|mailto:)?(?P=bare)/?\)"
    r'|</?(?:span|summary)\b[^<>]*>| ?\{(?:[\w-]+="[^"]*" ?)+\}$'
)


def to_notion(text: str) -> str:
    """Whatever Notion cannot hold, such as HTML or a link to a note, goes as plain text."""
    return _rendered(_PARSER(text, {"ref_links": {}})).strip()


def from_notion(text: str) -> str:
    """With no more backslashes than CommonMark needs."""
    plain = _unescaped(text, _SPECIAL)
    return plain if to_notion(plain) == text else _unescaped(text, r"[$\[\]<>{}|^]")


def without_styling(text: str) -> str:
    """Colours go, and mentions and files become links."""

    def plain(match: re.Match[str]) -> str:
        if match["url"] is not None:
            label = match["label"] or match["tag"]
            return f"[{label}]({match['url']})" if match["url"].startswith("http") else label
        values = " ".join(re.findall(r'"([^"]*)"', match["values"] or ""))
        return match["literal"] or match["bare"] or values

    # The address of an uploaded file is signed anew at each reading, and is a credential.
    return re.sub(r"\?X-Amz-[^\s)]*", "", _NOTION_ONLY.sub(plain, text)).strip()


def as_paragraph(text: str) -> str:
    """`text`, kept from opening a block of another kind."""
    text = re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", text)
    return re.sub(r"^(?=(?:#+|[-+*])(?:\s|$)|>|[-=_]{3,}$|~~~)", r"\\", text)


def _rendered(tokens: list[dict[str, Any]]) -> str:
    return "".join(map(_token, tokens))


def _token(token: dict[str, Any]) -> str:
    kind, raw, inner = token["type"], token.get("raw", ""), _rendered(token.get("children", []))
    if kind in _MARKS:
        return f"{_MARKS[kind]}{inner}{_MARKS[kind]}"
    if kind == "codespan":
        ticks = "`" * (max(map(len, re.findall("`+", raw)), default=0) + 1)
        return f"{ticks} {raw} {ticks}" if "`" in raw else f"`{raw}`"
    if kind in ("link", "image"):
        url, bang = token["attrs"]["url"], "!" * (kind == "image")
        if re.match("https?://|mailto:", url) and len(url) <= _MAX_URL:
            return url if inner == url else f"{bang}[{inner}]({url})"
        return f"{bang}\\[{inner}\\]({_escaped(url)})"
    if kind == "linebreak" or raw == "<br>":
        return "<br>"
    return " " if kind == "softbreak" else _escaped(raw.replace("\n", " "))


def _escaped(text: str) -> str:
    return re.sub(_SPECIAL, r"\\\g<0>", text)


def _unescaped(text: str, characters: str) -> str:
    return re.sub(rf"\\({characters})|{_LITERAL}", lambda match: match[1] or match[0], text)
