"""What `load --diff` asks for: the lines of the notes that bear on a change to the code."""

from __future__ import annotations

from collections.abc import Container

from repo_notes.checkout.ranges import changed_files, find_range
from repo_notes.checkout.work import Work, hunks_of
from repo_notes.drift.touched_lines import touched_lines
from repo_notes.errors import NotesError
from repo_notes.loading.parts import Part, excerpt, fit_parts, single_lines, size_of_lines
from repo_notes.loading.surroundings import with_surroundings
from repo_notes.notes.claims import claims_of
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.wording import plural
from repo_notes.search.note_set import NoteSet
from repo_notes.store.locate import Repo

_GAP_CHARS = 20  # about what the line that marks skipped text takes


class DiffLines:
    """The claims that cite what a change touched, or take their evidence from it.

    `typed_range` is a git range or revision, or "" for the current branch's work.
    """

    def __init__(self, typed_range: str, repo: Repo, note_set: NoteSet) -> None:
        if not repo.has_checkout:
            cause = f"This machine has no checkout of {repo.name}, so there is no diff."
            raise NotesError(cause, "Leave out --diff, or run `repo-notes init` in a clone of it.")
        self._note_set = note_set
        self._is_default = not typed_range
        self._change = find_range(repo.checkout, typed_range)
        self._files = changed_files(repo.checkout, self._change)
        # Each note's path and the line numbers of one claim in it, the closest first.
        self._claims = self._touched_claims(repo) if self._files else []

    def parts(self, room: int, shown: Container[tuple[str, int]]) -> list[Part]:
        """Excerpts with the closest claims that fit in `room` characters, in that order.

        So a note may have several. `shown` holds (note path, line number) for the lines that the
        load has anyway.
        """
        parts: list[Part] = []
        taken: set[tuple[str, int]] = set()
        cut_notes = set()
        for path, lines in self._claims:
            if all((path, number) in shown or (path, number) in taken for number in lines):
                continue
            note = self._note_set.note(path)
            numbers = with_surroundings(note.outline, lines)
            part = excerpt(path, note, single_lines(numbers))
            goes_on = parts and parts[-1].label == path and parts[-1].pieces[-1][0] < lines[0]
            size = _GAP_CHARS + (size_of_lines(part.lines, numbers) if goes_on else part.size())
            if size > room:
                cut_notes.add(path)
                if not parts and (start := fit_parts([part], room)):
                    return start  # the start of the closest claim is better than a distant one
                continue
            if goes_on:
                parts[-1].pieces.extend(part.pieces)
            else:
                parts.append(part)
            taken.update((path, number) for number in numbers)
            room -= size
        return _with_cuts_marked(parts, cut_notes)

    def matching_paths(self) -> list[str]:
        """The paths of the notes with a claim that bears on the change, the closest first."""
        return list(dict.fromkeys(path for path, _ in self._claims))

    def notices(self) -> list[str]:
        """Lines that say that nothing changed, or that no line bears on what did."""
        notices = []
        if self._change.lacks_main:
            notices.append(
                "There is no main branch to compare with, so commits may be missing from the "
                "change. Name a range: load --diff BASE..HEAD"
            )
        if self._files and not self._claims:
            files = plural(len(self._files), "file")
            notices.append(f"No line in the notes bears on this change ({files}).")
        elif not self._files and self._is_default:
            notices.append("Nothing changed on this branch or in the work tree.")
        elif not self._files and self._change.tip:
            notices.append("Nothing changed in that range.")
        elif not self._files:
            notices.append("Nothing changed since that revision. For one commit, add ^! to it.")
        return notices

    def _touched_claims(self, repo: Repo) -> list[tuple[str, range]]:
        paths = [path for path in self._note_set.own.paths if not kind_of(path).is_history]
        notes = {path: self._note_set.note(path) for path in paths}

        # Only so many files of a large change are diffed, so those that the notes know go first.
        known: set[str] = set()
        for note in notes.values():
            known.update(place.path for place in note.cites.values())
            known.update(one.path for versions in note.baselines.values() for one in versions)
        files = sorted(self._files, key=lambda path: path not in known)
        hunks = hunks_of(repo.checkout, self._change.diff_command, files)
        work = Work(commits=[], files=files, uncommitted=[], changes=hunks)

        claims = []
        claims_by_note: dict[str, dict[int, range]] = {}
        for path, number in touched_lines(work, notes.values()):
            if path not in claims_by_note:
                claims_by_note[path] = claims_of(notes[path].outline, notes[path].remarks)
            if lines := claims_by_note[path].get(number):
                claims.append((path, lines))
        return list(dict.fromkeys(claims))


def _with_cuts_marked(parts: list[Part], cut_notes: set[str]) -> list[Part]:
    """`parts`, with the last excerpt of each note whose path is in `cut_notes` marked as cut."""
    last_position = {part.label: position for position, part in enumerate(parts)}
    marked = list(parts)
    for path in cut_notes.intersection(last_position):
        marked[last_position[path]] = parts[last_position[path]]._replace(is_cut=True)
    return marked
