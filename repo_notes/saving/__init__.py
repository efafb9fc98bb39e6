"""From a change set or hand edits to one checked commit."""
