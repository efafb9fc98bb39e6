"""Labels: a line such as `repo-notes: pages/plans/a.md` that says what a page belongs to.

With it, a page is found again when its record was lost or never saved.
"""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

LABEL_LINE = re.compile(r"^`repo-notes: (?P<name>[^`\n]+)`.*$", re.M)


def label_line(name: str) -> str:
    """The line `repo-notes: <name>`, as a code span, by which a Notion page is recognised later.

    `name` is the path of the page's note or, for the repo's own page, a hash that identifies it.
    """
    escaped = re.sub("[`%]", lambda match: quote(match[0]), name)
    return f"`repo-notes: {escaped}`"


def read_label(markdown: str) -> str:
    """The name in a page's `repo-notes: <name>` line, such as a note's path; empty if none."""
    found = LABEL_LINE.search(markdown)
    return unquote(found["name"]) if found else ""


def relabel(markdown: str, name: str) -> str:
    """A page's text with `name` put in its `repo-notes: <name>` line; unchanged if it has none."""
    return LABEL_LINE.sub(lambda _: label_line(name), markdown, count=1)
