"""Measure how well `search` and `load` find text, beside grep and whole-file BM25.

Usage: python benchmarks/retrieval.py CORPUS... [--bare]

A corpus is a folder with `notes/` and `queries.jsonl`. Each line of that has `query`, `kind`,
`relevant` (paths) and, optionally, `evidence`: lines, one of which `load` should show.
With several corpora, each is also asked the others' queries, which it mostly does not cover.

A corpus may also be a claim set, as benchmarks/claims/README.md describes. It needs no clone.
`--bare` leaves out its search words.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(SOURCE))

from benchmarks.claim_sets import note_bodies  # noqa: E402
from repo_notes.loading.load import load  # noqa: E402
from repo_notes.search.english import GRAMMAR  # noqa: E402
from repo_notes.search.results import search  # noqa: E402

NOT_COVERED = "Nothing in the notes matched"
FOREIGN_QUERIES = 200
CORPUS_COLUMNS = [
    "Corpus (notes)", "grep", "BM25", "search", "Line loaded", "Own refused", "Foreign refused",
]  # fmt: skip
CLAIM_COLUMNS = ["Set", "Tickets", "Symptoms", "Claims", "Claims, uncovered", "Whole load"]
Ranker = Callable[[str], list[str]]


class Question(NamedTuple):
    query: str
    kind: str
    relevant: list[str]
    evidence: list[str]


def questions(corpus: Path) -> list[Question]:
    rows = map(json.loads, (corpus / "queries.jsonl").read_text("utf-8").splitlines())
    return [Question(r["query"], r["kind"], r["relevant"], r.get("evidence", [])) for r in rows]


def use_home(home: Path) -> None:
    """Keep the real config, notes and cache out of it."""
    for name in [name for name in os.environ if name.startswith(("XDG_", "CLAUDE_CONFIG"))]:
        del os.environ[name]
    os.environ.update(HOME=str(home), USERPROFILE=str(home), PYTHONPATH=str(SOURCE))


def tracked_repo(home: Path, name: str) -> tuple[Path, Path]:
    """A new code repo, and its notes folder."""
    code = home / "code" / name
    subprocess.run(["git", "init", "-q", code], check=True)
    init = [sys.executable, "-m", "repo_notes", "init"]
    subprocess.run(init, cwd=code, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return code, home / "repo-notes" / name


def words(query: str) -> list[str]:
    return [word for word in re.findall(r"\w+", query.lower()) if word not in GRAMMAR]


def grep_ranker(texts: dict[str, str]) -> Ranker:
    """Files by their number of lines with any of the words, as `grep -ic` counts them."""

    def ranked(query: str) -> list[str]:
        wanted = words(query)
        counts = {
            path: sum(any(word in line for word in wanted) for line in lines)
            for path, lines in files.items()
        }
        return sorted((path for path in counts if counts[path]), key=lambda path: -counts[path])

    files = {path: text.lower().splitlines() for path, text in texts.items()}
    return ranked


def bm25_ranker(texts: dict[str, str]) -> Ranker:
    def ranked(query: str) -> list[str]:
        any_word = " OR ".join(f'"{word}"' for word in words(query)) or '""'
        rows = db.execute("SELECT path FROM files WHERE files MATCH ? ORDER BY rank", [any_word])
        return [path for (path,) in rows]

    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE files USING fts5(path, text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO files VALUES (?, ?)", texts.items())
    return ranked


def mrr(ranker: Ranker, asked: list[Question]) -> float:
    """MRR@10, with each kind of query counting the same."""
    by_kind: dict[str, list[float]] = {}
    for question in asked:
        places = enumerate(ranker(question.query)[:10], 1)
        score = next((1 / place for place, path in places if path in question.relevant), 0.0)
        by_kind.setdefault(question.kind, []).append(score)
    return mean(map(mean, by_kind.values()))


def share(outcomes: Iterable[bool]) -> str:
    listed = list(outcomes)
    return f"{mean(listed):.1%} of {len(listed)}" if listed else "-"


def measured(corpus: Path, others: list[Path], code: Path, folder: Path) -> list[str]:
    shutil.copytree(corpus / "notes", folder, dirs_exist_ok=True)
    files = sorted((corpus / "notes").rglob("*.md"))
    texts = {f.relative_to(corpus / "notes").as_posix(): f.read_text("utf-8") for f in files}
    asked = questions(corpus)
    foreign = [question.query for other in others for question in questions(other)]
    foreign = foreign[:: max(len(foreign) // FOREIGN_QUERIES, 1)]
    rankers: list[Ranker] = [
        grep_ranker(texts),
        bm25_ranker(texts),
        lambda query: [result.path for result in search(code, query).results],
    ]
    loads = [(question, load(code, question.query)) for question in asked]
    return [
        f"{corpus.name} ({len(texts)})",
        *(f"{mrr(ranker, asked):.3f}" for ranker in rankers),
        share(any(line in text for line in q.evidence) for q, text in loads if q.evidence),
        share(NOT_COVERED in text for _, text in loads),
        share(NOT_COVERED in load(code, query) for query in foreign),
    ]


class Loaded(NamedTuple):
    """What one query of a claim set brought."""

    kind: str
    has_wanted_claim: bool
    claim_chars: int  # of the claims that are not in the summary
    all_chars: int


def loads_of_claims(file: Path, bare: bool, code: Path, folder: Path) -> list[Loaded]:
    """Write a claim set's notes to `folder`, and load each of its queries in the repo `code`."""
    data = json.loads(file.read_text("utf-8"))
    claims = data["claims"]

    def search_remark(claim: dict[str, str]) -> str:
        return "" if bare or not claim["search"] else f" <!-- search: {claim['search']} -->"

    for path, body in note_bodies(claims, search_remark).items():
        description = json.dumps(data["descriptions"].get(path, ""))
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(f"---\ndescription: {description}\n---\n{body}", "utf-8")

    loads = []
    for query in data["queries"]:
        text = load(code, query["query"])
        shown = [claim for claim in claims if claim["text"] in text]
        is_found = query["kind"] != "uncovered" and claims[query["claim"]] in shown
        size = sum(len(claim["text"]) for claim in shown if claim["note"] != "summary.md")
        loads.append(Loaded(query["kind"], is_found, size, len(text)))
    return loads


def claim_cells(name: str, loads: list[Loaded]) -> list[str]:
    covered = [one for one in loads if one.kind != "uncovered"]
    uncovered = [one for one in loads if one.kind == "uncovered"]
    return [
        name,
        share(one.has_wanted_claim for one in loads if one.kind == "ticket"),
        share(one.has_wanted_claim for one in loads if one.kind == "symptom"),
        f"{median(one.claim_chars for one in covered):,.0f}",
        f"{median(one.claim_chars for one in uncovered):,.0f}",
        f"{median(one.all_chars for one in covered):,.0f}",
    ]


def print_row(cells: list[str], is_head: bool = False) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
    if is_head:
        print("|---" * len(cells) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--bare", action="store_true")
    options = parser.parse_args()
    corpora = [path for path in options.corpora if path.is_dir()]
    claim_sets = [path for path in options.corpora if not path.is_dir()]
    with tempfile.TemporaryDirectory() as home:
        use_home(Path(home))
        if corpora:
            print_row(CORPUS_COLUMNS, is_head=True)
        for number, corpus in enumerate(corpora):
            others = [other for other in corpora if other != corpus]
            print_row(measured(corpus, others, *tracked_repo(Path(home), f"corpus-{number}")))

        if claim_sets:
            print_row(CLAIM_COLUMNS, is_head=True)
        every_load = []
        for number, file in enumerate(claim_sets):
            loads = loads_of_claims(file, options.bare, *tracked_repo(Path(home), f"set-{number}"))
            print_row(claim_cells(file.stem, loads))
            every_load += loads
        if claim_sets:
            print_row(claim_cells("All", every_load))


if __name__ == "__main__":
    main()
