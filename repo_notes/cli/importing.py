"""`repo-notes import`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from repo_notes.cli.save_report import save_lines
from repo_notes.errors import NotesError
from repo_notes.importing.import_files import STEPS_PER_FILE, ImportResult, import_files
from repo_notes.importing.source_files import SourceFile, read_sources
from repo_notes.importing.sources import known_sources
from repo_notes.notes.wording import plural
from repo_notes.store.locate import Repo, find_repo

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
    if path:
        sources = [Path.cwd() / os.path.expanduser(path)]
    else:
        sources = known_sources(repo.checkout)
    files, skipped = read_sources(repo, sources)

    if files:
        lines = _result_lines(_import_with_progress_bar(repo, files, dry_run))
    elif skipped:
        lines = ["Nothing was imported."]
    elif path:
        raise NotesError(f"{path} holds no Markdown file.", "Give a folder that does.")
    else:
        lines = [_NOTHING_FOUND]
    lines += [f"Skipped: {reason}" for reason in skipped]
    click.echo("\n".join(lines))


def _import_with_progress_bar(repo: Repo, files: list[SourceFile], dry_run: bool) -> ImportResult:
    steps = len(files) * STEPS_PER_FILE
    label = f"Importing {plural(len(files), 'file')}"
    with click.progressbar(length=steps, label=label, file=sys.stderr) as bar:
        return import_files(repo, files, dry_run=dry_run, advance=bar.update)


def _result_lines(result: ImportResult) -> list[str]:
    details = []
    if result.unchanged:
        details.append(f"{plural(result.unchanged, 'file')} unchanged since the last import.")
    for path in result.clashes:
        details.append(f"{path} and its source changed the same text. Both are kept.")
    if not result.save.commits:
        return ["Nothing new to import.", *details, *save_lines(result.save)]
    return save_lines(result.save) + details
