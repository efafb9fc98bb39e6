from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from repo_notes.errors import NotesError
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notion import pull as pulling
from repo_notes.notion import push as pushing
from repo_notes.notion.api import page_id
from repo_notes.notion.mirror import Report
from repo_notes.store.locate import find_repo


@click.group("notion")
def command() -> None:
    """Mirror logs, orders, pages and memory in Notion.

    The token comes from NOTION_TOKEN.

    \b
    repo-notes notion push --parent PAGE_URL
    repo-notes notion pull
    """


@command.command()
@click.option("--parent", metavar="PAGE", help="The URL or id of the page to publish under.")
@click.option(
    "--memory/--no-memory", default=None, help="Send durable memory, or keep it local. Remembered."
)
@click.option("--yes", is_flag=True, help="Agree to publish for the first time.")
def push(parent: str | None, memory: bool | None, yes: bool) -> None:
    """Send this repo's changed notes to Notion.

    \b
    repo-notes notion push --parent PAGE_URL --no-memory
    """
    repo = find_repo(Path.cwd())

    def agree(url: str) -> bool | None:
        if yes:
            return memory
        what = f"the session logs, standing orders and pages of {repo.name} under {url}"
        if not sys.stdin.isatty():
            also = "" if memory is False else ", and its durable memory unless you add --no-memory"
            raise NotesError(
                f"Nothing was sent: a first push asks, and there is no terminal.\n"
                f"Add --yes to publish {what}{also}."
            )
        if not click.confirm(f"Publish {what}? All who can open that page can read them", err=True):
            raise NotesError("Nothing was sent.")
        return memory if memory is not None else click.confirm("Durable memory too?", err=True)

    under = "" if parent is None else page_id(parent)
    _show(pushing.push(repo, under, memory, agree, _progress))


@command.command()
def pull() -> None:
    """Merge the edits made in Notion into the notes.

    \b
    repo-notes notion pull
    """
    _show(pulling.pull(find_repo(Path.cwd()), _progress))


def _progress(paths: list[str]) -> Iterator[str]:
    if sys.stderr.isatty():
        with click.progressbar(paths, label="Notion", file=sys.stderr) as bar:
            yield from bar
    else:
        yield from paths


def _show(report: Report) -> None:
    click.echo(mask_secrets("\n".join(report.lines)))
    if report.skipped:
        raise NotesError(mask_secrets("\n- ".join(["These were left out:", *report.skipped])))
