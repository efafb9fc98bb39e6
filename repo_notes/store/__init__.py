"""The notes root on disk."""
