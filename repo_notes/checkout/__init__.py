"""The code repo, which is only ever read."""
