"""The `repo-notes` command."""

from __future__ import annotations

import io
import os
import sys
from pathlib import Path

from repo_notes.errors import NotesError, explain


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (NotesError, OSError) as error:
        sys.exit(explain(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(args: list[str]) -> None:
    """A plain `load` or `search` has nothing to parse, and click would be a third of its time."""
    command, words = args[:1], args[1:]
    is_plain = not any(word.startswith("-") for word in words)
    if is_plain and command == ["load"]:
        from repo_notes.recall.load import load

        print(load(Path.cwd(), " ".join(words)))
    elif is_plain and command == ["search"] and words:
        from repo_notes.recall.search import search_text

        print(search_text(Path.cwd(), " ".join(words)))
    else:
        from repo_notes.cli.main import cli

        cli(args, prog_name="repo-notes")


if __name__ == "__main__":
    main()
