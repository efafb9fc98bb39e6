"""`python -m repo_notes`, and the `repo-notes` script that pip installs."""

from __future__ import annotations

from repo_notes.cli.main import main

if __name__ == "__main__":
    main()
