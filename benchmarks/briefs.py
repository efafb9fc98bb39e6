"""The size in bytes of the `init` and `save` briefs on real repos.

    python -m benchmarks.briefs CLONES benchmarks/claims/tuning/*.json
    python -m benchmarks.briefs CLONES benchmarks/claims/tuning/*.json --source OLD --no-remarks

CLONES is a folder with a full clone of each set's repo. `init` is measured at the set's commit
`old`, with no notes. Then the set's claims are saved as notes, and `save` is measured with each of
the next few upstream commits as the only work on a feature branch.
"""

from __future__ import annotations

import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.claim_sets import ClaimSet
from benchmarks.scratch import SOURCE
from repo_notes.git import git, split_z

_SOURCE_FILES = ("*.py", "*.go", "*.rs", "*.ts", "*.tsx")
_DRAFT_LINE = re.compile(r"^Draft: .*$", re.M)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--source", type=Path, default=SOURCE, help="the repo-notes to measure")
    parser.add_argument("--no-remarks", action="store_true", help="for a version without them")
    parser.add_argument("--commits", type=int, default=5, help="how many saves to measure")
    parser.add_argument("--keep", type=Path, help="a folder to write the briefs to")
    options = parser.parse_args()

    print(f"{'repo':14}{'init':>8}{'all saves':>11}  each save")
    for file in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            claims = ClaimSet(file, options.clones.resolve(), Path(folder))
            claims.scratch.env["PYTHONPATH"] = str(options.source.resolve())
            briefs = [_init_brief(claims)]
            claims.save_notes(with_remarks=not options.no_remarks)
            briefs += _save_briefs(claims, options.commits)
        init, *saves = map(_size, briefs)
        print(f"{claims.name:14}{init:8}{sum(saves):11}  {' '.join(map(str, saves))}")
        if options.keep:
            _keep(briefs, options.keep / claims.name)


def _init_brief(claims: ClaimSet) -> str:
    claims.check_out("old")
    return claims.scratch.run("brief", "init")


def _save_briefs(claims: ClaimSet, count: int) -> Iterator[str]:
    """Yield a brief for each of the first `count` commits after `old` that change source files."""
    code = claims.scratch.code
    span = f"{claims.data['old']}..{claims.data['new']}"
    log = ("rev-list", "--first-parent", "--reverse", span, "--", *_SOURCE_FILES)
    commits = git(code, "--no-literal-pathspecs", *log)
    git(code, "symbolic-ref", "HEAD", "refs/heads/feature")
    for commit in commits.split()[:count]:
        for main_branch in ("main", "master"):
            git(code, "update-ref", f"refs/heads/{main_branch}", f"{commit}^")
        claims.data["work"] = commit
        claims.check_out("work")
        # A mirror may lack its largest files, which must not pass for uncommitted work.
        if missing := split_z(git(code, "ls-files", "--deleted", "-z")):
            git(code, "update-index", "--assume-unchanged", "--", *missing)
        yield claims.scratch.run("brief", "save")


def _size(brief: str) -> int:
    """The bytes of a brief, with the same draft path in place of each scratch folder's."""
    typical = "Draft: /home/me/.local/state/repo-notes/drafts/repo-notes-draft-01234567.yaml"
    return len(_DRAFT_LINE.sub(typical, brief).encode())


def _keep(briefs: list[str], folder: Path) -> None:
    """Write the init brief, which comes first, and the save briefs to files in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, brief in enumerate(briefs):
        name = f"save-{number}.txt" if number else "init.txt"
        (folder / name).write_text(brief, "utf-8")


if __name__ == "__main__":
    main()
