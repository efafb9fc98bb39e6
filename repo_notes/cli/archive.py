"""`repo-notes archive` and `repo-notes restore`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.completion import note_names
from repo_notes.cli.save_report import save_text
from repo_notes.saving import moving
from repo_notes.store.locate import find_repo


@click.command()
@click.argument("path", shell_complete=note_names())
def archive(path: str) -> None:
    """Move a note or workstream into the archive.

    \b
    repo-notes archive workstreams/token-refresh
    """
    result = moving.archive(find_repo(Path.cwd()), path)
    click.echo(save_text(result))


@click.command()
@click.argument("path", shell_complete=note_names(archived=True))
def restore(path: str) -> None:
    """Bring a note or workstream back from the archive.

    \b
    repo-notes restore token-refresh
    """
    result = moving.restore(find_repo(Path.cwd()), path)
    click.echo(save_text(result))
