"""Small edits to a body. Each returns the new body, or says why the edit does not fit."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TypeVar

from repo_notes.errors import NotesError
from repo_notes.notes.list_items import MARKER
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import same_text
from repo_notes.notes.outline import Block, Outline, join_lines, split_lines
from repo_notes.notes.wording import some

Item = TypeVar("Item")
_ITEM = re.compile(rf"\s*{MARKER}\s")


def trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def spliced(lines: list[str], start: int, end: int, new: list[str]) -> str:
    return join_lines([*lines[:start], *new, *lines[end:]])


def find_section(outline: Outline, name: str) -> Block | None:
    """The heading of that title. A repeated one is picked by its trail: `Setup > Linux`."""
    found = outline.find_headings(name)
    if not found and " > " in name:
        parent_name, _, title = name.rpartition(" > ")
        parent = find_section(outline, parent_name)
        inside = range(parent.end, outline.end_of(parent)) if parent else ()
        found = [heading for heading in outline.find_headings(title) if heading.start in inside]
    if len(found) > 1 and found[0].level == 1 and found[1].level > 1:
        found = found[1:]  # a title that a section repeats
    if len(found) > 1:
        raise NotesError(
            f'{len(found)} headings read "{name}".',
            f'Name one as "Parent > {name}", or use old and new.',
        )
    return found[0] if found else None


def section_text(body: str, name: str) -> str:
    outline = parse_outline(body)
    heading = find_section(outline, name)
    lines = outline.lines[heading.end : outline.end_of(heading)] if heading else []
    return join_lines(trimmed(lines))


def append(body: str, text: str, section: str | None = None) -> str:
    """In a section, `text` goes at the end of its own lines, before any subsection."""
    outline = parse_outline(body)
    new, end = trimmed(split_lines(text)), len(outline.lines)
    if section:
        new = _without_heading(new, section)
        heading = find_section(outline, section)
        if heading is None:
            return append(body, join_lines([_new_heading(section), *new]))
        starts_section = bool(new) and new[0].startswith("#")
        following = (h.start for h in outline.headings() if h.start > heading.start)
        end = outline.end_of(heading) if starts_section else next(following, end)
    last = next(reversed(outline.blocks_in(0, end)), None)
    at = last.end if last else 0
    before = [""] if last and new and not _joins(outline, last, new[0]) else []
    after = [""] if at < len(outline.lines) and outline.lines[at].strip() else []
    return spliced(outline.lines, at, at, [*before, *new, *after])


def write_section(body: str, name: str, text: str) -> str:
    outline = parse_outline(body)
    heading = find_section(outline, name)
    if heading is None:
        return append(body, text, name)
    end = outline.end_of(heading)
    before = [""] if outline.lines[heading.end : end][:1] == [""] else []
    after = [""] if end < len(outline.lines) else []
    new = _without_heading(trimmed(split_lines(text)), name)
    return spliced(outline.lines, heading.end, end, [*(before if new else []), *new, *after])


def replace_once(body: str, old: str, new: str) -> str:
    if old not in body and old.strip() in body:  # a `|` block adds a newline to part of a line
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
    """The item that has this text, or else the only one that starts with it."""
    start = _bare(wanted)
    exact = [item for item, text in items.items() if _bare(text) == start]
    found = exact[:1] or [item for item, text in items.items() if _bare(text).startswith(start)]
    if len(found) == 1 and start:
        return found[0]
    listed = some((f'"{items[item][:80]}"' for item in found or items), 12) or "none"
    if found:
        raise NotesError(f'"{wanted}" starts more than one {what}: {listed}.', "Give more of it.")
    raise NotesError(f'No {what} starts with "{wanted}".', f"There are: {listed}.")


def is_blank(body: str) -> bool:
    """Empty, or only a title, as `init` leaves the summary."""
    return bool(re.fullmatch("(# .*)?", body.strip()))


def one_line(text: str) -> str:
    return " ".join(text.split())


def _bare(text: str) -> str:
    return same_text(re.sub(r"^\s*(?:[-*+] +)?(?:\[[ xX]\] +)?", "", text).replace("`", ""))


def _joins(outline: Outline, last: Block, line: str) -> bool:
    """Whether `line` carries on a list or table, or opens a section, so needs no blank above."""
    if last.kind == "heading":
        return not line.startswith("#")
    if last.kind == "item":
        return line[:1] in (" ", "\t") or bool(_ITEM.match(line))
    return line.startswith("|") and outline.lines[last.end - 1].startswith("|")


def _new_heading(name: str) -> str:
    title = one_line(name.rpartition(" > ")[2])
    return title if re.match("#{1,6} ", title) else f"## {title}"


def _without_heading(lines: list[str], name: str) -> list[str]:
    repeated = lines and parse_outline(lines[0]).find_headings(name.rpartition(" > ")[2])
    return trimmed(lines[1:]) if repeated else lines
