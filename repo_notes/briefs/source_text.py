"""What one source file tells at a glance: its main names, and the comments that give a reason."""

from __future__ import annotations

import re
from collections import Counter
from textwrap import shorten

# An unindented definition: modifiers, a keyword and the name. A Go method gives its type's name.
_DEFINITION = re.compile(
    r"^(?:(?:export|default|pub(?:\(\w+\))?|public|async|abstract|final|sealed|data) ){0,4}"
    r"(?:def|class|function|func|fn|struct|enum|trait|interface|type|const|module|defmodule|object"
    r"|impl(?:<[^>\n]{0,80}>)?(?: [\w:<>]{1,80} for)?)"
    r" (?:\((?:\w+ )?\*?)?([A-Za-z_]\w*)",
    re.M,
)
# Docstrings, whose examples look like definitions, and the tests that end a Rust file.
_NOT_THE_CODE = re.compile(
    r'""".*?"""|\'\'\'.*?\'\'\'|^#\[cfg\(test\)\]\nmod \w+ \{.*', re.S | re.M
)

# A run of lines that are only comments.
_COMMENT = re.compile(r"^(?:[ \t]*(?:#|//+!?|/?\*+|--) .*\n)+", re.M)
_GIVES_A_REASON = re.compile(
    r"\b(because|(?<=\w, )otherwise|workaround|hack|must|so that|to avoid|to prevent|on purpose"
    r"|intentionally|deliberately|in sync|careful)\b",
    re.I,
)
_WARNS = re.compile(
    r"\b(workaround|must|on purpose|intentionally|deliberately|in sync|careful)\b", re.I
)
_LICENCE = re.compile("licen[cs]e|copyright", re.I)
_SENTENCE_END = re.compile(r"(?<=\w\w\.) (?=[A-Z`])")

_MIN_COMMENT_WORDS = 8  # a shorter one means nothing away from its code
_MAX_COMMENT_CHARS = 200
_WORDS_OF_REASON = 6


def main_names(source: str) -> list[str]:
    """The public top-level names that `source` defines, those with the most code first."""
    code = _NOT_THE_CODE.sub("", source)
    definitions = list(_DEFINITION.finditer(code))
    ends = [definition.start() for definition in definitions[1:]] + [len(code)]
    sizes: Counter[str] = Counter()
    for definition, end in zip(definitions, ends):
        sizes[definition[1]] += end - definition.start()
    return [name for name, _size in sizes.most_common() if not name.startswith("_")]


def why_comments(source: str) -> list[str]:
    """The comments in `source` that give a reason, with a word such as "because", cut if long."""
    found = []
    for comment in _COMMENT.findall(source):
        text = " ".join(line.strip(" \t#/*-!") for line in comment.splitlines())
        if len(text.split()) < _MIN_COMMENT_WORDS or _LICENCE.search(text):
            continue
        if _GIVES_A_REASON.search(text):
            found.append(_cut_to_reason(text))
    return found


def reason_of(comment: str) -> str:
    """The first words of the reason that `comment` gives, without code. Near copies share them."""
    prose = re.sub("`[^`]*`", "", comment.lower())
    reason = _GIVES_A_REASON.search(prose)
    words = re.findall(r"\w+", prose[reason.start() :] if reason else prose)
    return " ".join(words[:_WORDS_OF_REASON])


def is_warning(comment: str) -> bool:
    """Whether a comment states a rule or a trap, with a word such as "must" or "workaround"."""
    return _WARNS.search(comment) is not None


def _cut_to_reason(comment: str) -> str:
    """`comment` cut to size. Its first sentences go if they would leave no room for its reason."""
    sentences = _SENTENCE_END.split(comment)
    while len(" ".join(sentences)) > _MAX_COMMENT_CHARS and len(sentences) > 1:
        if _GIVES_A_REASON.search(sentences[0]):
            break
        del sentences[0]
    return shorten(" ".join(sentences), _MAX_COMMENT_CHARS, placeholder="…")
