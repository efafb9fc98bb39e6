"""Containers: the databases and pages in Notion that each hold the notes of one folder.

They all stand under the repo's own page, its home. `sessions` and `orders` each have a database,
and each `pages/<category>` has a page. Memory stands directly under the home.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.names import slug
from repo_notes.notion.api import HOW_TO_SHARE, Notion, Refused
from repo_notes.notion.api_values import Json, ListedPage, page_url, rich_text
from repo_notes.notion.columns import DATABASE_TITLES, database_schema
from repo_notes.notion.page_labels import label_line, read_label
from repo_notes.notion.pieces import digest
from repo_notes.notion.state import NotionState, Setup
from repo_notes.store.locate import Repo

TOP_FOLDER = ""  # where memory is; its container is the home itself


class ContainedPage(NamedTuple):
    """A Notion page, and the folder of notes that it is listed under, such as `pages/plans`."""

    folder: str
    listed: ListedPage


def folder_of(path: str) -> str:
    """The folder that decides which Notion database or parent page the note at `path` goes in.

    That is `sessions`, `orders` or `pages/<category>`, however deep the note lies. For a note in no
    folder, such as `memory.md`, it is the empty string.
    """
    folders = path.lower().split("/")[:-1]
    if not folders:
        return TOP_FOLDER
    if folders[0] != "pages":
        return folders[0]
    category = folders[1] if len(folders) > 1 else ""
    return _category_folder(category)


def find_or_create_home(notion: Notion, parent_id: str, repo: Repo) -> str:
    """The id of the repo's home: the page "<repo> notes", which holds all its notes in Notion.

    It is looked for under the page `parent_id`, and created there if it is missing.
    """
    if not notion.get_live("pages", parent_id):
        cause = f"{page_url(parent_id)} is not shared with your integration, or is in the trash."
        raise NotesError(cause, HOW_TO_SHARE)

    title = f"{repo.name} notes"
    # The label tells this repo from another of the same name, which gets a page of its own.
    checkout = repo.checkout
    label = digest(checkout.origin or checkout.first_commit or str(checkout.home))
    for child in notion.children(parent_id):
        if child.title == title and _label_of(notion, child) == label:
            return child.id
    return notion.create_page({"page_id": parent_id}, title, label_line(label), {}).id


class Containers:
    """Finds and creates the Notion databases and pages that each hold the notes of one folder.

    Making one lists them from Notion, and `pages` then holds every page in them, by its id. It
    raises if the repo's own page, under which they all stand, is trashed or not shared.
    """

    def __init__(self, notion: Notion, state: NotionState, setup: Setup) -> None:
        if not notion.get_live("pages", setup.home_id):
            raise NotesError(
                f"This repo's page, {page_url(setup.home_id)}, is in the trash or not shared.",
                f"{HOW_TO_SHARE} Or start anew: repo-notes notion push --parent PAGE",
            )
        self._notion = notion
        self._state = state
        self._setup = setup
        self._parents: dict[str, Json] = {TOP_FOLDER: {"page_id": setup.home_id}}
        self.pages = {page.listed.id: page for page in self._all_pages()}

    def parent_for(self, folder: str) -> Json:
        """The API's `parent` value for a new page whose note is in `folder`, such as `sessions`.

        If the folder has no database or parent page in Notion yet, this creates one.
        """
        if folder not in self._parents:
            if folder in DATABASE_TITLES:
                self._create_database(folder)
            else:
                self._create_category_page(folder)
        return self._parents[folder]

    def _create_database(self, folder: str) -> None:
        """Create and record the Notion database for `folder`, which is "sessions" or "orders"."""
        database = self._notion.call(
            "POST",
            "databases",
            parent={"type": "page_id", "page_id": self._setup.home_id},
            title=rich_text(DATABASE_TITLES[folder]),
            initial_data_source={"properties": database_schema(folder)},
        )
        self._register(folder, database["id"], _parent_of_rows(database))

    def _create_category_page(self, folder: str) -> None:
        """Create and record the parent page for the notes of a `folder` such as `pages/plans`."""
        category = folder.partition("/")[2]
        page = self._notion.create_page(self._parents[TOP_FOLDER], category.capitalize(), "", {})
        self._register(folder, page.id, {"page_id": page.id})

    def _all_pages(self) -> Iterator[ContainedPage]:
        """Yield each of the repo's Notion pages that is or may become a note, with its folder.

        First come those in the databases and parent pages whose ids are recorded, and then those
        elsewhere under the repo's own page.
        """
        recorded = {container_id: folder for folder, container_id in self._setup.containers.items()}
        for container_id, folder in recorded.items():
            yield from self._pages_in(folder, container_id)

        paired_ids = {pair.page_id for pair in self._state.pairs(self._setup.home_id).values()}
        for child in self._notion.children(self._setup.home_id):
            if child.id not in recorded:
                yield from self._pages_of_unrecorded(child, is_paired=child.id in paired_ids)

    def _pages_of_unrecorded(self, child: ListedPage, is_paired: bool) -> Iterator[ContainedPage]:
        """Yield the notes' pages in or at `child`, which stands directly under the repo's page.

        `child` is not recorded as holding a folder's pages. It is itself a note's page if a record
        ties it to a note (`is_paired`), or if it has a `repo-notes:` label line. Otherwise its
        title tells which folder it is for: the push that made it may have died before it recorded
        the id.
        """
        if child.is_database:
            for folder, title in DATABASE_TITLES.items():
                if title == child.title:
                    yield from self._pages_in(folder, child.id)
        elif is_paired or _label_of(self._notion, child):
            yield ContainedPage(TOP_FOLDER, child)
        else:
            yield from self._pages_in(_category_folder(child.title), child.id)

    def _pages_in(self, folder: str, container_id: str) -> Iterator[ContainedPage]:
        """Yield the pages in the database or parent page `container_id`, which is for `folder`.

        If the folder has no container yet, this one is recorded as the place for its new pages. One
        that is trashed or not shared yields nothing.
        """
        is_database = folder in DATABASE_TITLES
        container = self._notion.get_live("databases" if is_database else "pages", container_id)
        if not container:
            return

        if is_database:
            parent = _parent_of_rows(container)
            listing = self._notion.rows(parent["data_source_id"])
        else:
            parent = {"page_id": container_id}
            listing = self._notion.children(container_id)
        if folder not in self._parents:
            self._register(folder, container_id, parent)
        for listed in listing:
            if not listed.is_database:
                yield ContainedPage(folder, listed)

    def _register(self, folder: str, container_id: str, parent: Json) -> None:
        """Record the database or page `container_id` as the place for the folder's new pages.

        This holds for later runs too. `parent` is the API's `parent` value for a page in it.
        """
        self._parents[folder] = parent
        containers = {**self._setup.containers, folder: container_id}
        self._setup = self._setup._replace(containers=containers)
        self._state.record_setup(self._setup)


def _category_folder(category: str) -> str:
    """The notes' folder for a category: `My Plans` gives `pages/my-plans`, and "" `pages/pages`."""
    return f"pages/{slug(category) or 'pages'}"


def _parent_of_rows(database: Json) -> Json:
    """The API's `parent` value for a new row, given the database's JSON from Notion."""
    return {"type": "data_source_id", "data_source_id": database["data_sources"][0]["id"]}


def _label_of(notion: Notion, listed: ListedPage) -> str:
    """Fetch a page, and return the name in its `repo-notes: <name>` line.

    Empty if it has no such line, cannot be read or is a database.
    """
    if listed.is_database:
        return ""
    try:
        return read_label(notion.markdown(listed.id))
    except Refused:
        return ""
