"""Which lines of a note cite code that has changed since they were written or last confirmed."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date

from repo_notes.checkout.trees import Tree, is_relative
from repo_notes.drift.file_versions import Difference, VersionComparison
from repo_notes.drift.places import cited_files
from repo_notes.git import GitError
from repo_notes.notes.baselines import FileVersion, line_key
from repo_notes.notes.citations import read_citations
from repo_notes.notes.note import Note

# The file versions of some lines of a note, by each line's number in the body.
LineVersions = dict[int, list[FileVersion]]


def line_versions(note: Note) -> LineVersions:
    """The file versions that each line of a note was checked against.

    A line with none on record, as in an imported note, has the files that it cites as they were at
    the note's `verified` commit. A line that cites no file is left out.
    """
    files = cited_files(note.cites)
    versions: LineVersions = {}
    unrecorded = set()
    for number, line in enumerate(note.outline.lines):
        if note.baselines and (recorded := note.baselines.get(line_key(line))):
            # Anyone can edit front matter, so a path there may lead out of the checkout.
            versions[number] = [version for version in recorded if is_relative(version.path)]
        elif any(cite in line for cite in files):
            unrecorded.add(number)

    for citation in read_citations(note.outline, unrecorded):
        if path := files.get(citation.text):
            version = FileVersion(path, digest="", blob="", commit=note.verified or "", branch="")
            if version not in versions.setdefault(citation.line, []):
                versions[citation.line].append(version)
    return versions


def with_difference(
    versions: LineVersions, differences: Mapping[FileVersion, Difference], wanted: Difference
) -> LineVersions:
    """The lines and versions in `versions` that have the `wanted` difference from the code.

    After a merge a line may have two versions of a file. If the code has either, neither counts.
    """
    found = {}
    for number, of_line in versions.items():
        quiet = (Difference.NONE, Difference.UNMERGED)
        settled = {version.path for version in of_line if differences[version] in quiet}
        differing = [version for version in of_line if differences[version] is wanted]
        if differing := [version for version in differing if version.path not in settled]:
            found[number] = differing
    return found


def changed_lines(
    comparison: VersionComparison, notes: Iterable[Note], versions: Mapping[str, LineVersions]
) -> dict[str, LineVersions]:
    """For each note's path, its lines that cite a changed file, with the versions that they saw.

    `versions` has each note's `line_versions`. Where git lacks a version, its file has changed if
    it was committed after the day of the note's last check.
    """
    changed = {}
    undecided = []
    for note in notes:
        of_note = versions[note.path]
        changed[note.path] = with_difference(of_note, comparison.differences, Difference.CHANGED)
        unknown = with_difference(of_note, comparison.differences, Difference.UNKNOWN)
        if day := note.last_checked or note.updated:
            for number, of_line in unknown.items():
                undecided += [(note.path, number, version, day) for version in of_line]

    if undecided and comparison.tree.checkout.is_git:
        paths = {version.path for _, _, version, _ in undecided}
        since = min(day for *_, day in undecided)
        with suppress(GitError):
            last_changed = _last_changes(comparison.tree, paths, since)
            for path, number, version, day in undecided:
                if last_changed.get(version.path, day) > day:
                    changed[path].setdefault(number, []).append(version)
    return changed


def _last_changes(tree: Tree, paths: Collection[str], since: date) -> dict[str, date]:
    """The day of the last commit to each path, for those that have one on or after `since`."""
    log = tree.git(
        "log",
        "--min-parents=1",  # a shallow clone's first commit seems to add every file
        *("--format=/%cd", "--date=short-local", "--name-only", "-z", "--no-renames"),
        f"--since={since} 00:00",
        *("HEAD", "--", *paths),
    )
    last: dict[str, date] = {}
    day = since
    for field in os.fsdecode(log).split("\0"):
        if field.startswith("/"):  # a date, since no path starts with a slash
            day = date.fromisoformat(field[1:11])
        else:
            last.setdefault(field.removeprefix("\n"), day)
    return last
