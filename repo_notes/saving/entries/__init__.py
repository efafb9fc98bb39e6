"""One module for each top-level key of a change set, such as `notes` or `memory`.

Each applies one entry to the pending edits, and returns notices: sentences for the user.
"""
