"""`repo.json`: which code repo a notes folder belongs to."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.store.reader import read_text

IDENTITY_FILE = "repo.json"
FORMAT = 1
_LISTS = ("origins", "firstCommits", "seenCommits")


class Identity(NamedTuple):
    """Lists, because `init --name` can link several repos to one folder."""

    origins: list[str]
    first_commits: list[str]
    seen_commits: list[str]  # where HEAD was at `init`, which a template's other copies lack
    others: dict[str, Any]  # keys that this version does not know

    def allows(self, checkout: Checkout) -> bool:
        """Whether the checkout at a recorded path can still be this repo."""
        if checkout.origin and self.origins:
            return checkout.origin in self.origins
        if self.first_commits:
            return any(map(checkout.has_commit, self.first_commits))
        return not self.origins and not (checkout.origin and checkout.is_clone)

    def including(self, checkout: Checkout, *, linking: bool = False) -> Identity:
        """The first commit is slow to find in a long history, so it is looked up only once."""
        first = checkout.first_commit if linking or not self.first_commits else None
        seen = checkout.head if first and first not in self.first_commits else None
        return self._replace(
            seen_commits=sorted({*self.seen_commits, seen or ""} - {""}),
            origins=sorted({*self.origins, checkout.origin or ""} - {""}),
            first_commits=sorted({*self.first_commits, first or ""} - {""}),
        )

    def text(self) -> str:
        known = {"format": FORMAT, **dict(zip(_LISTS, self))}
        return json.dumps({**known, **self.others}, indent=2, ensure_ascii=False) + "\n"


def parse_identity(text: str | None, where: Path) -> Identity:
    try:
        stored = json.loads(text.removeprefix("\ufeff")) if text is not None else {}
        version = stored.pop("format", FORMAT)
        lists = [stored.pop(key, []) for key in _LISTS]
        if not all(isinstance(v, list) and all(isinstance(s, str) for s in v) for v in lists):
            raise ValueError(f"{', '.join(_LISTS)} must be lists of text")
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise NotesError(
            f"{where} cannot be read: {error}.\nMend it, or delete it and run: repo-notes init"
        ) from None
    if version != FORMAT:
        raise NotesError(f"{where} has format {version}, not {FORMAT}. Update repo-notes.")
    return Identity(lists[0], lists[1], lists[2], stored)


def read_identity(folder: Path) -> Identity:
    text = read_text(folder.parent, f"{folder.name}/{IDENTITY_FILE}")
    return parse_identity(text, folder / IDENTITY_FILE)
