"""Keeping the login in a URL such as `https://me:password@host/` out of files and messages."""

from __future__ import annotations

import re

from repo_notes.notes.secrets.finding import find_secrets

_LOGIN = re.compile(r"(?<=://)(\S*)@")
# Git may cut a password at a `/` or an `@`. A shorter piece would match ordinary words.
_PASSWORD_PIECE = r"[^/@]{4,}"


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
    there. A part of under four characters is not masked.
    """
    login = _LOGIN.search(url)
    if not login:
        return text
    password = login[1].partition(":")[2]
    for piece in re.findall(_PASSWORD_PIECE, password):
        text = text.replace(piece, "***")
    return text
