"""`repo-notes init`."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

import click

from repo_notes.importing.sources import known_sources
from repo_notes.notes.wording import first_few
from repo_notes.saving.init import init
from repo_notes.store.config import default_root, read_config, with_tilde
from repo_notes.store.locate import Repo
from repo_notes.sync.exchange import clone
from repo_notes.sync.remote import absolute_url


@click.command("init")
@click.option("--root", metavar="DIR", default="", help="The git repo that holds the notes.")
@click.option(
    "--name", metavar="NAME", default="", help="The notes folder; an existing one is shared."
)
@click.option("--from", "url", metavar="URL", default="", help="Clone an existing root.")
def command(root: str, name: str, url: str) -> None:
    """Track this repo and start its summary. Safe to repeat.

    \b
    repo-notes init --root ~/work-notes
    """
    if not root and not read_config().has_root and sys.stdin.isatty() and sys.stdout.isatty():
        root = click.prompt("Where should your notes live?", default=default_root())
    fill_root = partial(clone, absolute_url(url, Path.cwd())) if url else None
    repo, is_new = init(Path.cwd(), root, name, fill_root)
    click.echo(where_notes_are(repo))
    if is_new:
        click.echo("Next: /repo-notes init in Claude Code drafts the first ones.")
    if sources := known_sources(repo.checkout):
        found = first_few((with_tilde(source) for source in sources), 3)
        click.echo(f"Found other notes: {found}. Copy them in: repo-notes import")


def where_notes_are(repo: Repo) -> str:
    """The sentence that tells the user where the notes are: "Notes on app are in ~/notes/app"."""
    return f"Notes on {repo.checkout.home.name} are in {with_tilde(repo.folder)}."
