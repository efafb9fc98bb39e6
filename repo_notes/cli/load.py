"""`repo-notes load`."""

from __future__ import annotations

from itertools import takewhile
from pathlib import Path

import click

from repo_notes.cli.completion import note_names
from repo_notes.cli.load_arguments import BUDGET_OPTION, BadOption, from_shell
from repo_notes.loading.load import load


class _LoadCommand(click.Command):
    """Uses click for help and completion, and leaves the parsing to `load_arguments`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell asks for completions
            return super().parse_args(ctx, args)
        try:
            ctx.params = from_shell(args)._asdict()
        except BadOption as error:
            raise click.UsageError(str(error), ctx) from None
        if "--help" in takewhile(lambda word: word != "--", args):
            return super().parse_args(ctx, ["--help"])
        return []


@click.command("load", cls=_LoadCommand, context_settings={"ignore_unknown_options": True})
@click.argument("topic", nargs=-1, shell_complete=note_names())
@click.option(BUDGET_OPTION, metavar="CHARS", help="Print at most this much.")
def command(topic: str, budget: int | None) -> None:
    """Print what the model should know about a topic.

    TOPIC is a note, a workstream, a code path or any words. With none, shows where you left off.

    \b
    repo-notes load src/auth/tokens.py
    """
    click.echo(load(Path.cwd(), topic, budget))
