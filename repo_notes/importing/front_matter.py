"""Turning the front matter of a source file into that of a note."""

from __future__ import annotations

from datetime import date

from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.baselines import CHECKED_AGAINST, LAST_CHECKED
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document, entry_key, parse_document
from repo_notes.notes.domain import FACTS, HYPOTHESES, RULES
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import fold, slug, stem

ORIGIN_KEY = "imported_from"  # its value is the label of the source file
_RESERVED_KEYS = frozenset(
    fold(key) for key in ("verified", "cites", CHECKED_AGAINST, LAST_CHECKED, ORIGIN_KEY)
)
_DOMAIN_PREFIX = "domain_"


def domain_of(file: SourceFile) -> str:
    """The name of the domain that a file to import is about, such as `stripe`; empty if none.

    A file is about a domain if it says `type: domain`, or is called `domain_*.md` and has a section
    of facts, hypotheses or rules. So an ordinary `domain_model.md` is not. The name comes from its
    `domain` key, or else from its file name.
    """
    document = parse_document(file.text)
    name = stem(file.path.name)
    has_prefix = name.lower().startswith(_DOMAIN_PREFIX)
    is_domain = _says_it_is_a_domain(document) or (has_prefix and _has_domain_section(document))
    if not is_domain:
        return ""

    stated = document.get("domain")
    if isinstance(stated, str) and slug(stated):
        return slug(stated)
    if has_prefix:
        name = name[len(_DOMAIN_PREFIX) :]
    return slug(name)


def _says_it_is_a_domain(document: Document) -> bool:
    """Whether the front matter has `type: domain`, at the top or else under `metadata`."""
    kind = document.get("type")
    metadata = document.get("metadata")
    if not kind and isinstance(metadata, dict):
        kind = metadata.get("type")
    return bool(kind == "domain")


def _has_domain_section(document: Document) -> bool:
    outline = parse_outline(document.body)
    return any(outline.find_headings(title) for title in (FACTS, HYPOTHESES, RULES))


def without_conflicting_keys(source: Document, joined_note: Document | None) -> Document:
    """The file to import, with each conflicting front matter key kept only as a YAML comment.

    A key conflicts if repo-notes needs it for itself, as with `cites`, or if `joined_note` has
    another value for it. That is the existing note that `source` is merged into. Pass None if there
    is none, or if it was imported from this same file.
    """
    entries = []
    for entry in source.entries:
        key = entry_key(entry)
        if key and _conflicts(key, source, joined_note):
            entry = "".join(f"# {line}" for line in entry.splitlines(keepends=True))
        entries.append(entry)

    result = source._replace(entries=tuple(entries))
    lost_every_key = result != source and not any(entry_key(entry) for entry in entries)
    if lost_every_key:
        # With no key between them, the `---` lines would be read as rules around headings.
        return result.with_fields({"imported": "true"})
    return result


def _conflicts(key: str, source: Document, joined_note: Document | None) -> bool:
    """Whether the front matter `key` of the imported file `source` must be left out of its note.

    That is so for a key that repo-notes writes, such as `cites`, and an `updated` that is not a
    date. It is also so for any other key with a different value in `joined_note`, the note it is
    merged into.
    """
    if key == "updated":
        return not read_date(str(source.get(key)))  # a date will do, but not "last week"
    if key in _RESERVED_KEYS:
        return True
    if joined_note is None:
        return False
    existing = joined_note.get(key)
    return existing is not None and existing != source.get(key)


def with_domain_fields(source: Document, domain: str) -> Document:
    """`source` with `name`, `type: domain` and `domain` added to its front matter where missing.

    `domain` is the domain's name, such as `stripe`. If it is empty, nothing is added.
    """
    missing = {}
    if domain:
        for key, value in {"name": domain, "type": "domain", "domain": domain}.items():
            if source.get(key) is None:
                missing[key] = value
    return source.with_fields(missing)


def with_date_and_origin(note: Document, day: date, origin: str | None) -> Document:
    """`note` with `updated` set to `day`, unless it is later, and `imported_from` to `origin`.

    `origin` names the imported file. With None, `imported_from` is left as it is.
    """
    fields = {}
    stated = read_date(str(note.get("updated")))
    if not stated or stated < day:
        fields["updated"] = day.isoformat()
    if origin:
        fields[ORIGIN_KEY] = origin
    return note.with_fields(fields)
