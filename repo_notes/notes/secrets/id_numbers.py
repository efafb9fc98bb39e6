"""Card and national ID numbers, told from other numbers by their layout and check digits."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from repo_notes.notes.secrets.passwords import pattern

# Not part of a hash, a decimal, a URL or a longer code.
_ALONE = r"(?<![\w/#+-])(?<!\d[.,])({})(?![\w/]|[.,-]\d|-\w)"
_CARD = r"[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})"
_ISSUED = (
    r"4\d{15}|(?:5[1-5]|2[2-7]|35|62|65)\d{14}|(?:6011|64[4-9]\d)\d{12}|3[47]\d{13}|3[068]\d{12}"
)
# Numbers that payment providers and agencies publish for tests and forms.
_PUBLISHED = (
    "400000", "401288888888", "400005665566", "4444333322221111", "510510510510", "520082828282",
    "222300312200", "222300004840", "37828224631", "37144963539", "37873449367", "601100099013",
    "305693090", "385200000", "362272062", "353011133330", "356600202036", "123456789",
    "078051120", "219099999", "046454286",
)  # fmt: skip
_LABELS = (
    "ssn", "sin", "social.security", "social.insurance", "national.id", "national.insurance",
    "aadhaa?r", "cpf", "dni", "nie", "bsn", "pesel", "personnummer", "steuer.?id", "passport",
)  # fmt: skip
_LABELLED = (
    rf"(?i:\b(?:{'|'.join(_LABELS)})(?:.(?:number|no\.?|id))?)"
    r"""(?: is|[ :=#*"'`|]){1,6}(?!\d{4}-\d\d-\d\d)([A-Z]{0,2}\d(?:[ .-]?\d){6,14}[A-Z]?)\b"""
)
_AS_LAYOUT = bytes.maketrans(b"123456789-.", b"000000000  ")


def _is_card(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    passes_luhn = (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
    return passes_luhn and len(set(digits)) > 3 and bool(pattern(_ISSUED).fullmatch(digits))


def _is_cpf(digits: str) -> bool:
    sums = (sum(int(d) * (size + 1 - i) for i, d in enumerate(digits[:size])) for size in (9, 10))
    return "".join(str(total * 10 % 11 % 10) for total in sums) == digits[9:]


def _is_resident_id(digits: str) -> bool:
    """The check digit of a Chinese ID is X for ten, which `digits` then lacks."""
    values = [*map(int, digits), 10][:18]
    return sum(value << (17 - i) for i, value in enumerate(values)) % 11 == 1


_ID = "a national ID number"
_SSN = r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"
_UK_NINO = r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?(?!12 ?34 ?56)\d\d ?\d\d ?\d\d ?[A-D]"
_RESIDENT_ID = r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"
# The kind, layouts of which every match holds one, the pattern, and a check of the digits.
_NUMBERS: tuple[tuple[str, tuple[bytes, ...], str, Callable[[str], bool]], ...] = (
    ("a card number", (b"0" * 14, b"0000 0000"), _ALONE.format(_CARD), _is_card),
    (_ID, (b"000 00 0000",), _ALONE.format(_SSN), bool),
    (_ID, (b"000000", b" 00 00 00"), _ALONE.format(_UK_NINO), bool),
    (_ID, (b"000 000 000 00",), _ALONE.format(r"\d{3}\.\d{3}\.\d{3}-\d\d"), _is_cpf),
    (_ID, (b"0" * 17,), _ALONE.format(_RESIDENT_ID), _is_resident_id),
    (_ID, (b"000000", b"000 000", b"000 00 0000"), _LABELLED, bool),
)


def personal_numbers(text: str) -> Iterator[tuple[int, int, str]]:
    layout = text.encode("ascii", "replace").translate(_AS_LAYOUT)
    for kind, hints, shape, is_valid in _NUMBERS:
        if any(hint in layout for hint in hints):
            matches = pattern(shape).finditer(text)
            yield from ((*m.span(1), kind) for m in matches if _is_real(m[1], is_valid))


def _is_real(number: str, is_valid: Callable[[str], bool]) -> bool:
    digits = "".join(filter(str.isdigit, number))
    return len(set(digits)) > 1 and not digits.startswith(_PUBLISHED) and is_valid(digits)
