"""Does a model that has only the `remember` brief send each request to the right place?

    python -m benchmarks.routing prepare DIR    writes one brief for each request to DIR/briefs
    (a model follows each brief as far as writing its draft)
    python -m benchmarks.routing score DIR

The requests in routing.jsonl and their places are model-written and model-labelled.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

import click

from benchmarks.scratch import Scratch

REQUESTS = [
    json.loads(line)
    for line in Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()
]
KNOWN = {
    "notes": [
        {"path": "architecture/auth.md", "write": "# Auth\n## Tokens\n- They last 15 minutes."},
        {"path": "workstreams/token-refresh/checklist.md", "write": "- [ ] Add the migration"},
    ],
    "knowledge": [
        {"domain": "stripe", "hypothesis": "Webhooks are retried even after a 200."},
        {"domain": "stripe", "fact": "Test clocks advance subscriptions instantly."},
    ],
    "memory": [{"add": "Indent with tabs.", "under": "Preferences"}],
    "orders": [{"name": "Dependency audit", "cadence": "weekly", "output": "A list of upgrades"}],
}


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
def prepare(folder: Path) -> None:
    scratch = Scratch(folder)
    scratch.run("init")
    scratch.run("save", "--changes", "-", stdin=json.dumps(KNOWN))
    (folder / "briefs").mkdir()
    for number, case in enumerate(REQUESTS):
        brief = scratch.run("brief", "remember", case["request"])
        (folder / f"briefs/{number:02}.md").write_text(brief, "utf-8")


@main.command()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
def score(folder: Path) -> None:
    scratch, right = Scratch(folder), 0
    for number, case in enumerate(REQUESTS):
        brief = (folder / f"briefs/{number:02}.md").read_text("utf-8")
        draft = Path(re.findall("^Draft: (.*)", brief, re.M)[0])
        places = {"nowhere"}
        if draft.exists():
            report = scratch.run("save", "--dry-run", "--changes", str(draft), check=False)
            written = re.findall(r"^  (?:new|updated) +(?:_personal/)?(\w+)", report, re.M)
            places = set(written) or {"refused"}
        right += places == {case["place"]}
        if places != {case["place"]}:
            print(f"{number:02}: wanted {case['place']}, got {sorted(places)}: {case['request']}")
    print(f"{right} of {len(REQUESTS)} went to the right place and were accepted first time.")


if __name__ == "__main__":
    main()
