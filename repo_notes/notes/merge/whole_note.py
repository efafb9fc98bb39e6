"""Three-way merge of one note. No text is lost, and the order of the two sides never matters."""

from __future__ import annotations

from datetime import date
from typing import Any

from repo_notes.notes.cites import stored_cites
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.kinds import CLASH_MARK, kind_of
from repo_notes.notes.merge.alignment import Element, align
from repo_notes.notes.merge.body import Merged, both_changed, changed_one, merge_body
from repo_notes.notes.merge.domain_body import merge_domain
from repo_notes.notes.note import recorded_branches, recorded_cites

__all__ = ["Merged", "merge_note"]

_DATE_KEYS = ("updated", "last-run", "next-run")


def merge_note(path: str, base: str | None, ours: str, theirs: str) -> Merged:
    """Both sides' changes to `base`.

    With no `base`, what the two share counts once, so merging a note again adds nothing. A `base`
    of "" says that each side started the note by itself, so their confirmations add up.
    """
    if base in (ours, theirs):
        return Merged(changed_one(base, ours, theirs))
    is_domain = kind_of(path).name == "domain"
    if ours == theirs and not (is_domain and base is not None):  # two confirmations can look alike
        return Merged(ours)
    old = parse_document(base or "")
    first, second = sorted(map(parse_document, (ours, theirs)), key=_precedence, reverse=True)
    if is_domain:
        body = merge_domain(None if base is None else old.body, first.body, second.body)
    else:
        body = merge_body(old.body, first.body, second.body)
    entries, displaced = _merge_entries(old, first, second, body.text)
    merged = Document._make(map(changed_one, old, first, second))._replace(
        body=body.text + _clash_block(displaced, body.text), entries=()
    )
    entries = [entry.replace("\n", merged.newline) for entry in entries]
    if entries or merged.closing:
        merged = merged.with_entries(entries)
    return Merged(merged.text(), body.clashed or bool(displaced))


def _precedence(document: Document) -> tuple[date, str]:
    """The later side goes first. Both machines must agree on which that is."""
    return _day(document.get("updated")), document.text()


def _day(value: Any) -> date:
    return read_date(str(value)) or date.min


def _merge_entries(
    base: Document, first: Document, second: Document, body: str
) -> tuple[list[str], list[str]]:
    """The merged front matter, and the entries that clashed, since a key holds only one value."""
    entries, displaced = [], []
    for entry in align(_entries(base), _entries(first), _entries(second), rewrites="never"):
        old, one, other = (side.text if side else "" for side in entry[:3])
        key = entry_key(one or other) or ""
        if not both_changed(old, one, other):
            entries.append(changed_one(old, one, other))
        elif key in _DATE_KEYS:
            entries.append(other if _day(second.get(key)) > _day(first.get(key)) else one or other)
        elif key in ("cites", "branches"):
            fields = {key: _recomputed(key, base, first, second, body)}
            entries += parse_document("").with_fields(fields).entries
        else:
            entries.append(one or other)
            if one and other and key != "verified" and first.get(key) != second.get(key):
                displaced += [one, other]
    return [entry for entry in entries if entry], displaced


def _entries(document: Document) -> list[Element]:
    texts = (entry.replace("\r\n", "\n").removesuffix("\n") + "\n" for entry in document.entries)
    return [Element(entry_key(text) or text, text) for text in texts]


def _recomputed(key: str, base: Document, first: Document, second: Document, body: str) -> Any:
    if key == "branches":
        old, one, other = map(recorded_branches, (base, first, second))
        return [b for b in dict.fromkeys(one + other) if b not in old or (b in one and b in other)]
    cites = [stored_cites(recorded_cites(document)) for document in (base, first, second)]
    merged = {}
    for cite in {**cites[1], **cites[2]}:
        places = [found.get(cite, "") for found in cites]
        # A side that dropped the citing line did not vouch for a line that the other side wrote.
        was_cleared = any(
            cite in side.body for side, at in zip((first, second), places[1:]) if not at
        )
        place = changed_one(*places) or ("" if was_cleared else max(places[1:]))
        if place and cite in body:
            merged[cite] = place
    return merged


def _clash_block(entries: list[str], body: str) -> str:
    if not entries:
        return ""
    gap = "\n" * (2 - len(body) + len(body.rstrip("\n"))) if body else ""
    quoted = "".join(f"> {line}\n" for line in "".join(entries).split("\n")[:-1])
    return f"{gap}{CLASH_MARK}\n\n{quoted}"
