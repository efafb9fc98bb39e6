"""What follows `/repo-notes`. It is text, and no shell ever sees it."""

from __future__ import annotations

import re


def split_command(text: str) -> tuple[str, str]:
    """The first word, and the rest as typed."""
    command, *rest = text.split(maxsplit=1) or ["status"]
    return command, "".join(rest)


def split_words(text: str) -> list[str]:
    """Quotes around a whole word or an option's value group it; any other quote is a letter."""
    words = re.finditer(r"""(--[\w-]+=)?(["'])(.*?)\2(?!\S)|\S+""", text, re.DOTALL)
    return [(word[1] or "") + word[3] if word[2] else word[0] for word in words]


def split_budget(text: str) -> tuple[str, int | None]:
    """The topic of a load, and its `--budget`."""
    option = "--budget" in text and re.search(r"(?<!\S)--budget[= ]+([1-9]\d{0,8})(?!\S)", text)
    if not option:
        return text, None
    return f"{text[: option.start()]}{text[option.end() :]}".strip(), int(option[1])
