"""Finding notes by their words: terms, the index and ranking."""
