"""Finding the skills, commands and agents, which together are called extensions."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.context.context_file import AGENT, COMMAND, SKILL
from repo_notes.context.file_text import FileText, read_file
from repo_notes.context.launch import Launch
from repo_notes.context.loose_json import as_paths
from repo_notes.context.plugins import EnabledPlugin, enabled_plugins
from repo_notes.context.scanning import markdown_files
from repo_notes.importing.claude_code import read_json_object

# The folder that holds each kind. A plugin's manifest uses the same words as keys.
FOLDER_NAMES = {SKILL: "skills", COMMAND: "commands", AGENT: "agents"}
_SKILL_FILE = "SKILL.md"


class Extension(NamedTuple):
    """A skill, a command or an agent."""

    path: Path
    kind: str  # SKILL, COMMAND or AGENT
    name: str  # what Claude Code calls it; empty when it has no name
    text: FileText
    plugin: str  # the name of the plugin that it comes with; empty when there is none


def user_and_project_extensions(launch: Launch, kind: str) -> list[Extension]:
    """The skills, commands or agents in the user's and the project's `.claude` folders.

    `kind` is SKILL, COMMAND or AGENT. They come in order of precedence: of two with one name, the
    first wins.
    """
    user_folder = launch.user_dir / FOLDER_NAMES[kind]
    project_folders = _project_folders(launch, FOLDER_NAMES[kind])
    if kind == AGENT:
        folders = [*project_folders, user_folder]
    else:
        folders = [user_folder, *project_folders]

    found: list[Extension] = []
    for folder in dict.fromkeys(folders):
        found += extensions_in(folder, kind)
    return found


def _project_folders(launch: Launch, name: str) -> list[Path]:
    """Each `.claude/<name>` from where Claude Code starts up to the repo's top, nearest first.

    `name` is "skills", "commands" or "agents". The folders may not exist, and the search stops
    short of the home folder.
    """
    checkout = launch.checkout
    home = Path.home().resolve()
    folders = []
    for ancestor in reversed(launch.ancestors):
        if ancestor == home:
            break
        folder = ancestor / ".claude" / name
        folders.append(folder)
        if checkout.is_git and ancestor == checkout.top:
            if not os.path.isdir(folder):  # a worktree then uses that of its main checkout
                folders.append(checkout.home / ".claude" / name)
            break
    return folders


def plugin_extensions(launch: Launch, kind: str) -> Iterator[Extension]:
    """Yield the enabled plugins' skills, commands or agents, each named `plugin:name`.

    `kind` is SKILL, COMMAND or AGENT.
    """
    for plugin in enabled_plugins(launch):
        for place in _places_in_plugin(plugin, kind):
            for extension in extensions_in(place, kind, plugin.name):
                yield extension._replace(name=f"{plugin.name}:{extension.name}")


def _places_in_plugin(plugin: EnabledPlugin, kind: str) -> list[Path]:
    """The folders and files where a plugin keeps one `kind`: SKILL, COMMAND or AGENT.

    Those that its manifest declares are added to `skills/`, but replace `commands/` or `agents/`.
    """
    usual = FOLDER_NAMES[kind]
    manifest = read_json_object(plugin.folder / ".claude-plugin/plugin.json")
    declared = as_paths(manifest.get(usual))
    if kind == SKILL:
        places = [usual, *declared]
    else:
        places = declared or [usual]
    paths = [os.path.normpath(plugin.folder / place) for place in places]
    return [Path(path) for path in dict.fromkeys(paths)]


def extensions_in(place: Path, kind: str, plugin: str = "") -> Iterator[Extension]:
    """Yield the skills, commands or agents in the folder `place`.

    `kind` is SKILL, COMMAND or AGENT. `plugin` names the plugin that they come with, if any. In a
    plugin, `place` may also be one skill's folder, or one command's or agent's file.
    """
    own_file = place / _SKILL_FILE if kind == SKILL else place
    if plugin and os.path.isfile(own_file):
        folder = place.parent
        paths = [own_file]
    else:
        folder = place
        paths = _candidate_files(place, kind)

    for path in paths:
        text = read_file(path)
        if text is None:
            continue
        name = _name_from_path(path, folder)
        if kind == AGENT:
            # An agent is named in its front matter. Only a plugin's may go by its path instead.
            fallback = name if plugin else ""
            name = text.string_field("name") or fallback
        yield Extension(path, kind, name, text, plugin)


def _candidate_files(folder: Path, kind: str) -> list[Path]:
    """The paths in `folder` that may define a skill, command or agent. Some may not exist.

    For the `kind` SKILL that is each `<name>/SKILL.md`, and otherwise every `.md` at any depth.
    """
    if kind != SKILL:
        return markdown_files(folder)
    if not os.path.isdir(folder):
        return []
    return [folder / name / _SKILL_FILE for name in sorted(os.listdir(folder))]


def _name_from_path(path: Path, folder: Path) -> str:
    """`ship` for `<folder>/ship/SKILL.md`, and `git:push` for `<folder>/git/push.md`."""
    named = path.parent if path.name == _SKILL_FILE else path.with_suffix("")
    return ":".join(named.relative_to(folder).parts)
