"""What a save refuses: secrets, oversized notes, and notes that break the rules of their kind."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.errors import Problem
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.names import fold
from repo_notes.notes.orders import read_cadence
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.store.reader import MAX_NOTE_BYTES

SECRET_FIX = "Remove it or, if it is a test value, put <!-- test-credential --> on its line."
_MAX_SECRETS_NAMED = 10
_CATCH_ALLS = ("misc", "miscellaneous", "general", "recommendations", "other", "uncategorized")


class _Fault(NamedTuple):
    """Something wrong with a note and how to fix it, worded without the note's name."""

    what: str  # a sentence that lacks its subject, the note
    fix: str

    def of(self, path: str, shown_as: str | None) -> Problem:
        """This fault as a `Problem` of the note at `path`. Its cause says `shown_as` if given."""
        # Masked here, since the advice for a secret holds the mark that exempts its whole line.
        subject = mask_secrets(path) if shown_as is None else shown_as
        return Problem(path, f"{subject} {self.what}".lstrip(), self.fix)


def safety_problems(path: str, text: str, *, shown_as: str | None = None) -> list[Problem]:
    """Why a file may not be committed: it is too large, or its text or path holds a secret.

    The list is empty if it may be. These checks apply whoever wrote the text. Each problem's cause
    starts with `path`, or with `shown_as` in its place.
    """
    if len(text.encode()) > MAX_NOTE_BYTES:
        too_large = _Fault("would be over the limit of 2 MiB a note.", "Split it.")
        return [too_large.of(path, shown_as)]
    faults = []
    for secret in find_secrets(path):
        faults.append(_Fault(f"has a name that holds {secret.kind}.", "Rename it."))
    for secret in find_secrets(text)[:_MAX_SECRETS_NAMED]:
        faults.append(_Fault(f"line {secret.line} holds {secret.kind}.", SECRET_FIX))
    return [fault.of(path, shown_as) for fault in faults]


def kind_problems(
    path: str, text: str, previous: str | None, *, shown_as: str | None = None
) -> list[Problem]:
    """A problem for each rule of its kind, such as a limit on words, that a note breaks.

    `text` is the whole note as it is to be saved, and `previous` as it was before, or None for a
    new note. A note that was already past a limit may stay there or shrink, but not grow. Each
    problem's cause starts with `path`, or with `shown_as` in its place.
    """
    kind, document = kind_of(path), parse_document(text)
    body = visible_body(document.body)
    old_body = visible_body(parse_document(previous or "").body)
    faults = [
        _too_many_words(kind.max_words, body, old_body),
        _too_many_bullets(kind.max_bullets, body, old_body),
    ]
    if previous is None and kind.name == "page":
        faults.append(_lacks_category(path))
    if previous is None and kind.name == "order":
        faults.append(_lacks_cadence_or_output(document))
    return [fault.of(path, shown_as) for fault in faults if fault]


def _too_many_words(limit: int | None, body: str, old_body: str) -> _Fault | None:
    """A fault if `body` has more words than both `limit` and `old_body`; None with no limit."""
    if not limit or _count_words(body) <= max(limit, _count_words(old_body)):
        return None
    what = f"would have {_count_words(body)} words, and must stay under {limit + 1}."
    return _Fault(what, "Shorten it; long text goes in a page.")


def _too_many_bullets(limit: int | None, body: str, old_body: str) -> _Fault | None:
    """A fault if `body` has more bullets than both `limit` and `old_body`; None with no limit."""
    if not limit:
        return None
    old_bullets = _bullets(old_body)
    count = len(_bullets(body))
    if count <= max(limit, len(old_bullets)):
        return None
    what = f"would have {count} bullets, and holds at most {limit}."
    listed = "".join(f"\n    - {bullet}" for bullet in old_bullets)
    return _Fault(what, f"Remove one in the same change set. It now has:{listed}")


def _lacks_category(path: str) -> _Fault | None:
    """A fault unless the path is like `pages/<category>/<name>`, with no catch-all like `misc`."""
    parts = path.split("/")  # pages/<category>/<name>
    if len(parts) >= 3 and fold(parts[1]) not in _CATCH_ALLS:
        return None
    fix = "Put it in one such as pages/research/ or pages/plans/."
    return _Fault("needs a real category.", fix)


def _lacks_cadence_or_output(order: Document) -> _Fault | None:
    has_output = parse_outline(visible_body(order.body)).under("Output") or order.get("output")
    if has_output and read_cadence(str(order.get("cadence"))):
        return None
    fix = "Add it under orders in a change set."
    return _Fault("needs a cadence and an output.", fix)


def _count_words(body: str) -> int:
    """The number of words in `body`. Markup that stands alone, such as `-`, is not a word."""
    return sum(any(map(str.isalnum, word)) for word in body.split())


def _bullets(body: str) -> list[str]:
    outline = parse_outline(body)
    return [outline.item_text(block) for block in outline.blocks if block.kind == "item"]
