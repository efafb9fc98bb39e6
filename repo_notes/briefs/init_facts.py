"""The facts for a repo's first notes: most of the scan, so that the model need not do it."""

from __future__ import annotations

from repo_notes.briefs import note_facts
from repo_notes.briefs.facts import Fact
from repo_notes.briefs.manifests import commands, manifests, workspace_packages
from repo_notes.briefs.survey import Survey
from repo_notes.checkout.repo import Checkout
from repo_notes.importing.sources import known_sources
from repo_notes.notes.names import slug
from repo_notes.search.note_set import NoteSet
from repo_notes.store.config import read_config, with_tilde


def init_facts(checkout: Checkout, note_set: NoteSet | None) -> list[Fact]:
    survey = Survey(checkout)
    sources = [with_tilde(source) for source in known_sources(checkout)]
    return [
        Fact("Notes root", [_root_line(note_set)]),
        *(_existing(note_set) if note_set else []),
        Fact("Notes kept with other tools; offer to run `repo-notes import`", sources),
        Fact("Layout", survey.layout()),
        Fact("Manifests", manifests(survey.files)[:25]),
        Fact(
            "Workspace packages",
            _proposed_summaries(workspace_packages(survey.tree, survey.files)),
        ),
        Fact("Build and test commands", commands(survey.tree, survey.files)),
        Fact("Existing docs", survey.docs()),
        Fact("Top-level names in the files that change most", survey.top_level_names()),
        Fact("Files that change together", survey.changing_together()),
        Fact("Comments that explain why", survey.reasons()),
    ]


def _root_line(note_set: NoteSet | None) -> str:
    if note_set:
        return f"This repo is tracked. Its notes are in {with_tilde(note_set.own.folder)}."
    config = read_config()
    if config.has_root:
        return f"{with_tilde(config.root)}. This repo is not tracked: run `repo-notes init` first."
    return "There is no notes root on this machine yet."


def _existing(note_set: NoteSet) -> list[Fact]:
    summaries = [path for path in note_set.of_kind("summary") if path in note_set.own.paths]
    return [
        *(note_facts.quoted(note_set, path) for path in summaries),
        note_facts.headings(note_set),
    ]


def _proposed_summaries(folders: list[str]) -> list[str]:
    names = [folder.rpartition("/")[2] for folder in folders]
    return [
        f"- path: packages/{slug(name if names.count(name) == 1 else folder)}.md\n  scope: {folder}"
        for folder, name in zip(folders, names)
    ]
