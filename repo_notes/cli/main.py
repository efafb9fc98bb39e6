"""Running one command line as a process."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from repo_notes.cli.error_report import error_text
from repo_notes.errors import NotesError

_INTERRUPTED = 130


def main() -> NoReturn:
    """Run the command in `sys.argv`, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    status = _exit_status_of(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(BrokenPipeError):
            stream.flush()
    os._exit(status)  # a normal exit would keep the user waiting while every module is freed


def _exit_status_of(args: list[str]) -> int:
    """Run the command line `args`, print any error for the user, and return the exit status."""
    try:
        _run(args)
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except BrokenPipeError:  # as with `| head`
        pass
    except (NotesError, OSError) as error:
        print(error_text(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _run(args: list[str]) -> None:
    """Run the command line `args`, the words after `repo-notes`.

    A `load` or `search` with no option skips click, whose import would be a third of a load's time.
    """
    command, words = args[:1], args[1:]
    has_options = any(word.startswith("-") for word in words)
    if command == ["load"] and not has_options:
        from repo_notes.cli.load_arguments import from_shell

        print(from_shell(words).load_text(Path.cwd()))
    elif command == ["search"] and words and not has_options:
        from repo_notes.cli.search_report import search_text
        from repo_notes.search.results import search

        print(search_text(search(Path.cwd(), " ".join(words))))
    else:
        from repo_notes.cli.commands import cli

        cli(args, prog_name="repo-notes")
