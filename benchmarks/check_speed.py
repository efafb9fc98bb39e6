"""How long checking takes, on 100 notes with remarks in a checkout of 50,000 files.

    python -m benchmarks.check_speed CLONES SET.json

The set's repo is padded with small files, and its notes are repeated.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.claim_sets import ClaimSet
from benchmarks.scratch import Scratch
from repo_notes.git import git

_FILES = 50_000
_FILES_PER_FOLDER = 100
_NOTES = 100
_LOAD_RUNS = 40
_OTHER_RUNS = 5
_IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
_RECORDS = r"(?m)^(?:cites|checked_against):\n(?:  .*\n)+"


def commit_padded(claim_set: ClaimSet, which: str, parents: list[str]) -> str:
    """Check out a new commit: the set's "old" or "new" one, padded to `_FILES` files."""
    code = claim_set.scratch.code
    claim_set.check_out(which)
    for number in range(_FILES - len(git(code, "ls-files").splitlines())):
        file = code / f"padding/{number // _FILES_PER_FOLDER}/part_{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"def part_{number}(value):\n    return value + {number}\n" * 10)
    git(code, "add", "-A")
    options = [word for parent in [*parents, "HEAD"] for word in ("-p", parent)]
    commit = git(code, *_IDENTITY, "commit-tree", "-m", "Pad", *options, git(code, "write-tree"))
    git(code, "update-ref", "HEAD", commit)
    return commit


def save_many_notes(claim_set: ClaimSet) -> None:
    """Track the clone, and save the set's notes under as many names as make `_NOTES` notes."""
    claim_set.scratch.run("init")
    entries = claim_set.entries(with_remarks=True)
    copies = []
    for number in range(_NOTES):
        entry = entries[number % len(entries)]
        copies.append({**entry, "path": f"architecture/{number}-{Path(entry['path']).name}"})
    claim_set.scratch.run("save", "--changes", "-", stdin=json.dumps({"notes": copies}))


def without_records(scratch: Scratch, folder: Path) -> Scratch:
    """A second home with the same notes, which have nothing recorded that could be checked."""
    shutil.copytree(scratch.home, folder / "home")
    copy = Scratch(folder, scratch.code)
    for file in copy.home.glob("repo-notes/*/architecture/*.md"):
        file.write_text(re.sub(_RECORDS, "", file.read_text("utf-8")), "utf-8")
    return copy


def median_ms(homes: list[Scratch], args: list[str], runs: int) -> list[float]:
    """The median time of a command in each home. They take turns, after two runs to warm up."""
    times: list[list[float]] = [[] for _ in homes]
    for _ in range(runs + 2):
        for scratch, own_times in zip(homes, times):
            start = time.perf_counter()
            scratch.run(*args)
            own_times.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own_times[2:]) for own_times in times]


def report(title: str, scratch: Scratch, unchecked: Scratch, topic: str) -> None:
    """Print a row of the table, for the checkout as it stands."""
    load, bare_load = median_ms([scratch, unchecked], ["load", topic], _LOAD_RUNS)
    [status] = median_ms([scratch], ["status"], _OTHER_RUNS)
    [brief] = median_ms([scratch], ["brief", "review"], _OTHER_RUNS)
    [repo] = json.loads(scratch.run("status", "--json"))["repos"]
    counts = []
    for key in ("broken", "suspect", "unchecked", "recheck"):
        counts.append(f"{sum(len(note[key]) for note in repo['notes']):,}")
    cells = [title, f"{load:.0f} ms ({load / bare_load - 1:+.0%})", f"{status:,.0f} ms"]
    print(f"| {' | '.join([*cells, f'{brief:,.0f} ms', ' / '.join(counts)])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("set", type=Path)
    options = parser.parse_args()
    print("| Code | `load` | `status` | Review brief | Broken / suspect / unchecked / recheck |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as name:
        claim_set = ClaimSet(options.set, options.clones.resolve(), Path(name))
        scratch, topic = claim_set.scratch, claim_set.data["queries"][0]["query"]
        padded = commit_padded(claim_set, "old", [])
        save_many_notes(claim_set)
        unchecked = without_records(scratch, Path(name) / "unchecked")
        report("Unchanged", scratch, unchecked, topic)

        for path in {place[0] for claim in claim_set.claims for place in claim["evidence"]}:
            with open(scratch.code / path, "a") as file:
                file.write("\n")
        git(scratch.code, *_IDENTITY, "commit", "-qam", "Touch every file with evidence")
        report("Every file with evidence touched", scratch, unchecked, topic)

        commit_padded(claim_set, "new", [padded])
        report("At the set's new commit", scratch, unchecked, topic)


if __name__ == "__main__":
    main()
