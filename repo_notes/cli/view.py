"""`repo-notes view`."""

from __future__ import annotations

from pathlib import Path

import click

from repo_notes.notes.wording import plural
from repo_notes.store.config import with_tilde


@click.command("view")
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write the page here, and open no browser.",
)
def command(out: Path | None) -> None:
    """Read every repo's notes in the browser.

    The page is one file that works offline. It holds all your notes, so share it with care.

    \b
    repo-notes view
    repo-notes view --out ~/notes.html
    """
    from repo_notes.view import contents, html_file  # `--help` need not load mistune

    if str(out) == "-":
        raise click.UsageError("The page is not printed. Give --out a file name.")
    shown = contents.page_contents(Path.cwd())
    file = out.expanduser() if out else html_file.default_file()
    html_file.write_page(file, html_file.build_page(shown))

    repos = shown["repos"]
    note_count = sum(len(repo["notes"]) for repo in repos)
    click.echo(f"Wrote {plural(note_count, 'note')} to {with_tilde(file)}")
    if not repos:
        click.echo("No repo is tracked yet. Start in one: repo-notes init")
    for repo in repos:
        for sentence in repo["skipped"]:
            click.echo(f"Skipped in {repo['name']}: {sentence}", err=True)
    if out is None:
        html_file.open_in_browser(file)
        click.echo(f"If no browser opens, go to {file.absolute().as_uri()}")
