"""Bringing Notion's edits into the notes, as one ordinary save."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.notes.document import parse_document
from repo_notes.notes.merge.body import Merged
from repo_notes.notes.merge.whole_note import merge_note
from repo_notes.notion.api import Notion, Refused, page_url
from repo_notes.notion.columns import note_fields, with_edited_fields
from repo_notes.notion.containers import shelf_of
from repo_notes.notion.mirror import Mirror, Page, Progress, exchanging
from repo_notes.notion.note_edits import edited_body
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.pieces import carried, gists, partners, prints
from repo_notes.notion.state import PagePair
from repo_notes.saving.checks import kind_problems, safety_problems
from repo_notes.saving.commit import saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import Repo


class PulledNote(NamedTuple):
    path: str
    is_new: bool
    clashed: bool  # both sides changed the same text, and both versions were kept


class PullResult(NamedTuple):
    notes: list[PulledNote]
    save: SaveResult | None  # None when no page had changed
    trashed: list[str]  # notes whose page is in Notion's trash or no longer shared
    skipped: list[str]  # a sentence for each page that was left out


def pull(repo: Repo, progress: Progress) -> PullResult:
    notion = Notion()
    with exchanging(repo) as records:
        if records.setup is None:
            raise NotesError(
                "This repo is not in Notion yet. Start with: repo-notes notion push --parent PAGE"
            )
        mirror = Mirror(repo, notion, records, records.setup)
        edited, trashed = _fetch(mirror, progress)
        notes, result = _save(mirror, edited) if edited else ([], None)
    return PullResult(notes, result, trashed, mirror.skipped)


def _fetch(mirror: Mirror, progress: Progress) -> tuple[dict[str, Page], list[str]]:
    """Every page is read, since Notion's edit times are rounded to the minute."""
    edited, trashed = mirror.strays(), []
    for path in progress(sorted(filter(mirror.covers, mirror.links))):
        link = mirror.links[path]
        with mirror.skipping(path):
            if (page := mirror.page(link)) is None:
                trashed += [path] if mirror.notes.exists(path) else []
            elif (prints(page.pieces()), page.fields) != (link.prints, link.fields):
                edited[path] = page
    return edited, trashed


def _save(mirror: Mirror, edited: dict[str, Page]) -> tuple[list[PulledNote], SaveResult]:
    """The records land in the same commit, so `undo` steps a note and its record back together."""
    with saving(mirror.repo) as save:
        pulled = []
        for path, page in sorted(edited.items()):
            with mirror.skipping(path if path in mirror.links else page_url(page.id)):
                pulled += _take_in(mirror, save.notes, path, page)
        mirror.records.write(save.notes)
        return pulled, save.commit("Pull from Notion")


def _take_in(mirror: Mirror, notes: Edits, path: str, page: Page) -> list[PulledNote]:
    if path in notes.held:
        raise Refused(notes.held[path].cause, notes.held[path].fix, path)
    link, ours = mirror.links.get(path), notes.read(path)
    theirs = _as_edited(link or _first_link(path, ours, page), page)
    base = link.text if link else None
    merged = Merged(theirs) if ours is None else merge_note(path, base, ours, theirs)
    # A new note's path is made from the page's title, which may hold the very secret at fault.
    problems = safety_problems(path, merged.text, shown_as="the note")
    problems += kind_problems(path, merged.text, ours, shown_as="the note")
    if problems:
        raise Refused(problems[0].cause, "Fix its page in Notion, then pull again.")
    mirror.link(path, page, theirs, page.pieces())
    if merged.text == ours:
        return []
    notes.revise(path, parse_document(merged.text))
    return [PulledNote(path, is_new=ours is None, clashed=merged.clashed)]


def _first_link(path: str, text: str | None, page: Page) -> PagePair:
    """For a page with no record: as if it had once said what the note says."""
    if text is None:
        return PagePair(page.id, "", path, {}, [], [], "")
    pieces, seen = note_pieces(path, text), page.pieces()
    respelled = dict(zip(gists(seen), prints(seen)))
    said = [respelled.get(gist, own) for gist, own in zip(gists(pieces), prints(pieces))]
    fields = note_fields(shelf_of(path), path, text)
    known = {key: value if page.fields.get(key) else "" for key, value in fields.items()}
    return PagePair(page.id, "", path, known, said, gists(pieces), text)


def _as_edited(link: PagePair, page: Page) -> str:
    """The note as it last agreed with its page, and then with the edits made to the page."""
    document, seen = parse_document(link.text), page.pieces()
    if prints(seen) != link.prints:
        pieces = note_pieces(link.path, link.text)
        steps = carried(link.prints, seen, partners(link.gists, gists(pieces)), pieces)
        document = document._replace(body=edited_body(pieces, steps))
    return with_edited_fields(document, shelf_of(link.path), link.fields, page.fields).text()
