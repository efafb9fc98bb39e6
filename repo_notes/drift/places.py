"""What a citation's recorded place says, and whether the code still bears it out."""

from __future__ import annotations

from collections.abc import Iterable

from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift.cited_paths import is_whole_path, means
from repo_notes.drift.code_names import holds_name, is_named_by_module, split_name
from repo_notes.notes.citations import Citation, looks_like_code, read_target
from repo_notes.notes.cites import Cites, Place, Presence
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.note import Note


class NoteCitations:
    """One note's citations, indexed by line and by text, with their recorded places.

    `wanted` lists those to search the code for. It starts as all of them.
    """

    def __init__(self, citations: list[Citation], recorded: Cites) -> None:
        self.recorded = recorded
        self.wanted = citations  # those to look for in the code; a caller may narrow this
        self.on_line: dict[int, list[Citation]] = {}
        self.lines_of: dict[str, list[int]] = {}  # by the citation's text
        for citation in citations:
            self.on_line.setdefault(citation.line, []).append(citation)
            lines = self.lines_of.setdefault(citation.text, [])
            if not lines or lines[-1] != citation.line:
                lines.append(citation.line)

    def recorded_path(self, cite: str) -> str:
        """The file or folder recorded for the citation with the text `cite`; "" if it has none."""
        place = self.recorded.get(cite)
        return place.path if place else ""

    def lines_made_wrong(self, cite: str, now: Place | None) -> list[int]:
        """The numbers of the lines that become wrong when `cite` moves to the place `now`.

        `cite` must have a recorded place, and `now` is None if the new one is unknown. A line is
        wrong only if it says where the thing was, as "`rotate` in `tokens.py`" does. One that says
        just "`rotate`" stays true wherever the function moves.
        """
        before = self.recorded[cite]
        new_path = now.path if now else ""
        if before.path == new_path or not is_about_its_file(cite, before):
            return []
        target = read_target(cite)
        lines = self.lines_of.get(cite, [])
        if not recorded_name(cite, before):
            return lines if is_whole_path(target.path, before.path) else []
        if before.presence is Presence.DEFINED and is_named_by_module(target.name, before.path):
            has_left_module = now is not None and now.presence is Presence.MEMBER
            return lines if has_left_module else []
        return [line for line in lines if self._cites_only_old_file(line, before.path, new_path)]

    def _cites_only_old_file(self, line: int, old_path: str, new_path: str) -> bool:
        """Whether line number `line` cites `old_path`, in a way that cannot mean `new_path` too.

        After a move from `a/x.py` to `b/x.py`, that is true of "a/x.py" but not of "x.py".
        """
        of_old_file = [c for c in self.on_line[line] if means(c.target.path, old_path)]
        if any(means(citation.target.path, new_path) for citation in of_old_file):
            return False
        return any(self.recorded_path(citation.text) == old_path for citation in of_old_file)


def recorded_name(cite: str, place: Place) -> str:
    """The code name to look for in a citation's recorded file; "" if it cites a file or folder.

    `cite` is its text and `place` its recorded place. The text alone does not tell: `config.json`
    could be a file, or a member of `config`. Where the file had only the `save` of `Store.save`,
    the name is `save`.
    """
    target = read_target(cite)
    if place.presence is Presence.MEMBER:
        return split_name(target.name).member.decode()
    if place.presence is Presence.DEFINED and not target.is_pair and means(target.path, place.path):
        return ""
    return target.name


def is_about_its_file(cite: str, place: Place) -> bool:
    """Whether the citation `cite` says something about the file in which it was recorded.

    It does unless it is a plain word such as `stdio`, and that file is just one that uses it.
    """
    if place.presence is not Presence.USED:
        return True
    return cite.startswith("$") or cite.endswith(")") or looks_like_code(cite)


def cited_files(cites: Cites) -> dict[str, str]:
    """The file that each of a note's recorded citations is about, by the citation's text.

    That is the cited file, or the one that has the cited name. Folders are left out.
    """
    files = {}
    for cite, place in cites.items():
        is_file = is_relative(place.path) and not place.path.endswith("/")
        if is_file and is_about_its_file(cite, place):
            files[cite] = place.path
    return files


def is_in_place(tree: Tree, cite: str, place: Place) -> bool:
    """Whether the citation `cite` is still at its recorded `place`. Starts no git.

    A path must exist, and a name must occur in that file, which is the only one read. False for a
    place that was never checked.
    """
    if not place.path:
        return False
    name = recorded_name(cite, place)
    if not name:
        return tree.is_on_disk(place.path)
    return holds_name(place.path, tree.text_on_disk(place.path), name)


def notes_that_can_drift(notes: Iterable[Note]) -> list[Note]:
    """The notes with recorded citations or evidence, except logs and the archive."""
    recorded = [note for note in notes if note.cites or note.baselines]
    return [note for note in recorded if not kind_of(note.path).is_history]
