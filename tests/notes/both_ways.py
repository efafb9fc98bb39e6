"""A merge that must give the same result whichever side is ours."""

from repo_notes.notes.kinds import CLASH_MARK
from repo_notes.notes.merge.whole_note import merge_note


def merged(base, ours, theirs, path="architecture/auth.md", clashed=False):
    result = merge_note(path, base, ours, theirs)
    assert result == merge_note(path, base, theirs, ours)
    assert result.clashed == clashed == (CLASH_MARK in result.text), result.text
    return result.text
