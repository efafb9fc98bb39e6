"""What a save refuses: secrets, oversized notes, and notes that break the rules of their kind."""

from __future__ import annotations

from typing import NamedTuple

from repo_notes.errors import Problem
from repo_notes.notes.document import Document, parse_document
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import fold
from repo_notes.notes.orders import read_cadence
from repo_notes.notes.secrets.finding import find_secrets
from repo_notes.store.reader import MAX_NOTE_BYTES

SECRET_FIX = "Remove it or, if it is a test value, put <!-- test-credential --> on its line."
_MAX_SECRETS_NAMED = 10
_CATCH_ALLS = ("misc", "miscellaneous", "general", "recommendations", "other", "uncategorized")


class _Fault(NamedTuple):
    what: str  # a sentence that lacks its subject, the note
    fix: str

    def of(self, path: str, shown_as: str | None) -> Problem:
        subject = path if shown_as is None else shown_as
        return Problem(path, f"{subject} {self.what}".lstrip(), self.fix)


def safety_problems(path: str, text: str, *, shown_as: str | None = None) -> list[Problem]:
    """Why this text may not be committed, whoever wrote it: it is too large, or holds a secret.

    Each cause starts with the note's path, or with `shown_as` in its place.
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
    """The rules for this kind of note that `text` breaks. `previous` is None for a new note.

    A note that was already past a limit may stay there or shrink, but not grow. Each cause
    starts with the note's path, or with `shown_as` in its place.
    """
    kind, document = kind_of(path), parse_document(text)
    old_body = parse_document(previous or "").body
    faults = [
        _too_many_words(kind.max_words, document.body, old_body),
        _too_many_bullets(kind.max_bullets, document.body, old_body),
    ]
    if previous is None and kind.name == "page":
        faults.append(_lacks_category(path))
    if previous is None and kind.name == "order":
        faults.append(_lacks_cadence_or_output(document))
    return [fault.of(path, shown_as) for fault in faults if fault]


def _too_many_words(limit: int | None, body: str, old_body: str) -> _Fault | None:
    if not limit or _count_words(body) <= max(limit, _count_words(old_body)):
        return None
    what = f"would have {_count_words(body)} words, and must stay under {limit + 1}."
    return _Fault(what, "Shorten it; long text goes in a page.")


def _too_many_bullets(limit: int | None, body: str, old_body: str) -> _Fault | None:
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
    parts = path.split("/")  # pages/<category>/<name>
    if len(parts) >= 3 and fold(parts[1]) not in _CATCH_ALLS:
        return None
    fix = "Put it in one such as pages/research/ or pages/plans/."
    return _Fault("needs a real category.", fix)


def _lacks_cadence_or_output(order: Document) -> _Fault | None:
    has_output = parse_outline(order.body).under("Output") or order.get("output")
    if has_output and read_cadence(str(order.get("cadence"))):
        return None
    fix = "Add it under orders in a change set."
    return _Fault("needs a cadence and an output.", fix)


def _count_words(body: str) -> int:
    """Markup that stands alone, such as `-` or `##`, is not a word."""
    return sum(any(map(str.isalnum, word)) for word in body.split())


def _bullets(body: str) -> list[str]:
    outline = parse_outline(body)
    return [outline.item_text(block) for block in outline.blocks if block.kind == "item"]
