from __future__ import annotations

from pathlib import Path

import click

from repo_notes.notes.domain import RULE_AT
from repo_notes.saving.commit import NOTHING_SAVED, saving
from repo_notes.saving.edits import Edits
from repo_notes.saving.rules import LOCAL, SHARED, confirmed_rules
from repo_notes.store.config import changing_config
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
    if install or remove:
        _switch(repo, None if remove else LOCAL if local else SHARED)
        return
    rules = confirmed_rules(Edits(repo.folder), Edits(repo.personal))
    for name, held in rules.items():
        click.echo(name + "".join(f"\n  - {rule}" for rule in held))
    if not rules:
        click.echo(f"No rules yet. A hypothesis becomes one at {RULE_AT} confirmations.")


def _switch(repo: Repo, mode: str | None) -> None:
    with saving(repo) as save:
        save.rules.switch(mode)
        report = save.commit("Adopt the rules found in CLAUDE.md")
    with changing_config() as config:
        config.set_for_checkout("rules", repo.checkout.home, mode)
    target = save.rules.target()
    click.echo(f"Each save keeps the rules in {target}." if target else "The rules block is off.")
    if details := report.removeprefix(NOTHING_SAVED).strip():
        click.echo(details)
