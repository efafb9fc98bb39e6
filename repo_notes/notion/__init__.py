"""Mirroring session logs, orders, pages and memory in Notion. Git stays the truth."""
