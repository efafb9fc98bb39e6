"""What `repo-notes context` prints: the files that Claude Code loads, as a tree or as JSON."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.context.audit import Audit
from repo_notes.context.concerns import Concern
from repo_notes.context.context_file import LAZY, NEVER, START, ContextFile
from repo_notes.notes.wording import first_few, plural

_TITLES = {START: "At start, in every request", LAZY: "Lazily", NEVER: "Never by itself"}
_MAX_ROWS = {START: 40, LAZY: 15, NEVER: 10}
_BAR_WIDTH = 16
_MAX_NAME_WIDTH = 52
_KEPT_BEFORE_ELLIPSIS = 22  # characters of a name that is too wide


class _FileRow(NamedTuple):
    name: str  # with the branches of the tree before it
    file: ContextFile


def audit_text(audit: Audit) -> str:
    """The text that `repo-notes context` prints.

    It has the tokens sent with every request, tables of the files that load at the start, lazily
    and never, and then what the user should fix.
    """
    lines = [_headline(audit), *_tables(audit), *_concern_lines(audit)]
    if audit.importable:
        sources = first_few(_short_path(path, audit.top) for path in audit.importable)
        lines += ["", f"To copy {sources} into notes: repo-notes import"]
    return "\n".join(_printable(line) for line in lines)


def _headline(audit: Audit) -> str:
    at_start = [file for file in audit.files if file.when == START]
    return (
        f"Started in {_from_home(audit.folder)}, Claude Code sends about "
        f"{plural(audit.start_tokens, 'token')} from {plural(len(at_start), 'file')} "
        "with every request."
    )


def _tables(audit: Audit) -> Iterator[str]:
    """Yield the lines of up to three tables: files that load at the start, lazily and never.

    Each lists only its largest files, and the columns line up across all of them.
    """
    files: dict[str, list[ContextFile]] = {}
    for file in audit.files:
        files.setdefault(file.when, []).append(file)
    rows = {}
    for when in files:
        largest_first = sorted(files[when], key=lambda file: file.tokens, reverse=True)
        rows[when] = list(_tree_rows(largest_first[: _MAX_ROWS[when]], audit.top))

    width = _name_column_width(rows)
    for when in files:
        yield ""
        yield f"{_TITLES[when].ljust(width)} {'lines':>6} {'tokens':>7}"
        for row in rows[when]:
            yield _row_text(row, width, audit.start_tokens)
        not_shown = len(files[when]) - len(rows[when])
        if not_shown:
            yield f"   and {not_shown:,} more, none larger; --json lists them all"


def _tree_rows(
    files: list[ContextFile], top: Path, parent: Path | None = None, indent: str = ""
) -> Iterator[_FileRow]:
    """Yield a row for each file, drawn as a tree with each `@path` import under its importer.

    Paths are shown from `top`, the top of the checkout. `parent` and `indent` serve the recursion:
    the file whose imports to list, and the text that goes before each of their rows.
    """
    children = _children(files, parent)
    for file in children:
        is_last = file is children[-1]
        branch = "└─ " if is_last else "├─ "
        below_branch = "   " if is_last else "│  "
        mark = "@" if file.imported_by else ""
        yield _FileRow(f"{indent}{branch}{mark}{_short_path(file.path, top)}", file)
        yield from _tree_rows(files, top, file.path, indent + below_branch)


def _children(files: list[ContextFile], parent: Path | None) -> list[ContextFile]:
    """The files that `parent` imports or, for None, those that none of `files` imports."""
    if parent is not None:
        return [file for file in files if file.imported_by == parent]
    paths = {file.path for file in files}
    return [file for file in files if file.imported_by not in paths]


def _name_column_width(rows: dict[str, list[_FileRow]]) -> int:
    widths = [len(title) for title in _TITLES.values()]
    for table in rows.values():
        widths += [_display_width(row.name) for row in table]
    return min(max(widths), _MAX_NAME_WIDTH)


def _row_text(row: _FileRow, width: int, start_tokens: int) -> str:
    """One line of a table: the file's name in `width` columns, its lines, tokens and remark.

    A file that loads at the start also gets a bar for its share of `start_tokens`, their total.
    """
    file = row.file
    text = f"{_fit_to_width(row.name, width)} {file.lines:>6,} {file.tokens:>7,}  "
    if file.when == START:
        share = file.tokens / start_tokens
        bar = "█" * round(share * _BAR_WIDTH) or "▏"
        text += f"{bar:<{_BAR_WIDTH}} {share:>4.0%}  "
    return (text + file.why).rstrip()


def _fit_to_width(name: str, width: int) -> str:
    """The name padded to `width` terminal columns, or with its middle cut out if it is wider."""
    if _display_width(name) > width:
        start = name[:_KEPT_BEFORE_ELLIPSIS]
        kept_after = width - _KEPT_BEFORE_ELLIPSIS - len("…")
        name = f"{start}…{name[-kept_after:]}"
    return name + " " * (width - _display_width(name))


def _display_width(text: str) -> int:
    """How many columns of a terminal the text fills. A Chinese character, say, fills two."""
    wide = [char for char in text if unicodedata.east_asian_width(char) in ("W", "F")]
    return len(text) + len(wide)


def _concern_lines(audit: Audit) -> list[str]:
    if not audit.concerns:
        return []
    lines = ["", plural(len(audit.concerns), "finding")]
    for concern in audit.concerns:
        where = f"{_short_path(concern.path, audit.top)}: " if concern.path else ""
        lines.append(f"! {where}{concern.problem}.")
        lines.append(f"  {concern.advice}")
    return lines


def _short_path(path: Path, top: Path) -> str:
    """`path` relative to the checkout's `top` if it lies there; or else as `~/...`, or in full."""
    if path.is_relative_to(top):
        return path.relative_to(top).as_posix()
    return _from_home(path)


def _from_home(path: Path) -> str:
    """`~/...` for a path below the home folder, and any other path in full."""
    home = Path.home()
    if home in path.parents:
        return f"~/{path.relative_to(home).as_posix()}"
    return str(path)


def _printable(line: str) -> str:
    """The line with `?` for each unprintable character, such as an escape code in a file name."""
    return "".join(char if char.isprintable() else "?" for char in line)


def audit_json(audit: Audit) -> dict[str, Any]:
    """What `repo-notes context --json` prints. Unlike the text, it lists every file."""
    return {
        "folder": str(audit.folder),
        "start_tokens": audit.start_tokens,
        "files": [_file_json(file) for file in audit.files],
        "findings": [_concern_json(concern) for concern in audit.concerns],
        "skill_characters": {
            "wanted": audit.skill_budget.wanted,
            "allowed": audit.skill_budget.allowed,
        },
        "importable": [str(path) for path in audit.importable],
    }


def _file_json(file: ContextFile) -> dict[str, Any]:
    return {
        "path": str(file.path),
        "when": file.when,
        "lines": file.lines,
        "tokens": file.tokens,
        "kind": file.kind,
        "why": file.why,
        "imported_by": str(file.imported_by) if file.imported_by else None,
    }


def _concern_json(concern: Concern) -> dict[str, Any]:
    return {
        "path": str(concern.path) if concern.path else None,
        "problem": concern.problem,
        "advice": concern.advice,
    }
