"""What the scans for each kind of secret share.

Patterns in this package are kept as strings, and go through `pattern` where they are used.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple


class SecretSpan(NamedTuple):
    """Where one scan found a secret. Another scan may find an overlapping one."""

    start: int
    end: int
    kind: str  # words for a message, such as "a GitHub token"


@lru_cache(maxsize=1000)
def pattern(source: str) -> re.Pattern[str]:
    """`source` compiled for ASCII. That waits for first use, since most texts need few patterns."""
    return re.compile(source, re.ASCII)
