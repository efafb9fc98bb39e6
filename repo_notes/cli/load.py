from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.completion import note_names
from repo_notes.loading.load import load


@click.command("load", context_settings={"ignore_unknown_options": True})
@click.argument("topic", nargs=-1, shell_complete=note_names())
@click.option(
    "--budget", metavar="CHARS", type=click.IntRange(min=1), help="Print at most this much."
)
def command(topic: tuple[str, ...], budget: int | None) -> None:
    """Print what the model should know about a topic.

    TOPIC is a note, a workstream, a code path or any words. With none, shows where you left off.

    \b
    repo-notes load src/auth/tokens.py
    """
    click.echo(load(Path.cwd(), " ".join(topic), budget))
