"""`python -m repo_notes`, and the `repo-notes` script that pip installs."""

from __future__ import annotations

import gc


def main() -> None:
    # Set before any import, or the garbage collector searches the imports again and again.
    gc.set_threshold(100_000)
    from repo_notes.cli.main import main as run

    run()


if __name__ == "__main__":
    main()
