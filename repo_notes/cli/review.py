"""`repo-notes review`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.completion import note_names
from repo_notes.cli.save_report import save_text
from repo_notes.review import archive_old_logs, follow_renamed_files, review, status_for_review
from repo_notes.search.note_set import open_notes
from repo_notes.store.locate import find_repo


@click.command("review")
@click.argument("topic", nargs=-1, shell_complete=note_names())
@click.option(
    "--apply", is_flag=True, help="Follow renamed files, and archive closed logs over 90 days old."
)
def command(topic: tuple[str, ...], apply: bool) -> None:
    """List what needs upkeep.

    TOPIC limits the lines and stale notes to the notes that `load TOPIC` finds.

    \b
    repo-notes review --apply
    """
    repo = find_repo(Path.cwd())
    words = " ".join(topic).strip()
    if apply:
        renames = follow_renamed_files(repo, words, Path.cwd())
        click.echo(save_text(renames) if renames else "No cited file was renamed.")
        logs = archive_old_logs(repo)
        click.echo(save_text(logs) if logs else "No log is old.")
    with open_notes(repo) as note_set:
        status = status_for_review(repo, note_set, words, Path.cwd())
        chores = review(note_set, status)
    if topic and not status.notes:
        click.echo("No note matches that topic.")
    for title, cases in chores.items():
        click.echo(click.style(title, bold=True))
        for case in cases:
            click.echo(f"  {case}")
    if not chores:
        click.echo("Nothing needs upkeep.")
