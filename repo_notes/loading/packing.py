"""Choosing which lines of the ranked sections to show in the room that there is.

Each claim that matches well is a passage, and so is each part of a matching section of prose. The
most valuable passages that fit are taken, and room that is left over stays empty. Sizes are in
characters. `width` is the most that one line or passage may take.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from repo_notes.loading.parts import Part, single_lines, size_of_label, size_of_lines
from repo_notes.loading.surroundings import with_surroundings
from repo_notes.notes.outline import Block
from repo_notes.search.claim_scores import ClaimHit
from repo_notes.search.note_set import PERSONAL_PREFIX, NoteSet
from repo_notes.search.ranking import Ranking
from repo_notes.search.scoring import Hit, by_share, share_of, terms_in
from repo_notes.search.terms import clipped

# Only the best sections are considered: one for every so many characters of room.
ROOM_PER_SECTION = 200
MIN_SECTIONS = 10  # however little room there is
MIN_CLAIM_CHARS = 10  # with the room, this limits how many claims are considered
# A section with less than this share of the best one's score is left out as padding.
MIN_SHARE_OF_BEST_SCORE = 0.35
# A main term is at least this share of the query. The best section that holds it is never padding.
MAIN_TERM_SHARE = 0.15

# A passage's value is its section's score, adjusted by these.
PASSAGE_MATCH_BONUS = 0.4  # gained in full if the passage itself holds the whole query
PASSAGE_COST_PER_CHAR = 0.00007  # lost for the room that it takes

MAX_WHOLE_SECTION_CHARS = 1000  # a longer section is split into its blocks
MAX_WHOLE_BLOCK_CHARS = 1000  # a longer block is split into runs of lines
MAX_RUN_CHARS = 400  # the size of such a run

_MIN_WIDTH = 80
_MAX_WIDTH = 2000
_GAP_CHARS = 6  # for the line that marks the skipped text before a passage


class Passage:
    """Lines of a matching section that a load shows together or not at all.

    `hit` is the section, `numbers` are the lines' numbers in the note's body, and `part` is the
    note's excerpt, which they join if they are chosen. `value` is how much they deserve that.
    """

    def __init__(self, part: Part, hit: Hit, numbers: list[int], value: float) -> None:
        self.part = part  # of the note that they are in
        self.hit = hit
        self.numbers = numbers
        self.value = value

    def room_needed(self, new: list[int], taken: set[int]) -> int:
        """How many characters it takes to add the lines numbered `new` to the load.

        `taken` numbers the lines of the same note that are chosen already. The first lines chosen
        from a note also pay for its label, and the first from a section for its headings.
        """
        needed = size_of_lines(self.part.lines, new) + _GAP_CHARS
        if not taken:
            needed += size_of_label(self.part.label)
        section = self.hit.section
        is_first_of_section = taken.isdisjoint(range(section.start, section.end))
        if is_first_of_section:
            needed += len(" > ".join(section.trail))
        return needed


def pack(
    note_set: NoteSet, ranking: Ranking, room: int, shown: Container[tuple[str, int]]
) -> list[Part]:
    """Choose the best lines of the ranked sections that fit in `room` characters.

    Returns an excerpt for each note with a chosen line, the best note first. `shown` holds (note
    path, line number) for the lines that the load has anyway, which are not chosen again.
    """
    width = min(_MAX_WIDTH, max(room // 2, _MIN_WIDTH))  # a small budget still gets the best lines
    parts: dict[str, Part] = {}

    def part_of(hit: Hit) -> Part:
        label = label_of(hit, note_set)
        if label not in parts:
            parts[label] = Part(label, hit.note(), _clipped_lines(hit, ranking.shares, width), [])
        return parts[label]

    passages = []
    for claim, value in _valued_claims(ranking, most=room // MIN_CLAIM_CHARS):
        part = part_of(claim.hit)
        numbers = with_surroundings(claim.hit.note().outline, claim.numbers)
        passages.append(Passage(part, claim.hit, numbers, value))
        if size_of_lines(part.lines, numbers) > width:  # so that a small budget gets a part of it
            passages += _prose_passages(part, claim.hit, ranking.shares, width)
    max_sections = max(room // ROOM_PER_SECTION, MIN_SECTIONS)
    best_sections = ranking.hits[:max_sections] if ranking.shows_prose else []
    for hit in _worth_showing(best_sections, ranking.shares):
        if not hit.section.claims:
            passages += _prose_passages(part_of(hit), hit, ranking.shares, width)
    passages.sort(key=lambda passage: -passage.value)

    taken = _take_what_fits(passages, room, shown)
    for label, numbers_taken in taken.items():
        parts[label].pieces.extend(single_lines(sorted(numbers_taken)))
    return [parts[label] for label in taken if parts[label].pieces]


def _valued_claims(ranking: Ranking, most: int) -> Iterator[tuple[ClaimHit, float]]:
    """Yield the best claims, up to `most`, each with a value that compares with that of prose.

    The best claim is worth as much as the best section of claims would be as prose. All are left
    out if that is far less than the best prose.
    """
    if not ranking.claims:
        return
    best_prose = max((hit.score for hit in ranking.hits if not hit.section.claims), default=0)
    best_list = max((hit.score for hit in ranking.hits if hit.section.claims), default=0)
    if ranking.shows_prose and best_list < MIN_SHARE_OF_BEST_SCORE * best_prose:
        return
    for claim in ranking.claims[:most]:
        yield claim, (best_list + PASSAGE_MATCH_BONUS) * claim.score / ranking.claims[0].score


def _prose_passages(part: Part, hit: Hit, shares: dict[str, float], width: int) -> list[Passage]:
    """The passages of a matching section of prose, whose note's excerpt is `part`.

    A passage is worth its section's score, plus a bonus for the query words that it holds, less a
    cost for its length. `shares` gives the importance of each stemmed query word. One that holds
    none is left out, unless it stands beside one that does, or the heading or name is what matched.
    """
    groups = list(_split_section(hit, part.lines, width))
    held = []
    for numbers in groups:
        text = " ".join([hit.terms.lines[number] for number in numbers])
        held.append(share_of(terms_in(text, shares), shares))
    in_heading = terms_in(f"{hit.section.heading} {hit.section.parent_headings}", shares)
    is_about_query = share_of(in_heading | hit.named, shares) >= MAIN_TERM_SHARE

    passages = []
    for position, numbers in enumerate(groups):
        if is_about_query or any(held[max(position - 1, 0) : position + 2]):
            cost = PASSAGE_COST_PER_CHAR * size_of_lines(part.lines, numbers)
            value = hit.score + PASSAGE_MATCH_BONUS * held[position] - cost
            passages.append(Passage(part, hit, numbers, value))
    return passages


def label_of(hit: Hit, note_set: NoteSet) -> str:
    """The path of the note that the matching section `hit` is in, with `_personal/` if personal."""
    if hit.source is note_set.own:
        return hit.terms.path
    return PERSONAL_PREFIX + hit.terms.path


def _worth_showing(hits: list[Hit], shares: dict[str, float]) -> Iterator[Hit]:
    """Of the matching sections `hits`, which are best first, those that score near the best.

    A weaker one is kept too if it is the first to hold an important word of the query. `shares`
    gives the importance of each stemmed word, from 0 to 1.
    """
    unseen_main_terms = {term for term, share in shares.items() if share >= MAIN_TERM_SHARE}
    for hit in hits:
        is_near_best = hit.score >= hits[0].score * MIN_SHARE_OF_BEST_SCORE
        first_seen_here = set()
        if unseen_main_terms:
            text = " ".join(hit.terms.lines[hit.section.start : hit.section.end])
            first_seen_here = unseen_main_terms.intersection(text.split())
            unseen_main_terms -= first_seen_here
        if is_near_best or first_seen_here:
            yield hit


def _clipped_lines(hit: Hit, shares: dict[str, float], width: int) -> list[str]:
    """All body lines of the note that the matching section `hit` is in, cut to `width` characters.

    A long line keeps the text around the query word in it that has the highest value in `shares`.
    """
    lines = list(hit.note().outline.lines)
    for number, line in enumerate(lines):
        if len(line) > width:
            held = terms_in(hit.terms.lines[number], shares)
            lines[number] = clipped(line, by_share(held, shares), width)
    return lines


def _split_section(hit: Hit, lines: Sequence[str], width: int) -> Iterator[list[int]]:
    """Split the matching section `hit` into groups of line numbers, each shown whole or not at all.

    A short section is one group. A long one gives a group for each block but its heading, and
    several for a long block. `lines` is the note's whole body, and `width` is about the most
    characters that a group may have.
    """
    section = hit.section
    numbers = list(range(section.start, section.end))
    if size_of_lines(lines, numbers) <= min(MAX_WHOLE_SECTION_CHARS, width):
        yield numbers
        return
    blocks = hit.note().outline.blocks_in(section.start, section.end)
    next_starts = [block.start for block in blocks[1:]] + [section.end]
    for block, next_start in zip(blocks, next_starts):
        numbers = list(range(block.start, next_start))
        if size_of_lines(lines, numbers) > min(MAX_WHOLE_BLOCK_CHARS, width):
            yield from _split_block(block, lines, min(MAX_RUN_CHARS, width))
        elif block.kind != "heading":  # the line that marks a gap names the heading anyway
            yield numbers


def _split_block(block: Block, lines: Sequence[str], max_size: int) -> Iterator[list[int]]:
    """Split a long block into groups of line numbers, of about `max_size` characters each.

    Each group repeats a table's header or a code block's fences, so that it can be read alone.
    `lines` is the note's whole body.
    """
    frame = _frame_of(block, lines)
    run: list[int] = []
    size = 0
    for number in range(block.start, block.end):
        if run and size + len(lines[number]) > max_size:
            yield sorted(frame.union(run))
            run = []
            size = 0
        run.append(number)
        size += len(lines[number]) + 1
    if run:
        yield sorted(frame.union(run))


def _frame_of(block: Block, lines: Sequence[str]) -> set[int]:
    """The line numbers that any excerpt of `block` needs: a table's header, or code's fences.

    Empty for other blocks. `lines` is the note's whole body.
    """
    first_line = lines[block.start].lstrip()
    if not first_line.startswith(("|", "```", "~~~")):
        return set()
    if block.kind == "code":
        return {block.start, block.end - 1}
    return {block.start}


def _take_what_fits(
    passages: list[Passage], room: int, shown: Container[tuple[str, int]]
) -> dict[str, set[int]]:
    """Take each of these groups of lines in turn, if it still fits in `room` characters.

    Returns the line numbers taken, by note path. It skips the lines in `shown`, given as (note
    path, line number), and any group that would add no words.
    """
    taken_by_label: dict[str, set[int]] = {}
    for passage in passages:
        label = passage.part.label
        taken = taken_by_label.setdefault(label, set())
        new = [n for n in passage.numbers if n not in taken and (label, n) not in shown]
        needed = passage.room_needed(new, taken)
        if needed > room:
            continue
        has_words = any(passage.hit.terms.lines[number] for number in new)
        if has_words:
            taken.update(new)
            room -= needed
    return taken_by_label
