"""Reports on the set-up and on what needs upkeep."""
