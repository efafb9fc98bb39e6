"""Claude Code: its hook events, and the replies that it understands."""
