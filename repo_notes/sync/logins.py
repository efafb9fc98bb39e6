"""Keeping the login in a URL such as `https://me:password@host/` out of files and messages."""

from __future__ import annotations

import re

from repo_notes.notes.secrets.finding import find_secrets

_LOGIN = re.compile(r"(?<=://)(\S*)@")
_SHORT_PIECE_CHARS = 3


def without_login(text: str) -> str:
    """`text` with the user name and the password taken out of each URL in it."""
    return _LOGIN.sub("", text)


def without_password(url: str) -> str:
    """`url` without its password, and without its user name too if that is itself a token."""

    def user_only(login: re.Match[str]) -> str:
        user = login[1].partition(":")[0]
        if not user or find_secrets(f"https://{user}@host"):
            return ""
        return f"{user}@"

    return _LOGIN.sub(user_only, url)


def mask_password(text: str, url: str) -> str:
    """`text` with `***` wherever it repeats the password in `url`.

    Each part of the password between `/` or `@` signs is masked by itself, since git may cut it
    there. A very short part is masked only as a whole word, because many words would hold it.
    """
    login = _LOGIN.search(url)
    if not login:
        return text
    password = login[1].partition(":")[2]
    pieces = re.findall("[^/@]+", password)
    for piece in sorted(pieces, key=len, reverse=True):  # a long piece may hold a shorter one
        pattern = re.escape(piece)
        if len(piece) <= _SHORT_PIECE_CHARS:
            pattern = rf"(?<!\w){pattern}(?!\w)"
        text = re.sub(pattern, "***", text)
    return text
