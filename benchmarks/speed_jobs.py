"""What the speed benchmark times."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch import SOURCE
from benchmarks.speed_setup import LAUNCHER, Bench

PEER_SEARCH, PEER_TICKET = "peer: `mem search`", "peer: `mem search`, a ticket"
PEER_ADD, PEER_STOP = "peer: `mem add`", "peer: Stop hook"
READS, WRITES, RARE = range(3)
# What the `repo-notes` script that pip installs does.
_ENTRY_POINT = [sys.executable, "-c", "from repo_notes.__main__ import main; main()"]


class Call(NamedTuple):
    argv: list[str]
    stdin: bytes = b""
    expect: str = ""  # in the output, as a sign that the work was done


class Job(NamedTuple):
    name: str
    calls: Callable[[], Iterable[Call]]
    group: int = READS
    beside: str = ""  # the peer's job to compare with
    uses_index: bool = False


def jobs(bench: Bench, topic: str, ticket: str) -> list[Job]:
    serial = count()
    note = f"architecture/{min((bench.notes / 'architecture').iterdir()).name}"
    path = re.findall(r"^  .*: ([\w/.-]+\.\w+)$", (bench.notes / "summary.md").read_text(), re.M)
    source = bench.home / "other-notes"
    source.mkdir(exist_ok=True)
    (source / "one.md").write_text("# One\n- A note from another tool.\n")

    def event(session: str, **fields: object) -> bytes:
        return (
            json.dumps({"session_id": session, "cwd": str(bench.code), **fields}).encode() + b"\n"
        )

    def hook(name: str, line: bytes, expect: str = "") -> Call:
        return Call(["sh", "-c", f'"$CLAUDE_PLUGIN_ROOT/hooks/run" {name}'], line, expect)

    def typed(words: str, expect: str = "") -> Call:
        line = event("bench", command_name="repo-notes:repo-notes", command_args=words)
        return hook("skill", line, expect)

    def answer(expect: str) -> Call:
        return Call(["sh", "-c", '"$CLAUDE_PLUGIN_ROOT/bin/repo-notes-answer"'], expect=expect)

    def changes() -> bytes:
        entry = {"path": note, "append": f"- Point {next(serial)} is in `README.md`."}
        return json.dumps({"notes": [entry]}).encode()

    def typed_save() -> Iterator[Call]:
        yield from (typed("save"), answer("Draft: "))
        record = max(bench.home.rglob("repo-notes-draft-*.json"), key=lambda f: f.stat().st_mtime)
        record.with_suffix(".yaml").write_bytes(changes())
        line = event(
            "bench", tool_name="Write", tool_input={"file_path": str(record.with_suffix(".yaml"))}
        )
        yield from (hook("before-draft", line, "allow"), hook("after-tool", line, "Saved"))

    def after_write(size: int) -> list[Call]:
        content = (Path(json.__file__).read_text() * 100)[:size]
        arguments = {"file_path": str(SOURCE / "a.py"), "content": content}
        line = event("edits", tool_name="Write", tool_input=arguments, tool_response=arguments)
        return [hook("after-tool", line)]

    def shell(
        words: str, *more: str, group: int = READS, beside: str = "", index: bool = True
    ) -> Job:
        name = f"`{words}{' …' if more else ''}`"
        return Job(name, lambda: [Call([LAUNCHER, *words.split(), *more])], group, beside, index)

    def ours(*args: str, stdin: bytes = b"") -> Call:
        return Call([LAUNCHER, *args], stdin)

    words, stop = topic.split(), [bench.mem, "hook", "--tool", "claude-code", "stop"]
    return [
        Job("bare interpreter", lambda: [Call([sys.executable, "-c", "pass"])]),
        Job(PEER_SEARCH, lambda: [Call([bench.mem, "search", *words])]),
        Job(
            "typed `load <topic>`",
            lambda: [typed(f"load {topic}"), answer("===")],
            READS,
            PEER_SEARCH,
            True,
        ),
        Job("`load <topic>`", lambda: [ours("load", *words)], READS, PEER_SEARCH, True),
        Job(
            "`load <topic>`, installed by pip",
            lambda: [Call([*_ENTRY_POINT, "load", *words])],
            READS,
            PEER_SEARCH,
        ),
        Job("`search <topic>`", lambda: [ours("search", *words)], READS, PEER_SEARCH, True),
        Job(PEER_TICKET, lambda: [Call([bench.mem, "search", *ticket.split()])]),
        Job("`load <ticket>`", lambda: [ours("load", ticket)], READS, PEER_TICKET),
        Job("`load <note>`", lambda: [ours("load", note)]),
        Job("`load <code path>`", lambda: [ours("load", [*path, "README.md"][0])]),
        shell("load", index=False),
        Job(PEER_STOP, lambda: [Call(stop, event("idle"))]),
        Job("Stop hook, nothing to do", lambda: [hook("stop", event("idle"))], READS, PEER_STOP),
        Job("hook on a prompt", lambda: [hook("prompt", event("idle"))]),
        Job("hook after a 1 KB Write", lambda: after_write(1000)),
        Job("hook after a 1 MB Write", lambda: after_write(1_000_000)),
        Job(PEER_ADD, lambda: [Call(bench.peer_add(f"added-{next(serial)}"))], WRITES),
        Job(
            "`save`, one note",
            lambda: [ours("save", "--changes", "-", stdin=changes())],
            WRITES,
            PEER_ADD,
        ),
        Job("`load <topic>` after a save", lambda: [ours("load", *words)], WRITES),
        Job("typed `save`: brief and draft", typed_save, RARE, uses_index=True),
        Job(
            "`save`, then `undo`",
            lambda: [ours("save", "--changes", "-", stdin=changes()), ours("undo")],
            RARE,
        ),
        Job(
            "`archive`, then `restore`",
            lambda: [ours("archive", note), ours("restore", note)],
            RARE,
        ),
        Job("`sync`", lambda: [ours("sync")], RARE),
        Job(
            "hook on a shell call, then Stop",
            lambda: [
                hook("after-tool", event("shell", duration_ms=5)),
                hook("stop", event("shell")),
            ],
            RARE,
        ),
        Job("typed `status`", lambda: [typed("status", "notes")], RARE),
        *(shell(words, group=RARE) for words in ("status", "review", "brief init")),
        *(
            shell(w, group=RARE, index=False)
            for w in ("init", "history", "rules", "context", "doctor")
        ),
        shell("import --dry-run", str(source), group=RARE, index=False),
        shell("view --out", str(bench.home / "view.html"), group=RARE),
    ]
