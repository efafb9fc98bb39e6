"""The place that a note records for each citation, and whether the code still bears it out."""

from __future__ import annotations

from collections.abc import Mapping

from repo_notes.checkout.trees import Tree
from repo_notes.drift import code_names
from repo_notes.drift.cited_paths import is_exact, means
from repo_notes.notes.citations import Citation, looks_like_code, read_target

# A place is a file, a folder with its slash, the file that defines a name, or one of these:
UNCHECKED = "(unchecked)"
USED_IN = "used in "  # + a file, for a name that the repo does not define
MEMBER_IN = "member in "  # + a file, for `Owner.member` where the owner is elsewhere


class NoteCitations:
    """What one note cites and what was recorded for it. Only `wanted` is looked for."""

    def __init__(self, citations: list[Citation], cites: Mapping[str, str]) -> None:
        self.wanted = citations
        self.cites = cites
        self.lines_of: dict[str, list[int]] = {}
        self.on_line: dict[int, list[Citation]] = {}
        for citation in citations:
            self.on_line.setdefault(citation.line, []).append(citation)
            lines = self.lines_of.setdefault(citation.text, [])
            if citation.line not in lines[-1:]:
                lines.append(citation.line)


def path_of(place: str) -> str:
    """The file or folder in a place; empty when there is none."""
    return "" if place == UNCHECKED else place.removeprefix(USED_IN).removeprefix(MEMBER_IN)


def name_of(cite: str, place: str) -> str:
    """The name that was found at `place`; empty when the citation turned out to be a path."""
    target = read_target(cite)
    if place.startswith(MEMBER_IN):
        return code_names.parts_of(target.name)[0].decode()
    is_path = not target.is_pair and place == path_of(place) and means(target.path, place)
    return "" if is_path else target.name


def is_about(cite: str, place: str) -> bool:
    """False for a word such as `stdio` or `--help`, whose file is just one of those that use it."""
    is_marked = cite.startswith("$") or cite.endswith(")")
    return not place.startswith(USED_IN) or is_marked or looks_like_code(cite)


def is_in_place(tree: Tree, cite: str, place: str) -> bool:
    """The quick check, which starts no git."""
    path, name = path_of(place), name_of(cite, place)
    if not (path and name):
        return bool(path) and tree.is_on_disk(path)
    return code_names.holds(path, tree.text_on_disk(path), name)


def tied_lines(query: NoteCitations, cite: str, now: str) -> list[int]:
    """The lines that still put `cite` at its recorded place, although it is `now` at another."""
    place = query.cites[cite]
    old, new = path_of(place), path_of(now)
    target, lines = read_target(cite), query.lines_of.get(cite, [])
    if old == new or not is_about(cite, place):
        return []
    if not name_of(cite, place):
        return lines if is_exact(target.path, place) else []
    if place == old and code_names.is_module_of(target.name, old):
        return lines if now.startswith(MEMBER_IN) else []
    paths = [c for line in lines for c in query.on_line[line] if means(c.target.path, old)]
    tying = {c.line for c in paths if path_of(query.cites.get(c.text, "")) == old}
    return sorted(tying - {c.line for c in paths if means(c.target.path, new)})
