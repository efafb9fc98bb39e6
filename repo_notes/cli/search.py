"""`repo-notes search`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from repo_notes.cli.search_report import search_json, search_text
from repo_notes.search.results import DEFAULT_LIMIT, search


@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option("--all", "everywhere", is_flag=True, help="Every tracked repo.")
@click.option("--archive", is_flag=True, help="Archived notes too.")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=1),
    default=DEFAULT_LIMIT,
    show_default=True,
    help="List at most this many notes.",
)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
def command(
    query: tuple[str, ...], everywhere: bool, archive: bool, limit: int, wants_json: bool
) -> None:
    """List the notes that best match some words, with their lines.

    QUERY is plain text, from one word to a pasted ticket. Nothing in it is an operator.

    \b
    repo-notes search token refresh --all
    """
    found = search(Path.cwd(), " ".join(query), everywhere=everywhere, archive=archive, limit=limit)
    if wants_json:
        click.echo(json.dumps(search_json(found), indent=2, ensure_ascii=False))
    else:
        click.echo(search_text(found))
