"""Markdown notes on each code repo, stored elsewhere and read only on request."""
