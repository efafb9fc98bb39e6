"""Which Claude Code plugins are switched on, and where their files are."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from repo_notes.context.launch import Launch
from repo_notes.context.loose_json import as_paths, value_at
from repo_notes.importing.claude_code import read_json_object


class EnabledPlugin(NamedTuple):
    name: str
    folder: Path


def enabled_plugins(launch: Launch) -> Iterator[EnabledPlugin]:
    """The plugins that are both installed and switched on in the settings."""
    enabled = launch.settings.get("enabledPlugins")
    if not isinstance(enabled, dict):
        return
    installed = read_json_object(launch.user_dir / "plugins/installed_plugins.json")
    marketplaces = read_json_object(launch.user_dir / "plugins/known_marketplaces.json")
    for key, is_on in enabled.items():
        installs = value_at(installed, "plugins", key)
        is_installed = isinstance(installs, list) and len(installs) > 0
        if not is_on or not is_installed:
            continue
        name, _, marketplace = key.partition("@")
        install = _install_for(launch.folder, installs)
        source = value_at(marketplaces, marketplace, "source")
        if folder := _plugin_folder(install, source):
            yield EnabledPlugin(name, folder)


def _install_for(project: Path, installs: list[Any]) -> Any:
    """The entry of `installs` that was made for the folder `project`, or else the first one.

    `installs` is one plugin's list in `installed_plugins.json`, and must not be empty.
    """
    for install in installs:
        if value_at(install, "projectPath") == str(project):
            return install
    return installs[0]


def _plugin_folder(install: Any, marketplace_source: Any) -> Path | None:
    """The folder that Claude Code reads a plugin from, or None if its records name none.

    `install` is the plugin's entry in `installed_plugins.json`, and `marketplace_source` its
    marketplace's `source` in `known_marketplaces.json`. Either may be JSON of any shape.
    """
    # A marketplace that is a folder is read in place, not from the installed copy.
    if value_at(marketplace_source, "source") == "directory":
        marketplace_path = as_paths(value_at(marketplace_source, "path"))
        path_within = as_paths(value_at(install, "entryDeclarations", "relativeSource"))
        parts = marketplace_path + path_within
        if len(parts) == 2:  # both are recorded
            return Path(*parts)
    parts = as_paths(value_at(install, "installPath"))
    return Path(*parts) if parts else None
