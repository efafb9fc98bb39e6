"""What differs between the kinds of note."""

from __future__ import annotations

import re
from typing import NamedTuple

SUMMARY = "summary.md"
MEMORY = "memory.md"
ARCHIVE = "archive"
WORKSTREAMS = "workstreams"
PERSONAL = "_personal"
STALE_DAYS = 90  # a note, workstream or hypothesis that is left alone for longer is stale
CLASH_MARK = "<!-- clash: both versions are kept below. Keep one, then delete this line. -->"


class Kind(NamedTuple):
    """A kind of note, with its limits."""

    name: str
    pattern: str  # matches the whole path of such a note; it may hold no capturing group
    max_lines: int | None = None  # overflow moves to the archive
    max_words: int | None = None  # overflow is refused, as are too many bullets
    max_bullets: int | None = None
    is_history: bool = False  # records what was: never drifts or goes stale
    cites_code: bool = True


# The first kind that matches a path counts.
KINDS = (
    Kind("archived", r"archive/.*", is_history=True, cites_code=False),
    Kind("summary", r"summary\.md", max_lines=60),
    Kind("package", r"packages/[^/]+", max_lines=60),
    Kind("implementation", r"workstreams/[^/]+/implementation\.md", max_lines=150),
    Kind("checklist", r"workstreams/[^/]+/checklist\.md"),
    Kind("bugs", r"workstreams/[^/]+/bugs\.md"),
    Kind("domain", r"domains/[^/]+"),
    Kind("session", r"sessions/.+", max_words=299, is_history=True, cites_code=False),
    Kind("order", r"orders/[^/]+"),
    Kind("page", r"pages/.+"),
    Kind("memory", r"memory\.md", max_bullets=20),
    Kind("note", r".*"),
)
# One pattern with a group for each kind, because a load may classify 10,000 paths.
_ANY_KIND = re.compile("|".join(f"({kind.pattern})" for kind in KINDS), re.I | re.S)


def kind_of(path: str) -> Kind:
    """The kind of the note at `path`, which is relative to its repo's notes folder."""
    match = _ANY_KIND.fullmatch(path)
    assert match and match.lastindex
    return KINDS[match.lastindex - 1]  # groups count from 1


def workstream_of(path: str) -> str | None:
    """The `login` of `workstreams/login/bugs.md`; None for a note in no workstream."""
    parts = path.split("/")
    if len(parts) > 2 and parts[0].lower() == WORKSTREAMS:
        return parts[1]
    return None


def goes_by_check(path: str) -> bool:
    """Whether the age of the note at `path` is that of its last check, and not of its last edit.

    That is so for claims about the code, and not for notes that follow events, such as a checklist.
    """
    return is_kind(path, "summary", "package", "page", "note") and not workstream_of(path)


def is_kind(path: str, *names: str) -> bool:
    """Whether the note at `path` is of one of these kinds, such as "session"."""
    return kind_of(path).name in names
