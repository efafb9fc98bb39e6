"""Small edits to a body. Each returns the new body, or says why the edit does not fit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from repo_notes.errors import NotesError
from repo_notes.notes.list_items import BULLET, MARKER
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import text_key
from repo_notes.notes.outline import Block, Outline, join_lines, split_lines
from repo_notes.notes.remarks import visible_text, with_remarks_in_blocks
from repo_notes.notes.wording import first_few

Item = TypeVar("Item")
_ITEM = re.compile(rf"\s*{MARKER}\s")
# How many items an error lists, and how many characters of each.
_MAX_LISTED = 12
_MAX_LISTED_LENGTH = 80


def trimmed(lines: list[str]) -> list[str]:
    """The lines without the blank ones at the start and the end."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        return []
    return lines[filled[0] : filled[-1] + 1]


def spliced(lines: list[str], start: int, end: int, new: list[str]) -> str:
    """The text of `lines`, with `new` in place of `lines[start:end]`."""
    return join_lines([*lines[:start], *new, *lines[end:]])


def find_section(outline: Outline, name: str) -> Block | None:
    """The heading whose title is `name`, in any case or formatting; None when there is none.

    Raises `NotesError` when several match. A `name` such as `Setup > Linux` then picks the Linux
    under Setup.
    """
    found = outline.find_headings(name)
    if not found and " > " in name:
        found = _headings_under_parent(outline, name)
    if len(found) > 1 and found[0].level == 1 and found[1].level > 1:
        found = found[1:]  # a section repeats the note's title, and the section is meant
    if len(found) > 1:
        raise NotesError(
            f'{len(found)} headings read "{name}".',
            f'Name one as "Parent > {name}", or use old and new.',
        )
    return found[0] if found else None


def _headings_under_parent(outline: Outline, name: str) -> list[Block]:
    """For `Setup > Linux`, the headings called Linux in the section Setup."""
    parent_name, _, title = name.rpartition(" > ")
    parent = find_section(outline, parent_name)
    if parent is None:
        return []
    inside = range(parent.end, outline.end_of(parent))
    return [heading for heading in outline.find_headings(title) if heading.start in inside]


def section_text(body: str, name: str) -> str:
    """The text under the heading titled `name`, subsections included; "" if there is none.

    Raises `NotesError` when several headings have that title.
    """
    outline = parse_outline(body)
    heading = find_section(outline, name)
    if heading is None:
        return ""
    lines = outline.lines[heading.end : outline.end_of(heading)]
    return join_lines(trimmed(lines))


def append(body: str, text: str, section: str | None = None) -> str:
    """`body` with `text` added at its end, or at the end of the section titled `section`.

    A missing section is made. In a section, `text` goes before any subsection, unless it starts
    with a heading of its own.
    """
    outline = with_remarks_in_blocks(parse_outline(body))
    new = trimmed(split_lines(text))
    if not section:
        return _append_before(outline, len(outline.lines), new)

    new = _without_heading(new, section)
    heading = find_section(outline, section)
    if heading is None:
        return append(body, join_lines([_new_heading(section), *new]))
    if new and new[0].startswith("#"):
        end = outline.end_of(heading)
    else:
        end = _start_of_next_heading(outline, heading)
    return _append_before(outline, end, new)


def _start_of_next_heading(outline: Outline, heading: Block) -> int:
    """The line number of the next heading of any level, or the number of lines if there is none."""
    for other in outline.headings():
        if other.start > heading.start:
            return other.start
    return len(outline.lines)


def _append_before(outline: Outline, end: int, new: list[str]) -> str:
    """The body with the lines `new` put after the last block that starts above line `end`.

    Blank lines are added around them where Markdown needs them.
    """
    position = 0
    if blocks_above := outline.blocks_in(0, end):
        last = blocks_above[-1]
        position = last.end
        if new and not _can_follow_directly(outline, last, new[0]):
            new = ["", *new]
    if position < len(outline.lines) and outline.lines[position].strip():
        new = [*new, ""]
    return spliced(outline.lines, position, position, new)


def write_section(body: str, name: str, text: str) -> str:
    """`body` with `text` in place of all under the heading titled `name`, subsections included.

    A missing section is added at the end. Raises `NotesError` when several have that title.
    """
    outline = parse_outline(body)
    heading = find_section(outline, name)
    if heading is None:
        return append(body, text, name)

    end = outline.end_of(heading)
    old = outline.lines[heading.end : end]
    new = _without_heading(trimmed(split_lines(text)), name)
    had_blank_under_heading = old[:1] == [""]
    if new and had_blank_under_heading:
        new = ["", *new]
    if end < len(outline.lines):
        new = [*new, ""]
    return spliced(outline.lines, heading.end, end, new)


def replace_once(body: str, old: str, new: str) -> str:
    """Replace `old` with `new`. Raises unless `old` occurs exactly once."""
    # A YAML `|` block adds a newline, even to part of a line, and may be used for only one of them.
    if old not in body and old.strip() in body:
        old, new = old.strip(), new.strip()
    elif old.endswith("\n") and new and not new.endswith("\n"):
        new += "\n"
    elif new.endswith("\n") and not old.endswith("\n"):
        new = new[:-1]
    start = body.find(old)
    if start < 0:
        raise NotesError("old is not in the note.", "Copy it exactly from the note's current text.")
    if body.find(old, start + 1) >= 0:
        raise NotesError("old occurs more than once.", "Add some of the text around it.")
    return body[:start] + new + body[start + len(old) :]


def pick(items: Mapping[Item, str], wanted: str, what: str) -> Item:
    """The key in `items` whose text is `wanted`, or else the only one whose text starts with it.

    Case, backticks, a bullet, a task box and remarks in `wanted` are ignored. Raises `NotesError`
    when no text or several start with it. `what` is the error's word for an item, such as "task".
    """
    wanted = visible_text(wanted)
    start = _comparable(wanted)
    found = _matching_items(items, start)
    if len(found) == 1 and start:
        return found[0]
    if found:
        listed = _quoted_list(items[item] for item in found)
        raise NotesError(f'"{wanted}" starts more than one {what}: {listed}.', "Give more of it.")
    listed = _quoted_list(items.values()) or "none"
    raise NotesError(f'No {what} starts with "{wanted}".', f"There are: {listed}.")


def _matching_items(items: Mapping[Item, str], start: str) -> list[Item]:
    """The key of the first item whose text is `start`, or else of all whose text begins with it.

    Texts are compared as `_comparable` gives them, and `start` must be in that form already.
    """
    found = []
    for item, text in items.items():
        comparable = _comparable(text)
        if comparable == start:
            return [item]
        if comparable.startswith(start):
            found.append(item)
    return found


def _comparable(text: str) -> str:
    """An item's text without what a user may or may not type: bullet, task box, backticks, case."""
    bare = re.sub(rf"^\s*(?:{BULLET} +)?(?:\[[ xX]\] +)?", "", text)
    return text_key(bare.replace("`", ""))


def _quoted_list(texts: Iterable[str]) -> str:
    """The first few texts for an error message, each shortened and in quotes."""
    quoted = [f'"{text[:_MAX_LISTED_LENGTH]}"' for text in texts]
    return first_few(quoted, _MAX_LISTED)


def is_blank(body: str) -> bool:
    """Whether the body is empty or only a title, as `init` leaves the summary."""
    return bool(re.fullmatch("(# .*)?", visible_text(body).strip()))


def one_line(text: str) -> str:
    """`text` with one space for each run of spaces and line breaks, and none at its ends."""
    return " ".join(text.split())


def _can_follow_directly(outline: Outline, last: Block, line: str) -> bool:
    """Whether `line` can be added right below the block `last`, with no blank line between.

    It can when it is text under a heading, or continues a list or a table.
    """
    if last.kind == "heading":
        return not line.startswith("#")
    if last.kind == "item":
        return line.startswith((" ", "\t")) or bool(_ITEM.match(line))
    return line.startswith("|") and outline.lines[last.end - 1].startswith("|")


def _new_heading(name: str) -> str:
    """The heading line for a new section: at level 2, unless `name` starts with its own `#`s."""
    title = one_line(_own_title(name))
    return title if re.match("#{1,6} ", title) else f"## {title}"


def _without_heading(lines: list[str], name: str) -> list[str]:
    """The lines without their first, if that only repeats the heading of the section `name`."""
    if lines and parse_outline(lines[0]).find_headings(_own_title(name)):
        return trimmed(lines[1:])
    return lines


def _own_title(name: str) -> str:
    """The last heading in a section's name: `Setup > Linux` and `Linux` both give `Linux`."""
    return name.rpartition(" > ")[2]
