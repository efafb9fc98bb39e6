"""Where the skills, commands and agents are, and which of two with one name wins."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repo_notes.context.launch import Launch, dig, markdown_files, strings
from repo_notes.context.text import Text, read_file
from repo_notes.importing.sources import json_object

SKILLS, COMMANDS, AGENTS = "skills", "commands", "agents"


class Extension(NamedTuple):
    path: Path
    group: str
    name: str
    text: Text
    plugin: str = ""


def active_extensions(launch: Launch, group: str) -> list[Extension]:
    """Those that a session knows from its start; of two with one name, the first wins."""
    user, project = [launch.user_dir / group], _project_folders(launch, group)
    folders = dict.fromkeys(project + user if group == AGENTS else user + project)
    return [found for folder in folders for found in extensions_in(folder, group)]


def _project_folders(launch: Launch, group: str) -> list[Path]:
    """From the starting folder up to the top of the repo, and never as far as the home folder."""
    checkout, home = launch.checkout, Path.home().resolve()
    folders = []
    for folder in reversed(launch.ancestors):
        if folder == home:
            break
        folders.append(folder / ".claude" / group)
        if checkout.is_git and folder == checkout.top:
            if not os.path.isdir(folders[-1]):  # a worktree borrows from its main checkout
                folders.append(checkout.home / ".claude" / group)
            break
    return folders


def plugin_extensions(launch: Launch, group: str) -> Iterator[Extension]:
    for plugin, folder in _plugins(launch):
        declared = strings(json_object(folder / ".claude-plugin/plugin.json").get(group))
        places = [group, *declared] if group == SKILLS else declared or [group]
        for place in dict.fromkeys(os.path.normpath(folder / place) for place in places):
            for found in extensions_in(Path(place), group, plugin):
                yield found._replace(name=f"{plugin}:{found.name}")


def _plugins(launch: Launch) -> Iterator[tuple[str, Path]]:
    installed = json_object(launch.user_dir / "plugins/installed_plugins.json")
    markets = json_object(launch.user_dir / "plugins/known_marketplaces.json")
    enabled = launch.settings.get("enabledPlugins")
    for key, is_on in enabled.items() if isinstance(enabled, dict) else ():
        name, _, market = key.partition("@")
        copies = dig(installed, "plugins", key)
        if not (is_on and isinstance(copies, list) and copies):
            continue
        copy = next((c for c in copies if dig(c, "projectPath") == str(launch.folder)), copies[0])
        source = [
            *strings(dig(markets, market, "source", "path")),
            *strings(dig(copy, "entryDeclarations", "relativeSource")),
        ]
        # A marketplace that is a folder is read in place, not from the installed copy.
        in_place = dig(markets, market, "source", "source") == "directory" and len(source) == 2
        if parts := source if in_place else strings(dig(copy, "installPath")):
            yield name, Path(*parts)


def extensions_in(place: Path, group: str, plugin: str = "") -> Iterator[Extension]:
    if plugin and os.path.isfile(own := place / "SKILL.md" if group == SKILLS else place):
        paths, place = [own], own.parent.parent if group == SKILLS else own.parent
    elif group == SKILLS:
        names = sorted(os.listdir(place)) if os.path.isdir(place) else []
        paths = [place / name / "SKILL.md" for name in names]
    else:
        paths = markdown_files(place)
    for path in paths:
        if text := read_file(path):
            named = path.parent if path.name == "SKILL.md" else path.with_suffix("")
            name = ":".join(named.relative_to(place).parts)
            if group == AGENTS:
                name = text.string("name") or (name if plugin else "")
            yield Extension(path, group, name, text, plugin)
