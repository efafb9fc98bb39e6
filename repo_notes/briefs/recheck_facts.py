"""The part of a review brief that lists the lines to recheck, each with the change to its code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.briefs.facts import Fact
from repo_notes.checkout.trees import Tree
from repo_notes.drift.blame import RecentPatches
from repo_notes.drift.cited_paths import PathIndex
from repo_notes.drift.findings import marks_by_line
from repo_notes.drift.fragments import word_parts, words_of_claim
from repo_notes.drift.hunks import Hunk, masked_line
from repo_notes.drift.recheck_order import Anchor, RecheckOrder, riskiest
from repo_notes.loading.status import NoteStatus
from repo_notes.notes.claims import claim_id, claims_of
from repo_notes.notes.remarks import EVIDENCE, SEARCH, texts_of
from repo_notes.notes.wording import plural

_MAX_HUNK_LINES = 10
_MAX_SIDE_HUNK_LINES = 4  # of a change that is not in the code which the line is about
_MAX_CODE_LINE_CHARS = 120
_MAX_CLAIM_CHARS = 3000
_COMMIT_BYTES = 100  # kept free for each commit's subject, which is looked up last


class _Excerpt(NamedTuple):
    """The change that is shown under a claim."""

    anchor: Anchor
    heading: str
    lines: list[str]  # each with its sign
    telling: list[str]  # the changed lines, the nearest to the anchor first


class _Entry(NamedTuple):
    """One claim in the brief: its own lines of text, and the change to its code if one is known."""

    lines: list[str]
    excerpt: _Excerpt | None


def recheck_fact(notes: list[NoteStatus], order: RecheckOrder, tree: Tree, room: int) -> Fact:
    """A section of a brief with as many of the lines to recheck as fit in `room` bytes.

    The likeliest to be false come first. Its title says how many are left for another review.
    """
    queue = _queue(notes)
    paths = PathIndex(tree)
    entries: list[_Entry] = []
    shown: dict[tuple[str, ...], str] = {}  # the id of the claim under which each hunk stands
    for status, numbers in queue:
        entry = _entry(status, numbers, order, paths, shown)
        excerpt_lines = [entry.excerpt.heading, *entry.excerpt.lines] if entry.excerpt else []
        room -= len("\n".join([*entry.lines, *excerpt_lines]).encode(errors="replace"))
        room -= _COMMIT_BYTES
        if room < 0 and entries:
            break
        entries.append(entry)

    title = "Lines to recheck, the likeliest false first"
    if len(queue) > len(entries):
        title += (
            f" ({plural(len(queue) - len(entries), 'more line')} will wait for the next review)"
        )
    return Fact(title, list(_text_lines(entries, tree)), is_fitted=True)


def _queue(notes: list[NoteStatus]) -> list[tuple[NoteStatus, range]]:
    """Each claim with a line to recheck, as its note and its line numbers, the riskiest first."""
    scored = []
    for status in notes:
        if status.risks:
            claims = claims_of(status.note.outline, status.note.remarks)
            scored += [(risk, status, claims[n]) for n, risk in status.risks.items() if n in claims]
    scored.sort(key=lambda item: -item[0])
    # Copies of a claim within a note have one id, and are listed once.
    by_id: dict[tuple[str, str], tuple[NoteStatus, range]] = {}
    for _, status, numbers in scored:
        text = status.note.outline.text(numbers.start, numbers.stop)
        by_id.setdefault((status.note.path, text), (status, numbers))
    return list(by_id.values())


def _entry(
    status: NoteStatus,
    numbers: range,
    order: RecheckOrder,
    paths: PathIndex,
    shown: dict[tuple[str, ...], str],
) -> _Entry:
    """What the brief says of the claim on the lines `numbers`. Its hunk is added to `shown`."""
    note = status.note
    own_id = claim_id(note.path, note.outline.lines[numbers.start])
    marks = marks_by_line(status.drift.findings)
    text = "\n".join(note.outline.lines[number] + marks.get(number, "") for number in numbers)
    lines = [f"[{own_id}] {note.path}", text[:_MAX_CLAIM_CHARS]]
    remarks = note.remarks.get(numbers[-1], [])
    lines += [f"evidence: {fragment}" for fragment in texts_of(remarks, EVIDENCE)]
    if lacking := [kind for kind in (EVIDENCE, SEARCH) if not texts_of(remarks, kind)]:
        lines.append(f"lacks: {', '.join(lacking)}")

    anchors = [anchor for number in numbers for anchor in order.anchors(note, number)]
    # Front matter could name a file that git ignores, and that must never be quoted.
    anchors = [anchor for anchor in anchors if _may_be_quoted(anchor, paths)]
    anchor = riskiest(text, anchors)
    excerpt = _excerpt(text, anchor) if anchor else None
    if excerpt and (first_id := shown.setdefault(tuple(excerpt.lines), own_id)) != own_id:
        return _Entry([*lines, f"The change is the one under [{first_id}]."], None)
    return _Entry(lines, excerpt)


def _may_be_quoted(anchor: Anchor, paths: PathIndex) -> bool:
    return not any(anchor.change.lines) or paths.exists(anchor.path)


def _excerpt(claim: str, anchor: Anchor) -> _Excerpt | None:
    """The part of a file's change that bears most on `claim`; None if there is none to show."""
    change = anchor.change
    if anchor.line is not None and (hunks := change.hunks_around(anchor.line)):
        others = f", and {plural(len(hunks) - 1, 'more hunk')} near it" if len(hunks) > 1 else ""
        return _cut(anchor, hunks[0], change.old_lines[anchor.line], others, _MAX_HUNK_LINES)

    words = words_of_claim(claim)
    hunk = max(change.all_hunks, key=lambda one: _shared(words, one.changed_text()), default=None)
    if hunk is None:
        return None
    if anchor.line is None:
        return _cut(anchor, hunk, claim, "", _MAX_HUNK_LINES)
    return _cut(
        anchor, hunk, claim, ", outside the code that the line is about", _MAX_SIDE_HUNK_LINES
    )


def _cut(anchor: Anchor, hunk: Hunk, focus: str, comment: str, most: int) -> _Excerpt:
    """Up to `most` lines of `hunk`, around those that are most like the text `focus`.

    `comment` follows the file's name in the heading.
    """
    nearest_first = _nearest_first(hunk, word_parts(focus))
    kept = sorted(nearest_first[:most])
    code = [line[1:] for line in hunk.lines]
    margin = min((len(code[at]) - len(code[at].lstrip()) for at in kept), default=0)
    lines = []
    for previous, position in zip([*kept[:1], *kept], kept):
        if any(line.strip() for line in code[previous + 1 : position]):
            lines.append("…")
        text = masked_line(code, position)[margin:][:_MAX_CODE_LINE_CHARS]
        lines.append(hunk.lines[position][0] + text)
    telling = [hunk.lines[at] for at in nearest_first if hunk.lines[at][0] != " "]
    return _Excerpt(anchor, f"@@ {anchor.path}:{hunk.new.start + 1}{comment}", lines, telling)


def _nearest_first(hunk: Hunk, words: set[str]) -> list[int]:
    """The positions of a hunk's lines with text, by their distance from the most telling ones.

    Those are the old and the added line that have most of `words`.
    """
    positions = [at for at, line in enumerate(hunk.lines) if line[1:].strip()]
    shared = {at: _shared(words, [hunk.lines[at]]) for at in positions}
    centres = []
    for signs in ("- ", "+"):
        with_sign = [at for at in positions if hunk.lines[at][0] in signs]
        if with_sign:
            centres.append(max(with_sign, key=lambda at: shared[at]))
    return sorted(positions, key=lambda at: min(abs(at - centre) for centre in centres))


def _shared(words: set[str], lines: list[str]) -> int:
    """How many of `words` these lines of code have."""
    return len(words & word_parts(" ".join(lines)))


def _text_lines(entries: list[_Entry], tree: Tree) -> Iterator[str]:
    """Yield the text of the entries, with each hunk's commit and a blank line between them."""
    anchors = [entry.excerpt.anchor for entry in entries if entry.excerpt]
    paths = {anchor.path for anchor in anchors} | {anchor.version.path for anchor in anchors}
    patches = RecentPatches(tree, paths, {anchor.version.commit for anchor in anchors} - {""})
    for entry in entries:
        yield from entry.lines
        if excerpt := entry.excerpt:
            commit = patches.commit_of(excerpt.telling)[: _COMMIT_BYTES - len(" ()\n\n")]
            yield f"{excerpt.heading} ({commit})" if commit else excerpt.heading
            yield from excerpt.lines
        yield ""
