"""Time every command and hook beside agent-memory-git and a bare interpreter.

    python -m benchmarks.speed REPO MEM TOPIC TICKET [--sizes 10 100 1000 10000] [--runs 15]

REPO is any git repo with Markdown docs, which become the notes. MEM is the peer's `mem` command,
in a virtual environment of its own. TOPIC is a few words, and TICKET a sentence or more.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed_jobs import PEER_SEARCH, Call, Job, jobs
from benchmarks.speed_setup import Bench, grow_checkout, seed_notes

BIG_FILES = 50_000


class Sample(NamedTuple):
    milliseconds: float
    megabytes: float


def time_call(call: Call, bench: Bench) -> Sample:
    """Wall time, and the peak memory of the largest process, which is at least this one's."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(call.stdin)
        stdin.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            call.argv, cwd=bench.code, env=bench.env, stdin=stdin, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read(1 << 16).decode(errors="replace")
    if process.returncode or call.expect not in printed:
        sys.exit(f"{call.argv} failed:\n{printed}")
    return Sample(seconds * 1000, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1024))


def time_job(job: Job, bench: Bench) -> Sample:
    samples = [time_call(call, bench) for call in job.calls()]
    return Sample(sum(s.milliseconds for s in samples), max(s.megabytes for s in samples))


def warm(timed: list[Job], bench: Bench, runs: int) -> dict[str, Sample]:
    """Jobs take turns, so that a busy moment slows all alike. Each is run once unmeasured."""
    samples: dict[str, list[Sample]] = {job.name: [] for job in timed}
    for group, rounds in ((0, runs), (1, runs), (2, max(runs // 5, 1))):
        for _ in range(rounds + 1):
            for job in (job for job in timed if job.group == group):
                samples[job.name].append(time_job(job, bench))
    return {name: Sample(*map(statistics.median, zip(*got[1:]))) for name, got in samples.items()}


def cold(timed: list[Job], bench: Bench) -> Iterator[tuple[str, Sample]]:
    """Once each, with no index cached."""
    for job in (job for job in timed if job.uses_index):
        shutil.rmtree(bench.home / ".cache/repo-notes/index", ignore_errors=True)
        yield job.name, time_job(job, bench)


def table(title: str, columns: dict[int, dict[str, Sample]], timed: list[Job]) -> str:
    rows = [[title, *(f"{size:,} notes" for size in columns)], ["---"] * (len(columns) + 1)]
    for job in timed:
        cells = []
        for samples in (samples for samples in columns.values() if job.name in samples):
            own, peer = samples[job.name], samples.get(job.beside)
            share = f" ({own.milliseconds / peer.milliseconds:.2f})" if peer else ""
            cells.append(f"{own.milliseconds:,.0f} ms{share}, {own.megabytes:.0f} MB")
        rows += [[job.name, *cells]] if cells else []
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("repo", "mem", "topic", "ticket"):
        parser.add_argument(name)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 100, 1000, 10_000])
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", nargs="+", default=[""], help="the jobs whose names hold these")
    parser.add_argument("--skip", nargs="+", default=[], choices=["cold", "big"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, mem = Path(scratch), Path(shutil.which(options.mem) or options.mem).absolute()
        code, seeds = seed_notes(folder, Path(options.repo).absolute(), mem)
        checkouts = {"Small checkout": code}
        if "big" not in options.skip:
            checkouts[f"{BIG_FILES:,} files"] = grow_checkout(code, folder / "big", BIG_FILES)
        results: dict[str, dict[int, dict[str, Sample]]] = {}
        for size in options.sizes:
            bench = Bench(folder / str(size), code, mem)
            bench.fill(seeds, size)
            every = jobs(bench, options.topic, options.ticket)
            timed = [
                j for j in every if j.name == PEER_SEARCH or any(w in j.name for w in options.only)
            ]
            for title, bench.code in checkouts.items():
                results.setdefault(f"{title}, warm", {})[size] = warm(timed, bench, options.runs)
            if "cold" not in options.skip:
                bench.code = code
                results.setdefault("Small checkout, cold", {})[size] = dict(cold(timed, bench))
            print(f"{size:,} notes done", file=sys.stderr)
    print("\n".join(table(title, columns, timed) for title, columns in results.items()))


if __name__ == "__main__":
    main()
