"""A note's `checked_against` entry: the version of each file that its lines were checked against.

Lines and fragments of evidence are named by keys, which are checksums of their text. So the entry
repeats nothing that the user typed, and stays right when lines are added above or reordered.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from repo_notes.notes.control_characters import without_controls
from repo_notes.notes.list_items import bare_text

CHECKED_AGAINST = "checked_against"
LAST_CHECKED = "last_checked"

# The kinds of subkey.
ABSENT = "absent"  # the line says that something is missing, and the file lacked this name
EXCUSED = "excused"  # the line was confirmed although this citation or evidence was gone

_NO_ID = "-"
_STORED = (
    r"(?P<keys>[0-9a-f.,]+) (?P<digest>[0-9a-f]{8}|-) (?P<blob>[0-9a-f]{7,64}|-)"
    r" (?P<commit>[0-9a-f]{7,64}|-) (?P<branch>[0-9a-f]{8}|-) (?P<path>.+)"
)
_COSMETIC = r"[\s`]|\*\*|[.,;:!?](?!\S)"
_LINK_TARGET = r"\]\([^()]*\)|\[\[[^][]*\]\]"


class FileVersion(NamedTuple):
    """A code file as it was when a line was checked against it.

    The content decides whether it has changed, so a squash or a rebase changes nothing. The other
    ids only help to find that content again, and to tell unmerged work from removed code.
    """

    path: str
    digest: str  # the checksum of its content; "" for whatever it held at `commit`
    blob: str  # git's id for that content, which git has once it is committed; "" if not known
    commit: str  # the checkout's HEAD at the time, which lacks uncommitted changes; "" for none
    branch: str  # the checksum of the feature branch's name; "" on a main branch


# The file versions that each line or fragment of evidence was checked against, by its key. After a
# merge, a key may have several versions of one file.
Baselines = dict[str, list[FileVersion]]


def checksum(data: bytes) -> str:
    """Eight hex digits that stand for `data`."""
    return f"{crc32(data):08x}"


def line_key(visible: str) -> str:
    """The key of a line, given its text without remarks.

    Its bullet, tick, spacing, emphasis and punctuation do not count. Nor do its links' targets,
    which a move rewrites.
    """
    if "]" in visible:
        visible = re.sub(_LINK_TARGET, "]", visible)
    words = re.sub(_COSMETIC, "", bare_text(without_controls(visible)))
    return checksum(words.encode())


def evidence_key(fragment: str) -> str:
    """The key of a fragment of evidence. White space does not count."""
    return checksum(b"evidence:" + "".join(fragment.split()).encode())


def subkey(key: str, kind: str, text: str) -> str:
    """The key of a fact about `text` that holds only for the line whose key is `key`.

    `kind` is `ABSENT` or `EXCUSED`.
    """
    return f"{key}.{checksum(f'{kind}:{text}'.encode())}"


def parse_baselines(stored: Iterable[str]) -> Baselines:
    """Read the items of a note's `checked_against`. Malformed ones are left out."""
    baselines: Baselines = {}
    for item in stored:
        if match := re.fullmatch(_STORED, item):
            ids = [match[name].strip(_NO_ID) for name in ("digest", "blob", "commit", "branch")]
            version = FileVersion(match["path"], *ids)
            for key in match["keys"].split(","):
                baselines.setdefault(key, []).append(version)
    return baselines


def stored_baselines(baselines: Baselines) -> list[str]:
    """The items of a note's `checked_against`: one for each file version, sorted by path.

    An item has the keys, the version's digest, blob, commit and branch, and last its path.
    """
    keys_of: dict[FileVersion, set[str]] = {}
    for key, versions in baselines.items():
        for version in versions:
            keys_of.setdefault(version, set()).add(key)
    items = []
    for version, keys in sorted(keys_of.items()):
        ids = [value or _NO_ID for value in version[1:]]
        items.append(" ".join([",".join(sorted(keys)), *ids, version.path]))
    return items
