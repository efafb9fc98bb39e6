"""Time a warm `load <topic>` from the shell beside agent-memory-git's `mem search`.

Usage: python benchmarks/retrieval_speed.py NOTES_FOLDER MEM TOPIC... [--sizes 100 1000 10000]

The Markdown in NOTES_FOLDER is cut into notes of 40 lines, and repeated up to each size.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from retrieval import tracked_repo, use_home

LOAD = [sys.executable, "-m", "repo_notes", "load"]
NOTE_LINES = 40


class Cost(NamedTuple):
    milliseconds: float  # of CPU, child processes included
    megabytes: float


def cost(code: Path, *command: str) -> Cost:
    with subprocess.Popen(command, cwd=code, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost((usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / unit)


def fill(home: Path, texts: list[str], size: int, mem: str) -> tuple[Path, Path]:
    """The same notes for both tools."""
    code, folder = tracked_repo(home, "code")
    cost(code, mem, "init", str(home / "peer"))
    options = ["--name", "first", "--type", "project", "--scope", "here", "--description", "First"]
    cost(code, mem, "add", *options, "Text")
    first = next((home / "peer").rglob("*first*.md"))
    header = first.read_text("utf-8").rsplit("---", 1)[0]
    for number, text in enumerate(islice(cycle(texts), size)):
        name = f"note-{number}"
        (folder / f"{name}.md").write_text(f"---\nupdated: 2026-01-01\n---\n{text}", "utf-8")
        peer_text = f"{header.replace('first', name)}---\n{text}"
        first.with_name(f"{name}.md").write_text(peer_text, "utf-8")
    cost(code, mem, "index")
    return code, folder


def report(code: Path, folder: Path, mem: str, topics: list[str], runs: int) -> None:
    cold = cost(code, *LOAD, topics[0])
    print(f"  no cache: {cold.milliseconds:,.0f} ms, {cold.megabytes:.0f} MB")
    (folder / "note-0.md").write_text("# Edited\n", "utf-8")
    edited = cost(code, *LOAD, topics[0])
    print(f"  after an edit: {edited.milliseconds:,.0f} ms, {edited.megabytes:.0f} MB")
    for topic in topics:
        pairs = [(cost(code, *LOAD, topic), cost(code, mem, "search", topic)) for _ in range(runs)]
        ours, peer = (median(run.milliseconds for run in side) for side in zip(*pairs))
        print(
            f"  {len(topic.split())} words: load {ours:,.0f} ms, {pairs[-1][0].megabytes:.0f} MB;"
            f" mem search {peer:,.0f} ms; ratio {ours / peer:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("mem")
    parser.add_argument("topics", nargs="+")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000, 10_000])
    parser.add_argument("--runs", type=int, default=15)
    args = parser.parse_args()
    files = [file.read_text("utf-8").splitlines(True) for file in sorted(args.notes.rglob("*.md"))]
    texts = ["".join(f[n : n + NOTE_LINES]) for f in files for n in range(0, len(f), NOTE_LINES)]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # both tools run compiled, as when installed
    for size in args.sizes:
        print(f"{size:,} notes", flush=True)
        with tempfile.TemporaryDirectory() as home:
            use_home(Path(home))
            code, folder = fill(Path(home), texts, size, args.mem)
            report(code, folder, args.mem, args.topics, args.runs)


if __name__ == "__main__":
    main()
