"""Kill saves and fill the disk under them, then check that no state is torn.

python -m benchmarks.durability --kills 500
"""

from __future__ import annotations

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import click

from benchmarks.scratch import COMMAND, SOURCE, Scratch

NOTES = ("a.md", "architecture/b.md", "workstreams/w/checklist.md")

# Runs a save that kills its process group just before its Nth step that could change the root.
_DIE_AT_STEP = """
import os, signal, sys
from repo_notes.__main__ import main
left = int(sys.argv.pop(1))
def count(event, args):
    global left
    writes = event == "open" and args[1] and "w" in args[1]
    if writes or event in ("os.rename", "os.remove", "os.rmdir", "subprocess.Popen"):
        left -= "repo-notes" in str(args[:2])
        if left < 0:
            os.killpg(0, signal.SIGKILL)
sys.addaudithook(count)
main()
"""


class Trial(Scratch):
    """Each round's save adds a line to three notes and moves a fourth."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.root = folder / "disk/repo-notes"
        self.notes, self.changes = self.root / "code", folder / "changes.json"
        self.round = 0
        self.run("init", "--root", str(self.root))
        self.changes.write_text(json.dumps({"notes": [{"path": "0/moving.md", "write": "x"}]}))
        self.run("save", "--changes", str(self.changes))

    def start_save(self, command: list[str]) -> subprocess.Popen[bytes]:
        entries = [{"path": path, "append": f"- round {self.round}."} for path in NOTES]
        entries.append({"path": f"{self.round}/moving.md", "move": f"{self.round + 1}/moving.md"})
        self.changes.write_text(json.dumps({"notes": entries}))
        return subprocess.Popen(
            [*command, "save", "--changes", str(self.changes)],
            cwd=self.code,
            env=self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def outcome(self) -> str:
        """`before`, `after` or `torn`, as the next command finds it."""
        self.run("load")
        files = [self.notes / path for path in NOTES]
        counts = {f.read_text().count(f"- round {self.round}.") if f.exists() else 0 for f in files}
        places = [file.parent.name for file in self.notes.glob("*/moving.md")]
        status = ["git", "-C", str(self.root), "--no-optional-locks", "status", "--porcelain"]
        is_clean = not subprocess.check_output(status, env=self.env)
        if is_clean and (counts, places) == ({0}, [str(self.round)]):
            return "before"
        if is_clean and (counts, places) == ({1}, [str(self.round + 1)]):
            self.round += 1
            return "after"
        return "torn"

    def finish(self) -> None:
        """After all that, git finds the repo sound and a save works."""
        fsck = ["git", "-C", str(self.root), "fsck", "--no-dangling"]
        subprocess.run(fsck, env=self.env, check=True, capture_output=True)
        if self.start_save(COMMAND).wait() or self.outcome() != "after":
            raise RuntimeError("a save no longer works")


def kill_at_step(folder: Path, rng: random.Random, most: int) -> list[str]:
    trial, outcomes = Trial(folder), []
    for step in rng.sample(range(36), most):
        trial.start_save([sys.executable, "-c", _DIE_AT_STEP, str(step)]).wait()
        outcomes.append(trial.outcome())
    trial.finish()
    return outcomes


def kill_at_random(folder: Path, rng: random.Random, kills: int) -> Iterator[str]:
    """The clock starts when the save first stages a file, since before that it only reads."""
    trial, window = Trial(folder), 0.05
    stage = trial.root / ".git/repo-notes/stage"
    while kills:
        objects = trial.root / ".git/objects/pack"
        stamps = [path.stat().st_mtime_ns for path in (objects, stage)]
        save = trial.start_save(COMMAND)
        while save.poll() is None and stamps == [p.stat().st_mtime_ns for p in (objects, stage)]:
            time.sleep(0.0005)
        time.sleep(rng.uniform(0, window))
        with suppress(ProcessLookupError):  # half the time, git lives on without its parent
            rng.choice([os.kill, os.killpg])(save.pid, signal.SIGKILL)
        was_killed = save.wait() == -signal.SIGKILL
        window *= 1.01 if was_killed else 0.95
        outcome = trial.outcome()
        if was_killed or outcome != "after":
            kills -= 1
            yield outcome
    trial.finish()


def fill_disk(folder: Path, free_kilobytes: Iterable[int]) -> list[str]:
    """Saves onto a small file system, in a mount namespace of its own."""
    (folder / "disk").mkdir()
    script = 'mount -t tmpfs -o size=8m none "$0/disk" && exec "$@"'
    call = (
        f"from benchmarks.durability import *; squeeze(Path({str(folder)!r}), {[*free_kilobytes]})"
    )
    command = ["unshare", "-rm", "sh", "-c", script, str(folder), sys.executable, "-c", call]
    return subprocess.check_output(command, cwd=SOURCE, text=True).split()


def squeeze(folder: Path, free_kilobytes: list[int]) -> None:
    trial, filler = Trial(folder), folder / "disk/filler"
    for free in free_kilobytes:
        disk = os.statvfs(filler.parent)
        filler.write_bytes(b"x" * (disk.f_bavail * disk.f_frsize - free * 1024))
        failed = trial.start_save(COMMAND).wait()
        filler.unlink()
        outcome = trial.outcome()
        print(outcome if bool(failed) == (outcome == "before") else "misreported")
    trial.finish()


@click.command()
@click.option("--kills", default=500)
@click.option("--seed", default=1)
def main(kills: int, seed: int) -> None:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as scratch:
        first, second, third = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
        print("killed at each step:", dict(Counter(kill_at_step(first, rng, 36))))
        print("full disk:", dict(Counter(fill_disk(second, range(0, 160, 4)))))
        print("killed at random:", dict(Counter(kill_at_random(third, rng, kills))))


if __name__ == "__main__":
    main()
