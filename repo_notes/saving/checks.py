"""What no save may let through."""

from __future__ import annotations

from collections.abc import Iterator

from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import kind_of
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import fold
from repo_notes.notes.orders import read_cadence
from repo_notes.notes.secrets.finding import find_secrets
from repo_notes.store.reader import MAX_NOTE_BYTES

SECRET_FIX = "Remove it or, if it is a test value, put <!-- test-credential --> on its line."
_CATCH_ALLS = ("misc", "miscellaneous", "general", "recommendations", "other", "uncategorized")


def unsafe(path: str, text: str) -> Iterator[str]:
    """Why this text may not be committed, whoever wrote it."""
    if len(text.encode()) > MAX_NOTE_BYTES:
        yield f"{path} would be over the limit of 2 MiB a note. Split it."
        return
    for secret in find_secrets(path):
        yield f"The name of {path} holds {secret.kind}. Rename it."
    for secret in find_secrets(text)[:10]:
        yield f"{path} line {secret.line} holds {secret.kind}. {SECRET_FIX}"


def against_its_kind(path: str, text: str, previous: str | None) -> Iterator[str]:
    """The limits of this kind of note. One that is already past a limit may still shrink."""
    kind, document = kind_of(path), parse_document(text)
    old_body = parse_document(previous or "").body
    if kind.max_words and _words(document.body) > max(kind.max_words, _words(old_body)):
        yield (
            f"{path} would have {_words(document.body)} words, and must stay under "
            f"{kind.max_words + 1}. Shorten it; long text goes in a page."
        )
    if kind.max_bullets:
        held, wanted = _bullets(old_body), len(_bullets(document.body))
        if wanted > max(kind.max_bullets, len(held)):
            yield (
                f"{path} would have {wanted} bullets, and holds at most {kind.max_bullets}. "
                "Remove one in the same change set. It now has:"
                + "".join(f"\n    - {bullet}" for bullet in held)
            )
    if previous is None and kind.name == "page":
        parts = path.split("/")
        if len(parts) < 3 or fold(parts[1]) in _CATCH_ALLS:
            yield f"{path} needs a real category, such as pages/research/ or pages/plans/."
    if previous is None and kind.name == "order":
        has_output = parse_outline(document.body).under("Output") or document.get("output")
        if not (read_cadence(str(document.get("cadence"))) and has_output):
            yield f"{path} needs a cadence and an output. Add it under orders in a change set."


def _words(body: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in body.split())


def _bullets(body: str) -> list[str]:
    outline = parse_outline(body)
    return [outline.item_text(block) for block in outline.blocks if block.kind == "item"]
