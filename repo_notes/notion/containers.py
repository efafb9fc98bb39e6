"""Where notes stand in Notion: on the repo's page, in its databases, or under a category."""

from __future__ import annotations

from collections.abc import Iterator

from repo_notes.errors import NotesError
from repo_notes.notes.names import slug
from repo_notes.notion.api import SHARE, Json, ListedPage, Notion, Refused, page_url, rich_text
from repo_notes.notion.columns import DATABASES, schema
from repo_notes.notion.page_pieces import label, label_in
from repo_notes.notion.pieces import digest
from repo_notes.notion.state import NotionState, Setup
from repo_notes.store.locate import Repo

HOME = ""


def shelf_of(path: str) -> str:
    """`sessions`, `orders`, `pages/<category>`, or HOME for memory."""
    folders = path.lower().split("/")[:-1]
    return _category("".join(folders[1:2])) if folders[:1] == ["pages"] else "".join(folders[:1])


def home_under(notion: Notion, parent: str, repo: Repo) -> str:
    """The repo's page, made if need be. Another repo of the same name gets one of its own."""
    if not notion.live("pages", parent):
        raise NotesError(
            f"{page_url(parent)} is not shared with your integration, or is in the trash.\n{SHARE}"
        )
    checkout, title = repo.checkout, f"{repo.name} notes"
    name = digest(checkout.origin or checkout.first_commit or str(checkout.home))
    for child in notion.children(parent):
        if child.title == title and _label_of(notion, child) == name:
            return child.id
    return notion.create({"page_id": parent}, title, label(name), {}).id


class Containers:
    def __init__(self, notion: Notion, records: NotionState, setup: Setup) -> None:
        if not notion.live("pages", setup.home):
            raise NotesError(
                f"This repo's page, {page_url(setup.home)}, is in the trash or not shared.\n"
                f"{SHARE} Or start anew: repo-notes notion push --parent PAGE"
            )
        self._notion, self._records, self._setup = notion, records, setup
        self._parents: dict[str, Json] = {HOME: {"page_id": setup.home}}
        self.entries = {entry.id: (shelf, entry) for shelf, entry in self._survey()}

    def parent(self, shelf: str) -> Json:
        """What a page on that shelf is created under. The shelf is made if need be."""
        if shelf not in self._parents:
            home = self._setup.home
            if shelf in DATABASES:
                database = self._notion.call(
                    "POST",
                    "databases",
                    parent={"type": "page_id", "page_id": home},
                    title=rich_text(DATABASES[shelf]),
                    initial_data_source={"properties": schema(shelf)},
                )
                self._take(shelf, database["id"], _rows_parent(database))
            else:
                title = shelf.partition("/")[2].capitalize()
                page = self._notion.create({"page_id": home}, title, "", {}).id
                self._take(shelf, page, {"page_id": page})
        return self._parents[shelf]

    def _survey(self) -> Iterator[tuple[str, ListedPage]]:
        """A shelf is known by its id, or else by its title: a push may have died unrecorded."""
        known = {identifier: shelf for shelf, identifier in self._setup.shelves.items()}
        for identifier, shelf in known.items():
            yield from self._listed(shelf, identifier)
        linked = {link.page for link in self._records.links(self._setup.home).values()}
        for child in self._notion.children(self._setup.home):
            if child.id in known:
                continue
            if child.is_database:
                for shelf in (shelf for shelf, title in DATABASES.items() if title == child.title):
                    yield from self._listed(shelf, child.id)
            elif child.id in linked or _label_of(self._notion, child):
                yield HOME, child
            else:
                yield from self._listed(_category(child.title), child.id)

    def _listed(self, shelf: str, identifier: str) -> Iterator[tuple[str, ListedPage]]:
        found = self._notion.live("databases" if shelf in DATABASES else "pages", identifier)
        if not found:
            return
        if shelf in DATABASES:
            parent = _rows_parent(found)
            entries = self._notion.rows(parent["data_source_id"])
        else:
            parent, entries = {"page_id": identifier}, self._notion.children(identifier)
        if shelf not in self._parents:
            self._take(shelf, identifier, parent)
        yield from ((shelf, entry) for entry in entries if not entry.is_database)

    def _take(self, shelf: str, identifier: str, parent: Json) -> None:
        self._parents[shelf] = parent
        self._setup = self._setup._replace(shelves={**self._setup.shelves, shelf: identifier})
        self._records.set_up(self._setup)


def _category(name: str) -> str:
    return f"pages/{slug(name) or 'pages'}"


def _rows_parent(database: Json) -> Json:
    return {"type": "data_source_id", "data_source_id": database["data_sources"][0]["id"]}


def _label_of(notion: Notion, entry: ListedPage) -> str:
    try:
        return "" if entry.is_database else label_in(notion.markdown(entry.id))
    except Refused:
        return ""
