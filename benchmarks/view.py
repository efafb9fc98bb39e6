"""Time `view`: building the page, opening it and typing in its search box.

Usage: python benchmarks/view.py NOTES_FOLDER [--notes N]

NOTES_FOLDER is any folder of Markdown. Needs the `test` extra, and chromium on PATH.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

QUERIES = ("the lock file", "resolve a conflict", "how is the cache invalidated", "zzzz")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def run(home: Path, *args: str) -> str:
    """How long the command took."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "repo_notes", *args]
    env["PYTHONPATH"] = str(Path.cwd())
    subprocess.run(command, cwd=home / "code", env=env, check=True, capture_output=True)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    return f"{cpu:.1f} s CPU, {time.perf_counter() - start:.1f} s wall"


def time_browser(file: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            """The page's main thread's CPU so far, in ms, once it has drawn."""
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            metrics = session.send("Performance.getMetrics")["metrics"]
            return 1000 * float(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))

        page.goto(file.as_uri())
        opened, keys = busy(), []
        page.wait_for_timeout(3000)
        for query in QUERIES:
            page.get_by_role("combobox").fill("")
            for key in query:
                before = busy()
                page.keyboard.press(key)
                keys.append(busy() - before)
    print(f"first screen: {opened:.0f} ms CPU")
    print(f"{len(keys)} keys: median {statistics.median(keys):.0f} ms CPU, most {max(keys):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", type=int, default=1000)
    options = parser.parse_args()
    sources = list(islice(cycle(sorted(options.folder.rglob("*.md"))), options.notes))
    print(f"{len(sources)} notes, {sum(s.stat().st_size for s in sources) / 1e6:.1f} MB")
    with tempfile.TemporaryDirectory() as scratch:
        home, file = Path(scratch), Path(scratch, "page.html")
        (home / "code").mkdir()
        run(home, "init")
        for number, source in enumerate(sources):
            shutil.copy(source, home / "repo-notes" / "code" / f"{number}-{source.name}")
        for cache in ("cold", "warm"):
            print(f"{cache} build: {run(home, 'view', '--out', str(file))}")
        print(f"page: {file.stat().st_size / 1e6:.1f} MB")
        time_browser(file)


if __name__ == "__main__":
    main()
