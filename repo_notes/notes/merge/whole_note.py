"""Three-way merge of one note. No text is lost, and the order of the two sides never matters."""

from __future__ import annotations

from datetime import date

from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.kinds import CLASH_MARK, kind_of
from repo_notes.notes.merge.body import Merged, merge_body
from repo_notes.notes.merge.domain_body import merge_domain
from repo_notes.notes.merge.front_matter_entries import date_under, merge_entries
from repo_notes.notes.merge.line_remarks import with_merged_remarks
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.merge.three_way import changed_one
from repo_notes.notes.outline import split_lines


def merge_note(path: str, base: str | None, ours: str, theirs: str) -> Merged:
    """Merge `ours` and `theirs`, two edited versions of `base`, the text of the note at `path`.

    Changes that conflict are both kept, under a `CLASH_MARK` comment. When `base` is None, what the
    two share counts once, so merging a note again adds nothing. A `base` of "" says that each side
    started the note by itself, so in a domain note their confirmations add up.
    """
    if base in (ours, theirs):
        return Merged(changed_one(base, ours, theirs))
    is_domain = kind_of(path).name == "domain"
    # Two sides that each confirmed a hypothesis once look alike, and still have to be merged.
    confirmations_add_up = is_domain and base is not None
    if ours == theirs and not confirmations_add_up:
        return Merged(ours)

    old = parse_document(base or "")
    sides = [parse_document(ours), parse_document(theirs)]
    first, second = sorted(sides, key=_precedence, reverse=True)
    old_body = None if base is None else old.body
    body = _merge_bodies(old_body, first.body, second.body, is_domain)
    entries, clashing_entries = merge_entries(old, first, second, body.text)

    newline = changed_one(old.newline, first.newline, second.newline)
    document = Document(
        opening=changed_one(old.opening, first.opening, second.opening),
        entries=(),
        closing=changed_one(old.closing, first.closing, second.closing),
        body=_with_clashing_entries(body.text, clashing_entries),
        newline=newline,
    )
    document = document.with_entries([entry.replace("\n", newline) for entry in entries])
    return Merged(document.text(), clashed=body.clashed or bool(clashing_entries))


def _merge_bodies(base: str | None, first: str, second: str, is_domain: bool) -> Merged:
    """Merge the visible text of two edited versions of the body `base`, and then their remarks.

    So remarks have no say in which lines count as the same, as changed or as clashing.
    """
    old = visible_body(base or "")
    one = visible_body(first)
    other = visible_body(second)
    if is_domain:
        merged = merge_domain(None if base is None else old, one, other)
    else:
        merged = merge_body(old, one, other)
    return merged._replace(text=with_merged_remarks(merged.text, base or "", first, second))


def _precedence(document: Document) -> tuple[date, str]:
    """A sort key for the two sides of a merge, of which the greater is preferred in a clash.

    It is the `updated` date and then the text, so that both machines choose the same side.
    """
    return date_under(document, "updated"), document.text()


def _with_clashing_entries(body: str, entries: list[str]) -> str:
    """`body`, then a `CLASH_MARK` and a block quote of the front matter that could not be merged.

    Each of `entries` is the text of a key with its value, ending in LF. With none, `body` is
    returned as it is.
    """
    if not entries:
        return body
    while body and not body.endswith("\n\n"):
        body += "\n"
    quoted = "".join(f"> {line}\n" for line in split_lines("".join(entries)))
    return f"{body}{CLASH_MARK}\n\n{quoted}"
