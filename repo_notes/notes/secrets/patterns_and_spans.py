"""What the scans for each kind of secret share.

Patterns in this package are kept as strings, and go through `pattern` where they are used.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple


class SecretSpan(NamedTuple):
    """A secret at `text[start:end]` of the text searched. Two spans may overlap."""

    start: int
    end: int
    kind: str  # words for a message, such as "a GitHub token"


@lru_cache(maxsize=1000)
def pattern(source: str) -> re.Pattern[str]:
    """The regular expression `source`, compiled with `re.ASCII` and cached.

    Patterns are compiled on first use and not on import, since most texts need few of them.
    """
    return re.compile(source, re.ASCII)
