"""The facts for a repo's first notes: most of the scan, so that the model need not do it."""

from __future__ import annotations

from repo_notes.briefs import note_facts
from repo_notes.briefs.facts import Fact
from repo_notes.briefs.manifests import build_commands, manifests, workspace_packages
from repo_notes.briefs.survey import Survey
from repo_notes.checkout.repo import Checkout
from repo_notes.importing.sources import known_sources
from repo_notes.notes.names import slug
from repo_notes.search.note_set import NoteSet
from repo_notes.store.config import read_config, with_tilde

_MAX_MANIFESTS = 10


def init_facts(checkout: Checkout, note_set: NoteSet | None) -> list[Fact]:
    """The facts of an "init" brief: the repo's layout, build files and docs, and any notes so far.

    `note_set` is None when the repo has no notes folder yet.
    """
    survey = Survey(checkout)
    sources = [with_tilde(source) for source in known_sources(checkout)]
    packages = workspace_packages(survey.tree, survey.files)

    # The layout shows the manifests at the top, and a package implies its own.
    shown = {"", *packages}
    others = [path for path in manifests(survey.files) if path.rpartition("/")[0] not in shown]

    facts = [Fact("Notes root", [_root_line(note_set)])]
    if note_set:
        facts += note_facts.quoted_summaries(note_set)
        facts.append(note_facts.headings(note_set))
    facts += [
        Fact("Notes kept with other tools; offer to run `repo-notes import`", sources),
        Fact("Layout, with file counts", survey.layout()),
        Fact("Other manifests", others[:_MAX_MANIFESTS]),
        Fact("Workspace packages", _proposed_summaries(packages)),
        Fact("Build and test commands", build_commands(survey.tree, survey.files)),
        Fact("Agent instructions", survey.agent_instructions()),
        Fact("Docs", survey.docs()),
        Fact("Files that change most, with their main names", survey.top_level_names()),
        Fact("Files that change together", survey.changing_together()),
        Fact("Comments that explain why", survey.why_comments()),
    ]
    return facts


def _root_line(note_set: NoteSet | None) -> str:
    """A line on where this repo's notes are or, with no `note_set`, on what is not yet set up."""
    if note_set:
        return f"This repo is tracked. Its notes are in {with_tilde(note_set.own.folder)}."
    config = read_config()
    if config.has_root:
        return f"{with_tilde(config.root)}. This repo is not tracked: run `repo-notes init` first."
    return "There is no notes root on this machine yet."


def _proposed_summaries(folders: list[str]) -> list[str]:
    """For each code folder of a package, the `path` and `scope` lines of a change set entry.

    The model completes the entry to write that package's summary, such as `packages/api.md`.
    """
    names = [folder.rpartition("/")[2] for folder in folders]
    entries = []
    for folder, name in zip(folders, names):
        unique_name = name if names.count(name) == 1 else folder
        entries.append(f"- path: packages/{slug(unique_name)}.md\n  scope: {folder}")
    return entries
