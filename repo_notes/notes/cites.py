"""A note's `cites` entry: where in the code each of its citations was found."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple


class Presence(str, Enum):
    """What a citation's recorded path has to do with it, such as defining the name or using it.

    Each value is the text that front matter puts before the path.
    """

    DEFINED = ""  # the path is the cited file or folder, or the file that defines the name
    ASSIGNED = "set in "  # the line cites the file, which gives the name a value, as to a field
    USED = "used in "  # the file uses a name that the repo does not define
    MEMBER = "member in "  # the file has the member of `Owner.member`, but not its owner
    UNCHECKED = "(unchecked)"  # the search ran out of time, so there is no path


class Place(NamedTuple):
    """Where a citation was found. `path` starts at the repo's top, and a folder ends in `/`."""

    path: str
    presence: Presence = Presence.DEFINED

    def text(self) -> str:
        """The place as front matter spells it, such as `used in src/config.py`."""
        return self.presence.value + self.path


class RecordedCitation(NamedTuple):
    """A citation's text, the note that holds it, and the place in the code recorded for it."""

    note: str  # the path of the note that holds it
    text: str
    place: Place


UNCHECKED = Place("", Presence.UNCHECKED)

# The place of each citation, by the citation's text as the note spells it.
Cites = dict[str, Place]


def parse_place(text: str) -> Place:
    """Read a place as front matter spells it: `src/a.py`, `used in src/a.py` or `(unchecked)`."""
    if text == UNCHECKED.text():
        return UNCHECKED
    for presence in (Presence.ASSIGNED, Presence.USED, Presence.MEMBER):
        if text.startswith(presence.value):
            return Place(text.removeprefix(presence.value), presence)
    return Place(text)


def parse_cites(stored: Mapping[str, str]) -> Cites:
    """Parse a note's `cites` as front matter and the search index store them.

    The keys are citations' texts and stay as they are. Each value, such as `used in src/a.py`,
    becomes a `Place`.
    """
    return {cite: parse_place(text) for cite, text in stored.items()}


def stored_cites(cites: Cites) -> dict[str, str]:
    """A note's `cites` as front matter and the search index store them.

    The keys are citations' texts and stay as they are. Each place becomes text, such as
    `used in src/a.py`.
    """
    return {cite: place.text() for cite, place in cites.items()}
