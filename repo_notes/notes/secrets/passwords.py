"""Passwords and keys that have no format of their own, known by the name or URL that holds them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repo_notes.notes.secrets.patterns_and_spans import SecretSpan, pattern
from repo_notes.notes.secrets.values import (
    MIN_PASSWORD_LENGTH,
    has_password_shape,
    is_key,
    is_password,
)

# Logins in URLs, commands and headers. Each row is the kind, a literal that every match holds in
# lower case, and a pattern whose group is the secret.
_LOGINS = (
    ("a password in a URL", "://", r"://[^\s:/@]{0,100}:([^\s/]{1,200})@[\w\[$<{]"),
    ("a password", "curl ", r"""(?: -u ?| --user[ =])["']?[^\s:]{1,100}:([^\s"'`]{1,200})"""),
    ("a password", "mysql", r"""mysql\w{0,5} (?:\S{1,60} ){0,8}-p["']?([^\s"'`]{4,200})"""),
    ("a password", "sshpass", r"""sshpass -p ?["']?([^\s"'`]{4,200})"""),
    ("a password", "identified by", r"(?i)identified by '([^'\n]{1,200})'"),
    ("a token in a URL", "://", r"://([\w-]{20,200})(?::|:x-oauth-basic)?@\w"),
    ("a bearer token", "bearer ", r"(?i)bearer +([\w.~+/=-]{16,})"),
    ("a login header", "authorization", r"(?i)authorization\W{1,5}[a-z]{3,6} ([\w+/=-]{12,})"),
)

_PASSWORD_NAMES = ("password", "passwd", "passphrase", "pass", "pwd")
_KEY_NAMES = ("secret", "token", "key", "credential", "auth")

# What follows such a name: `= x`, `": "x"`, `:** x`, `: str = "x"`, `>x<`, ` | x`, ` is x`, ` x`.
_AFTER_NAME = (
    r"(?:[_-](?:base|prod|production|live|staging|dev|value|old|new)|_?\d)?"  # the name's suffix
    r"""(?:\\?["'`*\]]){0,3}"""  # quotes or markup that close the name
    r"(?:[ \t]{0,40}"
    r"(?::[ ]?[\w&]{3,10}[ ](?==))?"  # a type annotation
    r"(?P<sign>:=|=>|[=:|>]|：)(?:\*\*(?= ))?[ \t]{0,40}"
    r"| (?:is:? |was )?)"  # or no sign, as in a sentence
    r"""(?:\\?"(?P<double>[^"\n]{1,300}?)\\?"|'(?P<single>[^'\n]{1,300})'"""  # the value
    r"""|[`"']?(?P<bare>[^\s`"']{1,300}))"""
)
# A longer value may have been cut off by that limit of 300, so it goes on to the end of its word.
_SURELY_WHOLE_LENGTH = 290
_REST_OF_WORD = r"""[^\s`"']*"""
# The next setting of a query or connection string, a closing tag, or an escaped line break.
_END_OF_BARE_VALUE = r"[&;,?](?=[\w-]+[=:])|</|\\n"
_CLOSING_PUNCTUATION = ".,;:)]}|*\\"
_RESCANNED_LENGTH = 60  # a harmless value up to this long is searched for further names

# What stands before the name, and says what the key or token is for.
_PREFIX_LENGTH = 20
_SECRET_KEY_PREFIX = (
    r"(?:api|access|secret|private|account|auth|app|application|client|signing|encryption|master"
    r"|license|service|subscription|admin|role|deploy|hmac|aes|jwt|session)[_. -]?$"
)
_HARMLESS_KEY_PREFIX = r"(?i)(?:cache|public|publishable|idempotency|gpg|site|sort)_$"
_HARMLESS_TOKEN_PREFIX = r"(?i)(?:page|next|continuation|sync|idempotency)[_ -]?$"


class _NamedValue(NamedTuple):
    """A value after a name that suggests a secret, as in `DB_PASSWORD=x` or `the token is x`."""

    prefix: str  # the text just before the name, such as `DB_`
    name: str  # as it was typed, such as `PASSWORD`
    sign: str | None  # such as `=` or `:`; None in a sentence
    value: str
    start: int  # of the value in the text
    is_literal: bool  # the syntax shows that the value is data, and not a variable or a word


def find_passwords(text: str) -> Iterator[SecretSpan]:
    """Where `text` has a password or key that only the words around it give away.

    It stands in a URL, command or header, as in `curl -u me:x`, or after a name such as `password`
    or `api_key`. The spans are in no order and may overlap.
    """
    lower = text.encode("ascii", "replace").lower().decode()  # `str.lower` may shift offsets
    yield from _logins(text, lower)
    for name in (*_PASSWORD_NAMES, *_KEY_NAMES):
        if name in lower:
            yield from _secrets_after(name, text, lower)


def _logins(text: str, lower: str) -> Iterator[SecretSpan]:
    """Where `text` has a password or token in a URL, a command such as `curl -u`, or a header.

    `lower` is `text` in lower case.
    """
    for kind, hint, shape in _LOGINS:
        if hint not in lower:
            continue
        if hint == "://" and "@" not in text:
            continue  # URLs are common, and those with a login are not
        is_secret = is_password if "password" in kind else is_key
        for match in pattern(shape).finditer(text):
            if is_secret(match[1]):
                yield SecretSpan(match.start(1), match.end(1), kind)


def _secrets_after(name: str, text: str, lower: str) -> Iterator[SecretSpan]:
    """Where `text` has a secret as the value after `name`, a lower-case word such as `token`.

    `lower` is `text` in lower case with the same offsets, so the name is found in any letter case.
    """
    resume_at = 0
    while (name_start := lower.find(name, resume_at)) >= 0:
        name_end = name_start + len(name)
        resume_at = name_end
        if lower[name_end : name_end + 1].isalpha():
            continue  # a longer word, such as `keyboard`
        match = pattern(_AFTER_NAME).match(text, name_end)
        if not match:
            continue

        named = _read_named_value(text, name_start, match)
        kind = _kind_of_secret(named) if named else None
        if named and kind:
            resume_at = _end_of_value(text, named)
            yield SecretSpan(named.start, resume_at, kind)
        elif len(match["bare"] or "") > _RESCANNED_LENGTH:
            resume_at += len(_first_value(match[0]))  # or `key=key=...` is judged over and over


def _read_named_value(text: str, name_start: int, match: re.Match[str]) -> _NamedValue | None:
    """Take apart a setting such as `DB_PASSWORD=x`; None if its value is too short for a secret.

    `name_start` is the offset in `text` of the word that suggests a secret, here `PASSWORD`.
    `match` is the match of `_AFTER_NAME` right after that word, here `=x`.
    """
    quoting = match.lastgroup or "bare"
    value = match[quoting]
    if len(value) < MIN_PASSWORD_LENGTH:
        return None
    start = match.start(quoting)
    prefix = text[max(name_start - _PREFIX_LENGTH, 0) : name_start]
    name = text[name_start : match.start()]
    sign = match["sign"]

    if quoting == "bare":
        value = _first_value(value).rstrip(_CLOSING_PUNCTUATION)
        # `PASSWORD=x` is a setting, but `password=x` may be a keyword argument.
        is_literal = sign == "=" and match.end("sign") == start and not name.islower()
    else:
        is_literal = sign in ("=", ":", ":=", "=>")
    return _NamedValue(prefix, name, sign, value, start, is_literal)


def _first_value(text: str) -> str:
    """`text` up to where an unquoted value ends: `abc&user=me` and `abc</key>` both give `abc`.

    It ends at the next setting of a query or connection string, a closing tag or an escaped line
    break. With none of those, all of `text` is returned.
    """
    return pattern(_END_OF_BARE_VALUE).split(text, maxsplit=1)[0]


def _end_of_value(text: str, named: _NamedValue) -> int:
    """The offset in `text` just after the value, including any rest that was too long to match."""
    end = named.start + len(named.value)
    if len(named.value) <= _SURELY_WHOLE_LENGTH:
        return end
    rest = pattern(_REST_OF_WORD).match(text, end)
    return rest.end() if rest else end


def _kind_of_secret(named: _NamedValue) -> str | None:
    """What a setting such as `DB_PASSWORD=x` holds: "a password", "a secret key", or None.

    None means that the value is harmless.
    """
    if named.name.lower() in _PASSWORD_NAMES:
        return "a password" if _holds_password(named) else None
    if _holds_chosen_secret(named) or (_names_a_credential(named) and is_key(named.value)):
        return "a secret key"
    return None


def _holds_password(named: _NamedValue) -> bool:
    """Whether the value after a name such as `password` or `pwd` looks like a real password."""
    # `pass` is an everyday word, so it counts only as in `smtp_pass`, `db.pass` or `PASS`.
    if named.name.lower() == "pass" and named.name != "PASS":
        is_part_of_name = named.prefix.endswith(("_", "."))
        if not is_part_of_name:
            return False
    if len(named.value) < MIN_PASSWORD_LENGTH:
        return False
    is_prose = named.sign in (None, "|")  # a sentence or a table
    if named.is_literal or has_password_shape(named.value, is_prose):
        return is_password(named.value)
    return False


def _holds_chosen_secret(named: _NamedValue) -> bool:
    """Whether a setting such as `JWT_SECRET` or `SECRET_KEY` holds what looks like a password.

    People often make those values up, so they need not be as long or as random as a key.
    """
    prefix = named.prefix.lower()
    says_secret = named.name.lower() == "secret" or prefix.endswith(("secret_", "secret-"))
    if not says_secret or not named.is_literal:
        return False
    return has_password_shape(named.value) and is_password(named.value)


def _names_a_credential(named: _NamedValue) -> bool:
    """Whether a setting's name, such as `API_KEY`, is that of a key or token that gives access.

    The value is not looked at. A cache key or a page token is as random as a credential, and gives
    access to nothing.
    """
    prefix = named.prefix
    if named.name.lower() != "key":
        return not pattern(_HARMLESS_TOKEN_PREFIX).search(prefix)
    if pattern(_SECRET_KEY_PREFIX).search(prefix.lower()):
        return True
    is_upper_case_variable = prefix.endswith("_") and prefix[-3:].isupper()  # as in `STRIPE_KEY`
    return is_upper_case_variable and not pattern(_HARMLESS_KEY_PREFIX).search(prefix)
