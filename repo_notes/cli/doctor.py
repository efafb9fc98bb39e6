"""`repo-notes doctor`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.doctor import find_problems, kept_places
from repo_notes.notes.secrets.finding import mask_secrets

_LABEL_WIDTH = 22


@click.command("doctor")
def command() -> None:
    """Check the set-up, and list the tool's files and folders.

    \b
    repo-notes doctor
    """
    problems = find_problems(Path.cwd())
    for problem in problems:
        click.echo(f"{click.style('Problem:', fg='red')} {mask_secrets(str(problem))}")
    if not problems:
        click.echo("No problems found.")
    click.echo()
    for place in kept_places(Path.cwd()):
        click.echo(f"{place.label:{_LABEL_WIDTH}} {place.location}")
    if problems:
        raise SystemExit(1)
