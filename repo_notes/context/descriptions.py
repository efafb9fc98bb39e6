"""When the description of each skill, command and agent is sent, and in what words."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.context.context_file import AGENT, COMMAND, LAZY, SKILL, START, ContextFile
from repo_notes.context.extensions import (
    FOLDER_NAMES,
    Extension,
    extensions_in,
    plugin_extensions,
    user_and_project_extensions,
)
from repo_notes.context.launch import Launch
from repo_notes.context.loose_json import as_number, value_at
from repo_notes.context.path_patterns import path_patterns
from repo_notes.git import as_text, git_bytes, split_z

_DEFAULT_MAX_CHARACTERS = 1536  # of one skill's or command's description
_MAX_FIRST_LINE = 100  # characters, where the first line stands in for a description


class DescribedExtension(NamedTuple):
    """A skill, command or agent. Its `file` says what the model is told of it, and when."""

    extension: Extension
    file: ContextFile


def described_skills_and_commands(launch: Launch) -> list[DescribedExtension]:
    """The user's, project's and plugins' skills and commands, each with its line for the model.

    The limit on the total length of those lines is not applied yet; `apply_skill_budget` does that.
    """
    skills = user_and_project_extensions(launch, SKILL)
    commands = user_and_project_extensions(launch, COMMAND)
    commands.sort(key=lambda command: command.name.lower())
    from_plugins = [*plugin_extensions(launch, COMMAND), *plugin_extensions(launch, SKILL)]
    return _describe_all(launch, skills + commands + from_plugins)


def described_agents(launch: Launch) -> list[DescribedExtension]:
    """The project's, user's and plugins' subagents, each with its line for the model."""
    agents = [*user_and_project_extensions(launch, AGENT), *plugin_extensions(launch, AGENT)]
    return _describe_all(launch, agents)


def extension_files_in_other_folders(launch: Launch) -> Iterator[ContextFile]:
    """Yield the files of skills, commands and agents elsewhere in the checkout.

    Those are in folders below or beside the one where Claude Code starts. Only a skill can still
    load, lazily, and only from a folder below that git does not ignore. The rest are marked as
    never loading.
    """
    with_skills = [folder for folder in launch.below if (folder / ".claude/skills").is_dir()]
    reachable = set(launch.below) - _ignored_by_git(launch, with_skills)
    for folder in launch.below + launch.beside:
        for kind, name in FOLDER_NAMES.items():
            for extension in extensions_in(folder / ".claude" / name, kind):
                file = _describe(launch, extension)
                if kind != SKILL or folder not in reachable:
                    file = file.never_loaded("only for a start there")
                elif file.when == START:
                    file = file._replace(when=LAZY, why="description, on a Read in its folder")
                yield file


def _ignored_by_git(launch: Launch, folders: list[Path]) -> set[Path]:
    if not folders or not launch.checkout.is_git:
        return set()
    output = git_bytes(
        launch.folder,
        "check-ignore",
        "-z",
        "--stdin",
        stdin=b"\0".join(bytes(folder) for folder in folders),
        ok=(0, 1, 128),  # 1 when none is ignored, and 128 for a folder inside a submodule
        # This command always takes paths literally, and fails if it is told to.
        env={"GIT_LITERAL_PATHSPECS": "0"},
    )
    return {Path(path) for path in split_z(as_text(output))}


def _describe_all(launch: Launch, extensions: list[Extension]) -> list[DescribedExtension]:
    """Pair each skill, command or agent with the line that the model gets on it, and when.

    If several of one name would load at the start, all but the first are marked as never loading.
    """
    taken_names = set()
    described = []
    for extension in extensions:
        file = _describe(launch, extension)
        if file.when == START:
            if extension.name in taken_names:
                file = file.never_loaded("another of that name comes first")
            taken_names.add(extension.name)
        described.append(DescribedExtension(extension, file))
    return described


def _describe(launch: Launch, extension: Extension) -> ContextFile:
    """The report's entry for a skill, command or agent: what the model is sent of it, and when.

    What is sent is not the whole file, but one line: `- name: description`.
    """
    description = _description(extension)
    limit = _max_characters(launch)
    shown = description if extension.kind == AGENT else description[:limit]
    file = ContextFile(
        path=extension.path,
        kind=extension.kind,
        when=START,
        lines=extension.text.line_count,
        sent=f"- {_label(extension)}: {shown}",
        why="description only",
    )
    if not extension.name or not description:
        return file.never_loaded("lacks a name or a description")
    if extension.kind == AGENT:
        return file

    if why := _why_hidden_from_model(launch, extension):
        return file.never_loaded(why)
    if extension.kind == SKILL and not extension.plugin:
        patterns = path_patterns(extension.text)
        if patterns:
            return file._replace(when=LAZY, why=f"description, on a Read of {', '.join(patterns)}")
    if len(description) > limit:
        why = f"its description is cut at {limit:,} characters"
        return file._replace(why=why, advice="Shorten it to when the skill should be used.")
    return file


def _description(extension: Extension) -> str:
    """The description that the model gets of a skill, command or agent; "" if there is none.

    It is not yet cut to length. A skill or command adds its `when_to_use` and, outside a plugin,
    uses its first line if it has no `description`.
    """
    text = extension.text
    description = text.string_field("description")
    if extension.kind == AGENT:
        return description
    if not description and not extension.plugin:
        first_line = text.body.strip().partition("\n")[0]
        description = first_line.lstrip("# ")[:_MAX_FIRST_LINE]
    parts = (description, text.string_field("when_to_use"))
    return " - ".join(part for part in parts if part)


def _max_characters(launch: Launch) -> int:
    """The length at which the description of a skill or a command is cut."""
    chosen = as_number(launch.settings.get("skillListingMaxDescChars"))
    return int(chosen or _DEFAULT_MAX_CHARACTERS)


def _label(extension: Extension) -> str:
    """The name under which a skill, command or agent is listed for the model.

    If its front matter has a different `name`, that follows in brackets: `ship (deploy)`.
    """
    alias = extension.text.string_field("name")
    if alias and extension.plugin:
        alias = f"{extension.plugin}:{alias}"
    if alias and alias != extension.name:
        return f"{extension.name} ({alias})"
    return extension.name


def _why_hidden_from_model(launch: Launch, extension: Extension) -> str | None:
    """Why the model is not told of this skill or command, as a phrase; None if it is told."""
    typed_only = extension.text.string_field("disable-model-invocation")
    if typed_only.lower() in ("true", "yes", "on", "1"):
        return "only when you type it"
    override = value_at(launch.settings, "skillOverrides", extension.name)
    if override not in (None, "on") and not extension.plugin:
        return "in skillOverrides"
    return None
