"""Compare the secret check with detect-secrets and kingfisher.

    pip install detect-secrets kingfisher-secret-scanner
    python -m benchmarks.secrets_check [FOLDER_OF_CLEAN_NOTES ...]

Both peers run in this process with their default rules. Neither is asked to validate what it finds,
so nothing uses the network; `unshare -rn` in front of the command makes sure.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from benchmarks.credentials import samples
from repo_notes.notes.secrets.finding import find_secrets

Check = Callable[[str], bool]
HUGE_LINES = (
    "a", "1", "1 ", "password=", "password: a1", "key=", "://a:", "eyJa.ey-", "sk-", "@://",
    "-----BEGIN PRIVATE KEY-----", "Bearer ", "mysql ", "curl  -u a",
)  # fmt: skip


def checks(scratch: Path) -> dict[str, Check]:
    kingfisher = import_module("kingfisher_sdk")
    scanner = kingfisher.Scanner(kingfisher.Rules(cache=False))
    detect = import_module("detect_secrets")
    settings = import_module("detect_secrets.settings")

    def detect_secrets(text: str) -> bool:
        scratch.write_text(text + "\n", encoding="utf-8")
        found = detect.SecretsCollection()
        with settings.default_settings():  # which leave out the filter that verifies online
            found.scan_file(str(scratch))
        return any(True for _ in found)

    return {
        "repo-notes": lambda text: bool(find_secrets(text)),
        "detect-secrets": detect_secrets,
        "kingfisher": lambda text: any(found.visible for found in scanner.scan(text + "\n")),
    }


def print_table(title: str, groups: dict[str, list[str]], tools: dict[str, Check]) -> None:
    print(f"\n| {title} | Texts | {' | '.join(tools)} |\n|---|---|{'---|' * len(tools)}")
    for group, texts in groups.items():
        counts = (str(sum(map(check, texts))) for check in tools.values())
        print(f"| {group} | {len(texts)} | {' | '.join(counts)} |")


def seconds(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        find_secrets(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clean", nargs="*", type=Path, help="Markdown with no secret in it")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    leaky: dict[str, list[str]] = {}
    for group, _, text in (sample for _ in range(5) for sample in samples(rng)):
        leaky.setdefault(group, []).append(text)
    clean = {
        folder.name: [path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.md"))]
        for folder in args.clean
    }
    with tempfile.TemporaryDirectory() as scratch:
        tools = checks(Path(scratch, "note.md"))
        print_table("Caught", leaky, tools)
        print_table("Flagged though clean", clean, tools)
    notes = [text for texts in clean.values() for text in texts]
    if notes:
        print(f"\nClean notes: {seconds(notes) / sum(map(len, notes)) * 1e9:.0f} ms of CPU a MB")
    for size in (250_000, 500_000, 1_000_000, 2_000_000):
        worst, unit = max((seconds([unit * (size // len(unit))]), unit) for unit in HUGE_LINES)
        print(f"One line of {size:,} characters: {worst:.2f} s at worst, repeating {unit!r}")


if __name__ == "__main__":
    main()
