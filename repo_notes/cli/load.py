"""`repo-notes load`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from repo_notes.cli.completion import note_names, tracked_repo_names
from repo_notes.cli.load_arguments import (
    BUDGET_OPTION,
    DIFF_OPTION,
    REPO_OPTION,
    BadOption,
    LoadArguments,
    from_shell,
)
from repo_notes.cli.piped_text import read_piped_text


class _LoadCommand(click.Command):
    """Uses click for help and completion, and leaves the parsing to `load_arguments`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell asks for completions
            return super().parse_args(ctx, args)
        try:
            arguments = from_shell(args)
        except BadOption as error:
            raise click.UsageError(str(error), ctx) from None
        if arguments.wants_help:
            return super().parse_args(ctx, ["--help"])
        ctx.params = {"arguments": arguments}
        return []


@click.command("load", cls=_LoadCommand, context_settings={"ignore_unknown_options": True})
@click.argument("topic", nargs=-1, shell_complete=note_names())
@click.option(
    DIFF_OPTION,
    metavar="[RANGE]",
    is_flag=False,
    flag_value="",
    help="The lines that bear on a change; by default, this branch's.",
)
@click.option(
    REPO_OPTION,
    metavar="NAME",
    shell_complete=tracked_repo_names,
    help="Another tracked repo's notes.",
)
@click.option(BUDGET_OPTION, metavar="CHARS", help="Print at most this much.")
def command(arguments: LoadArguments) -> None:
    """Print what the model should know about a topic.

    TOPIC is a note, a workstream, code paths or any words, or - to read it from stdin. With none,
    shows where you left off. After --, any text is a topic.

    \b
    repo-notes load src/auth/tokens.py
    repo-notes load --diff main..HEAD
    """
    if arguments.reads_stdin:
        arguments = arguments._replace(topic=_topic_from_stdin())
    click.echo(arguments.load_text(Path.cwd()))


def _topic_from_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError(
            "- reads the topic from stdin, but nothing is piped in. "
            "Give it a pipe or a file: repo-notes load - < ticket.txt"
        )
    return read_piped_text(sys.stdin.buffer)
