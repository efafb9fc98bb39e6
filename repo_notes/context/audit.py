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
        """Roughly how many tokens these files add to every request."""
        return sum(file.tokens for file in self.files if file.when == START)


def audit_context(folder: Path) -> Audit:
    """List the files for a Claude Code session that starts in `folder`, and what is wrong."""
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
    """The files in the order START, LAZY, NEVER. One that was found twice keeps its first place."""
    by_real_path: dict[str, ContextFile] = {}
    for when in (START, LAZY, NEVER):
        for file in files:
            if file.when == when:
                by_real_path.setdefault(os.path.realpath(file.path), file)
    return list(by_real_path.values())
