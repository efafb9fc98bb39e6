"""Reading a topic from stdin, whatever its size and encoding."""

from __future__ import annotations

import codecs
from typing import BinaryIO

MAX_PIPED_BYTES = 100_000
# UTF-32 comes first, since one of its marks starts like one of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_piped_text(stream: BinaryIO) -> str:
    """The text in the first `MAX_PIPED_BYTES` of `stream`. It never fails on a byte."""
    data = stream.read(MAX_PIPED_BYTES)
    text = data.decode(_encoding_of(data), errors="replace")
    return text.replace("\0", "\n")  # as between the paths of `git diff -z`


def _encoding_of(data: bytes) -> str:
    """The encoding that a byte order mark names, or else the likeliest of the common ones."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # In UTF-16, every other byte of a Latin text is zero.
    for encoding, high_bytes in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    as_utf8 = data.decode(errors="ignore")
    is_one_byte_each = as_utf8.isascii() and not data.isascii()
    return "cp1252" if is_one_byte_each else "utf-8"
