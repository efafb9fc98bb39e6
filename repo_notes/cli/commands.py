"""The command group. A command's module is imported only when it runs."""

from __future__ import annotations

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module

import click

from repo_notes import __version__
from repo_notes.errors import NotesError, explain

# Each command's module in this package, and its name there.
CORE = {
    "init": "init:command",
    "load": "load:command",
    "save": "save:command",
    "archive": "archive:archive",
    "status": "status:command",
}
COMMANDS = {
    **CORE,
    "restore": "archive:restore",
    "search": "search:command",
    "history": "history:history",
    "undo": "history:undo",
    "sync": "sync:command",
    "rules": "rules:command",
    "review": "review:command",
    "context": "context:command",
    "import": "importing:command",
    "view": "view:command",
    "notion": "notion:command",
    "brief": "brief:command",
    "doctor": "doctor:command",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"repo_notes.cli.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, is_core in (("Daily commands", True), ("More commands", False)):
            commands = {n: self.get_command(ctx, n) for n in COMMANDS if (n in CORE) == is_core}
            with formatter.section(title):
                formatter.write_dl(
                    [(n, c.get_short_help_str(66)) for n, c in commands.items() if c]
                )


@click.group(cls=_Commands, context_settings={"help_option_names": ["--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Markdown notes on each code repo, stored elsewhere and read only on request.

    In Claude Code, type /repo-notes and any of these, or /repo-notes remember TEXT.

    \b
    repo-notes init
    repo-notes load token refresh
    """


def run_captured(args: list[str]) -> tuple[int, str]:
    """Run a command with no terminal. Gives its exit status and all that it printed."""
    output, stdin, sys.stdin = io.StringIO(), sys.stdin, io.StringIO()
    status = 0
    try:
        with redirect_stdout(output), redirect_stderr(output):
            cli(args, prog_name="repo-notes")
    except SystemExit as leaving:
        status = int(leaving.code or 0)
    except (NotesError, OSError) as error:
        status = 1
        output.write(f"{explain(error)}\n")
    finally:
        sys.stdin = stdin
    return status, output.getvalue()
