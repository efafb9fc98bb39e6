"""Notes going to and coming from other places."""
