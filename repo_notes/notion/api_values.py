"""The values that Notion's API takes and gives: pages, rich text, ids and URLs."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from uuid import UUID

from repo_notes.errors import NotesError

Json = dict[str, Any]

# Notion takes 2,000 characters a part, counted in UTF-16, where an emoji takes two.
_RICH_TEXT_PART_LENGTH = 1000
_MAX_RICH_TEXT_PARTS = 100


class ListedPage(NamedTuple):
    """A page or database as a listing shows it, without its text."""

    id: str
    title: str
    properties: Json
    is_database: bool = False


def listed_page(page: Json) -> ListedPage:
    """The id, title and properties of a page object in one of Notion's replies."""
    properties = page["properties"]
    titles = [value["title"] for value in properties.values() if "title" in value]
    title = plain_text(titles[0]) if titles else ""
    return ListedPage(page["id"], title, properties)


def title_property(title: str) -> Json:
    """The `properties` value of an API request that sets a page's title.

    It names the title column by its id, which stays the same when the user renames the column.
    """
    return {"title": {"title": rich_text(title)}}


def plain_text(rich: list[Json]) -> str:
    """Notion's rich text as one line with no formatting."""
    return one_line("".join(part["plain_text"] for part in rich))


def rich_text(text: str) -> list[Json]:
    """`text` as Notion's rich text, cut off where it exceeds what Notion takes."""
    parts = []
    for start in range(0, len(text), _RICH_TEXT_PART_LENGTH):
        content = text[start : start + _RICH_TEXT_PART_LENGTH]
        parts.append({"text": {"content": content}})
    return parts[:_MAX_RICH_TEXT_PARTS]


def one_line(text: str) -> str:
    return text.replace("\n", " ").strip()


def parse_page_id(url_or_id: str) -> str:
    """The page id in a Notion URL or bare id, with dashes as the API writes it. Raises if none."""
    without_fragment = url_or_id.strip().lower().partition("#")[0]
    address, _, query = without_fragment.replace("-", "").partition("?")
    # With one page open over another, the address names the one beneath and `p=` the one on top.
    found = re.search(r"\bp=([0-9a-f]{32})", query) or re.search(r"([0-9a-f]{32})/?$", address)
    if not found:
        raise NotesError(
            "--parent is no Notion page URL or id.", "In Notion, use Share > Copy link."
        )
    return str(UUID(found[1]))


def page_url(page_id: str) -> str:
    return f"https://www.notion.so/{page_id.replace('-', '')}"
