"""When Claude Code loads each CLAUDE.md, AGENTS.md, file in `.claude/rules/` and `@path` import."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.context.at_imports import imported_files
from repo_notes.context.context_file import (
    IMPORT,
    INSTRUCTIONS,
    LAZY,
    NEVER,
    RULE,
    START,
    ContextFile,
)
from repo_notes.context.file_text import FileText, read_file, without_comments
from repo_notes.context.launch import Launch
from repo_notes.context.loose_json import as_strings, value_at
from repo_notes.context.path_patterns import can_match_in, is_excluded, path_patterns
from repo_notes.context.scanning import markdown_files

_MAX_IMPORT_DEPTH = 4
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
# Where an administrator puts a CLAUDE.md for every user of the machine.
_MANAGED_FOLDER = {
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
_IMPORTABLE_SUFFIXES = frozenset(("", *(f".{suffix}" for suffix in _TEXT_SUFFIXES.split())))


class _Route(NamedTuple):
    """When the files in some place load, and why. The files that they import get the same route."""

    when: str
    why: str = ""
    allows_external: bool = False  # imports and symlinks may lead out of the starting folder
    rule_base: Path | None = None  # for a rule, the folder that its `paths` start from


_BELOW = _Route(LAZY, "on a Read in its folder")
_BESIDE = _Route(NEVER, "outside the starting folder")
_MAIN_CHECKOUT = _Route(NEVER, "belongs to the main checkout")
_REPLACED = _Route(NEVER, "a CLAUDE.md takes its place")


def instruction_files(launch: Launch) -> list[ContextFile]:
    """Every CLAUDE.md, AGENTS.md, `.claude/rules/` file and `@path` import, with when it loads.

    They are visited in Claude Code's own order, because a file that can be reached in two ways
    loads by the first.
    """
    collector = _InstructionCollector(launch)
    user_route = _Route(START, allows_external=True)
    collector.add(Path(_MANAGED_FOLDER, "CLAUDE.md"), INSTRUCTIONS, user_route)
    collector.add(launch.user_dir / "CLAUDE.md", INSTRUCTIONS, user_route)
    collector.add_rules(launch.user_dir / "rules", user_route, base=launch.folder)

    starts_with_claude_md = _add_ancestors(collector, launch)
    for folder in launch.below:
        has_claude_md = collector.add_claude_files(folder, shared=_BELOW, local=_BELOW)
        is_replaced = has_claude_md or starts_with_claude_md
        collector.add_named(folder, _AGENTS_FILES, _REPLACED if is_replaced else _BELOW)
    for folder in launch.beside:
        collector.add_claude_files(folder, shared=_BESIDE, local=_BESIDE)
        collector.add_named(folder, _AGENTS_FILES, _BESIDE)
    return list(collector.by_real_path.values())


def _add_ancestors(collector: _InstructionCollector, launch: Launch) -> bool:
    """Add to `collector` the instruction files where Claude Code starts, and in folders above.

    Returns whether a CLAUDE.md or CLAUDE.local.md among them loads, in which case AGENTS.md does
    not.
    """
    project_state = value_at(launch.state, "projects", launch.checkout.home.as_posix())
    is_approved = value_at(project_state, "hasClaudeMdExternalIncludesApproved") is True
    at_start = _Route(START, allows_external=is_approved)

    routes = {}
    has_claude_md = False
    for folder in launch.ancestors:
        # A worktree inside its main checkout does not get that checkout's shared files as well.
        routes[folder] = _MAIN_CHECKOUT if _is_main_checkout(folder, launch.checkout) else at_start
        if collector.add_claude_files(folder, shared=routes[folder], local=at_start):
            has_claude_md = True
    for folder, route in routes.items():
        collector.add_named(folder, _AGENTS_FILES, _REPLACED if has_claude_md else route)
    return has_claude_md


def _is_main_checkout(folder: Path, checkout: Checkout) -> bool:
    """Whether `folder` is in the main checkout, but outside the worktree `checkout`."""
    return folder.is_relative_to(checkout.home) and not folder.is_relative_to(checkout.top)


class _InstructionCollector:
    """Collects instruction files and their imports in `by_real_path`, with when each loads.

    The key is the real path, so that a symlink's target is listed once.
    """

    def __init__(self, launch: Launch) -> None:
        self.by_real_path: dict[Path, ContextFile] = {}
        self._start_folder = launch.folder
        self._excludes = as_strings(launch.settings.get("claudeMdExcludes"))

    def add_claude_files(self, folder: Path, shared: _Route, local: _Route) -> bool:
        """Collect a folder's CLAUDE.md files, `.claude/rules/` and CLAUDE.local.md.

        `local` says when CLAUDE.local.md loads, and `shared` when the others do. Returns whether a
        CLAUDE.md or CLAUDE.local.md loads.
        """
        shared_loads = self.add_named(folder, _CLAUDE_FILES, shared)
        self.add_rules(folder / ".claude/rules", shared, base=folder)
        local_loads = self.add(folder / "CLAUDE.local.md", INSTRUCTIONS, local)
        return shared_loads or local_loads

    def add_named(self, folder: Path, names: Iterable[str], route: _Route) -> bool:
        """Collect the files in `folder` with these `names`, such as "AGENTS.md", if they exist.

        `route` says when they load. Returns whether any does.
        """
        any_loads = False
        for name in names:
            if self.add(folder / name, INSTRUCTIONS, route):
                any_loads = True
        return any_loads

    def add_rules(self, folder: Path, route: _Route, base: Path) -> None:
        """Collect every `.md` file under `folder`, such as `.claude/rules`, as a rule.

        `route` says when they load. The `paths` patterns in their front matter start from `base`.
        """
        for path in markdown_files(folder):
            self.add(path, RULE, route._replace(rule_base=base))

    def add(self, path: Path, kind: str, route: _Route, importers: tuple[Path, ...] = ()) -> bool:
        """Collect a file and its `@path` imports. Returns whether it loads, and did not already.

        `kind` is INSTRUCTIONS, RULE or IMPORT, and `route` says when it loads if nothing stops it.
        `importers` is the chain of files that led to this one, outermost first. A file that is
        missing or unreadable is skipped.
        """
        text = read_file(path)
        if text is None:
            return False
        real_path = Path(os.path.realpath(path))
        file = _as_context_file(path, kind, text, route, importers)
        if file.loads:
            file = self._apply_limits(file, text, real_path, route, depth=len(importers))
        follows_imports = file.loads  # whatever a rule's `paths` say next
        if file.loads and route.rule_base:
            file = self._apply_rule_paths(file, text, route.rule_base)

        if not self._record(real_path, file):
            return False
        if follows_imports:
            for imported in imported_files(text.body, real_path.parent):
                if imported not in importers:
                    self.add(imported, IMPORT, route, (*importers, path))
        return file.loads

    def _record(self, real_path: Path, file: ContextFile) -> bool:
        """Store `file` under `real_path`, and return whether it was stored.

        It replaces an earlier entry only if it loads and that one does not.
        """
        earlier = self.by_real_path.get(real_path)
        if earlier is None or (file.loads and not earlier.loads):
            self.by_real_path[real_path] = file
            return True
        return False

    def _apply_limits(
        self, file: ContextFile, text: FileText, real_path: Path, route: _Route, depth: int
    ) -> ContextFile:
        """`file`, marked as never loading if Claude Code would refuse it, as when it is too big.

        `real_path` is its path with symlinks resolved. `depth` is how many imports led to it, so 0
        for a file that is not imported.
        """
        if is_excluded(file.path, self._excludes):
            return file.never_loaded("in claudeMdExcludes")
        if self._is_external(file, real_path) and not route.allows_external:
            advice = "Approve external imports when Claude Code asks, or start higher up."
            return file.never_loaded("lies outside the starting folder", advice)
        if depth > _MAX_IMPORT_DEPTH:
            advice = "Import it from a file nearer the top."
            return file.never_loaded(f"over {_MAX_IMPORT_DEPTH} imports deep", advice)
        if file.path.suffix.lower() not in _IMPORTABLE_SUFFIXES:
            advice = "Copy its text to a .md file."
            return file.never_loaded("not a file type that can be imported", advice)
        if text.is_too_big:
            return file.never_loaded("over 4 MiB", "Split it.")
        if not file.sent:
            return file.never_loaded("empty")
        return file

    def _is_external(self, file: ContextFile, real_path: Path) -> bool:
        """Whether `file` is an import or a symlinked rule from outside Claude Code's start folder.

        `real_path` is its path with symlinks resolved.
        """
        is_linked_rule = file.kind == RULE and real_path != file.path
        if file.kind == IMPORT or is_linked_rule:
            return not real_path.is_relative_to(self._start_folder)
        return False

    def _apply_rule_paths(self, file: ContextFile, text: FileText, base: Path) -> ContextFile:
        """A `.claude/rules/` file, with when it loads changed to suit `paths` in its front matter.

        Those patterns start from `base`. It loads lazily if they can match in the folder where
        Claude Code starts, and never if they cannot. With none it is unchanged, and with invalid
        front matter it only gains advice.
        """
        if text.has_invalid_front_matter:
            advice = 'Fix it; a pattern that starts with * needs quotes: - "**/*.ts"'
            return file._replace(why="its front matter is not valid YAML", advice=advice)
        patterns = path_patterns(text)
        if not patterns:
            return file
        if can_match_in(self._start_folder, patterns, base):
            return file._replace(when=LAZY, why=f"on a Read of {', '.join(patterns)}")
        return file.never_loaded("its paths lie outside the starting folder")


def _as_context_file(
    path: Path, kind: str, text: FileText, route: _Route, importers: tuple[Path, ...]
) -> ContextFile:
    """The report's entry for an instruction file, taking when it loads from `route`.

    Nothing that could stop it loading is checked yet. `kind` is INSTRUCTIONS, RULE or IMPORT, and
    `importers` is the chain of files that imported it, outermost first.
    """
    return ContextFile(
        path=path,
        kind=kind,
        when=route.when,
        lines=text.line_count,
        sent="" if text.is_too_big else without_comments(text.body),
        why=route.why,
        imported_by=importers[-1] if importers else None,
    )
