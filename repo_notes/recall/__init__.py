"""Finding the right text, and judging whether it still holds."""
