"""Sending the notes that changed. An edit made in Notion is never overwritten."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Optional

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.merge.remarked_lines import visible_body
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
    """A note whose Notion page a push created, updated, trashed or found again."""

    path: str
    outcome: str  # "new", "updated", "trashed", or "found" for a page that had no record


class PushResult(NamedTuple):
    url: str  # of the repo's page
    notes: list[PushedNote]
    skipped: list[Problem]  # one for each note that was left out


def push(
    repo: Repo, parent_id: str, send_memory: bool | None, ask: AskToPublish, progress: Progress
) -> PushResult:
    """Create, update and trash pages in Notion to match the repo's notes.

    `parent_id` is the page to publish under. If it is "", that of the last push is used, and a
    first push raises. `send_memory` says whether `memory.md` goes too; None keeps the old choice.

    Before anything is published under a new page, `ask` is called with the page's URL. It raises if
    the user declines, and otherwise may return a choice for a `send_memory` of None. `progress`
    wraps the list of notes' paths as they are sent, to show a progress bar.
    """
    notion = Notion()
    with locked_state(repo) as state:
        try:
            setup = state.setup
            if parent_id and not _has_home_under(notion, setup, parent_id):
                answer = ask(page_url(parent_id))
                if send_memory is None:
                    send_memory = answer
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
    """Whether the last push was under the page `parent_id`, and the repo's page there still exists.

    `setup` is what that push recorded, or None if there was none.
    """
    if setup is None or setup.parent_id != parent_id:
        return False
    return bool(notion.get_live("pages", setup.home_id))


def _new_setup(notion: Notion, repo: Repo, parent_id: str, earlier: Setup | None) -> Setup:
    """Find or create the repo's page under `parent_id`, and return the settings for pushing there.

    Memory is sent too, unless the `earlier` settings say that it is not.
    """
    sends_memory = earlier.sends_memory if earlier else True
    home_id = find_or_create_home(notion, parent_id, repo)
    return Setup(parent_id, sends_memory, home_id, containers={})


def _push_all(mirror: Mirror, progress: Progress) -> list[PushedNote]:
    """Push each new or changed note, trash the pages of removed ones, and return what was done.

    A note that is refused goes into `mirror.skipped`. Records are committed in batches on the way,
    and the caller must commit the rest.
    """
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
    """The paths of all notes that belong in Notion, whether or not they have changed.

    A problem in listing one, such as a symlink, is added to `mirror.skipped`.
    """
    listing = list_notes(mirror.repo.folder)
    for problem in listing.skipped:
        if problem.path.lower().startswith(_MIRRORED_PREFIXES):
            mirror.skipped.append(problem)
    return {path for path in listing.files if mirror.covers(path)}


def _push_note(
    mirror: Mirror, path: str, without_note: list[PagePair], unpaired_page: NotionPage | None
) -> str | None:
    """Send the note at `path`. Returns "new", "updated", "found", or None if nothing needs sending.

    `unpaired_page` is a page for this note that has no record, if any; using it gives "found".
    `without_note` has the records of the pages whose note is gone. If this note was moved from one
    of those paths, that record is taken out of the list, so its page and comments stay.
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
    """Whether the note's path, columns and blocks are as the last push or pull recorded in `pair`.

    A change to its `text` that Notion would not show, such as wrapping or remarks, does not count.
    """
    if pair.path != path:
        return False
    fields = note_fields(folder_of(path), path, text)
    if not pair.fields.items() <= fields.items():  # a column may have been deleted in Notion
        return False
    if pair.text == text:
        return True
    return fingerprints(note_pieces(path, pair.text)) == fingerprints(note_pieces(path, text))


def _pop_moved(pairs: list[PagePair], path: str, text: str) -> PagePair | None:
    """Find the record that the note now at `path` had before a move, and take it out of `pairs`.

    `pairs` has the records of the pages whose note is gone. One matches if its note was of the same
    kind, with the same file name or visible text as `text`. Returns it, or None if none matches.
    """
    body = visible_body(parse_document(text).body)
    for pair in pairs:
        recorded_body = visible_body(parse_document(pair.text).body)
        is_same_note = stem(pair.path) == stem(path) or recorded_body == body
        if is_same_note and kind_of(pair.path) == kind_of(path):
            pairs.remove(pair)
            return pair
    return None


def _trash_pages(mirror: Mirror, without_note: list[PagePair]) -> list[PushedNote]:
    """Trash the pages of notes that are gone or no longer sent, and return those notes.

    `without_note` has the records of those pages. A page that was edited in Notion stays, and is
    reported in `mirror.skipped`.
    """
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
    """Raise `Refused` if a page that is to be trashed was edited since `pair` recorded it."""
    if not page.is_edited_since(pair):
        return
    if mirror.covers(pair.path):
        fix = f"repo-notes notion pull brings it back; or trash {page_url(page.id)}"
    else:
        fix = f"Trash {page_url(page.id)}"
    raise Refused("its page was edited in Notion, so it stays.", fix)


def _commit_records(repo: Repo, state: NotionState) -> None:
    """Commit the records that `state` holds in memory, if there are any.

    The commit holds no note, so `undo` passes over it.
    """
    if state.unsaved:
        with saving(repo) as save:
            state.write(save.notes)
            save.commit("Push to Notion")
