"""The audit as a tree, with a bar for each file's share of the start-up tokens."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from repo_notes.context.audit import Audit
from repo_notes.context.launch import LAZY, NEVER, START, ContextFile
from repo_notes.notes.wording import plural, some

_TITLES = {START: "At start, in every request", LAZY: "Lazily", NEVER: "Never by itself"}
_MOST = {START: 40, LAZY: 15, NEVER: 10}
_BAR = 16
_NAME_WIDTH = 52


def audit_text(audit: Audit) -> str:
    count = sum(entry.when == START for entry in audit.entries)
    lines = [
        f"Started in {_named(audit.folder, None)}, Claude Code sends about "
        f"{plural(audit.start_tokens, 'token')} from {plural(count, 'file')} with every request."
    ]
    groups = {when: [e for e in audit.entries if e.when == when] for when in _TITLES}
    rows = {
        when: list(_rows(_largest(group, _MOST[when]), audit)) for when, group in groups.items()
    }
    widths = (_width(name) for group in rows.values() for name, _ in group)
    width = min(max(len(_TITLES[START]), *widths, 0), _NAME_WIDTH)
    for when, group in groups.items():
        if group:
            lines += ["", f"{_TITLES[when].ljust(width)} {'lines':>6} {'tokens':>7}"]
            lines += [_row(name, entry, width, audit) for name, entry in rows[when]]
        if more := len(group) - len(rows[when]):
            lines.append(f"   and {more:,} more, none larger; --json lists them all")
    if audit.findings:
        lines += ["", plural(len(audit.findings), "finding")]
    for finding in audit.findings:
        where = f"{_named(finding.path, audit.top)}: " if finding.path else ""
        lines += [f"! {where}{finding.problem}.", f"  {finding.advice}"]
    if audit.importable:
        sources = some(_named(path, audit.top) for path in audit.importable)
        lines += ["", f"To copy {sources} into notes: repo-notes import"]
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _largest(entries: list[ContextFile], most: int) -> list[ContextFile]:
    return sorted(entries, key=lambda entry: -entry.tokens)[:most]


def _rows(entries: list[ContextFile], audit: Audit) -> Iterator[tuple[str, ContextFile]]:
    """Each import stands under the file that imports it."""
    shown = {entry.path for entry in entries}

    def under(parent: Path | None, indent: str) -> Iterator[tuple[str, ContextFile]]:
        children = [
            e for e in entries if (e.imported_by if e.imported_by in shown else None) == parent
        ]
        for entry in children:
            branch, stem = ("└─ ", "   ") if entry is children[-1] else ("├─ ", "│  ")
            mark = "@" if entry.imported_by else ""
            yield f"{indent}{branch}{mark}{_named(entry.path, audit.top)}", entry
            yield from under(entry.path, indent + stem)

    return under(None, "")


def _row(name: str, entry: ContextFile, width: int, audit: Audit) -> str:
    if _width(name) > width:
        name = f"{name[:22]}…{name[23 - width :]}"
    row = f"{name}{' ' * (width - _width(name))} {entry.lines:>6,} {entry.tokens:>7,}  "
    if entry.when == START:
        share = entry.tokens / audit.start_tokens
        row += f"{'█' * round(share * _BAR) or '▏':<{_BAR}} {share:>4.0%}  "
    return (row + entry.why).rstrip()


def _named(path: Path, top: Path | None) -> str:
    if top and path.is_relative_to(top):
        return path.relative_to(top).as_posix()
    home = Path.home()
    return f"~/{path.relative_to(home).as_posix()}" if home in path.parents else str(path)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def audit_json(audit: Audit) -> dict[str, Any]:
    files = [
        {
            "path": str(entry.path),
            "when": entry.when,
            "lines": entry.lines,
            "tokens": entry.tokens,
            "kind": entry.kind,
            "why": entry.why,
            "imported_by": entry.imported_by and str(entry.imported_by),
        }
        for entry in audit.entries
    ]
    return {
        "folder": str(audit.folder),
        "start_tokens": audit.start_tokens,
        "files": files,
        "findings": [{**f._asdict(), "path": f.path and str(f.path)} for f in audit.findings],
        "skill_characters": audit.skills._asdict(),
        "importable": list(map(str, audit.importable)),
    }
