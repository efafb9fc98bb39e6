"""Splitting what follows `/repo-notes`. It is text, and no shell ever sees it."""

from __future__ import annotations

import re


def split_command(text: str) -> tuple[str, str]:
    """Split what follows `/repo-notes` into its first word and the rest, as typed.

    "load token refresh" gives `("load", "token refresh")`, and no words give `("status", "")`.
    """
    command, *rest = text.split(maxsplit=1) or ["status"]
    return command, "".join(rest)


def split_words(text: str) -> list[str]:
    """Split at spaces, except inside quotes around a whole word or an option's value.

    Any other quote, as in "don't", is an ordinary letter.
    """
    quoted_word = r"""(?P<option>--[\w-]+=)?(?P<quote>["'])(?P<inside>.*?)(?P=quote)(?!\S)"""
    words = []
    for match in re.finditer(rf"{quoted_word}|\S+", text, re.DOTALL):
        if match["quote"]:
            words.append((match["option"] or "") + match["inside"])
        else:
            words.append(match.group())
    return words
