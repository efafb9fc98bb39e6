"""`repo-notes doctor`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.doctor import kept, problems


@click.command("doctor")
def command() -> None:
    """Check the set-up, and list all that the tool keeps.

    \b
    repo-notes doctor
    """
    found = problems(Path.cwd())
    for problem in found:
        click.echo(f"{click.style('Problem:', fg='red')} {problem}")
    click.echo("" if found else "No problems found.\n")
    for what, where in kept(Path.cwd()):
        click.echo(f"{what:22} {where}")
    if found:
        raise SystemExit(1)
