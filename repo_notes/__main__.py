"""The `repo-notes` command."""

from __future__ import annotations

import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from repo_notes.checkout.repo import look_ahead
from repo_notes.errors import NotesError, explain


def main() -> NoReturn:
    """The process is short-lived, so it neither hunts for garbage nor frees its modules."""
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    status = _status(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(BrokenPipeError):
            stream.flush()
    os._exit(status)


def _status(args: list[str]) -> int:
    try:
        _run(args)
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except BrokenPipeError:  # as with `| head`
        pass
    except (NotesError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _run(args: list[str]) -> None:
    """A plain `load` or `search` has nothing to parse, and click would be a third of its time."""
    command, words = args[:1], args[1:]
    is_plain = not any(word.startswith("-") for word in words)
    if is_plain and command == ["load"]:
        look_ahead(Path.cwd())
        from repo_notes.loading.load import load

        print(load(Path.cwd(), " ".join(words)))
    elif is_plain and command == ["search"] and words:
        look_ahead(Path.cwd())
        from repo_notes.search.results import search_text

        print(search_text(Path.cwd(), " ".join(words)))
    else:
        from repo_notes.cli.commands import cli

        cli(args, prog_name="repo-notes")


if __name__ == "__main__":
    main()
