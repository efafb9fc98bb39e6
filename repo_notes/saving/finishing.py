"""What the engine adds to every revised note: its cap, its branch and its citations."""

from __future__ import annotations

import re
from datetime import date

from repo_notes.checkout.repo import Checkout
from repo_notes.drift.recording import Recording, record_citations
from repo_notes.errors import NotesError
from repo_notes.notes.caps import cut_to_cap
from repo_notes.notes.document import parse_document
from repo_notes.notes.editing import one_line
from repo_notes.notes.kinds import PERSONAL, kind_of, workstream_of
from repo_notes.notes.links import relative_link
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.note import recorded_branches, recorded_cites
from repo_notes.notes.outline import split_lines
from repo_notes.notes.paths import archive_path
from repo_notes.notes.wording import plural, some
from repo_notes.saving.checks import against_its_kind
from repo_notes.saving.edits import Edits


def finish(edits: Edits, checkout: Checkout | None, remarks: list[str]) -> list[str]:
    """Adds to `remarks` what the user should hear, and returns the limits that were passed.

    A save that is refused anyway gives no checkout, and is spared the search of the code.
    """
    there = [path for path in sorted(edits.revised) if edits.read(path) is not None]
    live = [path for path in there if kind_of(path).name != "archived"]
    problems: list[str] = []
    for path in live:
        try:
            remarks += _cap(edits, path)
        except NotesError as error:
            problems.append(f"{path}: {error}")
        previous = None if path in edits.moved_from else edits.previous(path)
        problems += against_its_kind(path, edits.read(path) or "", previous)
    if checkout and edits.folder.name != PERSONAL:
        _record_branch(edits, live, checkout)
        remarks += _record_citations(edits, [p for p in live if kind_of(p).cites_code], checkout)
    return problems


def _old_lines(edits: Edits, path: str) -> frozenset[str]:
    return frozenset(split_lines(parse_document(edits.previous(path) or "").body))


def _kept_lines(edits: Edits, path: str) -> frozenset[str]:
    """A new bullet, indent or tick does not rewrite a line."""

    def words(line: str) -> str:
        return one_line(re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[.\])?", "", line))

    old = set(map(words, _old_lines(edits, path)))
    return frozenset(line for line in split_lines(edits.document(path).body) if words(line) in old)


def _set(edits: Edits, path: str, **fields: object) -> None:
    edits.write(path, edits.document(path).with_fields(fields).text())


def _cap(edits: Edits, path: str) -> list[str]:
    cap, document = kind_of(path).max_lines, edits.document(path)
    if cap is None or len(split_lines(document.body)) <= cap:
        return []
    overflow = edits.spelling(archive_path(path, date.today(), edits))
    cut = cut_to_cap(document.body, cap, _old_lines(edits, path), relative_link(path, overflow))
    edits.write(path, document._replace(body=cut.kept).text())
    if not cut.moved:
        return []
    edits.write(overflow, cut.moved)
    _set(edits, overflow, updated=date.today().isoformat(), overflow_of=path)
    moved = parse_outline(cut.moved)
    under = some(heading.title for heading in moved.headings())
    what = plural(len(moved.lines), "line") + (f" ({under})" if under else "")
    return [f"{path} was over its cap of {cap} lines: {what} moved to {overflow}."]


def _record_branch(edits: Edits, paths: list[str], checkout: Checkout) -> None:
    for path in paths:
        if workstream_of(path) and checkout.feature_branch:
            branches = [*recorded_branches(edits.document(path)), checkout.feature_branch]
            _set(edits, path, branches=list(dict.fromkeys(branches)))


def _record_citations(edits: Edits, paths: list[str], checkout: Checkout) -> list[str]:
    recordings = {
        path: Recording(
            parse_outline(edits.document(path).body),
            recorded_cites(edits.document(path)),
            frozenset() if path in edits.confirmed else _kept_lines(edits, path),
        )
        for path in paths
    }
    remarks = []
    for path, recorded in record_citations(checkout, recordings).items() if paths else ():
        if path in edits.verified and checkout.head:
            _set(edits, path, verified=checkout.head)
        if isinstance(edits.document(path).get("cites") or {}, dict):
            _set(edits, path, cites=recorded.cites)
        elif recorded.cites:
            remarks.append(f"{path} has a cites key of its own. Rename it to have drift checked.")
        if recorded.unknown and kind_of(path).name != "domain":  # it names an outside system's code
            names = some((f"`{cite}`" for cite in recorded.unknown), 12)
            remarks.append(f"Not found in the code, cited by {path}: {names}. Check the spelling.")
        if recorded.unchecked:
            names = some(f"`{cite}`" for cite in recorded.unchecked)
            remarks.append(f"Unchecked for lack of time, cited by {path}: {names}.")
    return remarks
