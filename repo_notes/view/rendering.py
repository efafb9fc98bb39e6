"""A note's body as safe HTML.

HTML in the note is shown as text, images are not loaded, and a link can lead only to another note,
a web page or a mail address.
"""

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

# mistune keeps no line numbers, so a flagged line carries its number through the parser as text.
# It stands between these two Unicode noncharacters, which are first removed from the note.
_NUMBER_START = "\ufdd0"
_NUMBER_END = "\ufdd1"
# `[[target#heading|label]]` or `![[target]]`, but not the start of the link `[[text]](url)`.
_WIKI_LINK = r"!?\[\[(?P<wiki_inside>[^][\n]{1,600})\]\](?!\()"
_EXTERNAL_URL = re.compile(r"https?://|mailto:", re.I)

# Gives the address on the page that a link leads to, or None if there is no such note.
ResolveLink = Callable[[Link], "str | None"]


class _SafeHtmlRenderer(HTMLRenderer):
    """mistune's HTML renderer, made safe: a note's text ends up in no attribute but `href`."""

    resolve: ResolveLink  # set anew for each note

    def text(self, text: str) -> str:
        return escape(unescape(text), quote=False)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """The HTML for a Markdown link, whose `text` is HTML already.

        Only a web or mail address or a note becomes a link. Any other `url` is shown as text.
        """
        # An image inside this link has become a link itself, and links cannot nest.
        text = re.sub(r"</?a\b[^>]*>", "", text)
        if _EXTERNAL_URL.match(url):
            return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{text}</a>'
        quoted_target, _, quoted_heading = url.partition("#")
        target = unquote(quoted_target)
        if target and not is_markdown(target):
            shown = escape(unquote(url))  # a code file, say, which the page does not hold
            return text if shown in text else f'{text} <span class="target">({shown})</span>'
        return self._note_link(text, target, unquote(quoted_heading), is_wiki=False)

    def wiki_link(self, inside: str) -> str:
        """The HTML for `[[target#heading|label]]`, given the text `inside` its brackets."""
        inside = inside.replace("\\|", "|")  # in a table, the bar has to be escaped
        place, _, label = inside.partition("|")
        target, _, heading = place.partition("#")
        return self._note_link(escape(label or place), target.strip(), heading, is_wiki=True)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        """The HTML for a label, "Image: text", that stands in for an image and may link to it."""
        words = f"Image: {text}" if text else "Image"
        label = f'<span class="image">{words}</span>'
        return label if url.startswith("data:") else self.link(label, url)

    def block_text(self, text: str) -> str:
        return f"<p>{text}</p>\n"

    def block_code(self, code: str, info: str | None = None) -> str:
        return super().block_code(code)  # without `info`, which would become a class

    def block_html(self, html: str) -> str:
        return f'<p class="raw">{escape(html.strip())}</p>\n'

    def table_cell(self, text: str, align: str | None = None, head: bool = False) -> str:
        tag = "th" if head else "td"
        # Aligned by a class, because the page's policy allows no `style` attribute.
        return f'<{tag} class="{align or "left"}">{text}</{tag}> '

    def _note_link(self, text: str, target: str, heading: str, is_wiki: bool) -> str:
        """The HTML for a link to the note `target`, at `heading` unless that is empty.

        `text` is HTML already, and `is_wiki` says that the link was written as `[[target]]`. If
        there is no such note, the result is the text marked as a dead link.
        """
        address = self.resolve(Link(line=0, start=0, end=0, target=target, is_wiki=is_wiki))
        if address is None:
            return f'<span class="dead" title="No such note">{text}</span>'
        if heading:
            address += f"?heading={quote(heading)}"
        return f'<a href="{address}">{text}</a>'


def _parse_wiki_link(inline: InlineParser, match: re.Match[str], state: InlineState) -> int:
    """mistune's rule for `[[...]]`: add its token to `state`, and return where parsing goes on."""
    state.append_token({"type": "wiki_link", "raw": match["wiki_inside"]})
    return match.end()


class NoteRenderer:
    """Turns notes into HTML. Use one for all of a page's notes, since it is slow to set up."""

    def __init__(self) -> None:
        self._renderer = _SafeHtmlRenderer(escape=True)
        self._markdown = create_markdown(
            renderer=self._renderer,
            plugins=["table", table_in_list, table_in_quote, "strikethrough", "task_lists", "url"],
        )
        self._markdown.inline.register("wiki_link", _WIKI_LINK, _parse_wiki_link, before="link")

    def html(self, note: Note, flagged: Collection[int], resolve: ResolveLink) -> str:
        """The note's body as HTML. `resolve` gives a linked note's URL, or None if it is missing.

        `flagged` numbers the lines that will get a warning, counted from 1 in the file with its
        front matter. Each ends in an empty `<span data-line="7">` for the page's script to fill.
        """
        body = note.outline.text().replace(_NUMBER_START, "").replace(_NUMBER_END, "")
        lines = []
        for number, line in enumerate(body.split("\n"), note.first_line):
            lines.append(_with_line_number(line, number) if number in flagged else line)

        self._renderer.resolve = resolve
        html = str(self._markdown("\n".join(lines)))
        return re.sub(
            rf" ?{_NUMBER_START}(\d+){_NUMBER_END}", r'<span data-line="\1"></span>', html
        )


def _with_line_number(line: str, number: int) -> str:
    """A Markdown line with its line `number` appended between markers, to find it in the HTML.

    The number goes inside a table row's last cell, and before a hard line break.
    """
    text = line.rstrip(" \t\r|\\")
    ending = line[len(text) :]
    return f"{text} {_NUMBER_START}{number}{_NUMBER_END}{ending}"
