"""What a repo's build files say: its packages, and how it is built and tested."""

from __future__ import annotations

import json
import re

from repo_notes.briefs.survey import NOT_MAIN_CODE, top_first
from repo_notes.checkout.trees import Tree

_MANIFEST = re.compile(
    r"(^|/)(package\.json|pyproject\.toml|setup\.(py|cfg)|Cargo\.toml|go\.(mod|work)|pom\.xml"
    r"|(build|settings)\.gradle(\.kts)?|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift"
    r"|[^/]+\.(csproj|gemspec)|pnpm-workspace\.yaml|deno\.json)$"
)
# How package.json, Cargo.toml or pyproject.toml, and pom.xml declare a workspace.
_WORKSPACE_KEY = re.compile(rb'"workspaces"|workspace\]|<modules>')

_TOOL_OF_FILE = {"Makefile": "make", "justfile": "just", "Justfile": "just"}
# `test:` or `build flags:`, but not the assignment `name := value`.
_TARGET = re.compile(r"^([a-z][\w-]*)(?: [^:=\n]*)?:(?!=)", re.M)

_CI_FILE = re.compile(r"\.github/workflows/|\.gitlab-ci|tox\.ini")
# The first line of the command after `run:`, `script:` or `commands =`.
_CI_STEP = re.compile(r"^[ \t-]*(?:run|script|commands) ?[:=][ \t]*[|>]?-?\s*(\S.{0,120})", re.M)
_BUILD_WORD = re.compile(r"test|lint|build|check|tox|nox|mypy|clippy|fmt|vet|make|coverage")
# Steps that only prepare a CI machine, or ship what it built.
_CHORE = re.compile(
    r"^(#|\w+=\$\(|(cd|echo|mkdir|sudo|if|for|rm|cp|mv|curl) [^&]*$)"
    r"|^[^&]*\b(install|upload|publish|deploy)\b(?![.-])[^&]*$"
)

_MAX_PACKAGES = 60
_MAX_SCRIPTS = 15
_MAX_SCRIPT_CHARS = 80
_MAX_TARGETS = 25
_MAX_CI_FILES = 20
_MAX_CI_STEPS = 8


def manifests(files: list[str]) -> list[str]:
    """Those of the repo's `files` that declare a package, such as `package.json`, shallowest first.

    Any among tests, examples and docs are left out.
    """
    return top_first(
        path for path in files if _MANIFEST.search(path) and not NOT_MAIN_CODE.search(path)
    )


def is_build_file(path: str) -> bool:
    """Whether the file at `path` may define commands: a manifest, a Makefile or a CI file."""
    return bool(manifests([path]) or path in _TOOL_OF_FILE or _CI_FILE.match(path))


def workspace_packages(tree: Tree, files: list[str]) -> list[str]:
    """The folders of a monorepo's packages: those with their own `package.json` or the like.

    Empty unless there are several, or such a file at the top declares a workspace. `files` are the
    paths in the checkout, and `tree` reads them.
    """
    folders = set()
    at_top = []
    for path in manifests(files):
        if "/" not in path:
            at_top.append(path)
        elif not path.startswith("."):
            folders.add(path.rpartition("/")[0])
    if len(folders) > 1 or any(_declares_workspace(tree, path) for path in at_top):
        return sorted(folders)[:_MAX_PACKAGES]
    return []


def _declares_workspace(tree: Tree, manifest: str) -> bool:
    """Whether the build file at the path `manifest` says that the repo has several packages."""
    if manifest in ("go.work", "pnpm-workspace.yaml"):
        return True
    return _WORKSPACE_KEY.search(tree.text_on_disk(manifest)) is not None


def build_commands(tree: Tree, files: list[str]) -> list[str]:
    """Lines that tell how to build and test: npm scripts, make and just targets, and CI steps.

    `files` are the paths in the checkout, and `tree` reads them.
    """
    return [*_npm_scripts(tree), *_make_targets(tree), *_ci_steps(tree, files)]


def _npm_scripts(tree: Tree) -> list[str]:
    lines = []
    try:
        scripts = json.loads(_text(tree, "package.json"))["scripts"]
        for name, command in scripts.items():
            lines.append(f" {name}: {command[:_MAX_SCRIPT_CHARS]}")
    except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
        return []  # the file is missing, is not JSON, or has another shape
    return _titled("package.json scripts:", lines[:_MAX_SCRIPTS])


def _make_targets(tree: Tree) -> list[str]:
    """A line for each Makefile or justfile at the checkout's top, such as "make: test lint"."""
    lines = []
    for file, tool in _TOOL_OF_FILE.items():
        targets = list(dict.fromkeys(_TARGET.findall(_text(tree, file))))
        if targets:
            lines.append(f"{tool}: {' '.join(targets[:_MAX_TARGETS])}")
    return lines


def _ci_steps(tree: Tree, files: list[str]) -> list[str]:
    """The build, test and lint commands in the CI files among `files`, those that test first."""
    ci_files = [path for path in files if _CI_FILE.match(path)]
    steps = []
    for path in ci_files[:_MAX_CI_FILES]:
        steps += _CI_STEP.findall(_text(tree, path))
    steps = [step for step in steps if _BUILD_WORD.search(step) and not _CHORE.search(step)]
    ranked = sorted(dict.fromkeys(steps), key=lambda step: "test" not in step)
    return _titled("CI runs:", [f" {step}" for step in ranked[:_MAX_CI_STEPS]])


def _titled(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def _text(tree: Tree, path: str) -> str:
    """The text of the checkout's file at `path`; empty if it is not on disk."""
    return tree.text_on_disk(path).decode(errors="replace")
