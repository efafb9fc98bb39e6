"""Three-way merge of a note's front matter, entry by entry."""

from __future__ import annotations

from datetime import date
from typing import Any

from repo_notes.notes.baselines import CHECKED_AGAINST, stored_baselines
from repo_notes.notes.cites import stored_cites
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.merge.alignment import Element, Rewrites, align
from repo_notes.notes.merge.three_way import both_changed, changed_one
from repo_notes.notes.names import fold
from repo_notes.notes.parsing import recorded_baselines, recorded_branches, recorded_cites

_DATE_KEYS = ("updated", "last-run", "next-run", "last-checked")


def merge_entries(
    base: Document, first: Document, second: Document, merged_body: str
) -> tuple[list[str], list[str]]:
    """Merge the front matter of `first` and `second`, two edited versions of `base`.

    Returns the merged entries, and both sides' versions of each that clashed. An entry is the text
    of one key with its value, in lines that end in LF. A key can hold only one value, so in a clash
    the merged entries have that of `first`. If both sides changed `cites`, only the citations still
    in `merged_body` are kept.
    """
    entries = []
    clashing = []
    for entry in align(_elements(base), _elements(first), _elements(second), Rewrites.NEVER):
        old, one, other = entry.texts()
        preferred = entry.sides()[0].text
        key = entry_key(preferred) or ""
        if not both_changed(old, one, other):
            entries.append(changed_one(old, one, other))
        elif key == "branches":
            entries.append(_entry_text(key, _merge_branches(base, first, second)))
        elif key == "cites":
            entries.append(_entry_text(key, _merge_cites(base, first, second, merged_body)))
        elif key == fold(CHECKED_AGAINST):
            entries.append(_entry_text(CHECKED_AGAINST, _merge_baselines(base, first, second)))
        elif key in _DATE_KEYS and date_under(second, key) > date_under(first, key):
            entries.append(other)
        else:
            entries.append(preferred)
            if one and other and _values_clash(key, first, second):
                clashing += [one, other]
    return list(filter(None, entries)), clashing  # a deleted entry is ""


def date_under(document: Document, key: str) -> date:
    """The date that a front-matter key holds, or `date.min` if it holds none."""
    return read_date(str(document.get(key))) or date.min


def _elements(document: Document) -> list[Element]:
    """Split front matter for merging, into one element for each key with its value, ending in LF.

    A line with no key, such as a comment, is an element too, and is matched by its whole text.
    """
    elements = []
    for entry in document.entries:
        text = entry.replace("\r\n", "\n").removesuffix("\n") + "\n"
        elements.append(Element(entry_key(text) or text, text))
    return elements


def _values_clash(key: str, first: Document, second: Document) -> bool:
    """Whether the two sides' values for the front-matter `key` differ, so the user must choose.

    Never for `verified` or a date such as `updated`, which the merge settles by itself.
    """
    if key == "verified" or key in _DATE_KEYS:
        return False
    return bool(first.get(key) != second.get(key))


def _entry_text(key: str, value: Any) -> str:
    """`key` and `value` as front matter spells them, or "" for an empty value."""
    document = parse_document("").with_fields({key: value})
    return "".join(document.entries)


def _merge_branches(base: Document, first: Document, second: Document) -> list[str]:
    """The `branches` in either side's front matter, without any that a side removed from `base`."""
    in_first = recorded_branches(first)
    in_second = recorded_branches(second)
    kept_by_both = set(in_first) & set(in_second)
    removed = set(recorded_branches(base)) - kept_by_both
    return [branch for branch in dict.fromkeys(in_first + in_second) if branch not in removed]


def _merge_baselines(base: Document, first: Document, second: Document) -> list[str]:
    """Merge `checked_against` key by key, which never clashes. Returns its items.

    A line that both sides checked keeps both sides' file versions, so it is quiet on either.
    """
    in_base, in_first, in_second = map(recorded_baselines, (base, first, second))
    merged = {}
    for key in {**in_first, **in_second}:
        old, one, other = (side.get(key, []) for side in (in_base, in_first, in_second))
        added = [version for version in one + other if version not in old]
        merged[key] = added + [version for version in old if version in one and version in other]
    return stored_baselines(merged)


def _merge_cites(
    base: Document, first: Document, second: Document, merged_body: str
) -> dict[str, str]:
    """Merge the `cites` in the front matter of `first` and `second`, two versions of `base`.

    Returns each citation's place as text, by the citation. Those that `merged_body` no longer holds
    are left out. If both sides changed a place, that of `first` wins.
    """
    base_places = stored_cites(recorded_cites(base))
    first_places = stored_cites(recorded_cites(first))
    second_places = stored_cites(recorded_cites(second))
    merged = {}
    for cite in {**first_places, **second_places}:
        one = first_places.get(cite, "")
        other = second_places.get(cite, "")
        place = changed_one(base_places.get(cite, ""), one, other)
        if not place:
            # One side removed the record. That counts only if it kept the citing line: a side
            # that dropped the line did not vouch for a line that the other side wrote.
            remover = second if one else first
            if cite not in remover.body:
                place = one or other
        if place and cite in merged_body:
            merged[cite] = place
    return merged
