"""A note's body as HTML that holds no markup, image or address of the note's own making."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from html import escape
from urllib.parse import quote, unquote

from mistune import HTMLRenderer, InlineParser, InlineState, create_markdown
from mistune.plugins.table import table_in_list, table_in_quote
from mistune.util import unescape

from repo_notes.notes.links import Link
from repo_notes.notes.names import is_markdown
from repo_notes.notes.note import Note

# mistune keeps no line numbers, so a flagged line carries its own, between two noncharacters.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_WIKI_LINK = r"!?\[\[(?P<wiki_inside>[^][\n]{1,600})\]\](?!\()"
_WEB = re.compile(r"https?://|mailto:", re.I)

Resolve = Callable[[Link], "str | None"]


class _Renderer(HTMLRenderer):
    """A note's text reaches no attribute but `href`."""

    resolve: Resolve

    def text(self, text: str) -> str:
        return escape(unescape(text), quote=False)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        text = re.sub(r"</?a\b[^>]*>", "", text)  # that of an image inside this link
        if _WEB.match(url):
            return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{text}</a>'
        target, _, heading = map(unquote, url.partition("#"))
        if target and not is_markdown(target):
            shown = escape(unquote(url))  # a code file, say, which the page does not hold
            return text if shown in text else f'{text} <span class="target">({shown})</span>'
        return self._note_link(text, Link(0, 0, 0, target, False), heading)

    def wiki_link(self, inside: str) -> str:
        place, _, label = inside.replace("\\|", "|").partition("|")
        target, _, heading = place.partition("#")
        return self._note_link(escape(label or place), Link(0, 0, 0, target.strip(), True), heading)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        label = f'<span class="image">Image{": " if text else ""}{text}</span>'
        return label if url.startswith("data:") else self.link(label, url)

    def block_text(self, text: str) -> str:
        return f"<p>{text}</p>\n"

    def block_code(self, code: str, info: str | None = None) -> str:
        return super().block_code(code)

    def block_html(self, html: str) -> str:
        return f'<p class="raw">{escape(html.strip())}</p>\n'

    def table_cell(self, text: str, align: str | None = None, head: bool = False) -> str:
        tag = "th" if head else "td"  # the page's policy allows no `style` attribute
        return f'<{tag} class="{align or "left"}">{text}</{tag}> '

    def _note_link(self, text: str, link: Link, heading: str) -> str:
        address = self.resolve(link)
        if address is None:
            return f'<span class="dead" title="No such note">{text}</span>'
        return f'<a href="{address}{"?heading=" if heading else ""}{quote(heading)}">{text}</a>'


def _parse_wiki_link(inline: InlineParser, match: re.Match[str], state: InlineState) -> int:
    state.append_token({"type": "wiki_link", "raw": match["wiki_inside"]})
    return match.end()


class NoteRenderer:
    """Turns notes into HTML. Its parser is slow to set up, so one page's notes share one."""

    def __init__(self) -> None:
        self._renderer = _Renderer(escape=True)
        self._markdown = create_markdown(
            renderer=self._renderer,
            plugins=["table", table_in_list, table_in_quote, "strikethrough", "task_lists", "url"],
        )
        self._markdown.inline.register("wiki_link", _WIKI_LINK, _parse_wiki_link, before="link")

    def html(self, note: Note, flagged: Collection[int], resolve: Resolve) -> str:
        """Each `flagged` line, counted as in the file, ends in an empty `<span data-line>`."""
        body = re.sub(f"[{_OPEN}{_CLOSE}]", "", note.outline.text())
        lines = enumerate(body.split("\n"), note.first_line)
        self._renderer.resolve = resolve
        html = self._markdown(
            "\n".join(_numbered(line, n) if n in flagged else line for n, line in lines)
        )
        return re.sub(rf" ?{_OPEN}(\d+){_CLOSE}", r'<span data-line="\1"></span>', str(html))


def _numbered(line: str, number: int) -> str:
    """The number goes inside a table row's last cell, and before a hard line break."""
    text = line.rstrip(" \t\r|\\")
    return f"{text} {_OPEN}{number}{_CLOSE}{line[len(text) :]}"
