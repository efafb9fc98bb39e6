"""What is wrong with the set-up, and everything that the tool keeps."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError, Problem, problem_of
from repo_notes.git import git
from repo_notes.notes.kinds import PERSONAL
from repo_notes.notes.wording import first_few
from repo_notes.saving.hand_edits import hand_edits
from repo_notes.store.config import Config, read_config
from repo_notes.store.drafts import drafts_dir
from repo_notes.store.identity import read_identity
from repo_notes.store.locate import all_folders, tracked_repo
from repo_notes.store.own_files import cache_dir, config_file, state_dir
from repo_notes.store.reader import Unreadable, list_notes, read_text
from repo_notes.store.root import is_repo, uncommitted
from repo_notes.store.transaction import finish_interrupted_save

_OLDEST_GIT = (2, 26)
_GROUP_AND_OTHERS = 0o077  # permission bits


class KeptPlace(NamedTuple):
    """A file or folder that repo-notes keeps on this machine, as one row of `doctor`'s list."""

    label: str  # empty for what lies inside the folder above it in the list
    location: str


def find_problems(cwd: Path) -> list[Problem]:
    """All that is wrong with this machine's set-up, and with the repo at `cwd`.

    A check that fails outright is itself a problem, and the other checks still run.
    """
    # These are generators, so each does its work, and raises, inside the `try`.
    checks = (_program_problems(cwd), _root_problems(), _folder_problems(), _repo_problems(cwd))
    found = []
    for check in checks:
        try:
            for problem in check:
                found.append(problem)
        except (NotesError, OSError) as error:
            found.append(problem_of(error))
    by_text = {str(problem): problem for problem in found}  # one fault can stop several checks
    return list(by_text.values())


def _program_problems(cwd: Path) -> Iterator[Problem]:
    """Yield a problem if Python's SQLite lacks full-text search, and one if git is too old."""
    with closing(sqlite3.connect(":memory:")) as db:
        options = [option for (option,) in db.execute("PRAGMA compile_options")]
    if "ENABLE_FTS5" not in options:
        yield Problem("", "This Python's SQLite lacks FTS5.", "Install one from python.org.")

    version = git(cwd, "version").split()[2]  # "git version 2.39.5"
    major_and_minor = tuple(int(number) for number in version.split(".")[:2])
    if major_and_minor < _OLDEST_GIT:
        oldest = ".".join(map(str, _OLDEST_GIT))
        yield Problem("", f"git {version} is too old.", f"Install {oldest} or newer.")


def _root_problems() -> Iterator[Problem]:
    config = read_config()
    if not config.has_root and not config.repos():
        return  # nothing has been set up yet
    for root in config.roots():
        if problem := _problem_of_root(root):
            yield problem
        try:
            finish_interrupted_save(root)
        except (NotesError, OSError) as error:
            yield problem_of(error).at("An interrupted save cannot be finished")


def _problem_of_root(root: Path) -> Problem | None:
    """What is wrong with a root: missing, no git repo, read-only or open to others; else None."""
    if not root.is_dir():
        cause = f"The notes root {root} is missing."
        fix = "Put it back, or: repo-notes init --from URL"
    elif not is_repo(root):
        cause = f"{root} is not a git repo."
        fix = "Make it one: repo-notes init"
    elif not os.access(root, os.W_OK):
        cause = f"{root} is not writable, so nothing can be saved."
        fix = "Fix its permissions."
    elif os.name == "posix" and root.stat().st_mode & _GROUP_AND_OTHERS:
        cause = f"Other users can enter {root}."
        fix = f"Close it: chmod 700 '{root}'"
    else:
        return None
    return Problem(str(root), cause, fix)


def _folder_problems() -> Iterator[Problem]:
    """Yield a problem for each file in any notes folder that cannot be read or committed."""
    for folder in all_folders():
        found = [
            *_unreadable_files(folder, archived=False),
            *_unreadable_files(folder, archived=True),
            *_uncommittable_files(folder),
        ]
        one_for_each_file = {problem.path: problem for problem in found}
        for problem in one_for_each_file.values():
            yield problem.at(folder.name)
        if folder.name != PERSONAL:
            try:
                read_identity(folder)
            except NotesError as error:
                yield error.problem


def _unreadable_files(folder: Path, *, archived: bool) -> list[Problem]:
    """A problem for each file in a notes folder that a search would skip, such as one in Latin-1.

    `archived` chooses between the folder's archive and all the rest.
    """
    listing = list_notes(folder, archived=archived)
    problems = list(listing.skipped)
    for path in listing.files:
        try:
            read_text(folder, path)
        except Unreadable as error:
            problems.append(error.problem)
    return problems


def _uncommittable_files(folder: Path) -> list[Problem]:
    """A problem for each hand-edited file in a notes folder that a save would leave uncommitted.

    Files that git ignores are left out.
    """
    root = folder.parent
    if not is_repo(root):
        return []
    [edits] = hand_edits(root, [folder.name], [])
    if not edits.held:
        return []
    # A file that the root's `.gitignore` covers is held too, but that is the user's choice.
    not_ignored = set(uncommitted(root, folder.name))
    problems = []
    for path, problem in edits.held.items():
        if f"{folder.name}/{path}" in not_ignored:
            problems.append(problem.at("Left uncommitted"))
    return problems


def _repo_problems(cwd: Path) -> Iterator[Problem]:
    """Yield a problem if the config names notes folders that are missing.

    Raises NotesError if looking up the notes folder of the repo at `cwd` fails.
    """
    tracked_repo(cwd)  # raises if this repo's notes cannot be found
    gone = [str(folder) for folder in read_config().repos().values() if not folder.is_dir()]
    if gone:
        cause = f"The config names missing notes folders: {first_few(gone)}."
        yield Problem(str(config_file()), cause, f"Fix {config_file()}.")


def kept_places(cwd: Path) -> list[KeptPlace]:
    """Every file and folder that repo-notes keeps on this machine, the notes for `cwd` first."""
    config = _config_or_empty()
    places = [
        KeptPlace("this repo", _notes_location(cwd)),
        KeptPlace("config", str(config_file())),
    ]
    for root in config.roots():
        places.append(KeptPlace("notes root", str(root)))
    places.append(KeptPlace("cache", f"{cache_dir()} (safe to delete)"))
    for entry in sorted(cache_dir().glob("*")):
        places.append(KeptPlace("", str(entry)))
    places.append(KeptPlace("drafts and load dates", str(state_dir())))
    for draft in sorted(drafts_dir().glob("*.yaml")):
        places.append(KeptPlace("unsaved draft", str(draft)))
    for checkout in config.settings.get("rules", {}):
        places.append(KeptPlace("rules block in", checkout))
    return places


def _config_or_empty() -> Config:
    """The user's config, or an empty one if it is faulty."""
    try:
        return read_config()
    except NotesError:
        return Config({})


def _notes_location(cwd: Path) -> str:
    """The notes folder of the repo at `cwd`, or words that say it is not tracked or is unknown."""
    try:
        repo = tracked_repo(cwd)
    except NotesError:
        return "unknown"
    return str(repo.folder) if repo else "not tracked: repo-notes init"
