"""`repo-notes rules`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.cli.save_report import save_lines
from repo_notes.notes.domain import CONFIRMATIONS_FOR_RULE
from repo_notes.saving.rules import LOCAL, SHARED, list_rules
from repo_notes.saving.rules_switch import switch_rules_block
from repo_notes.store.locate import Repo, find_repo


@click.command("rules")
@click.option("--install", is_flag=True, help="Keep the rules in CLAUDE.md from now on.")
@click.option("--local", is_flag=True, help="With --install: use CLAUDE.local.md.")
@click.option("--remove", is_flag=True, help="Take the block out, and stop writing it.")
def command(install: bool, local: bool, remove: bool) -> None:
    """List the confirmed rules, or keep them in CLAUDE.md.

    \b
    repo-notes rules --install --local
    """
    if (install and remove) or (local and not install):
        raise click.UsageError("Give --install, --install --local or --remove.")
    repo = find_repo(Path.cwd())
    if install:
        _switch(repo, LOCAL if local else SHARED)
    elif remove:
        _switch(repo, None)
    else:
        _list(repo)


def _list(repo: Repo) -> None:
    """Print the repo's confirmed rules and the personal ones, by domain."""
    by_domain = list_rules(repo)
    for name, rules in by_domain.items():
        click.echo(name)
        for rule in rules:
            click.echo(f"  - {rule}")
    if not by_domain:
        click.echo(
            f"No rules yet. A hypothesis becomes one at {CONFIRMATIONS_FOR_RULE} confirmations."
        )


def _switch(repo: Repo, mode: str | None) -> None:
    """Set the rules block to SHARED, LOCAL or, with None, off, and print what happened."""
    target, result = switch_rules_block(repo, mode)
    click.echo(f"Each save keeps the rules in {target}." if target else "The rules block is off.")
    for line in save_lines(result):
        click.echo(line)
