"""Claim sets: one-line claims on a public repo, true at its commit `old` and judged again at `new`.

benchmarks/claims/README.md describes the files.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from benchmarks.scratch import Scratch
from repo_notes.git import git, git_bytes

Claim = dict[str, Any]


def note_bodies(claims: list[Claim], remarks_of: Callable[[Claim], str]) -> dict[str, str]:
    """The body of each note, by its path: a title, then the claims under their headings."""
    bodies: dict[str, list[str]] = {}
    for claim in claims:
        lines = bodies.setdefault(claim["note"], [f"# {PurePosixPath(claim['note']).stem}"])
        heading = f"## {claim['heading']}"
        if claim["heading"] and heading not in lines:
            lines += ["", heading]
        lines.append(f"- {claim['text']}{remarks_of(claim)}")
    return {path: "\n".join(lines) + "\n" for path, lines in bodies.items()}


class ClaimSet:
    """One claim set, and a scratch clone of its repo in which the claims can be saved as notes.

    `clones` is a folder that has a full clone of the repo, under the repo's own name.
    """

    def __init__(self, file: Path, clones: Path, folder: Path) -> None:
        self.data = json.loads(file.read_text("utf-8"))
        self.claims: list[Claim] = self.data["claims"]
        self.name: str = self.data["repo"].rpartition("/")[2]
        self.scratch = Scratch(folder, folder / self.name)
        git(folder, "init", "-q", self.name)
        objects = git(clones / self.name, "rev-parse", "--absolute-git-dir") + "/objects"
        (self.scratch.code / ".git/objects/info/alternates").write_text(objects)

    def check_out(self, which: str) -> None:
        """Put the clone at the set's commit "old" or "new"."""
        code = self.scratch.code
        git(code, "update-ref", "HEAD", self.data[which])
        # A mirror may lack its largest files, at which git reports a failure and writes the others.
        git(code, "read-tree", "HEAD")
        git(code, "checkout-index", "-afu", ok=(0, 1, 128))
        git(code, "clean", "-dfq")

    def save_notes(self, with_remarks: bool = True) -> str:
        """Track the clone at `old` and save the claims as notes. Returns the save's report."""
        self.check_out("old")
        self.scratch.run("init")
        changes = json.dumps({"notes": self.entries(with_remarks)})
        return self.scratch.run("save", "--changes", "-", stdin=changes)

    def entries(self, with_remarks: bool) -> list[dict[str, str]]:
        """The `notes` entries of a change set that writes the claims as notes."""
        bodies = note_bodies(self.claims, self._remarks if with_remarks else lambda claim: "")
        entries = []
        for path, body in bodies.items():
            description = self.data["descriptions"].get(path, "")
            entries.append({"path": path, "description": description, "write": body})
        return entries

    def note_file(self, path: str) -> Path:
        return self.scratch.home / "repo-notes" / self.name / path

    def _remarks(self, claim: Claim) -> str:
        """A claim's hidden remarks. A set holds only the place of its evidence, and no code."""
        remarks = ""
        for path, start, end in claim["evidence"]:
            blob = git_bytes(self.scratch.code, "cat-file", "blob", f"{self.data['old']}:{path}")
            words = blob.decode()[start:end].split()
            remarks += f" <!-- evidence: {' '.join(words)} -->"
        if claim["search"]:
            remarks += f" <!-- search: {claim['search']} -->"
        return remarks
