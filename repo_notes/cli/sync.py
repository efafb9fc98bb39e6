"""`repo-notes sync`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from repo_notes.cli.save_report import save_lines
from repo_notes.notes.names import is_markdown
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import first_few, plural
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.locate import find_repo
from repo_notes.sync.exchange import sync
from repo_notes.sync.remote import absolute_url
from repo_notes.sync.steps import PasswordNotKept, Pushed, Received, SyncStep

_PASSWORD_NOT_KEPT = (
    "The URL's password is used this once and not kept. Give it to a credential helper."
)


@click.command("sync")
@click.option("--remote", metavar="URL", default="", help="A git remote; it is remembered.")
@click.option("--yes", is_flag=True, help="Agree to publish folders that the remote lacks.")
def command(remote: str, yes: bool) -> None:
    """Exchange notes with a git remote.

    \b
    repo-notes sync --remote git@github.com:you/notes.git
    """

    def may_publish(folders: list[str], url: str) -> bool:
        if yes:
            return True
        question = f"Publish {', '.join(folders)} to {url} for the first time?"
        return sys.stdin.isatty() and click.confirm(question, err=True)

    url = remote.strip()
    if url:
        url = absolute_url(url, Path.cwd())
    for step in sync(find_repo(Path.cwd()), url, may_publish):
        for line in _step_lines(step):
            click.echo(mask_secrets(line))


def _step_lines(step: SyncStep) -> list[str]:
    if isinstance(step, SaveResult):
        return save_lines(step)
    if isinstance(step, PasswordNotKept):
        return [_PASSWORD_NOT_KEPT]
    if isinstance(step, Received):
        return _received_lines(step)
    if isinstance(step, Pushed):
        return [f"Pushed {plural(step.commits, 'commit')}."]
    return [f"In step with {step.remote}."]


def _received_lines(received: Received) -> list[str]:
    lines = []
    if received.paths:
        notes_first = sorted(received.paths, key=lambda path: not is_markdown(path))
        lines.append(
            f"Received changes to {plural(len(notes_first), 'file')}: {first_few(notes_first)}"
        )
    for old, new in received.moved_folders.items():
        lines.append(f"The notes in {old}/ are now in {new}/, to fit the remote.")
    return lines + received.notices
