"""Measure how well `search` and `load` find text, beside grep and whole-file BM25.

Usage: python benchmarks/retrieval.py CORPUS...

A corpus is a folder with `notes/` and `queries.jsonl`. Each line of that has `query`, `kind`,
`relevant` (paths) and, optionally, `evidence`: lines, one of which `load` should show.
With several corpora, each is also asked the others' queries, which it mostly does not cover.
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
from statistics import mean
from typing import NamedTuple

SOURCE = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(SOURCE))

from repo_notes.loading.load import load  # noqa: E402
from repo_notes.search.english import GRAMMAR  # noqa: E402
from repo_notes.search.results import search  # noqa: E402

NOT_COVERED = "Nothing in the notes matched"
FOREIGN_QUERIES = 200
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    corpora = parser.parse_args().corpora
    print("| Corpus (notes) | grep | BM25 | search | Line loaded | Own refused | Foreign refused |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as home:
        use_home(Path(home))
        for number, corpus in enumerate(corpora):
            others = [other for other in corpora if other != corpus]
            cells = measured(corpus, others, *tracked_repo(Path(home), f"corpus-{number}"))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
