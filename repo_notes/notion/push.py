"""Sending the notes that changed. An edit made in Notion is never overwritten."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Optional

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.names import stem
from repo_notes.notion.api import Notion, Refused
from repo_notes.notion.api_values import page_url
from repo_notes.notion.columns import DATABASE_TITLES, note_fields
from repo_notes.notion.containers import find_or_create_home, folder_of
from repo_notes.notion.mirror import Mirror, NotionPage, Progress, locked_state
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.pieces import fingerprints
from repo_notes.notion.sending import create_page, update_page
from repo_notes.notion.state import NotionState, PagePair, Setup
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.commit import saving
from repo_notes.store.locate import Repo
from repo_notes.store.reader import list_notes

_RECORDS_PER_COMMIT = 50
_MIRRORED_PREFIXES = ("sessions", "orders", "pages", "memory.md")

# Asks the user before the first push under the page with this URL, and raises if they say no.
# Returns whether to send memory too, or None if they did not say.
AskToPublish = Callable[[str], Optional[bool]]


class PushedNote(NamedTuple):
    path: str
    outcome: str  # "new", "updated", "trashed", or "found" for a page that had no record


class PushResult(NamedTuple):
    url: str  # of the repo's page
    notes: list[PushedNote]
    skipped: list[Problem]  # one for each note that was left out


def push(
    repo: Repo, parent_id: str, send_memory: bool | None, ask: AskToPublish, progress: Progress
) -> PushResult:
    """Bring Notion up to date with the repo's notes.

    An empty `parent_id`, and a `send_memory` of None, each keep the choice of the last push.
    """
    notion = Notion()
    with locked_state(repo) as state:
        try:
            setup = state.setup
            if parent_id and not _has_home_under(notion, setup, parent_id):
                send_memory = ask(page_url(parent_id))
                setup = _new_setup(notion, repo, parent_id, earlier=setup)
            if setup is None:
                raise NotesError(
                    "The first push needs a Notion page to publish under.",
                    "Share one with your integration, then: "
                    "repo-notes notion push --parent PAGE_URL",
                )
            if send_memory is not None:
                setup = setup._replace(sends_memory=send_memory)
            state.record_setup(setup)

            mirror = Mirror(repo, notion, state, setup)
            pushed = _push_all(mirror, progress)
        finally:
            _commit_records(repo, state)
    return PushResult(page_url(setup.home_id), pushed, mirror.skipped)


def _has_home_under(notion: Notion, setup: Setup | None, parent_id: str) -> bool:
    """Whether the repo was pushed under this page before, and its own page is still there."""
    if setup is None or setup.parent_id != parent_id:
        return False
    return bool(notion.get_live("pages", setup.home_id))


def _new_setup(notion: Notion, repo: Repo, parent_id: str, earlier: Setup | None) -> Setup:
    """The setup for a mirror under this page. An earlier choice about memory still holds."""
    sends_memory = earlier.sends_memory if earlier else True
    home_id = find_or_create_home(notion, parent_id, repo)
    return Setup(parent_id, sends_memory, home_id, containers={})


def _push_all(mirror: Mirror, progress: Progress) -> list[PushedNote]:
    if not mirror.pairs:  # a first push creates both databases, even if one stays empty
        for folder in DATABASE_TITLES:
            mirror.containers.parent_for(folder)

    paths = _paths_to_push(mirror)
    without_note = [pair for path, pair in mirror.pairs.items() if path not in paths]
    unpaired_pages = {}
    if not paths.issubset(mirror.pairs):  # a note with no record may have a page all the same
        unpaired_pages = mirror.fetch_unpaired_pages()

    pushed = []
    for path in progress(sorted(paths)):
        with mirror.skip_if_refused(path):
            if outcome := _push_note(mirror, path, without_note, unpaired_pages.get(path)):
                pushed.append(PushedNote(path, outcome))
        if len(mirror.state.unsaved) >= _RECORDS_PER_COMMIT:
            _commit_records(mirror.repo, mirror.state)
    return pushed + _trash_pages(mirror, without_note)


def _paths_to_push(mirror: Mirror) -> set[str]:
    """The notes that belong in Notion. Those that cannot be listed go into `mirror.skipped`."""
    listing = list_notes(mirror.repo.folder)
    for problem in listing.skipped:
        if problem.path.lower().startswith(_MIRRORED_PREFIXES):
            mirror.skipped.append(problem)
    return {path for path in listing.files if mirror.covers(path)}


def _push_note(
    mirror: Mirror, path: str, without_note: list[PagePair], unpaired_page: NotionPage | None
) -> str | None:
    """Send one note, and return the outcome; None if there was nothing to send.

    If the note has moved, its pair is taken out of `without_note`, so its page and comments stay.
    """
    text = mirror.notes.read(path)
    if text is None:
        return None
    pair = mirror.pairs.get(path) or _pop_moved(without_note, path, text)
    if pair and _is_unchanged(pair, path, text):
        return None
    if problems := safety_problems(path, text, shown_as=""):  # the report puts the path first
        raise Refused(problems[0].cause, problems[0].fix)

    page = mirror.fetch_page(pair) if pair else unpaired_page
    if page:
        update_page(mirror, path, text, page, pair)
        return "updated" if pair else "found"
    create_page(mirror, path, text)
    if pair:  # its old page is in the trash
        mirror.state.forget_pair(pair)
    return "new"


def _is_unchanged(pair: PagePair, path: str, text: str) -> bool:
    """Whether the note is still as recorded, in all that Notion shows of it."""
    if pair.path != path:
        return False
    fields = note_fields(folder_of(path), path, text)
    if not pair.fields.items() <= fields.items():  # a column may have been deleted in Notion
        return False
    if pair.text == text:
        return True
    return fingerprints(note_pieces(path, pair.text)) == fingerprints(note_pieces(path, text))


def _pop_moved(pairs: list[PagePair], path: str, text: str) -> PagePair | None:
    """Remove and return the pair that this note had under another path, if any.

    That is one of the same kind, with the same file name or the same body.
    """
    body = parse_document(text).body
    for pair in pairs:
        is_same_note = stem(pair.path) == stem(path) or parse_document(pair.text).body == body
        if is_same_note and kind_of(pair.path) == kind_of(path):
            pairs.remove(pair)
            return pair
    return None


def _trash_pages(mirror: Mirror, without_note: list[PagePair]) -> list[PushedNote]:
    """Trash the page of each note that is gone or now stays local, unless somebody edited it."""
    trashed = []
    for pair in without_note:
        with mirror.skip_if_refused(pair.path):
            if mirror.covers(pair.path) and mirror.notes.read(pair.path) is not None:
                continue  # the listing missed it, but it is there
            if page := mirror.fetch_page(pair):
                _refuse_if_edited(mirror, pair, page)
                mirror.notion.call("PATCH", f"pages/{page.id}", in_trash=True)
                trashed.append(PushedNote(pair.path, "trashed"))
            mirror.state.forget_pair(pair)
    return trashed


def _refuse_if_edited(mirror: Mirror, pair: PagePair, page: NotionPage) -> None:
    if not page.is_edited_since(pair):
        return
    if mirror.covers(pair.path):
        fix = f"repo-notes notion pull brings it back; or trash {page_url(page.id)}"
    else:
        fix = f"Trash {page_url(page.id)}"
    raise Refused("its page was edited in Notion, so it stays.", fix)


def _commit_records(repo: Repo, state: NotionState) -> None:
    """Commit the unsaved records. The commit holds no note, so `undo` passes over it."""
    if state.unsaved:
        with saving(repo) as save:
            state.write(save.notes)
            save.commit("Push to Notion")
