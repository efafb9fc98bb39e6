"""Judging which of a note's citations are broken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift.cited_paths import PathIndex
from repo_notes.drift.code_history import CodeHistory, Loss
from repo_notes.drift.code_names import Grade, grade_in_file, holds_name, split_name
from repo_notes.drift.definitions import are_unlike
from repo_notes.drift.dropped_work import OtherBranches
from repo_notes.drift.findings import BROKEN, ELSEWHERE, UNSURE, CitationFinding
from repo_notes.drift.fragments import decoded
from repo_notes.drift.locating import locate
from repo_notes.drift.places import NoteCitations, is_in_place, notes_that_can_drift, recorded_name
from repo_notes.git import GitError
from repo_notes.notes.baselines import EXCUSED, line_key, subkey
from repo_notes.notes.citations import read_citations, read_target
from repo_notes.notes.cites import UNCHECKED, Cites, Place, Presence
from repo_notes.notes.note import Note


class _Miss(NamedTuple):
    """A provisional finding for the note at the path `note`, made from today's code alone.

    Git's history has still to confirm it. `loss` is the path or name to look for there.
    """

    note: str
    finding: CitationFinding
    loss: Loss | None  # None for a citation that could not be checked


def check_citations(tree: Tree, notes: Iterable[Note]) -> dict[str, list[CitationFinding]]:
    """For each note's path, its citations that are gone, have moved or could not be checked.

    Notes with none are left out. It takes three steps, each slower than the last and each only for
    what is still in doubt: read the recorded files, search the whole checkout, and ask the history.
    The first starts no git.
    """
    by_path = {note.path: note for note in notes_that_can_drift(notes)}
    in_doubt = {}
    for path, note in by_path.items():
        if citations := _citations_in_doubt(tree, note):
            in_doubt[path] = citations
    if not in_doubt:
        return {}

    paths = PathIndex(tree)
    found = locate(paths, in_doubt)
    misses: list[_Miss] = []
    for path, citations in in_doubt.items():
        misses += _misses(by_path[path], citations, found[path])

    history = CodeHistory(tree, {miss.loss for miss in misses if miss.loss})
    other_branches = OtherBranches(tree)
    findings: dict[str, list[CitationFinding]] = {}
    for miss in misses:
        finding = _in_light_of_history(miss, history, other_branches, paths)
        if finding := finding and _without_excused(by_path[miss.note], finding):
            findings.setdefault(miss.note, []).append(finding)
    return findings


def _citations_in_doubt(tree: Tree, note: Note) -> NoteCitations | None:
    """The note's citations, if any is not at its recorded place; otherwise None.

    Only the recorded files are read. The result's `wanted` lists the citations that now have to be
    searched for in the rest of the checkout.
    """
    recorded = {cite: place for cite, place in note.cites.items() if _is_usable(place)}
    out_of_place = {cite for cite, place in recorded.items() if not is_in_place(tree, cite, place)}
    no_longer_defined = _names_no_longer_defined(tree, recorded)
    if not out_of_place and not no_longer_defined:
        return None

    citations = NoteCitations(read_citations(note.outline), recorded)
    for cite in no_longer_defined:
        if citations.lines_made_wrong(cite, None):
            out_of_place.add(cite)
    out_of_place.intersection_update(citations.lines_of)  # a line may have been deleted by hand
    if not out_of_place:
        return None

    # What a save could not find in time waits for the next save, or every load would be slow.
    to_search = {cite for cite in out_of_place if recorded[cite] != UNCHECKED}
    citations.wanted = [citation for citation in citations.wanted if citation.text in to_search]
    return citations


def _is_usable(place: Place) -> bool:
    """Whether a recorded place is a path inside the checkout, or the `UNCHECKED` placeholder.

    Anyone can edit front matter, so a path there may lead out of the checkout.
    """
    return place == UNCHECKED or is_relative(place.path)


def _names_no_longer_defined(tree: Tree, recorded: Cites) -> list[str]:
    """The cited names whose recorded file does not define them now, though it may still use them.

    `recorded` is one note's places, by citation. A name is tested only if the note also cites that
    file, as in "`rotate` in `tokens.py`".
    """
    names = {cite: recorded_name(cite, place) for cite, place in recorded.items()}
    cited_files = {place for cite, place in recorded.items() if not names[cite]}
    found = []
    for cite, place in recorded.items():
        if names[cite] and place in cited_files:
            grade = grade_in_file(place.path, tree.text_on_disk(place.path), names[cite])
            if grade < Grade.DEFINED:
                found.append(cite)
    return found


def _misses(note: Note, citations: NoteCitations, found: Cites) -> Iterator[_Miss]:
    """Yield a provisional finding for each citation that is gone, has moved or is unchecked.

    `found` has the place where the search found each of `citations.wanted`, and lacks those that
    are gone. A move counts only if it makes a line of the note wrong.
    """
    searched = {citation.text for citation in citations.wanted}
    for cite, lines in citations.lines_of.items():
        before = citations.recorded.get(cite)
        now = found.get(cite)
        if UNCHECKED in (before, now):
            yield _Miss(note.path, CitationFinding(cite, UNSURE, None, lines), None)
        elif before and cite in searched:
            commit = _likely_commit(note, lines[0], before.path)
            loss = Loss(before.path, recorded_name(cite, before), commit)
            if now is None:
                yield _Miss(note.path, CitationFinding(cite, BROKEN, None, lines), loss)
            elif wrong_lines := citations.lines_made_wrong(cite, now):
                moved_to = _destination(before, now)
                left_file = before.path if loss.name else ""
                finding = CitationFinding(cite, BROKEN, moved_to, wrong_lines, left_file)
                yield _Miss(note.path, finding, loss)


def _destination(before: Place, now: Place) -> str | None:
    """The path to report as a citation's new place, given its recorded and its current place.

    None unless a definition moved: a name that the old or the new file only uses has not.
    """
    if {before.presence, now.presence} & {Presence.USED, Presence.ASSIGNED}:
        return None
    return now.path


def _without_excused(note: Note, finding: CitationFinding) -> CitationFinding | None:
    """`finding` without the lines that were confirmed in spite of it; None if none is left."""
    lines = []
    for number in finding.lines:
        key = subkey(line_key(note.outline.lines[number]), EXCUSED, finding.cite)
        if key not in note.baselines:
            lines.append(number)
    return finding._replace(lines=lines) if lines else None


def _was_dropped(loss: Loss, other_branches: OtherBranches) -> bool:
    """Whether a path or name that this branch never had was replaced on its way here."""
    try:
        return other_branches.have_dropped(loss)
    except GitError:
        return False


def _likely_commit(note: Note, line: int, path: str) -> str | None:
    """The commit at which a line of the note last saw the file `path`, or else `verified`."""
    for version in note.baselines.get(line_key(note.outline.lines[line]), []):
        if version.path == path and version.commit:
            return version.commit
    return note.verified


def _in_light_of_history(
    miss: _Miss, history: CodeHistory, other_branches: OtherBranches, paths: PathIndex
) -> CitationFinding | None:
    """The finding in `miss`, with its state and its new path corrected by git's history.

    It becomes `ELSEWHERE` if this branch never had the code, and `UNSURE` if git cannot tell. None
    for a name that only moved along with its renamed file, since the file's mark says so.
    """
    finding, loss = miss.finding, miss.loss
    if loss is None:
        return finding
    if loss not in history.was_on_branch:
        is_shallow = paths.tree.checkout.is_shallow
        return finding._replace(state=UNSURE, moved_to=None, lacks_history=is_shallow)
    if not history.was_on_branch[loss] and not _was_dropped(loss, other_branches):
        return finding._replace(state=ELSEWHERE, moved_to=None)

    new_path = history.new_paths.get(loss.path)
    if not loss.name:
        still_exists = new_path is not None and paths.exists(new_path)
        return finding._replace(moved_to=new_path if still_exists else None)
    if new_path and holds_name(new_path, paths.tree.text_on_disk(new_path), loss.name):
        # The name went along with its file, whose own mark says so unless the two are one citation.
        return finding._replace(moved_to=new_path) if read_target(finding.cite).is_pair else None
    if not finding.moved_to:
        return finding
    old_text = decoded(history.held_text.get(loss))
    new_text = decoded(paths.tree.text_on_disk(finding.moved_to))
    is_namesake = are_unlike(split_name(loss.name).member.decode(), old_text, new_text)
    if is_namesake or history.was_defined_in(loss, finding.moved_to):
        return finding._replace(moved_to=None)
    return finding
