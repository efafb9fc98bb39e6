"""Mirroring session logs, orders, pages and memory in Notion. Git stays the truth.

A note and its page are both split into pieces, one for each Notion block. For every such pair, a
record keeps the note's text and the fingerprints of the page's pieces from when the two last
agreed. Comparing with it shows which side has changed, and only the changed pieces are rewritten.

A push creates a page for each new note. For a changed note it repeats the note's edits on the
page, but refuses if the page has changed too. It trashes the unedited page of a note that is gone.

A pull reads every page. It repeats a page's edits on the recorded text, merges the result with the
note as it is now, and commits notes and records as one save. A new page becomes a new note.
"""
