"""The command group. A command's module is imported only when it runs."""

from __future__ import annotations

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module

import click

from repo_notes import __version__
from repo_notes.cli.error_report import error_text
from repo_notes.errors import NotesError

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
_HELP_WIDTH = 66


class _Commands(click.Group):
    """The click group of all commands, which imports each one only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"repo_notes.cli.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = [name for name in COMMANDS if name not in CORE]
        for title, names in (("Daily commands", list(CORE)), ("More commands", others)):
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                assert command
                rows.append((name, command.get_short_help_str(_HELP_WIDTH)))
            with formatter.section(title):
                formatter.write_dl(rows)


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
    """Run a command in this process, with empty stdin. Returns its exit status and output.

    `args` are the words after `repo-notes`. The output holds both stdout and stderr.
    """
    output = io.StringIO()
    stdin = sys.stdin
    sys.stdin = io.StringIO()
    status = 0
    try:
        with redirect_stdout(output), redirect_stderr(output):
            cli(args, prog_name="repo-notes")
    except SystemExit as leaving:
        status = int(leaving.code or 0)
    except (NotesError, OSError) as error:
        status = 1
        output.write(f"{error_text(error)}\n")
    finally:
        sys.stdin = stdin
    return status, output.getvalue()
