"""The agents that run repo-notes as a plugin, and the reminder that they share."""
