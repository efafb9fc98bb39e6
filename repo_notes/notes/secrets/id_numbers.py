"""Card and national ID numbers, told from other numbers by their layout and check digits."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from repo_notes.notes.secrets.patterns_and_spans import SecretSpan, pattern

# Wraps a pattern, so that a match is not part of a hash, a decimal, a URL or a longer code.
_ALONE = r"(?<![\w/#+-])(?<!\d[.,])({})(?![\w/]|[.,-]\d|-\w)"

# Unbroken, in four groups of four, or grouped as American Express and Diners Club do.
_CARD = r"[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})"
_ISSUED_CARD_DIGITS = (
    r"4\d{15}"  # Visa
    r"|(?:5[1-5]|2[2-7]|35|62|65)\d{14}"  # Mastercard, JCB, UnionPay and Discover
    r"|(?:6011|64[4-9]\d)\d{12}"  # Discover
    r"|3[47]\d{13}"  # American Express
    r"|3[068]\d{12}"  # Diners Club
)
_MIN_DIFFERENT_CARD_DIGITS = 4  # test numbers such as 4242 4242 4242 4242 have fewer

_US_SSN = r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"
_UK_NINO = r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?(?!12 ?34 ?56)\d\d ?\d\d ?\d\d ?[A-D]"
_BRAZILIAN_CPF = r"\d{3}\.\d{3}\.\d{3}-\d\d"
_CHINESE_ID = r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"

_LABELS = (
    "ssn", "sin", "social.security", "social.insurance", "national.id", "national.insurance",
    "aadhaa?r", "cpf", "dni", "nie", "bsn", "pesel", "personnummer", "steuer.?id", "passport",
)  # fmt: skip
# A number of any layout, except a date, after a label: `Passport no. X1234567`.
_LABELLED_ID = (
    rf"(?i:\b(?:{'|'.join(_LABELS)})(?:.(?:number|no\.?|id))?)"
    r"""(?: is|[ :=#*"'`|]){1,6}(?!\d{4}-\d\d-\d\d)([A-Z]{0,2}\d(?:[ .-]?\d){6,14}[A-Z]?)\b"""
)

# How the numbers start that payment providers and agencies publish for tests and forms.
_PUBLISHED = (
    "400000", "401288888888", "400005665566", "4444333322221111", "510510510510", "520082828282",
    "222300312200", "222300004840", "37828224631", "37144963539", "37873449367", "601100099013",
    "305693090", "385200000", "362272062", "353011133330", "356600202036", "123456789",
    "078051120", "219099999", "046454286",
)  # fmt: skip

# Turns a text into its layout, with 0 for each digit and a space for each `-` and `.`.
_TO_LAYOUT = bytes.maketrans(b"123456789-.", b"000000000  ")


def _is_card(digits: str) -> bool:
    """Whether `digits` could be a real card's number, by its issuer, length and check digit.

    A test number with very few different digits, such as 4242 4242 4242 4242, is not.
    """
    if not _passes_luhn_check(digits) or len(set(digits)) < _MIN_DIFFERENT_CARD_DIGITS:
        return False
    return bool(pattern(_ISSUED_CARD_DIGITS).fullmatch(digits))


def _passes_luhn_check(digits: str) -> bool:
    total = 0
    for place, digit in enumerate(reversed(digits)):
        value = int(digit)
        if place % 2 == 1:
            value *= 2
        total += value // 10 + value % 10
    return total % 10 == 0


def _is_brazilian_cpf(digits: str) -> bool:
    """Whether each of the last two digits is the check digit for all those before it."""
    expected = _cpf_check_digit(digits[:-2]) + _cpf_check_digit(digits[:-1])
    return digits.endswith(expected)


def _cpf_check_digit(digits: str) -> str:
    """The check digit that follows `digits` in a CPF, the Brazilian taxpayer number."""
    total = 0
    for weight, digit in enumerate(reversed(digits), start=2):
        total += weight * int(digit)
    return str(total * 10 % 11 % 10)


def _is_chinese_id(digits: str) -> bool:
    """Whether a Chinese ID number has the right check digit, by ISO 7064 MOD 11-2.

    `digits` is its 18 digits, or only 17 if the number ends in X.
    """
    values = [int(digit) for digit in digits]
    if len(values) < 18:
        values.append(10)  # that check digit is written X, which `digits` lacks
    total = 0
    for place, value in enumerate(reversed(values)):
        total += value * 2**place
    return total % 11 == 1


_ID = "a national ID number"
# Each row is the kind, layouts of which every match holds one, a pattern whose group is the number,
# and the check of its digits, if it has one.
_FORMATS: tuple[tuple[str, tuple[bytes, ...], str, Callable[[str], bool] | None], ...] = (
    ("a card number", (b"0" * 14, b"0000 0000"), _ALONE.format(_CARD), _is_card),
    (_ID, (b"000 00 0000",), _ALONE.format(_US_SSN), None),
    (_ID, (b"000000", b" 00 00 00"), _ALONE.format(_UK_NINO), None),
    (_ID, (b"000 000 000 00",), _ALONE.format(_BRAZILIAN_CPF), _is_brazilian_cpf),
    (_ID, (b"0" * 17,), _ALONE.format(_CHINESE_ID), _is_chinese_id),
    (_ID, (b"000000", b"000 000", b"000 00 0000"), _LABELLED_ID, None),
)


def find_id_numbers(text: str) -> Iterator[SecretSpan]:
    """Each card or national ID number in `text`, other than a well-known example."""
    layout = text.encode("ascii", "replace").translate(_TO_LAYOUT)
    for kind, hints, shape, check in _FORMATS:
        if not any(hint in layout for hint in hints):
            continue
        for match in pattern(shape).finditer(text):
            digits = "".join(filter(str.isdigit, match[1]))
            if _is_example(digits):
                continue
            if check is None or check(digits):
                yield SecretSpan(match.start(1), match.end(1), kind)


def _is_example(digits: str) -> bool:
    """Whether `digits` is one digit repeated, or starts like a published test or sample number."""
    is_one_digit_repeated = len(set(digits)) == 1
    return is_one_digit_repeated or digits.startswith(_PUBLISHED)
