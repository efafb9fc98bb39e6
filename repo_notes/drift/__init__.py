"""Citations: recording where they are in the code, and judging whether they still hold."""
