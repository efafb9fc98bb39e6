from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.completion import note_names
from repo_notes.notes.paths import only_named
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import some
from repo_notes.saving import undo as undoing
from repo_notes.store.locate import find_repo

_SHOWN = 40


@click.command()
@click.argument("path", default="", shell_complete=note_names())
def history(path: str) -> None:
    """List what changed and when, newest first.

    \b
    repo-notes history architecture/auth.md
    """
    repo = find_repo(Path.cwd())
    changes = [
        (
            commit,
            [
                changed.removeprefix(f"{repo.name}/")
                for changed in commit.paths
                if "/." not in changed
            ],
        )
        for commit in undoing.repo_history(repo)
    ]
    if path:
        _, wanted = only_named(sorted({p for _, paths in changes for p in paths}), path, "history")
        changes = [(commit, paths) for commit, paths in changes if set(paths) & set(wanted)]
    for commit, paths in changes[:_SHOWN]:
        click.echo(
            mask_secrets(
                f"{commit.day}  {commit.id[:7]}  {commit.subject}  {some(paths, 3)}".rstrip()
            )
        )
    if len(changes) > _SHOWN:
        click.echo(f"and {len(changes) - _SHOWN:,} older: run git log in {repo.root}")


@click.command()
def undo() -> None:
    """Step back this repo's last change, as a new commit.

    Repeat it to step further back.

    \b
    repo-notes undo
    """
    click.echo(undoing.undo(find_repo(Path.cwd())))
