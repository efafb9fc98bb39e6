"""`repo-notes review`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.save_report import save_text
from repo_notes.loading.status import notes_status
from repo_notes.review import archive_old_logs, review
from repo_notes.search.note_set import open_notes
from repo_notes.store.locate import find_repo


@click.command("review")
@click.option("--apply", is_flag=True, help="Archive the closed logs over 90 days old.")
def command(apply: bool) -> None:
    """List what needs upkeep.

    \b
    repo-notes review --apply
    """
    repo = find_repo(Path.cwd())
    if apply:
        result = archive_old_logs(repo)
        click.echo(save_text(result) if result else "No log is old.")
    with open_notes(repo) as note_set:
        chores = review(note_set, notes_status(note_set, repo.checkout))
    for title, cases in chores.items():
        click.echo(click.style(title, bold=True))
        for case in cases:
            click.echo(f"  {case}")
    if not chores:
        click.echo("Nothing needs upkeep.")
