"""A Notion on loopback, written from the API's documentation and not from the product."""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "mock-integration-token"
LANGUAGES = {"": "plain text", "sh": "shell", "py": "python", "js": "javascript"}


class Failure(Exception):
    def __init__(self, status, code, message=""):
        self.reply = status, {"object": "error", "code": code, "message": message or code}


def require(condition, message):
    if not condition:
        raise Failure(400, "validation_error", message)


def rewritten(markdown):
    """What Notion gives back for this text: its own dialect, and never the same bytes."""
    out, fence, numbers = [], None, {}
    for line in markdown.split("\n"):
        text, tabs = line.strip(), re.match("\t*", line)[0]
        if fence:
            out.append(line)
            fence = None if text == fence else fence
        elif opening := re.fullmatch("(`{3,})([^`]*)", text):
            fence = opening[1]
            out.append(tabs + fence + LANGUAGES.get(opening[2], opening[2]))
        elif re.match("</?(table|tr|td)[ >]", text):
            out.append(text if text.startswith(("<tr", "</tr", "<td")) else tabs + text)
        elif text:
            text = re.sub(r"^[*+] ", "- ", re.sub("^#{5,6} ", "#### ", text))
            is_numbered = re.match(r"\d+\. ", text)
            numbers = {depth: n for depth, n in numbers.items() if depth <= len(tabs)}
            numbers[len(tabs)] = numbers.get(len(tabs), 0) + 1 if is_numbered else 0
            out.append(tabs + inline(re.sub(r"^\d+\. ", f"{numbers[len(tabs)]}. ", text)))
    return "\n".join(out)


def inline(text):
    def respell(match):
        if match["label"]:
            return match[0] if re.match("http|mailto", match["to"]) else match["label"]
        if match["url"]:
            return f"[{match['url']}]({match['url']})"
        if match["italic"]:
            return f"*{match['italic']}*"
        return f"\\{match[0]}" if match["bare"] else match[0]

    return re.sub(
        r"\\.|(`+).+?\1|<[^<>]*>|\{\w+=.*\}$|\[(?P<label>[^]]+)\]\((?P<to>[^)]*)\)"
        r"|(?P<url>https?://[\w./-]*\w)|\b_(?P<italic>[^_]+)_\b|(?P<bare>[$^|{}])",
        respell,
        text,
    )


def plain(rich):
    require(len(rich) <= 100, "A rich text array holds at most 100 items.")
    texts = [part["text"]["content"] for part in rich]
    require(all(len(t.encode("utf-16-le")) <= 4000 for t in texts), "Text is over 2000 long.")
    return "".join(texts)


class Page:
    """A page, a row or, with a `schema`, a database."""

    def __init__(self, parent, title="", markdown="", schema=None):
        self.id, self.source = str(uuid.uuid4()), str(uuid.uuid4())
        self.parent, self.title, self.schema = parent, title, schema
        self.markdown, self.values = rewritten(markdown), {}
        self.in_trash = self.truncated = False
        self.shared = True

    def edit(self, old, new):
        assert self.markdown.count(old) == 1, self.markdown
        self.markdown = rewritten(self.markdown.replace(old, new))

    def lineage(self):
        return [self, *(self.parent.lineage() if self.parent else [])]

    def is_trashed(self):
        return any(page.in_trash for page in self.lineage())

    def set_properties(self, properties):
        for name, value in properties.items():
            [(kind, held)] = value.items()
            if name == "title":
                self.title = plain(held)
                continue
            require(kind in (self.parent.schema or {}).get(name, {}), f"{name} does not exist.")
            text = plain(held) if kind == "rich_text" else held and next(iter(held.values()))
            require(kind != "select" or "," not in (text or ""), "Commas are not allowed.")
            require(kind != "date" or not held or re.match(r"\d{4}-\d\d-\d\d", text), "Bad date.")
            self.values[name] = text

    def json(self):
        shown = {"id": self.id, "in_trash": self.is_trashed()}
        if self.schema:
            return {**shown, "object": "database", "data_sources": [{"id": self.source}]}
        properties = {}
        schema = (self.parent and self.parent.schema) or {"title": {"title": {}}}
        for name, column in schema.items():
            [kind] = column
            text = self.title if kind == "title" else self.values.get(name)
            rich = [{"plain_text": text}] if text else []
            single = {"name" if kind == "select" else "start": text} if text else None
            properties[name] = {"type": kind, kind: single if kind in ("select", "date") else rich}
        return {**shown, "object": "page", "properties": properties}


class MockNotion:
    def __init__(self):
        self.pages, self.requests = {}, []
        self.limited, self.limit_every, self.page_size = 0, 7, 3
        self.after = lambda method, path: None  # runs before the reply; true drops the connection
        self.parent = self.add(None, "Team space")
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.notion = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def add(self, parent, title, markdown="", schema=None, **values):
        page = Page(parent, title, markdown, schema)
        page.values = values
        self.pages[page.id] = page
        return page

    def live(self):
        return [page for page in self.pages.values() if not page.is_trashed()]

    def titled(self, title):
        [page] = [page for page in self.live() if page.title == title]
        return page

    def writes(self):
        return [r for r in self.requests if r[0] != "GET" and not r[1].endswith("/query")]

    def answer(self, method, url, headers, data):
        path = urlsplit(url).path.removeprefix("/v1/")
        with self._lock:
            self.requests.append((method, path))
            if headers["Authorization"] != f"Bearer {TOKEN}":
                raise Failure(401, "unauthorized", "API token is invalid.")
            require(headers["Notion-Version"] == "2026-03-11", "Unsupported Notion-Version.")
            if len(self.requests) % self.limit_every == 0:
                self.requests[-1] = ("GET", "429")
                self.limited += 1
                raise Failure(429, "rate_limited")
            if len(data) > 500_000:
                raise Failure(413, "validation_error", "Request body too large.")
            body = json.loads(data) if data else dict(parse_qsl(urlsplit(url).query))
            kind, _, rest = path.partition("/")
            identifier, _, action = rest.partition("/")
            name = "_".join(filter(None, (method.lower(), kind, action)))
            if not hasattr(self, name):
                raise Failure(400, "invalid_request_url")
            reply = getattr(self, name)(body, *([self._find(identifier)] if identifier else []))
        return None if self.after(method, path) else (200, reply)

    def _find(self, identifier):
        for page in self.pages.values():
            if identifier in (page.id, page.source) and all(p.shared for p in page.lineage()):
                return page
        raise Failure(404, "object_not_found", f"Could not find page with ID: {identifier}.")

    def _parent(self, body):
        key = next(key for key in ("page_id", "data_source_id") if key in body["parent"])
        parent = self._find(body["parent"][key])
        require(body["parent"][key] == (parent.source if parent.schema else parent.id), "Parent.")
        require(not parent.is_trashed(), "Can't edit a block that is in the trash.")
        return parent

    def _paged(self, body, parent, show):
        require(int(body.get("page_size", 100)) <= 100, "page_size is at most 100.")
        results = [show(page) for page in self.live() if page.parent is parent]
        start = int(body.get("start_cursor", 0))
        end = start + self.page_size
        more = end < len(results)
        return {"results": results[start:end], "has_more": more, "next_cursor": more and str(end)}

    def _check_markdown(self, markdown):
        outside_code = re.sub(r"(?ms)^\t*(`{3,}).*?^\t*\1$", "code", markdown)
        blocks = [line for line in outside_code.split("\n") if not re.match(r"\s*(<td|</|$)", line)]
        require(len(blocks) <= 1000, "A request holds at most 1000 blocks.")
        require(all(len(u) <= 2000 for u in re.findall(r"[^\\]\]\((.*?)\)", outside_code)), "URL.")

    def get_pages(self, body, page):
        return page.json()

    get_databases = get_pages

    def post_databases(self, body):
        schema = body["initial_data_source"]["properties"]
        require(sum("title" in column for column in schema.values()) == 1, "One title column.")
        return self.add(self._parent(body), plain(body["title"]), schema=schema).json()

    def post_pages(self, body):
        require(not {"markdown", "children"} <= body.keys(), "Give markdown or children.")
        self._check_markdown(body.get("markdown", ""))
        page = Page(self._parent(body), markdown=body.get("markdown", ""))
        page.set_properties(body["properties"])
        self.pages[page.id] = page
        return page.json()

    def patch_pages(self, body, page):
        require("archived" not in body and not page.is_trashed(), "Can't edit this page.")
        page.set_properties(body.get("properties", {}))
        page.in_trash = body.get("in_trash", False)
        return page.json()

    def post_pages_move(self, body, page):
        page.parent = self._parent(body)
        return page.json()

    def get_pages_markdown(self, body, page):
        markdown = page.markdown[: len(page.markdown) // 2] if page.truncated else page.markdown
        return {"markdown": markdown + self._subpages(page), "truncated": page.truncated}

    def _subpages(self, page):
        children = (child for child in self.live() if child.parent is page)
        return "".join(f'\n<page url="{self.url}/{c.id}">{c.title}</page>' for c in children)

    def patch_pages_markdown(self, body, page):
        require(not page.is_trashed(), "Can't edit a block that is in the trash.")
        change, subpages = body[body["type"]], self._subpages(page)
        updates = change.get("content_updates", [change])
        require(len(updates) <= 100, "At most 100 content updates.")
        self._check_markdown("\n".join(update["new_str"] for update in updates))
        text = page.markdown + subpages
        for update in updates:
            old = update["old_str"] if body["type"] == "update_content" else text
            require(text.count(old) == 1, "old_str must match exactly once.")
            text = text.replace(old, update["new_str"])
        require(subpages in text, "This would delete child pages.")
        page.markdown = rewritten(text.replace(subpages, ""))
        return self.get_pages_markdown(body, page)

    def get_blocks_children(self, body, parent):
        def block(page):
            kind = "child_database" if page.schema else "child_page"
            return {"id": page.id, "type": kind, kind: {"title": page.title}}

        return self._paged(body, parent, block)

    def post_data_sources_query(self, body, database):
        return self._paged(body, database, Page.json)


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            reply = self.server.notion.answer(self.command, self.path, self.headers, data)
        except Failure as failure:
            reply = failure.reply
        if reply:
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *args):
        pass
