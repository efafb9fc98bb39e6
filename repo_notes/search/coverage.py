"""Whether the notes are about a query, or only share some words with it.

Throughout, `note_counts` says how many notes hold each of the query's terms. A term that no note
holds is not in it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping

from repo_notes.search.query import Query, Word
from repo_notes.search.scoring import Hit
from repo_notes.search.terms import is_unspaced

# A term is common when more notes hold it than this share of them, plus the margin.
COMMON_SHARE_OF_NOTES = 0.6
COMMON_MARGIN_NOTES = 2  # so that no term is common just because there are few notes
RARE_MAX_NOTES = 2  # a term is rare when at most this many notes hold it
# Chinese or Japanese text may be a whole sentence. It is found if one in this many terms is.
UNSPACED_ONE_TERM_IN = 3

# A short query is covered when the words that were found earn what the missing ones cost.
SHORT_QUERY_WORDS = 3
FOUND_WORD_POINTS = 1  # a common word earns nothing
RARE_WORD_POINTS = 2
MISSING_WORD_COST = 2

# Otherwise one section must give enough evidence: the sum, over the query's terms, of each term's
# weight times its strength in that section. A term's weight is 1, multiplied by these.
COMMON_TERM_WEIGHT = 0.35  # a common or everyday term says little
MISSING_TERM_WEIGHT = 2.0  # a term that no note holds gives no evidence, and raises what is needed
# A term's strength in a section starts at the base, and nears base + gain the more it is used.
STRENGTH_BASE = 0.4
STRENGTH_GAIN = 0.6
STRENGTH_HALF_GAIN_USES = 2  # the uses at which it has half of the gain
STRENGTH_IN_NAME = 1.4  # instead, for a term in the note's name or description

# The evidence needed is: bar * (the sum of the weights) ** QUERY_LENGTH_EXPONENT.
QUERY_LENGTH_EXPONENT = 0.55  # below 1, so a longer query needs a smaller share of its terms
# More notes match more by chance, so the bar rises with the logarithm of their number.
BAR_PER_LOG_NOTES = 0.11
BAR_MIN_NOTES = 5  # fewer notes than this do not lower it further
BAR_MAX = 0.42

_IDENTIFIER = r"_|-\d+$|^[a-z]{2,}[A-Z][a-z]"  # snake_case, PROJ-12 or camelCase


def unmatched_words(query: Query, note_counts: Mapping[str, int]) -> list[str]:
    """The words of the query that no note holds, spelled for a message to the user.

    Only words that say what the query is about count: "webhook" in "fix the webhook". An everyday
    word counts only in a query that has no other. `note_counts` has a key for each stemmed word of
    the query that some note holds.
    """
    telling = [word for word in query.subjects if not query.everyday.issuperset(word.parts)]
    return [word.text for word in telling or query.subjects if not _is_found(word, note_counts)]


def is_covered(
    query: Query, note_counts: Mapping[str, int], total_notes: int, best_hits: Iterable[Hit]
) -> bool:
    """Whether the notes say something about the query's subject, and don't just share words.

    Any one of three things shows that they do: a note holds an identifier from the query, most of a
    short query is found, or one of `best_hits`, the top-ranked sections, holds enough of the query.
    `note_counts` says how many notes hold each stemmed word of the query, and leaves out those in
    none.
    """
    if not query.subjects:
        return False
    found = [word for word in query.subjects if _is_found(word, note_counts)]
    if any(_is_known_identifier(word, note_counts) for word in found):
        return True

    common = query.everyday | _common_terms(note_counts, total_notes)
    if len(query.subjects) <= SHORT_QUERY_WORDS:
        points = sum(_points(word, note_counts, common) for word in found)
        missing = len(query.subjects) - len(found)
        if points >= MISSING_WORD_COST * missing:
            return True

    weights = _evidence_weights(query.subjects, note_counts, common)
    best_evidence = max((_evidence(hit, weights) for hit in best_hits), default=0)
    return best_evidence >= _evidence_needed(weights, total_notes)


def _is_found(word: Word, note_counts: Mapping[str, int]) -> bool:
    """Whether the notes hold a query word: `dry-run` either whole, or as both "dry" and "run".

    `note_counts` has a key for each stemmed word that some note holds. Chinese or Japanese text may
    be a whole sentence, so about a third of it is enough.
    """
    if is_unspaced(word.parts[0]):
        held = [term for term in word.parts + word.variants if term in note_counts]
        return UNSPACED_ONE_TERM_IN * len(held) >= len(word.parts)
    if _is_found_joined(word, note_counts):
        return True
    return all(part in note_counts for part in word.parts)


def _is_found_joined(word: Word, note_counts: Mapping[str, int]) -> bool:
    """Whether a note holds a compound word in one piece: `dryRun`, not just "dry" and "run".

    False for a word that is no compound. `note_counts` has a key for each stemmed word that some
    note holds.
    """
    if len(word.parts) < 2:
        return False
    joined = word.variants[0]
    return joined in note_counts


def _is_known_identifier(word: Word, note_counts: Mapping[str, int]) -> bool:
    """Whether a query word is like `snake_case`, `camelCase` or `PROJ-12`, and a note has it whole.

    That is no chance match, whatever else the query says. `note_counts` has a key for each stemmed
    word that some note holds.
    """
    if not word.text.isascii() or not _is_found_joined(word, note_counts):
        return False
    return bool(re.search(_IDENTIFIER, word.text))


def _common_terms(note_counts: Mapping[str, int], total_notes: int) -> set[str]:
    """The stemmed words that most notes hold, given how many notes hold each in `note_counts`."""
    threshold = COMMON_MARGIN_NOTES + total_notes * COMMON_SHARE_OF_NOTES
    return {term for term, count in note_counts.items() if count > threshold}


def _points(word: Word, note_counts: Mapping[str, int], common: set[str]) -> int:
    """How much one word of a short query, found in the notes, shows that they cover the query.

    It earns nothing if all its parts ("dry" and "run" in `dry-run`) are in `common`, the stems that
    say little. It earns extra if a part is rare by `note_counts`, the number of notes with each
    stem.
    """
    if common.issuperset(word.parts):
        return 0
    is_rare = any(note_counts.get(part, 0) <= RARE_MAX_NOTES for part in word.parts)
    return RARE_WORD_POINTS if is_rare else FOUND_WORD_POINTS


def _evidence_weights(
    subjects: list[Word], note_counts: Mapping[str, int], common: set[str]
) -> dict[str, float]:
    """How much each stem of the `subjects` words counts in deciding if the notes cover a query.

    The usual weight is 1. It is less for a stem in `common`, which says little. It is more for one
    that is in no note, and so not in `note_counts`, which makes the query harder to cover.
    """
    weights: dict[str, float] = {}
    for word in subjects:
        for part in word.parts:
            weight = COMMON_TERM_WEIGHT if part in common else 1
            if part not in note_counts:
                weight *= MISSING_TERM_WEIGHT
            weights[part] = weight

    # A note on PROJ-12 is no evidence for PROJ-99, although both have the part "proj".
    for word in subjects:
        if word.text[-1].isdigit() and not _is_found(word, note_counts):
            weights.update((part, 0) for part in word.parts if part in note_counts)
    return weights


def _evidence(hit: Hit, weights: dict[str, float]) -> float:
    """How strongly the matching section `hit` shows that the notes are about the query.

    Each stemmed query word that it holds adds its value in `weights`, times a factor that grows
    with its uses. The factor is highest for a word in the note's name or description.
    """
    strengths = {}
    for term, uses in hit.uses.items():
        strengths[term] = STRENGTH_BASE + STRENGTH_GAIN * uses / (uses + STRENGTH_HALF_GAIN_USES)
    for term in hit.named:
        strengths[term] = STRENGTH_IN_NAME
    return math.fsum(weights.get(term, 0) * strength for term, strength in strengths.items())


def _evidence_needed(weights: dict[str, float], total_notes: int) -> float:
    """The score from `_evidence` that some section must reach for the notes to cover the query.

    It rises with the number of notes, and with the sum of `weights`, those of the query's stems.
    """
    bar = BAR_PER_LOG_NOTES * math.log(max(total_notes, BAR_MIN_NOTES))
    query_length = sum(weights.values())
    return min(bar, BAR_MAX) * math.pow(query_length, QUERY_LENGTH_EXPONENT)
