"""What push and pull share: the repo's pages, which note each belongs to, and the report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from repo_notes.notes.dates import read_date
from repo_notes.notes.kinds import is_kind, kind_of
from repo_notes.notes.names import first_free, fold, slug, without_suffix
from repo_notes.notion.api import ListedPage, Notion, Refused, entry_of, page_url
from repo_notes.notion.columns import DAY, PATH, row_fields
from repo_notes.notion.containers import HOME, Containers, shelf_of
from repo_notes.notion.page_pieces import label_in, page_pieces
from repo_notes.notion.pieces import Piece, content, digest, gists, prints
from repo_notes.notion.state import NotionState, PagePair, Setup, is_mirrored
from repo_notes.saving.edits import Edits
from repo_notes.store.locate import Repo
from repo_notes.store.lock import exclusive
from repo_notes.store.own_files import cache_dir, private_dir
from repo_notes.store.reader import Unreadable

Progress = Callable[[list[str]], Iterable[str]]


class Page(NamedTuple):
    id: str
    title: str
    fields: dict[str, str]
    markdown: str

    def pieces(self) -> list[Piece]:
        return content(page_pieces(self.title, self.markdown))


@contextmanager
def exchanging(repo: Repo) -> Iterator[NotionState]:
    """Two pushes at once would each make the same page. Saves do not wait for this lock."""
    with exclusive(private_dir(cache_dir()) / f"notion-{digest(str(repo.folder))}.lock"):
        yield NotionState(Edits(repo.folder))


class Mirror:
    def __init__(self, repo: Repo, notion: Notion, records: NotionState, setup: Setup) -> None:
        self.repo, self.notion, self.records, self.setup = repo, notion, records, setup
        self.notes = Edits(repo.folder)
        self.links = records.links(setup.home)
        self.shelves = Containers(notion, records, setup)
        self.skipped: list[str] = []

    def covers(self, path: str) -> bool:
        return is_mirrored(path) and (self.setup.memory or not is_kind(path, "memory"))

    @contextmanager
    def skipping(self, name: str) -> Iterator[None]:
        """One note that cannot be exchanged is named, and the others go on."""
        try:
            yield
        except (Refused, Unreadable) as error:
            is_named = error.problem.path == name  # its cause then starts with the note's path
            self.skipped.append(str(error.problem if is_named else error.problem.at(name)))

    def page(self, link: PagePair) -> Page | None:
        """Wherever it has been moved to; None once it is in the trash."""
        if link.page in self.shelves.entries:
            return self.read(link.path, self.shelves.entries[link.page][1])
        found = self.notion.live("pages", link.page)
        return self.read(link.path, entry_of(found)) if found else None

    def read(self, path: str, entry: ListedPage) -> Page:
        fields = row_fields(shelf_of(path), entry.properties)
        return Page(entry.id, entry.title, fields, self.notion.markdown(entry.id))

    def strays(self) -> dict[str, Page]:
        """The pages with no record, by the path of the note that each is or would become."""
        linked = {link.page for link in self.links.values()}
        found: dict[str, Page] = {}
        for shelf, entry in self.shelves.entries.values():
            if entry.id not in linked:
                with self.skipping(page_url(entry.id)):
                    page = self.read(f"{shelf}/", entry)
                    path = self._free(_wanted_path(shelf, page), found)
                    if self.covers(path) and (page.title or page.pieces()[1:]):
                        found[path] = page
        return found

    def link(self, path: str, page: Page, text: str, seen: list[Piece]) -> None:
        values = (page.fields, prints(seen), gists(seen), text)
        self.records.keep(PagePair(page.id, self.setup.home, path, *values))

    def _free(self, path: str, found: dict[str, Page]) -> str:
        """`path`, or a numbered form of it if another page has that one."""
        path = self.notes.spelling(path)
        if path not in self.links and path not in found:
            return path
        of_other_pages = {fold(other) for other in (*self.links, *found)}

        def is_taken(candidate: str) -> bool:
            return fold(candidate) in of_other_pages or self.notes.exists(candidate)

        return self.notes.spelling(first_free(without_suffix(path), is_taken, ".md"))


def _wanted_path(shelf: str, page: Page) -> str:
    day = read_date(page.fields.get(DAY, "")) or date.today()
    name = f"{day}-" * (shelf == "sessions") + (slug(page.title) or "untitled")
    own = f"{shelf}/{name}.md" if shelf != HOME else "memory.md"
    claimed = page.fields.get(PATH) or label_in(page.markdown)
    fits = is_mirrored(claimed) and (shelf == HOME or kind_of(claimed) == kind_of(own))
    return claimed if fits else own
