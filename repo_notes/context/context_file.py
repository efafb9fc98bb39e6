"""A file that Claude Code may load: when it does, and what that costs."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

# When a file loads.
START = "start"  # as the session starts, so that every request carries it
LAZY = "lazy"  # once something calls for it, such as a Read in its folder
NEVER = "never"  # not by itself

# The kinds of file, as `--json` names them.
INSTRUCTIONS = "instructions"  # a CLAUDE.md, CLAUDE.local.md or AGENTS.md
RULE = "rule"
IMPORT = "import"  # a file that another one names as `@path`
AUTO_MEMORY = "auto memory"
AGENT_MEMORY = "agent memory"
OTHER_MEMORY = "memory"  # a file in `.claude/memory/`, which Claude Code does not read
SKILL = "skill"
COMMAND = "command"
AGENT = "agent"

_BYTES_PER_TOKEN = 4


class ContextFile(NamedTuple):
    """One file of a Claude Code set-up, and whether it reaches the model."""

    path: Path
    kind: str
    when: str  # START, LAZY or NEVER
    lines: int  # in the whole file
    sent: str  # the part of the file that reaches the model, once it loads
    why: str = ""  # the remark beside it in the report, such as "on a Read in its folder"
    imported_by: Path | None = None
    advice: str = ""  # set where the file does not load as its author must have meant

    @property
    def loads(self) -> bool:
        """Whether Claude Code loads the file unasked, at the start of a session or later."""
        return self.when != NEVER

    @property
    def tokens(self) -> int:
        """A rough count of the tokens in the part of the file that reaches the model.

        It counts bytes, because a writing system with more bytes a letter also needs more tokens.
        """
        size = len(self.sent.encode(errors="replace"))
        return math.ceil(size / _BYTES_PER_TOKEN)

    def never_loaded(self, why: str, advice: str = "") -> ContextFile:
        """A copy that is marked as never loading, with `why` as the reason in the report.

        Give `advice` if the user should fix that; the report then lists it as a finding.
        """
        return self._replace(when=NEVER, why=why, advice=advice)
