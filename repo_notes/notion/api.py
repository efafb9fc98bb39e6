"""The calls to Notion, and its failures in the user's words."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from repo_notes.errors import NotesError

VERSION = "2026-03-11"
SHARE = "In Notion, open the page, then ••• > Connections, and add your integration."
_LOOPBACK = r"https?://(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?"
_AGAIN = "Run the command again: it goes on where it stopped."
_MAX_TEXT = 2000

Json = dict[str, Any]


class Refused(NotesError):
    """One page cannot be exchanged. It is named and left alone, and the others still go."""


class Missing(NotesError):
    """Notion gives one answer for what was deleted and for what is not shared."""


class ListedPage(NamedTuple):
    """A page or database as a listing shows it."""

    id: str
    title: str
    properties: Json
    is_database: bool = False


class Notion:
    def __init__(self) -> None:
        try:
            import httpx
            from notion_client import Client
            from notion_client.client import ClientOptions, RetryOptions
        except ImportError:
            raise NotesError(
                "The Notion commands need the notion-client package.\n"
                'Install it: pip install "notion-client>=3.1,<4", '
                'or in a clone of repo-notes: pip install ".[notion]"'
            ) from None
        self._token = _token()
        mock = os.environ.get("NOTION_BASE_URL", "").rstrip("/")
        if mock and not re.fullmatch(_LOOPBACK, mock):
            raise NotesError(
                "NOTION_BASE_URL is for a mock on this machine, such as http://127.0.0.1:8080, "
                "and the token goes nowhere else. Unset it to use Notion."
            )
        options = ClientOptions(
            base_url=mock or ClientOptions.base_url,
            auth=self._token,
            notion_version=VERSION,
            log_level=logging.CRITICAL,
            retry=RetryOptions(max_retries=5),
        )
        self._client = Client(options, httpx.Client(trust_env=not mock))

    def call(self, method: str, path: str, **values: Any) -> Json:
        import httpx
        from notion_client.errors import HTTPResponseError, RequestTimeoutError

        query, body = (values, None) if method == "GET" else (None, values)
        try:
            reply: Json = self._client.request(path, method, query, body)
        except HTTPResponseError as error:
            said = " ".join(str(error).replace(self._token, "[token]").split())[:300]
            raise _failure(error.status, said) from None
        except (httpx.HTTPError, RequestTimeoutError, ValueError) as error:
            raise NotesError(
                f"Cannot reach Notion ({type(error).__name__}). Check the network. {_AGAIN}"
            ) from None
        return reply

    def live(self, kind: str, identifier: str) -> Json | None:
        """That one of the `pages` or `databases`, unless it is trashed, deleted or unshared."""
        try:
            found = self.call("GET", f"{kind}/{identifier}")
        except Missing:
            return None
        return None if found.get("in_trash") else found

    def children(self, page: str) -> Iterator[ListedPage]:
        for block in self._listed("GET", f"blocks/{page}/children"):
            if (kind := block.get("type")) in ("child_page", "child_database"):
                yield ListedPage(
                    block["id"], _line(block[kind]["title"]), {}, kind == "child_database"
                )

    def rows(self, source: str) -> Iterator[ListedPage]:
        return map(entry_of, self._listed("POST", f"data_sources/{source}/query"))

    def markdown(self, page: str) -> str:
        reply = self.call("GET", f"pages/{page}/markdown")
        if reply.get("truncated"):
            raise Refused("Notion gave only a part of its page. Split the page in Notion.")
        return str(reply["markdown"])

    def create(self, parent: Json, title: str, markdown: str, columns: Json) -> ListedPage:
        content = {"markdown": markdown} if markdown else {}
        properties = {**title_property(title), **columns}
        return entry_of(self.call("POST", "pages", parent=parent, properties=properties, **content))

    def _listed(self, method: str, path: str) -> Iterator[Json]:
        cursor: Json = {}
        while True:
            reply = self.call(method, path, page_size=100, **cursor)
            if (reply.get("request_status") or {}).get("type") == "incomplete":
                raise NotesError("A database has more rows than Notion lists. Trash the old ones.")
            yield from reply["results"]
            if not reply.get("has_more"):
                return
            cursor = {"start_cursor": reply["next_cursor"]}


def entry_of(page: Json) -> ListedPage:
    titles = (value["title"] for value in page["properties"].values() if "title" in value)
    return ListedPage(page["id"], plain_text(next(titles, [])), page["properties"])


def title_property(title: str) -> Json:
    """By its id, which stays when the user renames the column."""
    return {"title": {"title": rich_text(title)}}


def plain_text(rich: list[Json]) -> str:
    return _line("".join(part["plain_text"] for part in rich))


def rich_text(text: str) -> list[Json]:
    step = _MAX_TEXT // 2  # Notion counts in UTF-16, where an emoji takes two
    return [{"text": {"content": text[at : at + step]}} for at in range(0, len(text), step)][:100]


def page_id(typed: str) -> str:
    """The id in a page's URL. A page that is open over another is the one after `p=`."""
    address, _, query = typed.strip().lower().partition("#")[0].replace("-", "").partition("?")
    found = re.search(r"\bp=([0-9a-f]{32})", query) or re.search(r"([0-9a-f]{32})/?$", address)
    if not found:
        raise NotesError("--parent is no Notion page URL or id. In Notion, use Share > Copy link.")
    return re.sub(r"(.{8})(.{4})(.{4})(.{4})", r"\1-\2-\3-\4-", found[1], count=1)


def page_url(page: str) -> str:
    return f"https://www.notion.so/{page.replace('-', '')}"


def _line(text: str) -> str:
    return text.replace("\n", " ").strip()


def _token() -> str:
    token = os.environ.get("NOTION_TOKEN", "").strip()
    if not re.fullmatch("[!-~]+", token):
        raise NotesError(
            f"NOTION_TOKEN {'is not a token' if token else 'is not set'}.\n"
            "Make an integration at https://www.notion.so/profile/integrations, and export its "
            "secret as NOTION_TOKEN."
        )
    return token


def _failure(status: int, said: str) -> NotesError:
    if status == 413:
        return Refused("it is over the 500 KB that Notion takes at once. Split the note.")
    if status in (400, 409):
        return Refused(f"Notion refused it: {said}")
    if status == 404:
        return Missing(f"Notion finds no such page, or it is not shared.\n{SHARE}")
    causes = {
        401: "Notion does not accept NOTION_TOKEN. Copy the integration's secret again.",
        403: f"Notion forbids this: {said}\nLet the integration read, update and insert content.",
        429: f"Notion keeps asking to slow down. Wait a minute. {_AGAIN}",
    }
    return NotesError(causes.get(status, f"Notion failed with status {status}. {_AGAIN}"))
