"""A note's `cites` entry: where in the code each of its citations was found."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple


class Presence(str, Enum):
    """How a citation was present in the code. Each value is how front matter spells it."""

    DEFINED = ""  # the path is the cited file or folder, or the file that defines the name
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
    note: str  # the path of the note that holds it
    text: str
    place: Place


UNCHECKED = Place("", Presence.UNCHECKED)

# The place of each citation, by the citation's text as the note spells it.
Cites = dict[str, Place]


def parse_place(text: str) -> Place:
    """The opposite of `Place.text`."""
    if text == UNCHECKED.text():
        return UNCHECKED
    for presence in (Presence.USED, Presence.MEMBER):
        if text.startswith(presence.value):
            return Place(text.removeprefix(presence.value), presence)
    return Place(text)


def parse_cites(stored: Mapping[str, str]) -> Cites:
    """Read places from the text in which front matter and the index keep them."""
    return {cite: parse_place(text) for cite, text in stored.items()}


def stored_cites(cites: Cites) -> dict[str, str]:
    """Turn places into the text in which front matter and the index keep them."""
    return {cite: place.text() for cite, place in cites.items()}
