from __future__ import annotations


def is_covered(query, holders, total, fits):
    return bool(fits) and bool(query.subjects)


def unmatched_words(query, holders):
    return [w.text for w in query.subjects if not all(p in holders for p in w.parts)]
