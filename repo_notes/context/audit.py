"""What Claude Code loads by itself when it starts in a folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import find_checkout
from repo_notes.context.concerns import Concern, find_concerns
from repo_notes.context.context_file import LAZY, NEVER, START, ContextFile
from repo_notes.context.descriptions import (
    described_agents,
    described_skills_and_commands,
    extension_files_in_other_folders,
)
from repo_notes.context.instructions import instruction_files
from repo_notes.context.launch import Launch
from repo_notes.context.memory_folders import memory_files
from repo_notes.context.skill_budget import SkillBudget, apply_skill_budget, measure_skill_budget
from repo_notes.importing.sources import known_sources


class Audit(NamedTuple):
    """All that `repo-notes context` reports."""

    folder: Path  # where the session starts
    top: Path  # of the checkout that holds that folder
    files: list[ContextFile]  # in the order START, LAZY, NEVER
    concerns: list[Concern]
    skill_budget: SkillBudget
    importable: list[Path]  # what `repo-notes import` would copy into notes

    @property
    def start_tokens(self) -> int:
        """Roughly how many tokens the files that load at the start add to every request."""
        return sum(file.tokens for file in self.files if file.when == START)


def audit_context(folder: Path) -> Audit:
    """Find the files that Claude Code may load if it starts in `folder`, and when each does.

    The result also has their cost in tokens, and advice on those that are costly or wrong.
    """
    checkout = find_checkout(folder)
    launch = Launch(checkout, folder.resolve())
    skills = described_skills_and_commands(launch)
    agents = described_agents(launch)
    budget = measure_skill_budget(launch, skills)

    found = [
        *instruction_files(launch),
        *memory_files(launch, agents),
        *apply_skill_budget(launch, skills, budget),
        *(agent.file for agent in agents),
        *extension_files_in_other_folders(launch),
    ]
    files = _without_duplicates(found)
    return Audit(
        folder=launch.folder,
        top=checkout.top,
        files=files,
        concerns=find_concerns(checkout, files, budget),
        skill_budget=budget,
        importable=known_sources(checkout),
    )


def _without_duplicates(files: list[ContextFile]) -> list[ContextFile]:
    """Each file once, ordered by when it loads: at the start, lazily, never.

    Of two entries with the same real path, the one that comes first in that order is kept.
    """
    by_real_path: dict[str, ContextFile] = {}
    for when in (START, LAZY, NEVER):
        for file in files:
            if file.when == when:
                by_real_path.setdefault(os.path.realpath(file.path), file)
    return list(by_real_path.values())
