"""Telling a topic that is a list of paths from one that is ordinary words."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from repo_notes.notes.citations import read_target

_MAX_WORDS = 1000  # a longer topic is prose
_MAX_WORDS_IN_PATH = 6
_MAX_PLAIN_WORDS = 5
_PATHS_PER_PLAIN_WORD = 3  # the word itself included
_AROUND_A_PATH = "\"'`,"


def split_paths(text: str, folders: Sequence[Path]) -> list[str]:
    """The paths that `text` lists; empty unless it has several, and little else.

    A path is shaped like one, or exists in one of `folders`. One that exists may hold spaces.
    Among many paths, a word that is neither may be a deleted file, such as `Dockerfile`.
    """
    words = text.split()
    if len(words) > _MAX_WORDS:
        return []
    paths = []
    plain_words = 0
    while words and plain_words <= _MAX_PLAIN_WORDS:
        length = _words_in_first_path(words, folders)
        plain_words += not length
        paths.append(_joined(words[: length or 1]))
        words = words[length or 1 :]
    is_list = not words and len(paths) > 1 and len(paths) >= plain_words * _PATHS_PER_PLAIN_WORD
    return list(dict.fromkeys(paths)) if is_list else []


def is_shaped_like_path(word: str) -> bool:
    """Whether `word` has a slash or a file's extension, unlike `docs` or `Makefile`."""
    target = read_target(word)
    return target.has_extension or "/" in target.path


def exists_in(folders: Sequence[Path], path: str) -> bool:
    """Whether one of `folders` has `path`. False for any text that no file could be called."""
    return bool(path) and any(os.path.lexists(folder / path) for folder in folders)


def _words_in_first_path(words: list[str], folders: Sequence[Path]) -> int:
    """How many of the first `words` make up one path; 0 if they do not start with a path."""
    for length in range(min(len(words), _MAX_WORDS_IN_PATH), 0, -1):
        if exists_in(folders, _joined(words[:length])):
            return length
    return 1 if is_shaped_like_path(_joined(words[:1])) else 0


def _joined(words: list[str]) -> str:
    return " ".join(words).strip(_AROUND_A_PATH).removeprefix("@")  # an agent completes `@a.py`
