"""How many false lines `load` marks, and how many true ones.

    python -m benchmarks.false_lines CLONES SET.json... [--bare] [--apply] [--list]

Each set's claims are saved at its old commit and checked at its new one. CLONES is a folder with a
full clone of each set's repo. `--bare` leaves the remarks out, `--apply` runs
`review --apply` first, and `--list` names each mistake.
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.claim_sets import Claim, ClaimSet

_COLUMNS = (
    "Set", "False, marked", "True, marked", "True, with a dead citation", "False, in `recheck`",
    "False, in its first half", "True, in `recheck`", "In `recheck` at `old`",
)  # fmt: skip
_ANY_MARK = r"\[(?:broken|suspect|unchecked|not on this branch): "


class Outcome(NamedTuple):
    """What repo-notes says of one claim at the set's new commit."""

    claim: Claim
    marks: str  # what `load` prints after the line
    rank: float | None  # its place in its note's `recheck`, from 0 to 1; None if it is not there

    @property
    def is_false(self) -> bool:
        return bool(self.claim["verdict"] == "false")

    @property
    def is_marked(self) -> bool:
        return bool(re.search(_ANY_MARK, self.marks))


def recheck_lines(claim_set: ClaimSet) -> dict[str, list[int]]:
    """Each note's `recheck` in `status --json`, by the note's path."""
    [repo] = json.loads(claim_set.scratch.run("status", "--json"))["repos"]
    return {note["path"]: note["recheck"] for note in repo["notes"]}


def outcomes(claim_set: ClaimSet) -> list[Outcome]:
    """What `load` and `status` say of each claim, with the clone as it now stands."""
    recheck = recheck_lines(claim_set)
    found = []
    for path, queue in recheck.items():
        # The claims are told by their order, since `review --apply` may have changed their text.
        claims = [claim for claim in claim_set.claims if claim["note"] == path]
        typed = claim_set.note_file(path).read_text("utf-8").split("\n")
        numbers = [number for number, line in enumerate(typed, 1) if line.startswith("- ")]
        shown = claim_set.scratch.run("load", path).split("\n")
        for claim, number in zip(claims, numbers):
            bullet = typed[number - 1].split(" <!--")[0]
            line = next(line for line in shown if line.startswith(bullet))
            rank = queue.index(number) / len(queue) if number in queue else None
            found.append(Outcome(claim, line.removeprefix(bullet), rank))
    return found


def row(name: str, found: list[Outcome], early: int) -> str:
    """A line of the table. `early` is how many lines were to recheck before the code changed."""
    false = [outcome for outcome in found if outcome.is_false]
    true = [outcome for outcome in found if not outcome.is_false]
    ranks = [outcome.rank for outcome in false if outcome.rank is not None]
    cells = [
        name,
        _share(sum(outcome.is_marked for outcome in false), len(false)),
        _share(sum(outcome.is_marked for outcome in true), len(true)),
        _share(sum("[broken: " in outcome.marks for outcome in true), len(true)),
        _share(len(ranks), len(false)),
        _share(sum(rank < 0.5 for rank in ranks), len(false)),
        _share(sum(outcome.rank is not None for outcome in true), len(true)),
        str(early),
    ]
    return f"| {' | '.join(cells)} |"


def _share(count: int, total: int) -> str:
    return f"{count}/{total} ({count / max(total, 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--bare", action="store_true")
    parser.add_argument("--apply", action="store_true")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()

    print(f"| {' | '.join(_COLUMNS)} |")
    print("|---" * len(_COLUMNS) + "|")
    every_outcome = []
    all_early = 0
    for file in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            claim_set = ClaimSet(file, options.clones.resolve(), Path(folder))
            claim_set.save_notes(with_remarks=not options.bare)
            early = sum(len(lines) for lines in recheck_lines(claim_set).values())
            claim_set.check_out("new")
            if options.apply:
                claim_set.scratch.run("review", "--apply")
            found = outcomes(claim_set)
        print(row(file.stem, found, early), flush=True)
        every_outcome += found
        all_early += early
    print(row("All", every_outcome, all_early))

    for outcome in every_outcome:
        if options.list and outcome.is_false != outcome.is_marked:
            print(f"{outcome.claim['verdict']}: {outcome.claim['text']}{outcome.marks}")


if __name__ == "__main__":
    main()
