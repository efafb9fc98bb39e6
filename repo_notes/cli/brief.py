"""`repo-notes brief`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.briefs.brief import brief
from repo_notes.notes.control_characters import without_controls


@click.command("brief", context_settings={"ignore_unknown_options": True})
@click.argument("job", type=click.Choice(["init", "save", "remember", "review", "knowledge"]))
@click.argument("words", nargs=-1)
def command(job: str, words: tuple[str, ...]) -> None:
    """Print a job's playbook, its facts and its draft file.

    \b
    repo-notes brief remember always run the linter first
    """
    click.echo(without_controls(brief(Path.cwd(), job, " ".join(words)).text))
