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
    """A page with its text."""

    id: str
    title: str
    fields: dict[str, str]  # empty unless it is a row of a database
    markdown: str

    def pieces(self) -> list[Piece]:
        """The pieces that a note can have too: the title, and the blocks other than LAYOUT."""
        return without_layout(page_pieces(self.title, self.markdown))

    def is_empty(self) -> bool:
        """Whether it has neither a title nor any text, as a row that was just added."""
        return not self.title and len(self.pieces()) == 1

    def is_edited_since(self, pair: PagePair) -> bool:
        return fingerprints(self.pieces()) != pair.fingerprints or self.fields != pair.fields


@contextmanager
def locked_state(repo: Repo) -> Iterator[NotionState]:
    """The repo's state, under a lock that keeps out any other push or pull.

    Two pushes at once would each make the same page. Saves do not wait for this lock.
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
        """Turn a failure of one note or page into an entry in `skipped`, so that the others go on.

        `name` is shown to the user: a note's path, or the URL of a page that has no note yet.
        """
        try:
            yield
        except (Refused, Unreadable) as error:
            problem = error.problem
            if problem.path != name:  # or else its cause starts with the path already
                problem = problem.at(name)
            self.skipped.append(problem)

    def fetch_page(self, pair: PagePair) -> NotionPage | None:
        """The pair's page, wherever it has been moved to; None if it is trashed or not shared."""
        if pair.page_id in self.containers.pages:
            listed = self.containers.pages[pair.page_id].listed
        elif moved_away := self.notion.get_live("pages", pair.page_id):
            listed = listed_page(moved_away)
        else:
            return None
        return self._read(folder_of(pair.path), listed)

    def fetch_unpaired_pages(self) -> dict[str, NotionPage]:
        """The pages that have no record, by the path of the note that each is or would become.

        They were added in Notion, or their record was lost.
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
        """Record that the note with this `text` agrees with the page when that has these pieces."""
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
        fields = row_fields(folder, listed.properties)
        return NotionPage(listed.id, listed.title, fields, self.notion.markdown(listed.id))

    def _unclaimed_path(self, path: str, unpaired: dict[str, NotionPage]) -> str:
        """`path`, or a numbered form of it if another page has that one."""
        path = self.notes.spelling(path)
        if path not in self.pairs and path not in unpaired:
            return path
        of_other_pages = {fold(other) for other in (*self.pairs, *unpaired)}

        def is_taken(candidate: str) -> bool:
            return fold(candidate) in of_other_pages or self.notes.exists(candidate)

        return self.notes.spelling(first_free(without_suffix(path), is_taken, ".md"))


def _wanted_path(folder: str, page: NotionPage) -> str:
    """The path that a page's Note column or label gives, if it fits; else one from its title."""
    default = _default_path(folder, page)
    claimed = page.fields.get(PATH_FIELD) or read_label(page.markdown)
    if not is_mirrored(claimed):
        return default
    fits_the_folder = folder == TOP_FOLDER or kind_of(claimed) == kind_of(default)
    return claimed if fits_the_folder else default


def _default_path(folder: str, page: NotionPage) -> str:
    if folder == TOP_FOLDER:
        return "memory.md"
    name = slug(page.title) or "untitled"
    if folder == "sessions":
        day = read_date(page.fields.get(DAY_FIELD, "")) or date.today()
        name = f"{day}-{name}"
    return f"{folder}/{name}.md"
