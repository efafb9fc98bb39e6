"""Rewriting the citations whose file git saw renamed, which needs no model."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from repo_notes.checkout.trees import Tree
from repo_notes.drift.changed_lines import line_versions
from repo_notes.drift.checking import check_citations
from repo_notes.drift.cited_paths import clean_cited_path, is_whole_path, means
from repo_notes.drift.code_history import CodeHistory, Loss
from repo_notes.drift.file_versions import file_text
from repo_notes.drift.findings import BROKEN, CitationFinding
from repo_notes.drift.places import is_in_place
from repo_notes.notes.baselines import (
    CHECKED_AGAINST,
    Baselines,
    FileVersion,
    checksum,
    line_key,
    stored_baselines,
)
from repo_notes.notes.citations import read_target
from repo_notes.notes.cites import Cites, stored_cites
from repo_notes.notes.globs import is_glob
from repo_notes.notes.note import Note
from repo_notes.notes.outline import join_lines, split_lines
from repo_notes.notes.parsing import parse_note
from repo_notes.notes.remarks import blank_remarks
from repo_notes.saving.edits import Edits


class _Rewrite(NamedTuple):
    """A citation's text as it is and as it should be, and the lines of the note to change."""

    old: str
    new: str
    lines: list[int]


def follow_renames(edits: Edits, paths: list[str], tree: Tree) -> None:
    """Rewrite, in these notes in `edits`, each broken citation of a file that git saw renamed.

    Nobody has read the code, so no line counts as checked and no date changes.
    """
    notes = [parse_note(path, edits.read(path) or "") for path in paths if path not in edits.held]
    findings = check_citations(tree, notes)
    losses = set()
    for note in notes:
        for finding in findings.get(note.path, []):
            old_path = note.cites[finding.cite].path
            if finding.state == BROKEN and not tree.is_on_disk(old_path):
                losses.add(Loss(old_path, "", note.verified))
    renamed = CodeHistory(tree, losses).new_paths
    new_paths = {old: new for old, new in renamed.items() if tree.is_on_disk(new)}

    for note in notes:
        if rewrites := _rewrites(tree, note, findings.get(note.path, []), new_paths):
            _rewrite_note(edits, tree, note, rewrites, new_paths)


def _rewrites(
    tree: Tree, note: Note, findings: list[CitationFinding], new_paths: Mapping[str, str]
) -> list[_Rewrite]:
    """How to fix a note's broken citations of renamed files, given each old path's new one.

    A line that ties a name to such a file is left as it is, if the name did not go along.
    """
    rewrites = []
    needs_reading = set()
    for finding in findings:
        place = note.cites[finding.cite]
        if finding.state != BROKEN or place.path not in new_paths:
            continue
        new_place = place._replace(path=new_paths[place.path])
        new_text = _with_new_path(finding.cite, place.path, new_place.path)
        if new_text != finding.cite and is_in_place(tree, new_text, new_place):
            rewrites.append(_Rewrite(finding.cite, new_text, finding.lines))
        elif finding.moved_to:
            needs_reading.update(finding.lines)
    rewrites = [one._replace(lines=sorted({*one.lines} - needs_reading)) for one in rewrites]
    return [rewrite for rewrite in rewrites if rewrite.lines]


def _with_new_path(cite: str, old_path: str, new_path: str) -> str:
    """The citation `cite` with `new_path` for `old_path`, as long a part of it as the note gave.

    A citation that spells no part of `old_path`, such as a name or a glob, is returned unchanged.
    """
    cited = read_target(cite).path
    if is_glob(cited) or not means(cited, old_path):
        return cite
    typed = clean_cited_path(cited).rstrip("/")
    parts = new_path.rstrip("/").split("/")
    if not is_whole_path(cited, old_path) and typed != old_path:
        parts = parts[-typed.count("/") - 1 :]
    return cite.replace(typed, "/".join(parts), 1)


def _rewrite_note(
    edits: Edits, tree: Tree, note: Note, rewrites: list[_Rewrite], new_paths: Mapping[str, str]
) -> None:
    """Make the `rewrites` in the note in `edits`, and keep its front matter in step."""
    document = edits.document(note.path)
    lines = split_lines(document.body)
    visible = list(note.outline.lines)
    for rewrite in rewrites:
        for number in rewrite.lines:
            lines[number] = _replaced(lines[number], rewrite)
            visible[number] = _replaced(visible[number], rewrite)

    fields = {
        "cites": stored_cites(_new_cites(tree, note, "\n".join(visible), rewrites, new_paths)),
        CHECKED_AGAINST: stored_baselines(_new_baselines(tree, note, visible, new_paths)),
    }
    edits.write(note.path, document._replace(body=join_lines(lines)).with_fields(fields).text())


def _replaced(line: str, rewrite: _Rewrite) -> str:
    """`line` with the new citation for the old, except inside a longer path or a remark."""
    for match in reversed(list(re.finditer(_whole(rewrite.old), blank_remarks(line)))):
        line = line[: match.start()] + rewrite.new + line[match.end() :]
    return line


def _whole(cite: str) -> str:
    """A pattern for the text `cite` where it is not part of a longer path."""
    return rf"(?<![\w./-]){re.escape(cite)}(?![\w/-]|\.\w)"


def _new_cites(
    tree: Tree, note: Note, body: str, rewrites: list[_Rewrite], new_paths: Mapping[str, str]
) -> Cites:
    """The note's `cites` once it has the new `body`, with each place that moved with its file."""
    new_texts = {rewrite.old: rewrite.new for rewrite in rewrites}
    cites = {}
    for cite, place in note.cites.items():
        moved = place._replace(path=new_paths.get(place.path, place.path))
        if cite in new_texts:
            cites[new_texts[cite]] = moved
            if re.search(_whole(cite), body):
                cites[cite] = place
        elif not means(read_target(cite).path, place.path) and is_in_place(tree, cite, moved):
            cites[cite] = moved
        else:
            cites[cite] = place
    return cites


def _new_baselines(
    tree: Tree, note: Note, visible: list[str], new_paths: Mapping[str, str]
) -> Baselines:
    """The note's baselines under the keys of its `visible` lines, some of which were rewritten."""
    new_keys = {line_key(old): line_key(new) for old, new in zip(note.outline.lines, visible)}
    baselines = dict(note.baselines)
    for number, versions in line_versions(note).items():
        if note.outline.lines[number] != visible[number]:
            baselines[line_key(note.outline.lines[number])] = versions

    rekeyed = {}
    for key, versions in baselines.items():
        of_line, dot, rest = key.partition(".")
        new_key = new_keys.get(of_line, of_line) + dot + rest
        rekeyed[new_key] = [_followed(tree, version, new_paths) for version in versions]
    return rekeyed


def _followed(tree: Tree, version: FileVersion, new_paths: Mapping[str, str]) -> FileVersion:
    """`version` under its file's new path, if the file was only renamed.

    One whose content has changed keeps the old path, under which git has its history.
    """
    new_path = new_paths.get(version.path)
    if new_path and checksum(file_text(tree, new_path) or b"") == version.digest:
        return version._replace(path=new_path)
    return version
