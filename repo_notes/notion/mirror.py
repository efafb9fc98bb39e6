"""What push and pull share: the repo's pages, the note of each, and what was skipped."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from repo_notes.errors import Problem
from repo_notes.notes.dates import read_date
from repo_notes.notes.kinds import is_kind, kind_of
from repo_notes.notes.names import first_free, fold, slug, without_suffix
from repo_notes.notion.api import Notion, Refused
from repo_notes.notion.api_values import ListedPage, listed_page, page_url
from repo_notes.notion.columns import DAY_FIELD, PATH_FIELD, row_fields
from repo_notes.notion.containers import TOP_FOLDER, Containers, folder_of
from repo_notes.notion.page_labels import read_label
from repo_notes.notion.page_pieces import page_pieces
from repo_notes.notion.pieces import Piece, digest, fingerprints, loose_fingerprints, without_layout
from repo_notes.notion.state import NotionState, PagePair, Setup, is_mirrored
from repo_notes.saving.edits import Edits
from repo_notes.store.locate import Repo
from repo_notes.store.lock import exclusive
from repo_notes.store.own_files import cache_dir, private_dir
from repo_notes.store.reader import Unreadable

# Is given the paths to work through and yields them one by one, so that it can show progress.
Progress = Callable[[list[str]], Iterable[str]]


class NotionPage(NamedTuple):
    """A page in Notion, with its title, its column values and its text in Notion's Markdown."""

    id: str
    title: str
    fields: dict[str, str]  # empty unless it is a row of a database
    markdown: str

    def pieces(self) -> list[Piece]:
        """The page's title and then its blocks, without lines no note has, like callout tags."""
        return without_layout(page_pieces(self.title, self.markdown))

    def is_empty(self) -> bool:
        """Whether the page has neither a title nor any text, like a row that was just added."""
        return not self.title and len(self.pieces()) == 1

    def is_edited_since(self, pair: PagePair) -> bool:
        """Whether the title, text or columns changed since a push or pull recorded `pair`."""
        return fingerprints(self.pieces()) != pair.fingerprints or self.fields != pair.fields


@contextmanager
def locked_state(repo: Repo) -> Iterator[NotionState]:
    """Lock out any other push or pull of this repo, and yield its Notion records to the `with`.

    Two pushes at once would each make the same page. Saves do not wait for this lock. Changes to
    the records are not written when the `with` ends: the caller does that with their `write`.
    """
    lock_file = private_dir(cache_dir()) / f"notion-{digest(str(repo.folder))}.lock"
    with exclusive(lock_file):
        yield NotionState(Edits(repo.folder))


class Mirror:
    """A repo's notes and their pages in Notion, for the length of one push or pull."""

    def __init__(self, repo: Repo, notion: Notion, state: NotionState, setup: Setup) -> None:
        self.repo = repo
        self.notion = notion
        self.state = state
        self.setup = setup
        self.notes = Edits(repo.folder)
        self.pairs = state.pairs(setup.home_id)  # by path, as they were at the start
        self.containers = Containers(notion, state, setup)
        self.skipped: list[Problem] = []  # each cause starts by naming its note or page

    def covers(self, path: str) -> bool:
        """Whether a note at this path goes to Notion, given the user's choice about memory."""
        return is_mirrored(path) and (self.setup.sends_memory or not is_kind(path, "memory"))

    @contextmanager
    def skip_if_refused(self, name: str) -> Iterator[None]:
        """Catch `Refused` or `Unreadable` in the `with`, and add the problem to `self.skipped`.

        So one failing note or page does not stop the others. `name` is shown to the user: a note's
        path, or the URL of a page that has no note yet.
        """
        try:
            yield
        except (Refused, Unreadable) as error:
            problem = error.problem
            if problem.path != name:  # or else its cause starts with the path already
                problem = problem.at(name)
            self.skipped.append(problem)

    def fetch_page(self, pair: PagePair) -> NotionPage | None:
        """Fetch the page that `pair` records for a note, wherever in Notion it has been moved to.

        Returns None if it is trashed or not shared.
        """
        if pair.page_id in self.containers.pages:
            listed = self.containers.pages[pair.page_id].listed
        elif moved_away := self.notion.get_live("pages", pair.page_id):
            listed = listed_page(moved_away)
        else:
            return None
        return self._read(folder_of(pair.path), listed)

    def fetch_unpaired_pages(self) -> dict[str, NotionPage]:
        """Fetch the pages that no record ties to a note, by the path of the note each should have.

        They were added in Notion, or their record was lost. Empty pages are left out.
        """
        paired_ids = {pair.page_id for pair in self.pairs.values()}
        unpaired: dict[str, NotionPage] = {}
        for folder, listed in self.containers.pages.values():
            if listed.id in paired_ids:
                continue
            with self.skip_if_refused(page_url(listed.id)):
                page = self._read(folder, listed)
                path = self._unclaimed_path(_wanted_path(folder, page), unpaired)
                if self.covers(path) and not page.is_empty():
                    unpaired[path] = page
        return unpaired

    def record_pair(self, path: str, text: str, page: NotionPage, pieces: list[Piece]) -> None:
        """Record that the note at `path` and its `page` now agree, so that later edits show.

        `text` is the note's side of the record. The page's side is its column values and `pieces`,
        which is its title and blocks. The record is held in `self.state`, and not yet committed.
        """
        pair = PagePair(
            page_id=page.id,
            home_id=self.setup.home_id,
            path=path,
            fields=page.fields,
            fingerprints=fingerprints(pieces),
            loose_fingerprints=loose_fingerprints(pieces),
            text=text,
        )
        self.state.record_pair(pair)

    def _read(self, folder: str, listed: ListedPage) -> NotionPage:
        """Fetch the text of the page `listed`, and return the page with its column values.

        `folder`, such as "orders", says which columns to read.
        """
        fields = row_fields(folder, listed.properties)
        return NotionPage(listed.id, listed.title, fields, self.notion.markdown(listed.id))

    def _unclaimed_path(self, path: str, unpaired: dict[str, NotionPage]) -> str:
        """The note path for a page with no record: `path`, or `a-2.md` if another page has `a.md`.

        `path` is the one that the page asks for. `unpaired` has the pages with no record that have
        been given a path so far, by that path.
        """
        path = self.notes.spelling(path)
        if path not in self.pairs and path not in unpaired:
            return path
        of_other_pages = {fold(other) for other in (*self.pairs, *unpaired)}

        def is_taken(candidate: str) -> bool:
            return fold(candidate) in of_other_pages or self.notes.exists(candidate)

        return self.notes.spelling(first_free(without_suffix(path), is_taken, ".md"))


def _wanted_path(folder: str, page: NotionPage) -> str:
    """The note path for a page that has no record and is listed under `folder`, such as `orders`.

    That is the path in its Note column or its `repo-notes:` label line, if it is valid and of the
    folder's kind; an empty `folder` takes any kind. Otherwise it is made from the folder and title.
    """
    default = _default_path(folder, page)
    claimed = page.fields.get(PATH_FIELD) or read_label(page.markdown)
    if not is_mirrored(claimed):
        return default
    fits_the_folder = folder == TOP_FOLDER or kind_of(claimed) == kind_of(default)
    return claimed if fits_the_folder else default


def _default_path(folder: str, page: NotionPage) -> str:
    """A note path in `folder` made from the page's title, such as `orders/rotate-keys.md`.

    A session log's name starts with its date. An empty `folder` gives `memory.md`.
    """
    if folder == TOP_FOLDER:
        return "memory.md"
    name = slug(page.title) or "untitled"
    if folder == "sessions":
        day = read_date(page.fields.get(DAY_FIELD, "")) or date.today()
        name = f"{day}-{name}"
    return f"{folder}/{name}.md"
