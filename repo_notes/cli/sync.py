"""`repo-notes sync`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from repo_notes.cli.save_report import save_lines
from repo_notes.notes.names import is_markdown
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import plural, some
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import find_repo
from repo_notes.sync.exchange import InStep, PasswordNotKept, Pushed, SyncEvent, sync
from repo_notes.sync.remote import absolute_url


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

    url = absolute_url(remote.strip(), Path.cwd()) if remote.strip() else ""
    for event in sync(find_repo(Path.cwd()), url, may_publish):
        for line in _lines(event):
            click.echo(mask_secrets(line))


def _lines(event: SyncEvent) -> list[str]:
    if isinstance(event, SaveResult):
        return save_lines(event)
    if isinstance(event, PasswordNotKept):
        return [
            "The URL's password is used this once and not kept. Give it to a credential helper."
        ]
    if isinstance(event, Pushed):
        return [f"Pushed {plural(event.commits, 'commit')}."]
    if isinstance(event, InStep):
        return [f"In step with {event.remote}."]
    if not event.paths:
        return event.remarks
    notes_first = sorted(event.paths, key=lambda path: not is_markdown(path))
    heading = f"Received changes to {plural(len(notes_first), 'file')}: {some(notes_first)}"
    return [heading, *event.remarks]
