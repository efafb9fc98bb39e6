import random
from datetime import date

import pytest

from repo_notes.notes.cites import Place
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import parse_document
from repo_notes.notes.parsing import parse_note

USER_ENTRIES = [
    "title: a: b\n", "tags:   [x,y]  # mine\n", "# a comment\n", "\n", "day: 2026-13-45\n",
    "list:\n- one\n-   two\n", "text: |\n  kept\n\n  updated: not this\n", "'quoted': \"\\t\"\n",
    "deep:\n\tkey: é\n", "anchor: &a [*a]\n",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(40))
def test_the_users_front_matter_survives_byte_for_byte(seed):
    rng = random.Random(seed)
    bom = rng.choice(["", "\ufeff"])
    newline = rng.choice(["\n", "\r\n"])
    own = "".join(["first: 1\n", *rng.sample(USER_ENTRIES, rng.randint(0, 8))])
    text = f"{bom}---\n{own}---\nBody\n".replace("\n", newline)
    cites = {"a()": "b.py", "no": "1.10", "$X: y": "#z"}
    saved = parse_document(text).with_fields({"updated": "2027-01-02", "cites": cites}).text()
    assert saved.startswith(f"{bom}---\n{own}".replace("\n", newline))
    note = parse_note("a.md", saved)
    assert note.updated == date(2027, 1, 2)
    assert note.cites == {cite: Place(path) for cite, path in cites.items()}
    assert note.outline.lines == ["Body"]


def test_no_text_crashes_the_reader_or_loses_a_character():
    rng = random.Random(1)
    keys = ["updated: ", "cites:", "branches: ", "scope: ", "---\n", "```", "\n", "\n", "\n"]
    pieces = [*keys, *"[]{}-#>*&!|\"'=\t \0\x0c", "    ", "1. ", "<!--", '"\\ud800"', "2026", "x"]
    for _ in range(3000):
        opening = "---\n" * rng.randint(0, 1)
        text = opening + "".join(rng.choices(pieces, k=rng.randint(0, 40)))
        assert parse_document(text).text() == text
        outline = parse_note("a.md", text).outline
        covered = set()
        for block in outline.blocks:
            covered.update(range(block.start, block.end))
        not_blank = {number for number, line in enumerate(outline.lines) if line.strip()}
        assert covered >= not_blank, repr(text)


@pytest.mark.parametrize(
    "text",
    ["2026-03-14", "2026/3/14", "2026-03-14T10:00:00Z", "14.03.2026", "14/03/2026", "3/14/2026",
     "March 14, 2026", "14 Mar 2026", "Sat, 14th March 2026", "20260314", "2026年3月14日"],
)  # fmt: skip
def test_a_date_is_read_however_it_is_spelled(text):
    assert read_date(text) == date(2026, 3, 14)


@pytest.mark.parametrize("text", ["01/02/2026", "2026-13-45", "soon", "", "1/2/26"])
def test_an_ambiguous_or_impossible_date_is_not_guessed(text):
    assert read_date(text) is None
