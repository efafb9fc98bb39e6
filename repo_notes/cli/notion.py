"""`repo-notes notion push` and `repo-notes notion pull`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from repo_notes.cli.save_report import commit_heading
from repo_notes.errors import NotesError, Problem
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.notes.wording import first_few
from repo_notes.notion import pull as pulling
from repo_notes.notion import push as pushing
from repo_notes.notion.api_values import parse_page_id
from repo_notes.notion.pull import PullResult
from repo_notes.notion.push import PushResult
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
    parent_id = "" if parent is None else parse_page_id(parent)

    def ask(url: str) -> bool | None:
        return memory if yes else _ask_to_publish(repo.name, url, memory)

    result = pushing.push(repo, parent_id, memory, ask, _progress)
    _report(_push_lines(result), result.skipped)


@command.command()
def pull() -> None:
    """Merge the edits made in Notion into the notes.

    \b
    repo-notes notion pull
    """
    result = pulling.pull(find_repo(Path.cwd()), _progress)
    _report(_pull_lines(result), result.skipped)


def _ask_to_publish(repo_name: str, url: str, memory: bool | None) -> bool:
    """Ask the user before a first push to the Notion page `url`. Returns whether to send memory.

    `memory` is their choice from `--memory` or `--no-memory`; with None, that is asked too. Raises
    `NotesError` if they decline, or if there is no terminal.
    """
    what = f"the session logs, standing orders and pages of {repo_name} under {url}"
    if not sys.stdin.isatty():
        if memory is not False:
            what += ", and its durable memory unless you add --no-memory"
        raise NotesError(
            "Nothing was sent: a first push asks, and there is no terminal.",
            f"Add --yes to publish {what}.",
        )
    if not click.confirm(f"Publish {what}? All who can open that page can read them", err=True):
        raise NotesError("Nothing was sent.", "To publish, run the command again and answer yes.")
    if memory is None:
        return click.confirm("Durable memory too?", err=True)
    return memory


def _progress(paths: list[str]) -> Iterator[str]:
    """Yield the paths, with a progress bar if there is a terminal."""
    if sys.stderr.isatty():
        with click.progressbar(paths, label="Notion", file=sys.stderr) as bar:
            yield from bar
    else:
        yield from paths


def _push_lines(result: PushResult) -> list[str]:
    if not result.notes:
        return [f"Nothing to push to {result.url}"]
    lines = [f"Pushed to {result.url}"]
    for note in result.notes:
        lines.append(f"  {note.outcome:8} {note.path}")
    return lines


def _pull_lines(result: PullResult) -> list[str]:
    lines = ["Nothing to pull."]
    if result.save and result.notes:
        lines = [commit_heading(result.save, commit) for commit in result.save.commits]
        for note in result.notes:
            action = "new" if note.is_new else "updated"
            clash = "  (a clash: both texts are kept and marked)" if note.clashed else ""
            lines.append(f"  {action:8} {note.path}{clash}")
    if result.save:
        lines += result.save.notices
    if result.trashed:
        lines.append(
            f"In Notion's trash or no longer shared, and kept here: {first_few(result.trashed)}"
        )
    return lines


def _report(lines: list[str], skipped: list[Problem]) -> None:
    """Print `lines`, then raise `NotesError` listing the `skipped` notes, if there are any."""
    click.echo(mask_secrets("\n".join(lines)))
    if skipped:
        listed = "\n".join(f"- {problem}" for problem in skipped)
        raise NotesError("These were left out:", mask_secrets(listed))
