from __future__ import annotations

import sys
from pathlib import Path

import click

from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.store.locate import find_repo
from repo_notes.sync.exchange import sync


@click.command("sync")
@click.option("--remote", metavar="URL", default="", help="A git remote; it is remembered.")
@click.option("--yes", is_flag=True, help="Agree to publish folders that the remote lacks.")
def command(remote: str, yes: bool) -> None:
    """Exchange notes with a git remote.

    \b
    repo-notes sync --remote git@github.com:you/notes.git
    """

    def may_publish(folders: list[str], url: str) -> bool:
        question = f"Publish {', '.join(folders)} to {url} for the first time?"
        return yes or (sys.stdin.isatty() and click.confirm(question, err=True))

    for line in sync(find_repo(Path.cwd()), remote.strip(), may_publish):
        click.echo(mask_secrets(line))
