"""Copying in the notes of other tools."""
