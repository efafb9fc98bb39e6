"""`repo.json`: which code repo a notes folder belongs to."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.errors import NotesError
from repo_notes.store.own_files import json_text
from repo_notes.store.reader import read_text

IDENTITY_FILE = "repo.json"
FORMAT = 1


class Identity(NamedTuple):
    """The contents of `repo.json`: the remotes and commits by which a code repo is recognised.

    The fields are lists, because `init --name` can link several repos to one folder.
    """

    origins: list[str]
    first_commits: list[str]
    seen_commits: list[str]  # where HEAD was at `init`, which a template's other copies lack
    others: dict[str, Any]  # keys that this version does not know

    def allows(self, checkout: Checkout) -> bool:
        """Whether `checkout` can be this repo, and not another that has since taken its path.

        It is for a checkout that the config already lists. Origins are compared if both sides have
        one, and otherwise the checkout must have one of the first commits, if any is known.
        """
        if checkout.origin and self.origins:
            return checkout.origin in self.origins
        if self.first_commits:
            return checkout.has_any_commit(self.first_commits)
        if self.origins:
            return False
        # It was a plain folder or an empty repo. A clone in its place is another project.
        return not (checkout.origin and checkout.is_clone)

    def including(self, checkout: Checkout, *, linking: bool = False) -> Identity:
        """A copy with the checkout's origin and first commit added, so that it is recognised too.

        The first commit is slow to find in a long history, so it is looked up only when none is
        known, or with `linking`, which says that the checkout may be a different repo that is to
        share these notes.
        """
        first_commit = None
        if linking or not self.first_commits:
            first_commit = checkout.first_commit
        seen_commit = None
        if first_commit and first_commit not in self.first_commits:
            seen_commit = checkout.head
        return self._replace(
            origins=_sorted_with(self.origins, checkout.origin),
            first_commits=_sorted_with(self.first_commits, first_commit),
            seen_commits=_sorted_with(self.seen_commits, seen_commit),
        )

    def text(self) -> str:
        """The contents of `repo.json`."""
        stored = {
            "format": FORMAT,
            "origins": self.origins,
            "firstCommits": self.first_commits,
            "seenCommits": self.seen_commits,
            **self.others,
        }
        return json_text(stored)


def _sorted_with(values: list[str], added: str | None) -> list[str]:
    """The values and the added one, sorted, without repeats or empty ones."""
    return sorted({value for value in [*values, added] if value})


def read_identity(folder: Path) -> Identity:
    """What a notes folder's `repo.json` says of its code repo; all empty if there is no file."""
    text = read_text(folder.parent, f"{folder.name}/{IDENTITY_FILE}")
    return parse_identity(text, folder / IDENTITY_FILE)


def decode_identity(path: str, content: bytes | None) -> Identity:
    """Parse the bytes of a `repo.json`, where None stands for a missing file.

    `path` is only used to name the file in an error.
    """
    text = None if content is None else content.decode(errors="replace")
    return parse_identity(text, Path(path))


def merge_identities(path: str, first: bytes, second: bytes) -> bytes:
    """Merge the bytes of two versions of a `repo.json`, keeping the origins and commits of both.

    For a key that this program does not know, `second` wins. If either is invalid, this raises a
    `NotesError` that names `path`.
    """
    one = decode_identity(path, first)
    other = decode_identity(path, second)
    merged = Identity(
        origins=sorted({*one.origins, *other.origins}),
        first_commits=sorted({*one.first_commits, *other.first_commits}),
        seen_commits=sorted({*one.seen_commits, *other.seen_commits}),
        others={**one.others, **other.others},
    )
    return merged.text().encode()


def parse_identity(text: str | None, where: Path) -> Identity:
    """Parse the text of a `repo.json`. None, for a missing file, gives an empty identity.

    Invalid text raises a `NotesError` that names the file as `where`.
    """
    if text is None:
        return Identity([], [], [], {})
    try:
        stored = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise _identity_error(where, str(error)) from None
    if not isinstance(stored, dict):
        raise _identity_error(where, "it must be an object, in {}")

    version = stored.pop("format", FORMAT)
    origins = stored.pop("origins", [])
    first_commits = stored.pop("firstCommits", [])
    seen_commits = stored.pop("seenCommits", [])
    if not all(_is_list_of_text(value) for value in (origins, first_commits, seen_commits)):
        raise _identity_error(where, "origins, firstCommits, seenCommits must be lists of text")
    if version != FORMAT:
        raise NotesError(f"{where} has format {version}, not {FORMAT}.", "Update repo-notes.")
    return Identity(origins, first_commits, seen_commits, others=stored)


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _identity_error(where: Path, cause: str) -> NotesError:
    fix = "Fix it, or delete it and run: repo-notes init"
    return NotesError(f"{where} cannot be read: {cause}.", fix)
