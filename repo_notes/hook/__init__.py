"""Claude Code's events."""
