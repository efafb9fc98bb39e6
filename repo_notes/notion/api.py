"""The calls to Notion, and its failures in the user's words."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notion.api_values import Json, ListedPage, listed_page, one_line, title_property

API_VERSION = "2026-03-11"
HOW_TO_SHARE = "In Notion, open the page, then ••• > Connections, and add your integration."

_RUN_AGAIN = "Run the command again: it goes on where it stopped."
_LOOPBACK_URL = r"https?://(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?"
_MAX_RETRIES = 5
_MAX_PAGE_SIZE = 100
_MAX_MESSAGE_LENGTH = 300


class Refused(NotesError):
    """An error that keeps one note or page from being pushed or pulled.

    It is reported to the user and left unchanged, and the command goes on with the others.
    """


class PageNotFound(NotesError):
    """A page was deleted or is not shared with the integration. Notion does not say which."""


class Notion:
    """A client for Notion's API, with the token in NOTION_TOKEN."""

    def __init__(self) -> None:
        try:
            import httpx
            from notion_client import Client
            from notion_client.client import ClientOptions, RetryOptions
        except ImportError:
            raise NotesError(
                "The Notion commands need the notion-client package.",
                'Install it: pip install "notion-client>=3.1,<4", '
                'or in a clone of repo-notes: pip install ".[notion]"',
            ) from None
        self._token = _read_token()
        mock_url = _read_mock_url()
        options = ClientOptions(
            base_url=mock_url or ClientOptions.base_url,
            auth=self._token,
            notion_version=API_VERSION,
            log_level=logging.CRITICAL,
            retry=RetryOptions(max_retries=_MAX_RETRIES),
        )
        # A request to a mock must not go through a proxy that the environment names.
        self._client = Client(options, httpx.Client(trust_env=not mock_url))

    def call(self, method: str, path: str, **values: Any) -> Json:
        """Send one request to an API `path` such as `pages/<id>`, and return the JSON reply.

        `values` are the query of a GET, and the body of any other. A failure raises a `NotesError`.
        """
        import httpx
        from notion_client.errors import HTTPResponseError, RequestTimeoutError

        query = values if method == "GET" else None
        body = None if method == "GET" else values
        try:
            reply: Json = self._client.request(path, method, query, body)
        except HTTPResponseError as error:
            words = str(error).replace(self._token, "[token]").split()
            message = " ".join(words)[:_MAX_MESSAGE_LENGTH]
            raise _error_for(error.status, message) from None
        except (httpx.HTTPError, RequestTimeoutError, ValueError) as error:
            raise NotesError(
                f"Cannot reach Notion ({type(error).__name__}).", f"Check the network. {_RUN_AGAIN}"
            ) from None
        return reply

    def get_live(self, endpoint: str, identifier: str) -> Json | None:
        """Fetch the JSON of a page or database by its id; None if trashed, deleted or not shared.

        `endpoint` is "pages" or "databases".
        """
        try:
            found = self.call("GET", f"{endpoint}/{identifier}")
        except PageNotFound:
            return None
        return None if found.get("in_trash") else found

    def children(self, page_id: str) -> Iterator[ListedPage]:
        """The pages and databases directly under a page, without their properties."""
        for block in self._all_results("GET", f"blocks/{page_id}/children"):
            kind = block.get("type")
            if kind in ("child_page", "child_database"):
                title = one_line(block[kind]["title"])
                yield ListedPage(block["id"], title, {}, is_database=kind == "child_database")

    def rows(self, data_source_id: str) -> Iterator[ListedPage]:
        """Yield each row of a database, as a page with its properties but not its text.

        `data_source_id` is the id of the database's data source, not of the database itself.
        """
        for page in self._all_results("POST", f"data_sources/{data_source_id}/query"):
            yield listed_page(page)

    def markdown(self, page_id: str) -> str:
        """A page's whole text in Notion's Markdown. Raises `Refused` if Notion cuts it short."""
        reply = self.call("GET", f"pages/{page_id}/markdown")
        if reply.get("truncated"):
            raise Refused("Notion gave only a part of its page.", "Split the page in Notion.")
        return str(reply["markdown"])

    def create_page(self, parent: Json, title: str, markdown: str, columns: Json) -> ListedPage:
        """Create a page or a database row, and return its id, title and properties.

        `parent` is as the API takes it: `{"page_id": ...}`, or a `data_source_id` for a row.
        `columns` holds a row's other properties in the API's form, and is empty for a plain page.
        """
        body: Json = {"parent": parent, "properties": title_property(title) | columns}
        if markdown:
            body["markdown"] = markdown
        return listed_page(self.call("POST", "pages", **body))

    def _all_results(self, method: str, path: str) -> Iterator[Json]:
        """Yield every result of the paginated API endpoint at `path`, one batch a request."""
        cursor: Json = {}
        while True:
            reply = self.call(method, path, page_size=_MAX_PAGE_SIZE, **cursor)
            status = reply.get("request_status") or {}
            if status.get("type") == "incomplete":
                cause = "A database has more rows than Notion lists."
                raise NotesError(cause, "Trash the old ones.")
            yield from reply["results"]
            if not reply.get("has_more"):
                return
            cursor = {"start_cursor": reply["next_cursor"]}


def _read_token() -> str:
    """The value of NOTION_TOKEN. Raises if it is not set or cannot be a token."""
    token = os.environ.get("NOTION_TOKEN", "").strip()
    fix = (
        "Make an integration at https://www.notion.so/profile/integrations, and export its "
        "secret as NOTION_TOKEN."
    )
    if not token:
        raise NotesError("NOTION_TOKEN is not set.", fix)
    if not re.fullmatch("[!-~]+", token):  # printable ASCII with no spaces
        raise NotesError("NOTION_TOKEN is not a token.", fix)
    return token


def _read_mock_url() -> str:
    """The URL of a mock Notion server, from NOTION_BASE_URL; empty when that is not set.

    Raises unless it is a loopback address, so that the token cannot be sent to another host.
    """
    url = os.environ.get("NOTION_BASE_URL", "").rstrip("/")
    if url and not re.fullmatch(_LOOPBACK_URL, url):
        raise NotesError(
            "NOTION_BASE_URL is for a mock on this machine, such as http://127.0.0.1:8080, "
            "and the token goes nowhere else.",
            "Unset it to use Notion.",
        )
    return url


def _error_for(status: int, message: str) -> NotesError:
    """The error to raise for an HTTP status and the message that Notion sent with it."""
    if status in (400, 409):
        fix = "Fix the note or its page, then run the command again."
        return Refused(f"Notion refused it: {message}", fix)
    if status == 401:
        fix = "Copy the integration's secret again."
        return NotesError("Notion does not accept NOTION_TOKEN.", fix)
    if status == 403:
        fix = "Let the integration read, update and insert content."
        return NotesError(f"Notion forbids this: {message}", fix)
    if status == 404:
        return PageNotFound("Notion finds no such page, or it is not shared.", HOW_TO_SHARE)
    if status == 413:
        return Refused("it is over the 500 KB that Notion takes at once.", "Split the note.")
    if status == 429:
        return NotesError("Notion keeps asking to slow down.", f"Wait a minute. {_RUN_AGAIN}")
    return NotesError(f"Notion failed with status {status}.", _RUN_AGAIN)
