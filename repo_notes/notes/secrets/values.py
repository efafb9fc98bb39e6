"""Telling a real password, key or token from a placeholder, a word or a piece of code."""

from __future__ import annotations

from repo_notes.notes.secrets.patterns_and_spans import pattern

MIN_PASSWORD_LENGTH = 6
_MIN_KEY_LENGTH = 12
_MIN_BASE64_LENGTH = 32
_WORDS_ARE_SHORTER_THAN = 200  # a longer token is not tried as a run of words
# From these lengths on, any value that is not made of words looks like a password.
_LONG_IN_CODE = 12
_LONG_IN_PROSE = 16

# Text that shows a value to be made up.
_PLACEHOLDER = (
    r"(?i:example|placeholder|redacted|change[_-]?(?:me|this|it)|replace[_-]?me|x{6}|0{12})"
    r"|(?<![A-Za-z0-9])(?:your|YOUR|dummy|DUMMY|fake|FAKE|sample|SAMPLE)(?![a-z0-9]{20})"
    r"|4eC39HqLyjWD"  # Stripe's sample key
    r"|SflKxwRJSMeKKF2Q|KMUFsIDTnFmyG3nM"  # jwt.io's sample signatures
)
# Syntax that shows a value to stand for something else.
_NOT_A_VALUE = (
    r"^(?:"  # at the start:
    r"\$[A-Za-z_]+\d?$|\$[A-Z_][A-Z_\d]*\b"  # a shell variable
    r"|\$\d\w?\$|\$argon"  # a password hash, such as `$2b$12$...`
    r"|\$env:|%\w+%$"  # a Windows variable
    r"|%[s(]"  # a format string
    r"|[<\[({~/\\]"  # a bracket, or the start of a path
    r"|[:@!&*#][a-z_]+$"  # a symbol, parameter, tag or YAML anchor
    r"|\.\.?/"  # a relative path
    r"|(?:sha\d+|md5|pbkdf2\w*)[:$-]"  # a digest
    r"|\w+://|arn:"  # a URL, or the name of an AWS resource
    r"|\d{4}-\d\d-\d\d"  # a date
    r")"  # anywhere:
    r"|\$[{(]|\{\{|[#%]\{|\{\w*\}|<[\w -]+>"  # a slot in a template
    r"|\*\*\*|\.\.\.|xxxx|XXXX|^(?i:x+)$"  # something left out
    r"|[^\x20-\x7e]{2}|…"  # words in another script, or an ellipsis
)
# A value made only of these, such as `my-secret-123`, is a default or an example.
_COMMON_WORD = (
    r"(?i)(?:my|the|a|an|some|super|top|very|not|new|old|wrong|bad|invalid|valid|strong|secure|db"
    r"|pass(?:w[o0]rd|wd|phrase)?|p@ssw[o0]rd|pwd?|secret|token|key|api|auth|access|user(?:name)?"
    r"|admin|root|guest|postgres(?:ql)?|mysql|redis|mongo|rabbitmq|minio|test(?:ing)?|dev|local"
    r"|demo|app|default|foo|bar|baz|abc|here|value|string|none|null|true|false|required|optional"
    r"|hidden|masked|empty|unset|todo|x|oauth|basic|1(?:2(?:3(?:4(?:5(?:67?8?9?)?)?)?)?)?|[\W_])"
)
_TEST_VALUE = r"(?i:test|mock)[_-].*"

# Code that says where the real value comes from.
_CALL_OR_INDEX = r"[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?=[(\[<])"  # `os.environ[`
_RARE_IN_CODE = r"[!#%^@]"
_FILE = r"[\w@.\[\]()+$ /-]+\.[a-z][a-z0-9]{0,9}(?::\d+)?"  # `config/db.yml:12`
_QUALIFIED_NAME = r"[\w@.-]+(?:(?:/|\.|::|->)[A-Za-z_@.][\w-]*)+/?"  # `settings.DB`, `bin/setup`

# What is said about a password, in its place.
_TECHNICAL_TERM = (
    r"(?i)(?:argon2|sha-?\d|pbkdf2|base64|aes-?\d|utf-?8|oauth2|[a-z]*char\(|1password)[\w)-]*"
)
_AMOUNT_OR_VERSION = r"[\d,+-]+[a-z-]*|v?[\d.]+"  # `12-character`, `v1.2`
_VARIABLE_OR_TEST_VALUE = rf"[A-Za-z]+(?:_[A-Za-z]+){{2,}}|[A-Z]+_[A-Z0-9_]+|{_TEST_VALUE}"
_PHRASE_ABOUT_A_PASSWORD = r"(?i)(?:.*[ _])?(?:password|secret)(?:[ _][ a-z_]*)?\W?"

# How people make passwords: a symbol between letters or a digit next to one, and otherwise words
# run together, four words with hyphens, or a word and a number.
_MIXED_CHARACTERS = r"[A-Za-z][!#$%&*@^]+[A-Za-z]|[A-Za-z]\d|\d[A-Za-z]"
_PASSPHRASE = r"[a-z]{18,}|[A-Za-z]+(?:-[A-Za-z]+){3,}|[A-Za-z!#@_-]+\d\d+[!#@?]*"

_KEY_CHARACTERS = r"[\w+/=.~!@#$%^&*:-]+"
# A number or a time, a publishable key, or a key for tests.
_HARMLESS_KEY = rf"[\d.:_-]+|pk_.*|{_TEST_VALUE}"

# Short words and numbers with separators, such as `sk-ant-api03-goes-here`.
_SEPARATED_WORDS = r"(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})\d{0,2}(?:[_.-]|$)|\d{1,4}(?:[_.-]|$))+"
_WORD_OR_NUMBER = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"  # one part of a camelCase or snake_case name
_SEPARATOR = r"[/._-]"
_UNPRONOUNCEABLE = r"(?i)[^aeiouy]{6}"
_MAX_WORD_LENGTH = 20
_MIN_MEAN_WORD_LENGTH = 3
_MIN_SHARE_OF_LETTERS = 0.7


def is_token(text: str) -> bool:
    """Whether `text`, which already matches a credential's format, seems to be a real one.

    False for a placeholder or a run of words, such as `sk-ant-api03-goes-here`.
    """
    if pattern(_PLACEHOLDER).search(text):
        return False
    return len(text) >= _WORDS_ARE_SHORTER_THAN or not pattern(_SEPARATED_WORDS).fullmatch(text)


def is_key(value: str) -> bool:
    """Whether `value` is long and random enough for a secret key, and is not a reference to one."""
    if len(value) < _MIN_KEY_LENGTH or not pattern(_KEY_CHARACTERS).fullmatch(value):
        return False
    if pattern(_HARMLESS_KEY).fullmatch(value):
        return False
    return not _is_made_of_words(value) and not _is_reference(value)


def is_password(value: str) -> bool:
    """Whether a value given as a password is a real one, and not a default, variable or message."""
    if len(value) < MIN_PASSWORD_LENGTH and value.isalpha():
        return False
    if _is_reference(value):
        return False
    uncommon_part = pattern(_COMMON_WORD).sub("", value)
    if not uncommon_part:
        return False
    if pattern(_VARIABLE_OR_TEST_VALUE).fullmatch(value):
        return False
    if pattern(_PHRASE_ABOUT_A_PASSWORD).fullmatch(value):
        return False
    is_sentence = " " in value and value[0].isupper() and _is_made_of_words(value)
    return not is_sentence


def has_password_shape(value: str, is_prose: bool = False) -> bool:
    """Whether a value looks like a password by itself, and not like a word or a name in code.

    `is_prose` says that it comes from a sentence or table. The test is then stricter, since any
    word may follow "the password is".
    """
    if pattern(_TECHNICAL_TERM).fullmatch(value) or pattern(_AMOUNT_OR_VERSION).fullmatch(value):
        return value.isdigit() and not is_prose
    if pattern(_MIXED_CHARACTERS).search(value):
        is_variable = "_" in value and _is_made_of_words(value)
        return not is_variable
    if is_prose:
        return len(value) >= _LONG_IN_PROSE and not _is_made_of_words(value)
    if pattern(_PASSPHRASE).fullmatch(value):
        return True
    return len(value) >= _LONG_IN_CODE and not _is_made_of_words(value)


def _is_reference(value: str) -> bool:
    """Whether `value` is a placeholder, or names where the real value comes from."""
    if pattern(_PLACEHOLDER).search(value) or pattern(_NOT_A_VALUE).search(value):
        return not _is_base64_with_leading_slash(value)
    call = pattern(_CALL_OR_INDEX).match(value)
    if call and _is_made_of_words(call[0]) and not pattern(_RARE_IN_CODE).search(value):
        return True
    if pattern(_FILE).fullmatch(value):
        return True
    return bool(pattern(_QUALIFIED_NAME).match(value)) and _is_made_of_words(value)


def _is_base64_with_leading_slash(value: str) -> bool:
    """Whether `value` only seems to be an absolute path, being too long and random for one."""
    if not value.startswith("/"):
        return False
    return len(value) >= _MIN_BASE64_LENGTH and not _is_made_of_words(value)


def _is_made_of_words(value: str) -> bool:
    """Whether `value` reads as words, as `oauth2AccessToken` does and random text does not."""
    parts = pattern(_WORD_OR_NUMBER).findall(value)
    words = [part for part in parts if not part.isdigit()]
    letter_count = len("".join(words))
    if letter_count < _MIN_MEAN_WORD_LENGTH * len(words):
        return False
    if letter_count < _MIN_SHARE_OF_LETTERS * len("".join(parts)):
        return False

    number_count = len(parts) - len(words)
    segment_count = len(pattern(_SEPARATOR).split(value))
    if number_count > segment_count:
        return False
    for word in words:
        if len(word) > _MAX_WORD_LENGTH or pattern(_UNPRONOUNCEABLE).search(word):
            return False
    return True
