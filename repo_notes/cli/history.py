"""`repo-notes history` and `repo-notes undo`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.completion import note_names
from repo_notes.cli.save_report import save_text
from repo_notes.notes.control_characters import without_controls
from repo_notes.notes.paths import only_named
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import first_few
from repo_notes.saving import undo as undoing
from repo_notes.store.commits import Commit
from repo_notes.store.locate import Repo, find_repo

_MAX_COMMITS_SHOWN = 40
_MAX_PATHS_SHOWN = 3


@click.command()
@click.argument("path", default="", shell_complete=note_names())
def history(path: str) -> None:
    """List what changed and when, newest first.

    \b
    repo-notes history architecture/auth.md
    """
    repo = find_repo(Path.cwd())
    changes = [_with_note_paths(commit, repo) for commit in undoing.repo_history(repo)]
    if path:
        changes = _changes_to(path, changes)
    for commit in changes[:_MAX_COMMITS_SHOWN]:
        paths = first_few(commit.paths, _MAX_PATHS_SHOWN)
        line = f"{commit.day}  {commit.id[:7]}  {commit.subject}  {paths}"
        click.echo(mask_secrets(without_controls(line).rstrip()))
    if len(changes) > _MAX_COMMITS_SHOWN:
        click.echo(f"and {len(changes) - _MAX_COMMITS_SHOWN:,} older: run git log in {repo.root}")


@click.command()
def undo() -> None:
    """Step back this repo's last change, as a new commit.

    Repeat it to step further back.

    \b
    repo-notes undo
    """
    result = undoing.undo(find_repo(Path.cwd()))
    click.echo(save_text(result))


def _with_note_paths(commit: Commit, repo: Repo) -> Commit:
    """The commit with `app/a.md` as `a.md` for the repo `app`, and without hidden files' paths."""
    visible = [path for path in commit.paths if "/." not in path]
    return commit._replace(paths=[path.removeprefix(f"{repo.name}/") for path in visible])


def _changes_to(name: str, changes: list[Commit]) -> list[Commit]:
    """The commits among `changes` that touched the note or workstream called `name`.

    It need not exist any more. Raises `NotesError` if none or several have had that name.
    """
    every_path = {path for commit in changes for path in commit.paths}
    _, wanted = only_named(sorted(every_path), name, "history")
    return [commit for commit in changes if set(commit.paths) & set(wanted)]
