"""Markdown notes on each code repo, stored elsewhere and read only on request."""

__version__ = "0.1.0"
