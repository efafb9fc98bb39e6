"""What is costly or wrong among the files that Claude Code loads, and what to do about each."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from repo_notes.checkout.repo import Checkout
from repo_notes.context.context_file import INSTRUCTIONS, START, ContextFile
from repo_notes.context.deleted_paths import find_deleted_paths
from repo_notes.context.skill_budget import BUILT_IN_CHARACTERS, OVER_BUDGET, SkillBudget
from repo_notes.git import GitError
from repo_notes.notes.wording import first_few, plural

_ADVISED_LINES = 60
_MAX_LINES = 150
_MAX_PATHS_SHOWN = 20


class Concern(NamedTuple):
    """A costly or wrong thing in what Claude Code loads, with advice. The report's "finding"."""

    path: Path | None  # None when it is not about one file
    problem: str
    advice: str


def find_concerns(
    checkout: Checkout, files: list[ContextFile], budget: SkillBudget
) -> list[Concern]:
    """What the user should fix among the files that Claude Code may load.

    First come files that are too long or do not load as meant, then skill descriptions that do not
    fit in `budget`, then cited paths that the repo has deleted.
    """
    concerns = []
    for file in files:
        if file.kind == INSTRUCTIONS and file.when == START and file.lines > _ADVISED_LINES:
            concerns.append(_too_long(file))
        if file.advice:
            problem = file.why if file.loads else f"does not load: {file.why}"
            concerns.append(Concern(file.path, problem, file.advice))

    left_out = [file for file in files if file.why == OVER_BUDGET]
    if left_out:
        concerns.append(_over_budget(budget, len(left_out)))
    return concerns + _deleted_path_concerns(checkout, files)


def _too_long(file: ContextFile) -> Concern:
    if file.lines > _MAX_LINES:
        limit = f"the limit of {_MAX_LINES}"
    else:
        limit = f"the {_ADVISED_LINES} advised"
    return Concern(
        file.path,
        f"{file.lines:,} lines in every request, over {limit}",
        f"Keep the {_ADVISED_LINES} lines that every task needs. To hold the rest as notes, "
        "run `repo-notes import` on this file, then trim it.",
    )


def _over_budget(budget: SkillBudget, left_out: int) -> Concern:
    """The concern that `left_out` skill descriptions do not fit in the list sent to the model."""
    return Concern(
        None,
        f"Skill descriptions need {budget.wanted:,} characters "
        f"({BUILT_IN_CHARACTERS:,} of them built in) "
        f"and the budget is {budget.allowed:,}, so {plural(left_out, 'description')} left out",
        "Shorten them, or put `disable-model-invocation: true` in skills that you only type.",
    )


def _deleted_path_concerns(checkout: Checkout, files: list[ContextFile]) -> list[Concern]:
    """A concern for each file that cites deleted paths, and one if the check was incomplete."""
    try:
        deleted = find_deleted_paths(checkout, files)
    except GitError:
        problem = "Cited paths were not checked, because git could not read the history"
        return [Concern(None, problem, "See what `git log` says in this checkout.")]

    concerns = []
    for path, cited in deleted.by_file.items():
        places = [f"{cite} (line {line})" for cite, line in cited.items()]
        problem = f"cites what the repo no longer has: {first_few(places, _MAX_PATHS_SHOWN)}"
        concerns.append(Concern(path, problem, "Correct or remove those lines."))
    if deleted.stopped_after:
        problem = (
            f"Cited paths were checked against the last {deleted.stopped_after:,} commits only"
        )
        advice = "For a full check, import the files and run: repo-notes status"
        concerns.append(Concern(None, problem, advice))
    return concerns
