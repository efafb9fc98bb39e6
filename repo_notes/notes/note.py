"""A note as readers see it: the front matter that the engine knows, and the body's outline."""

from __future__ import annotations

import re
from datetime import date
from typing import NamedTuple

from repo_notes.notes.baselines import LAST_CHECKED, Baselines
from repo_notes.notes.cites import Cites
from repo_notes.notes.dates import read_date
from repo_notes.notes.kinds import goes_by_check
from repo_notes.notes.names import stem
from repo_notes.notes.outline import Outline
from repo_notes.notes.remarks import EVIDENCE, Remark, texts_of


class Note(NamedTuple):
    """A parsed note: its path, the front-matter values that repo-notes uses, and its outline.

    The search index caches it whole, so that a warm load parses nothing.
    """

    path: str
    fields: dict[str, str]  # the text of each front-matter key that the engine knows
    cites: Cites
    branches: list[str]
    outline: Outline  # without the hidden remarks
    first_line: int  # the line of the file, from 1, on which the body starts
    remarks: dict[int, list[Remark]]  # by the number of their line in the body
    baselines: Baselines

    @property
    def title(self) -> str:
        """The `title` field, or else a level 1 first heading, the `name` field or the file name."""
        heading = ""
        headings = self.outline.headings()
        if headings and headings[0].level == 1:
            heading = headings[0].title
        return self.fields.get("title") or heading or self.fields.get("name") or stem(self.path)

    @property
    def description(self) -> str:
        return self.fields.get("description", "")

    @property
    def scope(self) -> str:
        """The code folder that the note belongs to; empty when it names none."""
        return clean_scope(self.fields.get("scope", ""))

    @property
    def updated(self) -> date | None:
        """The `updated` date in the front matter; None when it is missing or cannot be read."""
        return read_date(self.fields.get("updated", ""))

    @property
    def last_checked(self) -> date | None:
        """The `last_checked` date in the front matter; None when it is missing or unreadable."""
        return read_date(self.fields.get(LAST_CHECKED, ""))

    def checked_on(self, updated: date) -> date:
        """The day that decides whether the note is stale, given the day of its last update."""
        if self.last_checked and goes_by_check(self.path):
            return min(self.last_checked, updated)
        return updated

    def evidence(self, line: int) -> list[str]:
        """The fragments of code that line number `line` of the body gives as its evidence."""
        return texts_of(self.remarks.get(line, []), EVIDENCE)

    @property
    def verified(self) -> str | None:
        """The id of the code commit that the note was checked against, from its front matter.

        None when it is missing or is not 7 to 64 hex digits, since the value is passed to git.
        """
        commit = self.fields.get("verified", "").lower()
        return commit if re.fullmatch("[0-9a-f]{7,64}", commit) else None


def clean_scope(scope: str) -> str:
    """A note's `scope` as a plain folder path: `./a/b/`, `a\\b` and `a/b/**` all give `a/b`.

    It starts at the repo's top, and is "" for the top itself.
    """
    parts = scope.strip().replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "*", "**"))
