"""How well `status` finds dead citations, and what the checks cost in a large checkout.

python benchmarks/drift.py accuracy REPO... [--days 365 1460] [--list]
python benchmarks/drift.py scale FOLDER

`accuracy` saves a repo's Markdown as notes at an old commit, moves the checkout to the newest,
and compares `status` with a brute-force answer that shares no code with the product.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
NOT_CODE = re.compile(r"(?i)\.(md|mdx|markdown)$|(^|/)(changelog|changes|history|news)(\.\w+)?$")
NAME = re.compile(r"[$@.]?((?:--)?[A-Za-z_]\w*(?:(?:\.|::|#|-)\w+)*)(?:\(.*\)|<.*>)?")
Pair = tuple[str, str]  # a note and a citation in it


def git(repo: Path, *args: str) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    command = ["git", "-C", str(repo), "-c", "gc.auto=0", *identity, *args]
    return subprocess.check_output(command).decode(errors="replace").strip()


def run(repo: Path, home: Path, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(SOURCE)}
    command = [sys.executable, "-m", "repo_notes", *args]
    return subprocess.run(command, cwd=repo, env=env, input=stdin, text=True, capture_output=True)


def save(repo: Path, home: Path, notes: dict[str, str]) -> subprocess.CompletedProcess[str]:
    entries = [{"path": path, "write": text} for path, text in notes.items()]
    changes = json.dumps({"notes": entries}, ensure_ascii=False)
    return run(repo, home, "save", "--changes", "-", stdin=changes)


class Snapshot:
    """Every path, path ending and word of the commit that is checked out."""

    def __init__(self, repo: Path) -> None:
        self.files = set(git(repo, "ls-files", "-z").split("\0")[:-1])
        split = [path.split("/") for path in self.files]
        self.paths = {"/".join(parts[: n + 1]) for parts in split for n in range(len(parts))}
        self.endings = {p.split("/", n)[-1] for p in self.paths for n in range(p.count("/") + 1)}
        code = [repo / path for path in self.files if not NOT_CODE.search(path)]
        texts = [path.read_bytes() for path in code if path.is_file()]
        self.code = b"\n".join(t for t in texts if b"\0" not in t[:8000]).decode(errors="replace")
        self.words = set(re.findall(r"\w+", self.code))

    def has_path(self, path: str) -> bool:
        return path in self.endings or (
            "*" in path and any(fnmatchcase(e, path.replace("**/", "*")) for e in self.endings)
        )

    def has_name(self, name: str) -> bool:
        if "-" in name:
            return bool(re.search(rf"{re.escape(name)}(?!\w)", self.code))
        return self.words.issuperset(re.findall(r"\w+", name))


def as_path(cite: str) -> str:
    return re.sub(r"^(\.{0,2}/)+|(:\d[\d:-]*|#[^/]*)$", "", cite).rstrip("/")


def fate(cite: str, old: Snapshot, new: Snapshot) -> str:
    """What died, "path" or "name"; else "alive", or "never" if it was not there at first."""
    path = as_path(cite)
    if not re.fullmatch(r"[\w-]*", re.sub(r"^\./", "", cite)) and old.has_path(path):
        is_whole = "/" in path and path in old.paths
        return "alive" if (path in new.paths if is_whole else new.has_path(path)) else "path"
    name = NAME.fullmatch(cite)
    if name and old.has_name(name[1]) and not re.search(r"\.(md|json|ya?ml|toml|txt)$", cite):
        return "alive" if new.has_name(name[1]) or new.has_path(path) else "name"
    if old.has_path(path):
        return "alive" if new.has_path(path) or path in new.words else "path"
    return "never"


def spans(text: str) -> set[str]:
    """Outside code blocks: what stands between backticks, link targets and bare paths."""
    prose = re.sub(r"(?ms)^[ \t>]*(```|~~~).*?^[ \t>]*\1", "", text)
    quoted = {span.strip() for span in re.findall(r"`([^`\n]+)`", prose)}
    prose = re.sub(r"`[^`\n]+`|\w+://[^\s)]+", " ", prose)
    links = re.findall(r"\]\(([^\s()#][^\s()]*)\)", prose)
    bare = re.findall(r"(?<!\S)[\w.-]+(?:/[\w.-]+)+\.[a-z]{1,4}(?=[.,:;]?(?:\s|$))", prose)
    return {*quoted, *links, *bare}


def read_docs(repo: Path) -> dict[str, str]:
    paths = [p for p in git(repo, "ls-files", "-z").split("\0") if p.endswith(".md")]
    docs = [p for p in paths if not re.search("(?i)change|history|release|test|fixture|vendor", p)]
    texts = {p: (repo / p).read_text(errors="replace") for p in docs if not (repo / p).is_symlink()}
    return {
        f"architecture/{number}-{re.sub('[^a-z0-9]+', '-', path[-50:-3].lower()).strip('-')}.md": t
        for number, (path, t) in enumerate(texts.items())
        if "`" in t
    }


def saved_notes(repo: Path, home: Path, docs: dict[str, str]) -> dict[str, str]:
    """The docs that `save` takes: it refuses a batch with an example that looks like a secret."""
    if not docs or save(repo, home, docs).returncode == 0:
        return docs
    items = list(docs.items())
    halves = (items[: len(items) // 2], items[len(items) // 2 :]) if len(items) > 1 else ()
    return {p: t for half in halves for p, t in saved_notes(repo, home, dict(half)).items()}


def accuracy(source: Path, days: int, should_list: bool) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        repo, home = Path(scratch, "code"), Path(scratch, "home")
        home.mkdir()
        git(home, "clone", "-q", "--shared", "--no-checkout", str(source.resolve()), str(repo))
        last, stamp = git(repo, "log", "-1", "--format=%h %ct").split()
        before = f"--before=@{int(stamp) - days * 86400}"
        first = git(repo, "log", "-1", "--first-parent", "--format=%h", before)
        git(repo, "checkout", "-qf", "-B", "main", first)
        old, docs = Snapshot(repo), read_docs(repo)
        run(repo, home, "init").check_returncode()
        notes = saved_notes(repo, home, docs)
        git(repo, "checkout", "-qf", "-B", "main", last)
        new = Snapshot(repo)
        changed = set(git(repo, "diff", "--name-only", "--no-renames", first, last).split("\n"))
        status = json.loads(run(repo, home, "status", "--json").stdout)["repos"][0]["notes"]
    unchecked = sum(len(note["unchecked"]) for note in status)
    alarms = {(note["path"], broken["cite"]) for note in status for broken in note["broken"]}
    if unchecked:
        print(f"\n{unchecked} citations were unchecked: this machine is too busy for a fair run")
    print(f"\n{source} {first}..{last}: {len(notes)} notes, {len(docs) - len(notes)} refused")
    return score(notes, alarms, changed, old, new, should_list)


def score(
    notes: dict[str, str],
    alarms: set[Pair],
    changed: set[str],
    old: Snapshot,
    new: Snapshot,
    should_list: bool,
) -> Counter[str]:
    cited = {(note, span) for note, text in notes.items() for span in spans(text)}
    fates = {pair: fate(pair[1], old, new) for pair in cited | alarms}
    files = {pair for pair in cited if re.fullmatch(r"[\w./-]+\.[a-z]{1,4}", as_path(pair[1]))}
    changed_endings = {p.split("/", n)[-1] for p in changed for n in range(p.count("/") + 1)}
    methods = {
        "repo-notes": alarms,
        "a cited file changed": {pair for pair in files if as_path(pair[1]) in changed_endings},
        "a cited file is missing": {pair for pair in files if not new.has_path(as_path(pair[1]))},
    }
    counts = Counter(fates[pair] for pair in cited)
    for method, raised in methods.items():
        counts.update(f"{method} {fates[pair]}" for pair in raised & cited)
        counts[f"{method} alarms"] = len(raised)
        counts[f"{method} false"] = sum(fates[pair] in ("alive", "never") for pair in raised)
    for pair in sorted(fates) if should_list else ():
        if (fates[pair] in ("path", "name")) != (pair in alarms):
            print("  false" if pair in alarms else "  missed", fates[pair], *pair)
    print_scores(counts)
    return counts


def print_scores(counts: Counter[str]) -> None:
    for method in ("repo-notes", "a cited file changed", "a cited file is missing"):
        found = [
            f"{counts[f'{method} {kind}']}/{counts[kind]} {kind}s" for kind in ("path", "name")
        ]
        false = f"{counts[f'{method} false']}/{counts[f'{method} alarms']} alarms false"
        print(f"  {method:24} found {found[0]:>14} {found[1]:>14} {false:>24}")


def module_path(number: int) -> str:
    return f"packages/p{number // 1000}/src/m{number // 25}/module_{number}.py"


def build_large(repo: Path) -> None:
    """50,000 files of 2 kB, each with names of its own."""
    for number in range(50_000):
        path = repo / module_path(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        body = "    total = sum(item.price for item in request.items if item.is_active)\n" * 2
        functions = (
            f"def handle_{number}_{n}(request):\n{body}    return total\n" for n in range(10)
        )
        path.write_text("\n\n".join(functions))
    git(repo, "init", "-q", "-b", "main")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Start")
    git(repo, "repack", "-adq")


def large_note(number: int) -> str:
    """Ten names beside their files, and five that a save must search for."""
    modules = range(number * 500, number * 500 + 450, 30)
    lines = [f"- `handle_{m}_0` in `{module_path(m)}` adds up prices." for m in modules[:10]]
    lines += [f"- `handle_{m}_1()` skips inactive items." for m in modules[10:]]
    return "\n".join([f"# Part {number}", *lines, ""])


def report_time(label: str, action: Callable[[], subprocess.CompletedProcess[str]]) -> None:
    walls, cpus, output = [], [], ""
    for _ in range(7):
        start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = action()
        done.check_returncode()
        output = done.stdout
        walls.append(time.perf_counter() - start)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
    wall, cpu = (1000 * statistics.median(times) for times in (walls, cpus))
    cut_short = "  (some unchecked)" if re.search("unchecked|not checked", output, re.I) else ""
    print(f"{label:48}{wall:6.0f} ms wall {cpu:6.0f} ms CPU{cut_short}")


def scale(repo: Path) -> None:
    if not repo.exists():
        build_large(repo)
    with tempfile.TemporaryDirectory() as scratch:
        home, plain = Path(scratch, "cited"), Path(scratch, "plain")
        notes = {f"architecture/part-{n}.md": large_note(n) for n in range(100)}
        wordy = {path: re.sub("[`_/().]", "+", text) for path, text in notes.items()}
        for folder, texts in ((home, notes), (plain, wordy)):
            folder.mkdir()
            run(repo, folder, "init").check_returncode()
            save(repo, folder, texts).check_returncode()
        load = ("load", "adds", "up", "prices")
        report_time("load, the same notes citing nothing", lambda: run(repo, plain, *load))
        report_time("load, nothing broken", lambda: run(repo, home, *load))
        report_time("status of 100 notes", lambda: run(repo, home, "status"))
        gone = [repo / module_path(n * 500 + 300) for n in range(20)]
        kept = {path: path.read_bytes() for path in gone}
        try:
            for path in gone:
                path.unlink()
            report_time("status, 20 names gone", lambda: run(repo, home, "status"))
        finally:
            for path, text in kept.items():
                path.write_bytes(text)

        def five() -> dict[str, str]:
            texts = (large_note(n) + "- `invented_name` is nowhere.\n" for n in range(0, 100, 20))
            return {f"architecture/new-{time.time_ns()}.md": text for text in texts}

        report_time("save of five, with an invented name", lambda: save(repo, home, five()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["accuracy", "scale"])
    parser.add_argument("repos", nargs="+", type=Path)
    parser.add_argument(
        "--days", type=int, nargs="+", default=[365, 1460], help="how old the notes are"
    )
    parser.add_argument("--list", action="store_true", help="print each miss and false alarm")
    options = parser.parse_args()
    if options.measure == "scale":
        scale(options.repos[0].resolve())
        return
    runs = [(repo, days) for repo in options.repos for days in options.days]
    totals = sum((accuracy(repo, days, options.list) for repo, days in runs), Counter[str]())
    print("\nAll")
    print_scores(totals)


if __name__ == "__main__":
    main()
