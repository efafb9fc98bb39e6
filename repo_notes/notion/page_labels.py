"""Labels: a line such as `repo-notes: pages/plans/a.md` that says what a page belongs to.

With it, a page is found again when its record was lost or never saved.
"""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

LABEL_LINE = re.compile(r"^`repo-notes: (?P<name>[^`\n]+)`.*$", re.M)


def label_line(name: str) -> str:
    """The line that labels a page with `name`, which is a note's path or a repo's digest."""
    escaped = re.sub("[`%]", lambda match: quote(match[0]), name)
    return f"`repo-notes: {escaped}`"


def read_label(markdown: str) -> str:
    """The name in a page's label; empty when it has none."""
    found = LABEL_LINE.search(markdown)
    return unquote(found["name"]) if found else ""


def relabel(markdown: str, name: str) -> str:
    """The page's text with `name` in its label. A page that has no label gets none."""
    return LABEL_LINE.sub(lambda _: label_line(name), markdown, count=1)
