"""Picking up what the user changed in an editor, so that it is committed like any other edit."""

from __future__ import annotations

from pathlib import Path

from repo_notes.errors import Problem
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import is_kind
from repo_notes.notes.names import is_markdown
from repo_notes.notes.parsing import recorded_cites
from repo_notes.saving.checks import safety_problems
from repo_notes.saving.edits import Edits
from repo_notes.store.identity import IDENTITY_FILE
from repo_notes.store.reader import Unreadable, decode_note
from repo_notes.store.root import read_blobs, uncommitted_or_ignored


def hand_edits(root: Path, names: list[str], notices: list[str]) -> list[Edits]:
    """The uncommitted changes in some notes folders of `root`: one `Edits` for each of `names`.

    A file that cannot be committed, such as one with a secret, is left out and stays as it is on
    disk. A sentence that says why is added to `notices`.
    """
    outside_git = {
        path: ignored
        for path, ignored in uncommitted_or_ignored(root, *names).items()
        if _is_ours(path)
    }
    ignored = [path for path, is_ignored in outside_git.items() if is_ignored]
    changed = [path for path, is_ignored in outside_git.items() if not is_ignored]
    blobs = read_blobs(root, "HEAD", changed)

    found = []
    for name in names:
        committed = {}
        for path in _within(name, changed):
            committed[path] = _committed_text(path, blobs.get(f"{name}/{path}"))
        found.append(_edits_in(root / name, committed, _within(name, ignored), notices))
    return found


def only_removes(edits: Edits) -> bool:
    """Whether these hand edits added no new line to any note's body. Front matter is ignored."""

    def lines(text: str | None) -> set[str]:
        return set(parse_document(text or "").body.split("\n"))

    for path in edits.changed():
        if not lines(edits.found(path)) <= lines(edits.in_last_commit(path)):
            return False
    return True


def _edits_in(
    folder: Path, committed: dict[str, str | None], ignored: list[str], notices: list[str]
) -> Edits:
    """The hand edits in one notes folder, with moves recognised and changed notes dated.

    `committed` maps the path of each file that differs on disk to its text in git, or to None if it
    is new. `ignored` lists the paths that git ignores, which no save may write. For a changed file
    that cannot be committed, a sentence is added to `notices`.
    """
    edits = Edits(folder, committed=committed)
    for path in ignored:
        edits.held[path] = _ignored_problem(path)
    for path in committed:
        problems = _problems_on_disk(edits, path)
        if problems:
            causes = " ".join(problem.cause for problem in problems)
            fixes = " ".join(dict.fromkeys(problem.fix for problem in problems))
            edits.held[path] = Problem(path, causes, fixes)
            notices.append(f"Left uncommitted: {edits.held[path]}")
        else:
            edits.write(path, edits.read(path))
    _recognise_moves(edits)
    for path in edits.changed():
        _date_if_revised(edits, path)
    return edits


def _ignored_problem(path: str) -> Problem:
    cause = f"{path} is ignored by the root's .gitignore, so git could not undo an edit."
    return Problem(path, cause, "Edit it by hand.")


def _problems_on_disk(edits: Edits, path: str) -> list[Problem]:
    """Why a file edited by hand cannot be committed: it is unreadable, too big or has a secret.

    `path` is within the notes folder of `edits`. The list is empty for a sound or a deleted file.
    """
    try:
        text = edits.read(path)
    except Unreadable as error:
        return [error.problem]
    return [] if text is None else safety_problems(path, text)


def _recognise_moves(edits: Edits) -> None:
    """Set `moved_from` on each new note in `edits` that is a removed note under a new path.

    Two notes match if they have the same recorded citations or, having none, the same text.
    """

    def signature(text: str | None) -> str:
        return str(recorded_cites(parse_document(text or "")) or text)

    changed = edits.changed()
    removed = {}
    for path, text in changed.items():
        if text is None:
            removed[signature(edits.in_last_commit(path))] = path
    for path, text in changed.items():
        is_new = edits.in_last_commit(path) is None
        if removed and is_new and signature(text) in removed:
            edits.mark(path, moved_from=removed.pop(signature(text)))


def _date_if_revised(edits: Edits, path: str) -> None:
    """If the user changed this note's text, treat it in `edits` as if a change set had written it.

    So its `updated` becomes today, unless the user typed a date there, and the save will cap it and
    record its citations. A new note also gets a `verified` commit if it has none. A note that was
    removed, archived or only moved is left alone.
    """
    text, previous = edits.read(path), edits.previous(path)
    if text in (None, previous) or not is_markdown(path) or is_kind(path, "archived"):
        return
    document = edits.document(path)
    edits.revise(path, document)
    typed_date = document.get("updated")
    if typed_date != parse_document(previous or "").get("updated") and read_date(str(typed_date)):
        edits.write(path, text)
    if previous is None and document.get("verified") is None:
        edits.mark(path, is_verified=True)


def _is_ours(path: str) -> bool:
    """Whether a path from the root is a note or a `repo.json`. Other files are left alone."""
    within = path.partition("/")[2]
    return within == IDENTITY_FILE or (is_markdown(within) and "/." not in path)


def _within(folder: str, paths: list[str]) -> list[str]:
    """The paths that lie in `folder`, relative to it: `app/a.md` in `app` gives `a.md`."""
    return [path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/")]


def _committed_text(path: str, blob: bytes | None) -> str | None:
    """The text of a file's bytes from git; None for no file, and "" if they are unreadable."""
    if blob is None:
        return None
    try:
        return decode_note(path, blob)
    except Unreadable:
        return ""
