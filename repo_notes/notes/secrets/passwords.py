"""Passwords and keys that have no shape of their own, known by the name or URL that holds them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

MASK = "(masked)"  # plain text in YAML, Markdown and HTML alike

_PASSWORD_NAMES = ("password", "passwd", "passphrase", "pass", "pwd")
_KEY_NAMES = ("secret", "token", "key", "credential", "auth")
_SUFFIX = r"(?:[_-](?:base|prod|production|live|staging|dev|value|old|new)|_?\d)?"
_VALUE = (
    r"""(?:\\?"(?P<double>[^"\n]{1,300}?)\\?"|'(?P<single>[^'\n]{1,300})'"""
    r"""|[`"']?(?P<bare>[^\s`"']{1,300}))"""
)
# What follows the name: `= x`, `": "x"`, `:** x`, `: str = "x"`, `>x<`, ` | x`, ` is x`, ` x`.
_ASSIGNED = (
    rf"""{_SUFFIX}(?:\\?["'`*\]]){{0,3}}(?:[ \t]{{0,40}}(?::[ ]?[\w&]{{3,10}}[ ](?==))?"""
    r"(?P<sign>:=|=>|[=:|>]|：)(?:\*\*(?= ))?[ \t]{0,40}| (?:is:? |was )?)" + _VALUE
)
_KEY_OWNER = (
    r"(?:api|access|secret|private|account|auth|app|application|client|signing|encryption|master"
    r"|license|service|subscription|admin|role|deploy|hmac|aes|jwt|session)[_. -]?$"
)
# The kind, a literal that every match holds in lower case, and a pattern whose group is the value.
_CARRIERS = (
    ("a password in a URL", "://", r"://[^\s:/@]{0,100}:([^\s/]{1,200})@[\w\[$<{]"),
    ("a password", "curl ", r"""(?: -u ?| --user[ =])["']?[^\s:]{1,100}:([^\s"'`]{1,200})"""),
    ("a password", "mysql", r"""mysql\w{0,5} (?:\S{1,60} ){0,8}-p["']?([^\s"'`]{4,200})"""),
    ("a password", "sshpass", r"""sshpass -p ?["']?([^\s"'`]{4,200})"""),
    ("a password", "identified by", r"(?i)identified by '([^'\n]{1,200})'"),
    ("a token in a URL", "://", r"://([\w-]{20,200})(?::|:x-oauth-basic)?@\w"),
    ("a bearer token", "bearer ", r"(?i)bearer +([\w.~+/=-]{16,})"),
    ("a login header", "authorization", r"(?i)authorization\W{1,5}[a-z]{3,6} ([\w+/=-]{12,})"),
)
_STAND_IN = (
    r"(?i:example|placeholder|redacted|change[_-]?(?:me|this|it)|replace[_-]?me|x{6}|0{12})"
    r"|(?<![A-Za-z0-9])(?:your|YOUR|dummy|DUMMY|fake|FAKE|sample|SAMPLE)(?![a-z0-9]{20})"
    # Stripe's sample key and jwt.io's sample signatures
    r"|4eC39HqLyjWD|SflKxwRJSMeKKF2Q|KMUFsIDTnFmyG3nM"
)
_NOT_A_VALUE = (
    r"^(?:\$[A-Za-z_]+\d?$|\$[A-Z_][A-Z_\d]*\b|\$\d\w?\$|\$argon|\$env:|%\w+%$|%[s(]|[<\[({~/\\]"
    r"|[:@!&*#][a-z_]+$|\.\.?/|(?:sha\d+|md5|pbkdf2\w*)[:$-]|\w+://|arn:|\d{4}-\d\d-\d\d)"
    r"|\$[{(]|\{\{|[#%]\{|\{\w*\}|<[\w -]+>|\*\*\*|\.\.\.|xxxx|XXXX|^(?i:x+)$|[^\x20-\x7e]{2}|…"
)
_COMMON_WORD = (
    r"(?i)(?:my|the|a|an|some|super|top|very|not|new|old|wrong|bad|invalid|valid|strong|secure|db"
    r"|pass(?:w[o0]rd|wd|phrase)?|p@ssw[o0]rd|pwd?|secret|token|key|api|auth|access|user(?:name)?"
    r"|admin|root|guest|postgres(?:ql)?|mysql|redis|mongo|rabbitmq|minio|test(?:ing)?|dev|local"
    r"|demo|app|default|foo|bar|baz|abc|here|value|string|none|null|true|false|required|optional"
    r"|hidden|masked|empty|unset|todo|x|oauth|basic|1(?:2(?:3(?:4(?:5(?:67?8?9?)?)?)?)?)?|[\W_])"
)
_CODE = r"[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?=[(\[<])"
_FILE = r"[\w@.\[\]()+$ /-]+\.[a-z][a-z0-9]{0,9}(?::\d+)?"
_TERM = r"(?i)(?:argon2|sha-?\d|pbkdf2|base64|aes-?\d|utf-?8|oauth2|[a-z]*char\(|1password)[\w)-]*"


@lru_cache(maxsize=1000)
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since most texts need few of the patterns."""
    return re.compile(source, re.ASCII)


def is_token(text: str) -> bool:
    """Whether text in a credential's shape is one, rather than a stand-in or a run of words."""
    words = pattern(r"(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})\d{0,2}(?:[_.-]|$)|\d{1,4}(?:[_.-]|$))+")
    return not pattern(_STAND_IN).search(text) and not (len(text) < 200 and words.fullmatch(text))


def assigned_secrets(text: str) -> Iterator[tuple[int, int, str]]:
    lower = text.encode("ascii", "replace").lower().decode()  # keeps every offset
    for kind, hint, shape in _CARRIERS:
        if hint in lower and ("@" in text or hint != "://"):
            is_secret = _is_password if "password" in kind else _is_key
            matches = pattern(shape).finditer(text)
            yield from ((*match.span(1), kind) for match in matches if is_secret(match[1]))
    for name in (*_PASSWORD_NAMES, *_KEY_NAMES):
        start = lower.find(name)
        while start >= 0:
            end = start + len(name)
            match = None if lower[end : end + 1].isalpha() else pattern(_ASSIGNED).match(text, end)
            found = match and _assigned_secret(name, text[max(start - 20, 0) : end], match)
            if found:
                yield found
                end = found[1]
            elif match and len(match["bare"] or "") > 60:
                end += len(_first_value(match[0]))  # or `key=key=...` is judged over and over
            start = lower.find(name, end)


def _assigned_secret(name: str, before: str, match: re.Match[str]) -> tuple[int, int, str] | None:
    """`before` ends with the name, and `match` is what follows it."""
    group = match.lastgroup or "bare"
    value, start, sign = match[group], match.start(group), match["sign"]
    if len(value) < 6:
        return None
    if group == "bare":
        value = _first_value(value).rstrip(".,;:)]}|*\\")
    owner = before[: -len(name)]
    if name == "pass" and not owner.endswith(("_", ".")) and not before.endswith("PASS"):
        return None
    is_literal = sign in ("=", ":", ":=", "=>") and group != "bare"
    is_tight = sign == "=" and match.start("sign") == start - 1
    is_setting = is_tight and not before[-len(name) :].islower()  # unlike a keyword argument
    if name in _PASSWORD_NAMES:
        spelled_out = is_literal or is_setting or _is_strong(value, is_prose=sign in (None, "|"))
        kind, found = "a password", spelled_out and len(value) >= 6 and _is_password(value)
    else:
        typed = name == "secret" or owner.lower().endswith(("secret_", "secret-"))
        chosen = typed and (is_literal or is_setting) and _is_strong(value) and _is_password(value)
        kind, found = "a secret key", chosen or (_names_a_key(name, owner) and _is_key(value))
    if not found:
        return None
    rest = pattern(r"""[^\s`"']*""").match(match.string, start + len(value))
    return start, rest.end() if rest and len(value) > 290 else start + len(value), kind


def _first_value(text: str) -> str:
    """`text` up to the next setting of a query or connection string, or a closing tag."""
    return pattern(r"[&;,?](?=[\w-]+[=:])|</|\\n").split(text, maxsplit=1)[0]


def _names_a_key(name: str, owner: str) -> bool:
    """A cache key or a page token is as random as a credential, and opens nothing."""
    if name == "key":
        is_variable = owner.endswith("_") and owner[-3:].isupper()
        harmless = pattern(r"(?i)(?:cache|public|publishable|idempotency|gpg|site|sort)_$")
        return bool(pattern(_KEY_OWNER).search(owner.lower())) or (
            is_variable and not harmless.search(owner)
        )
    return not pattern(r"(?i)(?:page|next|continuation|sync|idempotency)[_ -]?$").search(owner)


def _is_strong(value: str, is_prose: bool = False) -> bool:
    """Whether an unquoted value reads as a password, and not as a word or a name in code."""
    if pattern(_TERM).fullmatch(value) or pattern(r"[\d,+-]+[a-z-]*|v?[\d.]+").fullmatch(value):
        return not is_prose and value.isdigit()
    if pattern(r"[A-Za-z][!#$%&*@^]+[A-Za-z]|[A-Za-z]\d|\d[A-Za-z]").search(value):
        return not ("_" in value and _is_name(value))
    if is_prose:
        return len(value) >= 16 and not _is_name(value)
    phrase = pattern(r"[a-z]{18,}|[A-Za-z]+(?:-[A-Za-z]+){3,}|[A-Za-z!#@_-]+\d\d+[!#@?]*")
    return bool(phrase.fullmatch(value)) or (len(value) >= 12 and not _is_name(value))


def _is_password(value: str) -> bool:
    return not (
        (len(value) < 6 and value.isalpha())
        or _is_reference(value)
        or not pattern(_COMMON_WORD).sub("", value)
        or pattern(r"[A-Za-z]+(?:_[A-Za-z]+){2,}|[A-Z]+_[A-Z0-9_]+|(?i:test|mock)[_-].*").fullmatch(
            value
        )
        or pattern(r"(?i)(?:.*[ _])?(?:password|secret)(?:[ _][ a-z_]*)?\W?").fullmatch(value)
        or (" " in value and value[0].isupper() and _is_name(value))
    )


def _is_key(value: str) -> bool:
    return (
        len(value) >= 12
        and bool(pattern(r"[\w+/=.~!@#$%^&*:-]+").fullmatch(value))
        and not pattern(r"[\d.:_-]+|pk_.*|(?i:test|mock)[_-].*").fullmatch(value)
        and not _is_name(value)
        and not _is_reference(value)
    )


def _is_reference(value: str) -> bool:
    """A stand-in, or the variable, call or file that the real value comes from."""
    if pattern(_STAND_IN).search(value) or pattern(_NOT_A_VALUE).search(value):
        return not (value[0] == "/" and len(value) >= 32 and not _is_name(value))  # base64
    call = pattern(_CODE).match(value)
    return bool(
        (call and _is_name(call[0]) and not pattern(r"[!#%^@]").search(value))
        or pattern(_FILE).fullmatch(value)
        or (
            pattern(r"[\w@.-]+(?:(?:/|\.|::|->)[A-Za-z_@.][\w-]*)+/?").match(value)
            and _is_name(value)
        )
    )


def _is_name(value: str) -> bool:
    """Whether `value` is made of words, as `oauth2AccessToken` is and random text is not."""
    runs = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(value)
    words = [run for run in runs if not run.isdigit()]
    letters = sum(map(len, words))
    return (
        letters >= 3 * len(words)
        and letters >= 0.7 * sum(map(len, runs))
        and len(runs) - len(words) <= 1 + len(pattern(r"[/._-]").findall(value))
        and not any(len(word) > 20 or pattern(r"(?i)[^aeiouy]{6}").search(word) for word in words)
    )
