"""`repo-notes save`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from repo_notes.cli.completion import workstream_names
from repo_notes.cli.save_report import save_text
from repo_notes.saving.changeset import ChangeSet, read_change_file, read_change_set
from repo_notes.saving.drafts import apply_draft
from repo_notes.saving.save import save_changes
from repo_notes.saving.strict_yaml import MAX_CHANGE_SET_BYTES
from repo_notes.store.drafts import is_draft
from repo_notes.store.locate import find_repo


@click.command("save")
@click.argument("workstream", default="", shell_complete=workstream_names)
@click.option(
    "--changes", metavar="FILE|-", type=click.Path(), help="A change set in YAML or JSON."
)
@click.option("-m", "--message", metavar="TEXT", default="", help="The commit message.")
@click.option("--dry-run", is_flag=True, help="Check and report, but change nothing.")
def command(workstream: str, changes: str | None, message: str, dry_run: bool) -> None:
    """Apply a change set, or take in edits made by hand.

    \b
    echo 'notes: [{"path": "summary.md", "append": "- Tests need Redis."}]' |
      repo-notes save --changes -
    """
    if changes and is_draft(Path(changes)):
        result = apply_draft(Path(changes), message=message, workstream=workstream, dry_run=dry_run)
    else:
        repo = find_repo(Path.cwd())
        result = save_changes(
            repo, _change_set(changes), message=message, workstream=workstream, dry_run=dry_run
        )
    click.echo(save_text(result))


def _change_set(source: str | None) -> ChangeSet:
    """The change set in the file `source`, or on stdin for "-"; an empty one with no source."""
    if not source:
        return ChangeSet(message="", entries=[], problems=[])
    if source == "-":
        return read_change_set(_standard_input())
    return read_change_file(Path(source))


def _standard_input() -> bytes:
    stream = getattr(sys.stdin, "buffer", None)  # a hook has none
    return stream.read(MAX_CHANGE_SET_BYTES + 1) if stream else b""
