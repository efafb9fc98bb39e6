"""`repo-notes import`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from repo_notes.cli.save_report import save_text
from repo_notes.errors import NotesError
from repo_notes.importing.import_files import STEPS_PER_FILE, ImportResult, import_files
from repo_notes.importing.source_files import read_sources
from repo_notes.importing.sources import known_sources
from repo_notes.notes.wording import plural
from repo_notes.store.locate import find_repo

_NOTHING_FOUND = (
    "Nothing to import: found no auto memory, memory-bank/, .serena/memories/ or domain_*.md.\n"
    "For any other Markdown: repo-notes import PATH"
)


@click.command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Report what would arrive, but change nothing.")
def command(path: Path | None, dry_run: bool) -> None:
    """Copy in auto memory, a memory bank or any Markdown.

    With no PATH, takes the sources that it knows. The source is left as it is, and a second
    import brings only what has changed there.

    \b
    repo-notes import --dry-run
    repo-notes import docs/decisions
    """
    repo = find_repo(Path.cwd())
    files, skipped = read_sources(
        repo, [Path.cwd() / os.path.expanduser(path)] if path else known_sources(repo.checkout)
    )
    if path and not (files or skipped):
        raise NotesError(f"{path} holds no Markdown file. Give a folder that does.")
    report = ["Nothing was imported." if skipped else _NOTHING_FOUND]
    if files:
        steps, label = len(files) * STEPS_PER_FILE, f"Importing {plural(len(files), 'file')}"
        with click.progressbar(length=steps, label=label, file=sys.stderr) as bar:
            result = import_files(repo, files, dry_run=dry_run, advance=bar.update)
        report = _lines(result)
    click.echo("\n".join([*report, *(f"Skipped: {reason}" for reason in skipped)]))


def _lines(result: ImportResult) -> list[str]:
    lines = [save_text(result.save) if result.save else "Nothing new to import."]
    if result.unchanged:
        lines.append(f"{plural(result.unchanged, 'file')} unchanged since the last import.")
    for path in result.clashes:
        lines.append(f"{path} and its source changed the same text. Both are kept.")
    return lines + result.remarks
