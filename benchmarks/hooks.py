"""Time the plugin's hooks beside agent-memory-git.

Usage: python benchmarks/hooks.py NOTES_FOLDER TOPIC MEM [--notes N] [--runs N]

NOTES_FOLDER is any folder of Markdown, and MEM is the peer's `mem` command.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

PLUGIN = Path(__file__).resolve().parent.parent
Job = Callable[[], object]


def run(*command: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def event(session: str, **fields: object) -> bytes:
    return json.dumps({"session_id": session, "cwd": os.getcwd(), **fields}).encode() + b"\n"


def hook(name: str, line: bytes) -> bytes:
    return run("sh", "-c", f'"$0/hooks/run" {name}', PLUGIN, stdin=line)


def set_up(home: Path, texts: list[str], mem: str) -> None:
    """The same notes for both tools."""
    run("git", "init", "-q")
    run(PLUGIN / "bin" / "repo-notes", "init", "--name", "code")
    run(mem, "init", home / "peer")
    run(
        mem,
        *[
            "add",
            "--name",
            "first",
            "--type",
            "project",
            "--scope",
            "here",
            "--description",
            "First",
            "Text",
        ],
    )
    first = next((home / "peer").rglob("*first*.md"))
    header = first.read_text().rsplit("---", 1)[0]
    for number, text in enumerate(texts):
        name = f"note-{number}"
        (home / "repo-notes" / "code" / f"{name}.md").write_text(text)
        first.with_name(f"{name}.md").write_text(f"{header.replace('first', name)}---\n{text}")
    run(mem, "index")


def jobs(topic: str, mem: str) -> dict[str, Job]:
    def write(size: int) -> Job:
        content = (Path(argparse.__file__).read_text() * 20)[:size]
        arguments = {"file_path": "/elsewhere/a.py", "content": content}
        line = event("edits", tool_input=arguments, tool_response=arguments, duration_ms=5)
        return lambda: hook("after-tool", line)

    def load() -> None:
        hook(
            "skill",
            event("load", command_name="repo-notes:repo-notes", command_args=f"load {topic}"),
        )
        if not run("sh", "-c", '"$0/bin/repo-notes-answer"', PLUGIN):
            sys.exit("The load gave no answer.")

    def shell_then_stop() -> None:
        hook("after-tool", event("shell", duration_ms=5))
        hook("stop", event("shell"))

    return {
        "typed load, hook and `!`": load,
        "peer: search": lambda: run(mem, "search", topic),
        "Stop, nothing to do": lambda: hook("stop", event("idle")),
        "peer: stop hook": lambda: run(
            mem, "hook", "--tool", "claude-code", "stop", stdin=event("idle")
        ),
        "a shell call and the Stop that checks it": shell_then_stop,
        "a prompt": lambda: hook("prompt", event("idle")),
        "after a 1 KB Write": write(1_000),
        "after a 1 MB Write": write(1_000_000),
    }


def milliseconds(job: Job) -> tuple[float, float]:
    """Wall time, and the CPU time of the processes that the job started."""
    cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    job()
    wall = time.perf_counter() - start
    return wall * 1000, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("topic")
    parser.add_argument("mem", type=shutil.which)
    parser.add_argument("--notes", type=int, default=100)
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    sources = cycle(sorted(options.folder.rglob("*.md")))
    texts = [file.read_text()[:4000] for file in islice(sources, options.notes)]
    mem = os.path.abspath(options.mem)
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(("XDG_", "CLAUDE"))]:
            del os.environ[name]
        # The launcher should find the interpreter that the peer runs on.
        path = os.pathsep.join([os.path.dirname(mem), os.environ["PATH"]])
        os.environ.update(HOME=home, PATH=path, CLAUDE_CODE_SESSION_ID="load")
        os.mkdir(f"{home}/code")
        os.chdir(f"{home}/code")
        set_up(Path(home), texts, mem)
        timed = jobs(options.topic, mem)
        rounds = [list(map(milliseconds, timed.values())) for _ in range(options.runs + 3)][3:]
    print("| | Wall ms | CPU ms |\n|---|---|---|")
    for name, samples in zip(timed, zip(*rounds)):
        wall, cpu = map(statistics.median, zip(*samples))
        print(f"| {name} | {wall:.1f} | {cpu:.1f} |")


if __name__ == "__main__":
    main()
