"""Sending the notes that changed. An edit made in Notion is never overwritten."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Optional

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.names import stem
from repo_notes.notion.api import Notion, Refused, page_url
from repo_notes.notion.columns import DATABASES, note_fields
from repo_notes.notion.containers import home_under, shelf_of
from repo_notes.notion.mirror import Mirror, Page, Progress, exchanging
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.pieces import prints
from repo_notes.notion.sending import create, update
from repo_notes.notion.state import NotionState, PagePair, Setup
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.commit import saving
from repo_notes.store.locate import Repo
from repo_notes.store.reader import list_notes

_FILES_PER_COMMIT = 50


# Asked before publishing under a page. Raises for no, and may say whether memory goes too.
Agree = Callable[[str], Optional[bool]]


class PushedNote(NamedTuple):
    path: str
    outcome: str  # new, updated, found or trashed


class PushResult(NamedTuple):
    url: str  # of the repo's page
    notes: list[PushedNote]
    skipped: list[str]  # a sentence for each note that was left out


def push(
    repo: Repo, parent: str, memory: bool | None, agree: Agree, progress: Progress
) -> PushResult:
    notion = Notion()
    with exchanging(repo) as records:
        try:
            setup = _set_up(repo, notion, records, parent, memory, agree)
            mirror = Mirror(repo, notion, records, setup)
            done = _push_all(mirror, progress)
        finally:
            _remember(repo, records)
    return PushResult(page_url(setup.home), done, mirror.skipped)


def _set_up(
    repo: Repo,
    notion: Notion,
    records: NotionState,
    parent: str,
    memory: bool | None,
    agree: Agree,
) -> Setup:
    setup = records.setup
    if parent and not (setup and setup.parent == parent and notion.live("pages", setup.home)):
        memory = agree(page_url(parent))
        setup = Setup(parent, setup.memory if setup else True, home_under(notion, parent, repo), {})
    if setup is None:
        raise NotesError(
            "The first push needs a Notion page to publish under.\n"
            "Share one with your integration, then: repo-notes notion push --parent PAGE_URL"
        )
    setup = setup if memory is None else setup._replace(memory=memory)
    records.set_up(setup)
    return setup


def _push_all(mirror: Mirror, progress: Progress) -> list[PushedNote]:
    if not mirror.links:
        for shelf in DATABASES:
            mirror.shelves.parent(shelf)
    listing = list_notes(mirror.repo.folder)
    mirror.skipped += [str(problem) for problem in listing.skipped if _is_about_ours(problem)]
    paths = sorted(filter(mirror.covers, listing.files))
    gone = [link for path, link in mirror.links.items() if path not in paths]
    strays = mirror.strays() if set(paths) - set(mirror.links) else {}
    done = []
    for path in progress(paths):
        with mirror.skipping(path):
            if (text := mirror.notes.read(path)) is not None:
                link = mirror.links.get(path) or _moved(path, text, gone)
                if outcome := _push_note(mirror, path, text, link, strays.get(path)):
                    done.append(PushedNote(path, outcome))
        if len(mirror.records.unsaved) >= _FILES_PER_COMMIT:
            _remember(mirror.repo, mirror.records)
    for link in gone:
        with mirror.skipping(link.path):
            done += _withdraw(mirror, link)
    return done


def _push_note(
    mirror: Mirror, path: str, text: str, link: PagePair | None, stray: Page | None
) -> str:
    if link and _is_sent(link, path, text):
        return ""
    for problem in safety_problems(path, text, shown_as=""):  # the report puts the path first
        raise Refused(problem.cause, problem.fix)
    page = mirror.page(link) if link else stray
    if page:
        update(mirror, path, text, page, link)
        return "updated" if link else "found"
    create(mirror, path, text)
    if link:
        mirror.records.forget(link)
    return "new"


def _is_sent(link: PagePair, path: str, text: str) -> bool:
    if link.path != path:
        return False
    if not link.fields.items() <= note_fields(shelf_of(path), path, text).items():
        return False
    return link.text == text or prints(note_pieces(path, link.text)) == prints(
        note_pieces(path, text)
    )


def _moved(path: str, text: str, gone: list[PagePair]) -> PagePair | None:
    """Takes from `gone` the note that this one was, so that its page and comments stay."""
    body = parse_document(text).body
    for link in gone:
        is_same = stem(link.path) == stem(path) or parse_document(link.text).body == body
        if is_same and kind_of(link.path) == kind_of(path):
            gone.remove(link)
            return link
    return None


def _withdraw(mirror: Mirror, link: PagePair) -> list[PushedNote]:
    """The page of a note that is gone goes to Notion's trash, unless somebody has edited it."""
    is_covered = mirror.covers(link.path)
    if is_covered and mirror.notes.read(link.path) is not None:
        return []
    page = mirror.page(link)
    if page and (prints(page.pieces()), page.fields) != (link.prints, link.fields):
        pull = "repo-notes notion pull brings it back; or trash" if is_covered else "Trash"
        raise Refused(f"its page was edited in Notion, so it stays. {pull} {page_url(page.id)}")
    if page:
        mirror.notion.call("PATCH", f"pages/{page.id}", in_trash=True)
    mirror.records.forget(link)
    return [PushedNote(link.path, "trashed")] if page else []


def _is_about_ours(problem: Problem) -> bool:
    return problem.path.lower().startswith(("sessions", "orders", "pages", "memory.md"))


def _remember(repo: Repo, records: NotionState) -> None:
    """A commit that holds no note, so `undo` passes over it."""
    if records.unsaved:
        with saving(repo) as save:
            records.write(save.notes)
            save.commit("Push to Notion")
