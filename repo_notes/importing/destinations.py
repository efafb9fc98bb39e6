"""Where each source file goes among the notes, and its links once it is there."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from repo_notes.importing.source_files import SourceFile
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.domain import FACTS, HYPOTHESES, RULES
from repo_notes.notes.links import Link, Targets, joined, relative_link, relink
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import slug, stem, without_suffix

IMPORTED = "imported"  # no cap applies here, and a source keeps its own layout
_MAX_PART_BYTES = 150
_MAX_PATH_BYTES = 650


def domain_of(file: SourceFile) -> str:
    """The domain that a domain file is about; empty for others, such as a `domain_model.md`."""
    document, name = parse_document(file.text), stem(file.path.name)
    metadata = document.get("metadata")
    kind = document.get("type") or (metadata.get("type") if isinstance(metadata, dict) else None)
    has_prefix = name.lower().startswith("domain_")
    if not (has_prefix or kind == "domain"):
        return ""
    outline = parse_outline(document.body)
    if kind != "domain" and not any(map(outline.find_headings, (FACTS, HYPOTHESES, RULES))):
        return ""
    stated = document.get("domain")
    named = name[len("domain_") :] if has_prefix else name
    return (slug(stated) if isinstance(stated, str) else "") or slug(named)


def natural_path(file: SourceFile) -> str:
    if domain := domain_of(file):
        return f"domains/{domain}.md"
    base = without_suffix(file.label)
    parts = [_portable(part) for part in base.split("/") if part]
    while len("/".join(parts).encode()) > _MAX_PATH_BYTES:
        del parts[1]
    return "/".join([IMPORTED, *parts]) + file.label[len(base) :]


def _portable(name: str) -> str:
    """As it was, unless it is hidden or some system that the root syncs to would refuse it."""
    name = re.sub(
        r'[\0-\x1f\x7f\\:*?"<>|]|(?i:(?<=^git)~)', "-", unicodedata.normalize("NFC", name)
    )
    return name.encode()[:_MAX_PART_BYTES].decode(errors="ignore").strip(". ") or "unnamed"


class Links:
    """Rewrites a link only where it led to a source file and would no longer lead to its note."""

    def __init__(
        self, files: Iterable[SourceFile], places: Mapping[Path, str], notes: Iterable[str]
    ) -> None:
        names = {file.path: parse_document(file.text).get("name") for file in files}
        named = {path: name if isinstance(name, str) else "" for path, name in names.items()}
        self._places = {path.as_posix(): place for path, place in places.items()}
        self._before = Targets({path.as_posix(): name for path, name in named.items()})
        arrived = {places[path]: name for path, name in named.items()}
        self._after = Targets({**dict.fromkeys(notes, ""), **arrived})

    def mended(self, file: SourceFile) -> Document:
        document, source = parse_document(file.text), file.path.as_posix()
        if "]" not in document.body:
            return document
        return document._replace(body=relink(document.body, lambda at: self._target(source, at)))

    def _target(self, source: str, link: Link) -> str | None:
        spelled, note = joined(source, link.target), self._places[source]
        exact = (path for path in (spelled, f"{spelled}.md") if path in self._places)
        old = next(exact, None) or self._before.find(source, link)
        if old is None:
            return None
        new = self._places[old]
        if not link.is_wiki:
            is_loose = old != spelled and self._after.find(note, link) == new
            return (
                None if is_loose or joined(note, link.target) == new else relative_link(note, new)
            )
        for target in (link.target, stem(new)):
            if self._after.find(note, link._replace(target=target)) == new:
                return None if target == link.target else target
        return without_suffix(new)
