"""A search that starts no process, for tests that ask many times."""

from repo_notes.cli.search_report import search_text
from repo_notes.search.results import search


def searched(project, query):
    """What `repo-notes search` prints."""
    return search_text(search(project.path, query))
