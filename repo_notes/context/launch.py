"""A Claude Code session about to start: its folder, its settings and the folders around it."""

from __future__ import annotations

import os
from pathlib import Path

from repo_notes.checkout.repo import Checkout
from repo_notes.context.loose_json import value_at
from repo_notes.context.scanning import folders_with_claude_files
from repo_notes.importing.claude_code import claude_settings, read_json_object
from repo_notes.store.own_files import claude_dir


class Launch:
    """Where Claude Code starts, and how it is set up there."""

    def __init__(self, checkout: Checkout, folder: Path) -> None:
        self.checkout = checkout
        self.folder = folder  # the starting folder
        self.user_dir = claude_dir().absolute()  # usually ~/.claude
        self.settings = claude_settings(checkout, folder)

        # What Claude Code records for itself, such as approvals and how often each skill is used.
        state_dir = self.user_dir if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        self.state = read_json_object(state_dir / ".claude.json")

        # From the root of the file system down to the starting folder itself.
        self.ancestors = [*reversed(folder.parents), folder]

        # The checkout's other folders that hold something for Claude Code.
        others = sorted(folders_with_claude_files(checkout.top) - set(self.ancestors))
        self.below = [path for path in others if path.is_relative_to(folder)]
        self.beside = [path for path in others if not path.is_relative_to(folder)]

    def environment_variable(self, name: str) -> str:
        """The value of an environment variable as Claude Code would see it; "" if it is not set.

        One that is set under `env` in Claude Code's settings wins over this process's own.
        """
        return str(value_at(self.settings, "env", name) or os.environ.get(name, ""))
