"""What `bin/repo-notes` starts, and the one-time install of the dependencies."""
