"""What a repo's build files say: its packages, and how it is built and tested."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from repo_notes.briefs.survey import NOT_MAIN
from repo_notes.checkout.trees import Tree

_MANIFEST = re.compile(
    r"(^|/)(package\.json|pyproject\.toml|setup\.(py|cfg)|Cargo\.toml|go\.(mod|work)|pom\.xml"
    r"|(build|settings)\.gradle(\.kts)?|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift"
    r"|[^/]+\.(csproj|gemspec)|pnpm-workspace\.yaml|deno\.json)$"
)
_TARGETS = r"^([a-z][\w-]*)(?: [^:=\n]*)?:(?!=)"
_RUNNERS = {"Makefile": "make", "justfile": "just", "Justfile": "just"}
_CI_STEP = re.compile(r"^[ \t-]*(?:run|script|commands) ?[:=][ \t]*[|>]?-?\s*(\S.{0,120})", re.M)
_BUILDS = re.compile(r"test|lint|build|check|tox|nox|mypy|clippy|fmt|vet|make|coverage")


def manifests(files: list[str]) -> list[str]:
    found = (path for path in files if _MANIFEST.search(path) and not NOT_MAIN.search(path))
    return sorted(found, key=lambda path: path.count("/"))


def workspace_packages(tree: Tree, files: list[str]) -> list[str]:
    """The folders with a manifest of their own, if there are several or the top declares some."""
    found = manifests(files)
    folders = sorted({path.rpartition("/")[0] for path in found if "/" in path and path[0] != "."})
    declared = any(
        "work" in path or re.search(rb'"workspaces"|workspace\]|<modules>', tree.text_on_disk(path))
        for path in found
        if "/" not in path
    )
    return folders[:60] if declared or len(folders) > 1 else []


def commands(tree: Tree, files: list[str]) -> list[str]:
    def text(path: str) -> str:
        return tree.text_on_disk(path).decode(errors="replace")

    found = []
    with suppress(ValueError, KeyError, AttributeError, TypeError):
        scripts = json.loads(text("package.json"))["scripts"]
        found += [f"package.json: {name}: {line[:100]}" for name, line in scripts.items()][:15]
    for name, runner in _RUNNERS.items():
        if targets := re.findall(_TARGETS, text(name), re.M):
            found.append(f"{runner}: {' '.join([*dict.fromkeys(targets)][:25])}")
    ci = [path for path in files if re.match(r"\.github/workflows/|\.gitlab-ci|tox\.ini", path)]
    steps = {step: path for path in ci[:20] for step in _CI_STEP.findall(text(path))}
    return found + [f"{path}: {step}" for step, path in steps.items() if _BUILDS.search(step)][:12]
