"""What Claude Code loads by itself when it starts in a folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import find_checkout
from repo_notes.context.findings import Concern, findings
from repo_notes.context.instructions import instruction_entries
from repo_notes.context.launch import LAZY, NEVER, START, ContextFile, Launch
from repo_notes.context.memory import memory_entries
from repo_notes.context.skills import (
    Budget,
    described_agents,
    distant_entries,
    skill_entries,
)
from repo_notes.importing.sources import known_sources


class Audit(NamedTuple):
    folder: Path
    top: Path
    entries: list[ContextFile]
    findings: list[Concern]
    skills: Budget
    importable: list[Path]

    @property
    def start_tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries if entry.when == START)


def audit_context(folder: Path) -> Audit:
    checkout = find_checkout(folder)
    launch = Launch(checkout, folder.resolve())
    skills, budget = skill_entries(launch)
    agents = described_agents(launch)
    found = [
        *instruction_entries(launch),
        *memory_entries(launch, agents),
        *skills,
        *(entry for _, entry in agents),
        *distant_entries(launch),
    ]
    soonest: dict[str, ContextFile] = {}
    for entry in sorted(found, key=lambda entry: (START, LAZY, NEVER).index(entry.when)):
        soonest.setdefault(os.path.realpath(entry.path), entry)
    entries = list(soonest.values())
    problems = list(findings(launch, entries, budget))
    return Audit(launch.folder, checkout.top, entries, problems, budget, known_sources(checkout))
