"""One module for each part of a change set. Each applies an entry, and returns its remarks."""
