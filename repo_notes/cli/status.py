"""`repo-notes status`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from repo_notes.cli.status_report import status_json, status_text
from repo_notes.loading.status import (
    every_status,
    repo_status,
)
from repo_notes.store.locate import find_repo


@click.command("status")
@click.option("--all", "everywhere", is_flag=True, help="Every tracked repo.")
@click.option(
    "--check", is_flag=True, help="Exit with 1 for a dead citation, a stale note or a clash."
)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def command(everywhere: bool, check: bool, wants_json: bool) -> None:
    """Show which notes the code has outgrown, and work in progress.

    \b
    repo-notes status --all --check
    """
    statuses = every_status(Path.cwd()) if everywhere else [repo_status(find_repo(Path.cwd()))]
    if wants_json:
        repos = [status_json(status) for status in statuses]
        click.echo(json.dumps({"repos": repos}, indent=2, ensure_ascii=False))
    elif statuses:
        click.echo("\n\n".join(status_text(status) for status in statuses))
    else:
        click.echo("No repo is tracked yet. Start in one: repo-notes init")
    if check and any(status.needs_attention for status in statuses):
        raise SystemExit(1)
