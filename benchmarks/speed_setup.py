"""The notes and checkouts that the speed benchmark runs on: the same for both tools."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from itertools import cycle, islice
from pathlib import Path

from benchmarks.scratch import SOURCE, Scratch

LAUNCHER = str(SOURCE / "bin/repo-notes")
_NOTE_CHARS = 1500
_MOST_SEEDS = 300
_IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


def git(cwd: Path, *args: str) -> None:
    subprocess.run(["git", *_IDENTITY, *args], cwd=cwd, check=True, capture_output=True)


class Bench(Scratch):
    def __init__(self, folder: Path, code: Path, mem: Path) -> None:
        super().__init__(folder, code)
        self.mem = str(mem)
        self.notes = self.home / "repo-notes/code"
        # The launcher finds the interpreter that the peer runs on.
        self.env |= {
            "PATH": os.pathsep.join([str(mem.parent), self.env["PATH"]]),
            "CLAUDE_CODE_SESSION_ID": "bench",
            "CLAUDE_PLUGIN_ROOT": str(SOURCE),
        }
        self.call(LAUNCHER, "init", "--name", "code")

    def call(self, *argv: str) -> None:
        subprocess.run(argv, cwd=self.code, env=self.env, check=True, capture_output=True)

    def fill(self, seeds: list[Path], count: int) -> None:
        """Repeats the seed notes under new names until there are `count`."""
        self.call(self.mem, "init", str(self.home / "peer"))
        self.call(*self.peer_add("first"))
        first = next((self.home / "peer").rglob("*first*.md"))
        header = first.read_text().rsplit("---", 1)[0]
        (self.notes / "architecture").mkdir()
        for number, seed in enumerate(islice(cycle(seeds), count)):
            name, text = f"{seed.stem}-{number}", seed.read_text()
            (self.notes / f"architecture/{name}.md").write_text(text)
            body = text.partition("\n---\n")[2]
            first.with_name(f"{name}.md").write_text(f"{header.replace('first', name)}---\n{body}")
        shutil.copy(seeds[0], self.notes / "summary.md")
        for root in (self.notes.parent, self.home / "peer"):
            git(root, "add", "-A")
            git(root, "commit", "-qm", "Fill")
        self.call(self.mem, "index")
        git(self.home, "init", "-q", "--bare", "remote.git")
        self.call(LAUNCHER, "sync", "--remote", str(self.home / "remote.git"), "--yes")

    def peer_add(self, name: str) -> list[str]:
        options = [
            "--name",
            name,
            "--type",
            "project",
            "--scope",
            "here",
            "--description",
            "A note",
        ]
        return [self.mem, "add", *options, f"Some text on {name}"]


def seed_notes(folder: Path, repo: Path, mem: Path) -> tuple[Path, list[Path]]:
    """A checkout of `repo`, and its docs cut into notes and saved, so that they hold citations."""
    git(folder, "clone", "-q", str(repo), "code")
    bench = Bench(folder / "seeds", folder / "code", mem)
    docs = (doc for doc in sorted(bench.code.rglob("*.md")) if "change" not in doc.name.lower())
    texts = ((doc.stem, text) for doc in docs for text in _pieces(doc.read_text(errors="replace")))
    for number, (name, text) in enumerate(islice(texts, _MOST_SEEDS)):
        (bench.notes / f"{name.lower()}{number}.md").write_text(text)
    bench.call(LAUNCHER, "save")
    saved = (note for note in bench.notes.glob("*[0-9].md") if note.read_text().startswith("---"))
    # Spread over all the docs, so that the first ten are not all from one.
    return bench.code, sorted(saved, key=lambda note: note.stem[::-1])


def _pieces(text: str) -> list[str]:
    pieces = [""]
    for section in re.split(r"(?m)^(?=#{1,3} )", text):
        if len(pieces[-1]) > _NOTE_CHARS:
            pieces.append("")
        pieces[-1] += section
    return [piece for piece in pieces if 300 < len(piece) < 4 * _NOTE_CHARS and piece[0] == "#"]


def grow_checkout(code: Path, big: Path, files: int) -> Path:
    """A second clone, filled up with small source files."""
    shutil.copytree(code, big, symlinks=True)
    for number in range(files):
        file = big / f"generated/{number // 2500}/{number // 50}/unit_{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            "".join(f"def step_{number}_{n}(value):\n    return value\n" for n in range(20))
        )
    git(big, "add", "-A")
    git(big, "-c", "gc.autoDetach=false", "commit", "-qm", "Grow", "--date=2001-01-01T00:00")
    git(big, "commit", "-q", "--allow-empty", "-m", "Go on")
    return big
