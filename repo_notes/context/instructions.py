"""When each CLAUDE.md, AGENTS.md, rule and import loads."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from repo_notes.context.launch import (
    LAZY,
    NEVER,
    START,
    ContextFile,
    Launch,
    dig,
    markdown_files,
    strings,
)
from repo_notes.context.path_patterns import can_match_in, is_excluded, path_patterns
from repo_notes.context.text import Text, imported_files, read_file, without_comments

INSTRUCTIONS, RULE, IMPORT = "instructions", "rule", "import"
_MAX_HOPS = 4
_SHARED = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL = "CLAUDE.local.md"
_AGENTS = ("AGENTS.md", ".claude/AGENTS.md")
_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
_TEXT_SUFFIXES = """
    md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv html htm css scss sass
    less js ts tsx jsx mjs cjs mts cts py pyi pyw rb erb rake go rs java kt kts scala c cpp cc cxx h
    hpp hxx cs swift sh bash zsh fish ps1 bat cmd env ini cfg conf config properties sql graphql gql
    proto vue svelte astro ejs hbs pug jade php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs
    lhs elm ml mli f f90 f95 for cmake make makefile gradle sbt lock log diff patch
"""
_IMPORTABLE = frozenset(("", *(f".{suffix}" for suffix in _TEXT_SUFFIXES.split())))


class _Origin(NamedTuple):
    """What a file passes on to those that it imports."""

    when: str
    why: str = ""
    may_leave: bool = False  # may reach files outside the starting folder
    rule_base: Path | None = None  # for a rule, the folder that its `paths` start from


def instruction_entries(launch: Launch) -> list[ContextFile]:
    """In Claude Code's own order, because the first route to a file decides for it."""
    walk = _Walk(launch)
    for folder in (Path(_MANAGED), launch.user_dir):
        walk.add(folder / "CLAUDE.md", INSTRUCTIONS, _Origin(START, may_leave=True))
    walk.add_rules(launch.user_dir / "rules", _Origin(START, "", True, launch.folder))
    project = dig(launch.state, "projects", launch.checkout.home.as_posix())
    start = _Origin(START, may_leave=dig(project, "hasClaudeMdExternalIncludesApproved") is True)
    above = {folder: _checked_in(launch, folder, start) for folder in launch.ancestors}
    loaded = [walk.add_folder(folder, shared, start) for folder, shared in above.items()]
    shadowed = _Origin(NEVER, "a CLAUDE.md takes its place")
    for folder, origin in above.items():
        walk.add_all(folder, _AGENTS, shadowed if any(loaded) else origin)
    for folder in launch.below:
        lazy = _Origin(LAZY, "on a Read in its folder")
        has_own = walk.add_folder(folder, lazy, lazy)
        walk.add_all(folder, _AGENTS, shadowed if has_own or any(loaded) else lazy)
    for folder in launch.beside:
        outside = _Origin(NEVER, "outside the starting folder")
        walk.add_folder(folder, outside, outside)
        walk.add_all(folder, _AGENTS, outside)
    return list(walk.entries.values())


def _checked_in(launch: Launch, folder: Path, start: _Origin) -> _Origin:
    """A worktree inside its main checkout does not get that checkout's files as well."""
    top, home = launch.checkout.top, launch.checkout.home
    is_main = folder.is_relative_to(home) and not folder.is_relative_to(top)
    return _Origin(NEVER, "belongs to the main checkout") if is_main else start


class _Walk:
    """The files met so far, by their real path, so that a symlink's target is listed once."""

    def __init__(self, launch: Launch) -> None:
        self.folder = launch.folder
        self.excludes = strings(launch.settings.get("claudeMdExcludes"))
        self.entries: dict[Path, ContextFile] = {}

    def add_folder(self, folder: Path, shared: _Origin, local: _Origin) -> bool:
        """Whether the folder has a CLAUDE.md of some kind that loads."""
        has_shared = self.add_all(folder, _SHARED, shared)
        self.add_rules(folder / ".claude/rules", shared._replace(rule_base=folder))
        return self.add(folder / _LOCAL, INSTRUCTIONS, local) or has_shared

    def add_all(self, folder: Path, names: Iterable[str], origin: _Origin) -> bool:
        return sum(self.add(folder / name, INSTRUCTIONS, origin) for name in names) > 0

    def add_rules(self, folder: Path, origin: _Origin) -> None:
        for path in markdown_files(folder):
            self.add(path, RULE, origin)

    def add(self, path: Path, kind: str, origin: _Origin, chain: tuple[Path, ...] = ()) -> bool:
        """List the file and its imports. Whether it loads, and had not by an earlier route."""
        text = read_file(path)
        if text is None:
            return False
        real = Path(os.path.realpath(path))
        sent = "" if text.too_big else without_comments(text.body)
        importer = chain[-1] if chain else None
        entry = ContextFile(path, kind, origin.when, text.lines, sent, origin.why, importer)
        if origin.when != NEVER:
            entry = self._refused(entry, real, text, origin, len(chain)) or entry
        follows_imports = entry.when != NEVER
        if follows_imports and origin.rule_base:
            entry = self._as_rule(entry, text, origin.rule_base)
        known = self.entries.get(real)
        if known and (known.when != NEVER or entry.when == NEVER):
            return False
        self.entries[real] = entry
        for imported in imported_files(text.body, real.parent) if follows_imports else ():
            if imported not in chain:
                self.add(imported, IMPORT, origin, (*chain, path))
        return entry.when != NEVER

    def _refused(
        self, entry: ContextFile, real: Path, text: Text, origin: _Origin, hops: int
    ) -> ContextFile | None:
        is_reached = entry.kind == IMPORT or (entry.kind == RULE and real != entry.path)
        if is_excluded(entry.path, self.excludes):
            why, advice = "in claudeMdExcludes", ""
        elif is_reached and not (origin.may_leave or real.is_relative_to(self.folder)):
            why = "lies outside the starting folder"
            advice = "Approve external imports when Claude Code asks, or start higher up."
        elif hops > _MAX_HOPS:
            why, advice = f"over {_MAX_HOPS} imports deep", "Import it from a file nearer the top."
        elif entry.path.suffix.lower() not in _IMPORTABLE:
            why, advice = "not a file type that can be imported", "Copy its text to a .md file."
        elif text.too_big:
            why, advice = "over 4 MiB", "Split it."
        elif not entry.sent:
            why, advice = "empty", ""
        else:
            return None
        return entry._replace(when=NEVER, why=why, advice=advice)

    def _as_rule(self, entry: ContextFile, text: Text, base: Path) -> ContextFile:
        patterns = path_patterns(text)
        if text.bad_header:
            advice = 'Mend it; a pattern that starts with * needs quotes: - "**/*.ts"'
            return entry._replace(why="its front matter is not valid YAML", advice=advice)
        if not patterns:
            return entry
        if can_match_in(self.folder, patterns, base):
            return entry._replace(when=LAZY, why=f"on a Read of {', '.join(patterns)}")
        return entry._replace(when=NEVER, why="its paths lie outside the starting folder")
