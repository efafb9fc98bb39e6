"""Bringing Notion's edits into the notes, as one ordinary save."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.errors import NotesError, Problem
from repo_notes.notes.document import parse_document
from repo_notes.notes.keeping_remarks import keep_remarks
from repo_notes.notes.merge.body import Merged
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notion.api import Notion, Refused
from repo_notes.notion.api_values import page_url
from repo_notes.notion.columns import note_fields, with_edited_fields
from repo_notes.notion.containers import folder_of
from repo_notes.notion.edit_transfer import match_pieces, transfer_edits
from repo_notes.notion.mirror import Mirror, NotionPage, Progress, locked_state
from repo_notes.notion.note_edits import edited_body
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.pieces import fingerprints, loose_fingerprint, loose_fingerprints
from repo_notes.notion.state import PagePair
from repo_notes.saving.checks import kind_problems, safety_problems
from repo_notes.saving.commit import saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import Repo


class PulledNote(NamedTuple):
    """A note that a pull created or changed."""

    path: str
    is_new: bool
    clashed: bool  # both sides changed the same text, and both versions were kept


class PullResult(NamedTuple):
    notes: list[PulledNote]
    save: SaveResult | None  # None when no page had changed
    trashed: list[str]  # notes whose page is in Notion's trash or no longer shared
    skipped: list[Problem]  # one for each page that was left out


def pull(repo: Repo, progress: Progress) -> PullResult:
    """Merge the edits made in Notion into the repo's notes, and make a note of each new page.

    It is all one commit. `progress` is given the paths of the notes to check and must yield each,
    so that it can show a progress bar.
    """
    notion = Notion()
    with locked_state(repo) as state:
        if state.setup is None:
            raise NotesError(
                "This repo is not in Notion yet.",
                "Start with: repo-notes notion push --parent PAGE",
            )
        mirror = Mirror(repo, notion, state, state.setup)
        pages, trashed = _fetch_changes(mirror, progress)
        if not pages:
            return PullResult([], None, trashed, mirror.skipped)
        pulled, save = _save_pages(mirror, pages)
        return PullResult(pulled, save, trashed, mirror.skipped)


def _fetch_changes(mirror: Mirror, progress: Progress) -> tuple[dict[str, NotionPage], list[str]]:
    """Fetch the repo's pages from Notion, and return those that changed and those that are gone.

    The first result has the new and edited pages, by their note's path. The second lists the paths
    of the notes whose page is trashed or not shared. Every page is read, since Notion's edit times
    are rounded to the minute.
    """
    pages = mirror.fetch_unpaired_pages()
    trashed = []
    paths = sorted(path for path in mirror.pairs if mirror.covers(path))
    for path in progress(paths):
        pair = mirror.pairs[path]
        with mirror.skip_if_refused(path):
            page = mirror.fetch_page(pair)
            if page is None:
                if mirror.notes.exists(path):
                    trashed.append(path)
            elif page.is_edited_since(pair):
                pages[path] = page
    return pages, trashed


def _save_pages(
    mirror: Mirror, pages: dict[str, NotionPage]
) -> tuple[list[PulledNote], SaveResult]:
    """Merge each page into its note and commit; return the notes that changed, and the save.

    `pages` is by the note's path. A page that is refused goes into `mirror.skipped`. The records go
    in the same commit, so `undo` steps a note and its record back together.
    """
    with saving(mirror.repo) as save:
        pulled = []
        for path, page in sorted(pages.items()):
            # A new note's path is made from the page's title, which may hold a secret.
            name = path if path in mirror.pairs else page_url(page.id)
            with mirror.skip_if_refused(name):
                if note := _merge_page(mirror, save.notes, path, page):
                    pulled.append(note)
        mirror.state.write(save.notes)
        return pulled, save.commit("Pull from Notion")


def _merge_page(mirror: Mirror, notes: Edits, path: str, page: NotionPage) -> PulledNote | None:
    """Merge a page into the note at `path`, or create that note, and record the page as pulled.

    The new text goes into `notes`, uncommitted. Returns what happened to the note, or None if it is
    unchanged. Raises `Refused` if the result could not be saved.
    """
    if problem := notes.held.get(path):
        raise Refused(problem.cause, problem.fix, path)
    pair = mirror.pairs.get(path)
    ours = notes.read(path)
    theirs = _with_page_edits(pair or _assumed_pair(path, ours, page), page)
    if ours is None:
        merged = Merged(theirs)
    else:
        base = pair.text if pair else None
        merged = merge_note(path, base, ours, theirs)
    _check_note(path, merged.text, previous=ours)

    mirror.record_pair(path, theirs, page, page.pieces())
    if merged.text == ours:
        return None
    notes.revise(path, parse_document(merged.text))
    return PulledNote(path, is_new=ours is None, clashed=merged.clashed)


def _check_note(path: str, text: str, previous: str | None) -> None:
    """Raise `Refused` if a save would refuse `text` for the note at `path`, as with a secret.

    `previous` is the note's text before the pull, or None for a new note. The error does not hold
    the path, which for a new note may contain the very secret at fault.
    """
    problems = safety_problems(path, text, shown_as="the note")
    problems += kind_problems(path, text, previous, shown_as="the note")
    if problems:
        raise Refused(problems[0].cause, "Fix its page in Notion, then pull again.")


def _assumed_pair(path: str, text: str | None, page: NotionPage) -> PagePair:
    """A stand-in for the record that a page lacks, as if it had once agreed with the note's `text`.

    Whatever differs between the two then counts as an edit made in Notion. `text` is None if there
    is no note at `path`, and all of the page then counts as new.
    """
    pair = PagePair(
        page.id, home_id="", path=path, fields={}, fingerprints=[], loose_fingerprints=[], text=""
    )
    if text is None:
        return pair

    # A piece that Notion has only reformatted is not an edit, so it gets the page's fingerprint.
    on_page = {loose_fingerprint(piece): piece for piece in page.pieces()}
    pieces = note_pieces(path, text)
    as_on_page = [on_page.get(loose_fingerprint(piece), piece) for piece in pieces]

    # Nor is an empty column an edit: it must not clear the note's value.
    fields = note_fields(folder_of(path), path, text)
    for key in fields:
        if not page.fields.get(key):
            fields[key] = ""

    return pair._replace(
        fields=fields,
        fingerprints=fingerprints(as_on_page),
        loose_fingerprints=loose_fingerprints(pieces),
        text=text,
    )


def _with_page_edits(pair: PagePair, page: NotionPage) -> str:
    """The note's text as of the last push or pull, with the edits made to its `page` since then.

    `pair` is the record of both at that time. Later edits to the note itself are not included.
    """
    document = parse_document(pair.text)
    page_now = page.pieces()
    if fingerprints(page_now) != pair.fingerprints:
        note = note_pieces(pair.path, pair.text)
        matches = match_pieces(pair.loose_fingerprints, loose_fingerprints(note))
        steps = transfer_edits(pair.fingerprints, page_now, matches, note)
        body = keep_remarks(document.body, edited_body(note, steps))
        document = document._replace(body=body)
    return with_edited_fields(document, folder_of(pair.path), pair.fields, page.fields).text()
