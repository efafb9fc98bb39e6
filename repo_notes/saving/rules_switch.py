"""Turning the rules block on or off, which is a save and a change to the config."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from repo_notes.saving.commit import saving
from repo_notes.saving.outcome import SaveResult
from repo_notes.store.config import changing_config
from repo_notes.store.locate import Repo


class Switched(NamedTuple):
    """The result of turning the rules block on or off. `target` is None once it is off."""

    target: Path | None  # the file that now holds the block
    save: SaveResult  # of the rules that were adopted from the block, and of any hand edits


def switch_rules_block(repo: Repo, mode: str | None) -> Switched:
    """Write, move or remove the rules block now, and record the choice in the config.

    `mode` is SHARED for CLAUDE.md, LOCAL for CLAUDE.local.md, or None for no block.
    """
    with saving(repo) as save:
        save.rules.switch(mode)
        result = save.commit("Adopt the rules found in CLAUDE.md")
    with changing_config() as config:
        config.set_for_checkout("rules", repo.checkout.home, mode)
    return Switched(save.rules.target(), result)
