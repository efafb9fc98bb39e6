"""`repo-notes context`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from repo_notes.cli.context_report import audit_json, audit_text
from repo_notes.context.audit import audit_context


@click.command("context")
@click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--json", "as_json", is_flag=True, help="Print every file and finding as JSON.")
def command(folder: Path, as_json: bool) -> None:
    """Show what Claude Code loads by itself, and what that costs.

    Lists each instruction file, rule, import, memory and skill description for a session that
    starts in DIR, and whether it loads at start, lazily or never. The repo need not be tracked.

    \b
    repo-notes context packages/api
    """
    audit = audit_context(folder)
    if as_json:
        click.echo(json.dumps(audit_json(audit), indent=2))
    else:
        click.echo(audit_text(audit))
