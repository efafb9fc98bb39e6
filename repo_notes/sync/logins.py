"""Keeping the login in a URL such as `https://me:password@host/` out of files and messages."""

from __future__ import annotations

import re

from repo_notes.notes.secrets.finding import find_secrets

_LOGIN = re.compile(r"(?<=://)(.*)@", re.S)  # in a URL by itself, where it may hold spaces
_LOGIN_IN_TEXT = re.compile(r"(?<=://)\S*@")
_SHORT_PIECE_CHARS = 3


def without_login(url: str) -> str:
    """`url` without its user name and its password."""
    return _LOGIN.sub("", url)


def with_login_escaped(url: str) -> str:
    """`url` with each space and `=` in its login percent-encoded, so that git can use it.

    Git refuses a space there. `git -c` would cut the URL at the `=`, and print the first part.
    """
    return _LOGIN.sub(lambda login: login[0].replace(" ", "%20").replace("=", "%3D"), url)


def without_password(url: str) -> str:
    """`url` without its password, and without its user name too if that is itself a token."""

    def user_only(login: re.Match[str]) -> str:
        user = login[1].partition(":")[0]
        if not user or find_secrets(f"https://{user}@host"):
            return ""
        return f"{user}@"

    return _LOGIN.sub(user_only, url)


def mask_password(text: str, url: str) -> str:
    """`text` with no login in its URLs, and `***` wherever else it repeats the password in `url`.

    Git may cut the password at a `/` or an `@`, so each piece is masked by itself. A very short
    piece is masked only before one of those signs, because ordinary words would hold it.
    """
    text = _LOGIN_IN_TEXT.sub("", text)
    login = _LOGIN.search(url)
    if not login:
        return text
    password = login[1].partition(":")[2]
    pieces = re.findall("[^/@]+", password)
    for piece in sorted(pieces, key=len, reverse=True):  # a long piece may hold a shorter one
        pattern = re.escape(piece)
        if len(piece) <= _SHORT_PIECE_CHARS:
            pattern = rf"(?<!\w){pattern}(?=[/@])"
        text = re.sub(pattern, "***", text)
    return text
