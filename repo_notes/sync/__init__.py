"""Exchanging a root with a git remote."""
