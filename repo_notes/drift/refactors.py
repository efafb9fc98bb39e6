"""Telling a refactor of a line's evidence from a change to what the code does."""

from __future__ import annotations

import re
from collections import Counter

from repo_notes.drift.comments import is_comment
from repo_notes.drift.definitions import definition_around, lines_defining
from repo_notes.drift.fragment_pattern import FragmentPattern, is_name
from repo_notes.drift.fragments import best_occurrence, word_parts, words_of_claim
from repo_notes.drift.hunks import CodeChange

_MAX_FRAGMENT_CHARS = 400
_TELLING_LETTERS = 4  # "created" and "creation" start with the same ones
_LINES_TRIED = 4
_LINES_AROUND = 12
_MAX_LINE_CHARS = 500


def is_refactored(fragment: str, claim: str, change: CodeChange) -> bool:
    """Whether a file still has the evidence `fragment`, changed only as a refactor would change it.

    The old text in `change` has the fragment, and `claim` is the line that it is evidence for.
    """
    old_text = change.old_text
    place = best_occurrence(fragment, old_text)
    if not place or len(fragment) > _MAX_FRAGMENT_CHARS:
        return False
    old_number = old_text.count("\n", 0, place.start)
    line_start = old_text.rfind("\n", 0, place.start) + 1
    pattern = FragmentPattern(fragment, claim, before=old_text[line_start : place.start])
    renamed = {name for name in pattern.other_names if not change.words[name]}
    needed = pattern.fixed_words | (pattern.other_names - renamed)
    needed = {word for word in needed if not word[0].isdigit()}  # a number may be respelled

    for number in _likeliest_lines(fragment, change):
        around = change.lines[max(number - _LINES_AROUND, 0) : number + _LINES_AROUND]
        text_around = "\n".join(around).lower()
        if not all(word.lower() in text_around for word in needed):
            continue
        code = _code(around)
        new_names = {name: _new_names_in_file(name, code, change) for name in renamed}
        gone = pattern.local_names.difference(re.findall(r"\w+", change.lines[number]))
        new_names |= _new_local_names(gone, change, old_number, number)
        for found in pattern.matches(code, new_names):
            # Code that stood beside the evidence all along is not the evidence in a new form.
            twin = best_occurrence(found, old_text[: place.start] + old_text[place.end :])
            if (twin and twin.is_whole) or _bears_on(claim, fragment, found):
                continue
            if not fragment.endswith(";") or _ends_statement(found, code):
                return True
    return False


def _bears_on(claim: str, fragment: str, found: str) -> bool:
    """Whether the claim speaks of a plain word that is in only one of `fragment` and `found`."""
    differing = set(re.findall(r"\w+", fragment)) ^ set(re.findall(r"\w+", found))
    words = [word.lower() for word in differing if len(word_parts(word)) == 1]
    starts = [word[:_TELLING_LETTERS] for word in words if len(word) >= _TELLING_LETTERS]
    claim_words = " ".join(words_of_claim(claim))
    return any(start in claim_words for start in starts)


def _ends_statement(found: str, code: str) -> bool:
    """Whether nothing but a semicolon follows the tokens `found` on their line of `code`."""
    place = best_occurrence(found, code)
    return place is None or code[place.end :].partition("\n")[0].strip() in ("", ";")


def _likeliest_lines(fragment: str, change: CodeChange) -> list[int]:
    """The numbers of the few new lines that have most of the fragment's words."""
    shared: Counter[int] = Counter()
    for word in sorted(word_parts(fragment)):
        shared.update(change.new_lines_with.get(word, []))
    return [number for number, _ in shared.most_common(_LINES_TRIED)]


def _new_local_names(
    names: set[str], change: CodeChange, old_number: int, number: int
) -> dict[str, list[str]]:
    """What each of these local names may be called now, by its old name.

    It has to be gone from the definition around the new line `number`, and the new name must not
    be in the one around the old line `old_number`. Each must stand in more than one place.
    """
    if not names:
        return {}
    old_words = _words_of_definition(change.old_lines, old_number)
    words = _words_of_definition(change.lines, number)
    repeated = [word for word, count in words.items() if count > 1 and is_name(word)]
    gained = [word for word in repeated if word not in old_words]
    return {name: gained for name in names if old_words[name] > 1 and name not in words}


def _new_names_in_file(name: str, code: str, change: CodeChange) -> list[str]:
    """The names in `code` that a function, member or type may have now, whose old `name` is gone.

    The new name must be new to the file, and stand in more than one place as the old one did. Then
    the file must have defined the one and define the other, or one must only add a word to the
    other, as `getStatusFilter` does to `getFilter`.
    """
    if change.old_words[name] < 2:
        return []
    was_defined = bool(lines_defining(name, change.old_lines))
    found = []
    for word in set(re.findall(r"[^\W\d]\w*", code)):
        if change.words[word] < 2 or change.old_words[word]:
            continue
        shorter, longer = sorted([word_parts(name), word_parts(word)], key=len)
        is_alike = len(shorter) > 1 and shorter <= longer and len(longer - shorter) <= 1
        if is_alike or (was_defined and lines_defining(word, change.lines)):
            found.append(word)
    return found


def _words_of_definition(lines: list[str], number: int) -> Counter[str]:
    """How often each word stands in the code of the definition around line `number`."""
    definition = definition_around(lines, number)
    return Counter(re.findall(r"\w+", _code(lines[definition.start : definition.stop])))


def _code(lines: list[str]) -> str:
    """These lines as one text, without comments and the backslashes that continue a line."""
    kept = [line[:_MAX_LINE_CHARS] for line in lines if not is_comment(line)]
    return re.sub(r"(?m)[ \t](?:#|//) .*|\\$", "", "\n".join(kept))
