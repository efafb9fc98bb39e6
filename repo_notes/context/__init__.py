"""What Claude Code loads by itself, and what that costs."""
