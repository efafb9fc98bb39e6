"""Random edits on either side arrive whole, and touch nothing else."""

import random

import pytest

from repo_notes.notion.edit_transfer import match_pieces, transfer_edits
from repo_notes.notion.note_edits import edited_body
from repo_notes.notion.note_pieces import note_pieces
from repo_notes.notion.page_edits import notion_source, replacements
from repo_notes.notion.page_pieces import page_pieces
from repo_notes.notion.pieces import fingerprints, loose_fingerprints, without_layout
from tests.notion.notion_mock import rewritten

BLOCKS = [
    "Wrapped _text_ that\ngoes on, with src/*.py and <b>tags</b>.",
    "* one\n* two\n    1. deep\n    1. deeper",
    "- [ ] loose\n\n- [x] list\n\n  with more\n\n  ```py\n  x = 1\n  ```",
    "Setext\n------",
    "###### Small",
    "| a | b |\n|:-|-:|\n| `x \\| y` | 2 |",
    "~~~~sh title\n```\n\n# no heading\n~~~~",
    "> one\n> two",
    "***",
    "<!-- a comment -->",
    "\\# Not a heading, [[wiki]] or [link](other.md)",
]
ADDED = ["New words", "- new item", "1. new step", "## New", "> new quote", "```js\nnew\n```"]


def page_of(body):
    return rewritten("".join(map(notion_source, note_pieces("pages/a/b.md", body))))


def pulled(body, markdown):
    pieces = note_pieces("pages/a/b.md", body)
    before = without_layout(page_pieces("Title", page_of(body)))
    after = without_layout(page_pieces("Title", markdown))
    matches = match_pieces(loose_fingerprints(before), loose_fingerprints(pieces))
    return edited_body(pieces, transfer_edits(fingerprints(before), after, matches, pieces))


@pytest.mark.parametrize("seed", range(4))
def test_the_note_says_what_the_edited_page_says(seed):
    chance = random.Random(seed)
    for _ in range(50):
        blocks = [f"{block}\n\nAfter {n}.\n" for n, block in enumerate(chance.sample(BLOCKS, 5))]
        body = "\n".join(["# Title\n", *blocks])
        assert pulled(body, page_of(body)) == body
        pieces = page_pieces("Title", page_of(body))[1:]
        sources = [piece.source for piece in pieces]
        tops = [n for n, piece in enumerate(pieces) if not piece.depth]
        at = chance.choice(tops)
        end = next((top for top in tops if top > at), len(pieces))
        new = f"{chance.choice(ADDED)}\n"
        sources[at:end] = chance.choice([[], [new], [new, *sources[at:end]]])
        markdown = rewritten("".join(sources))
        result = pulled(body, markdown)
        assert page_of(result) == markdown, result
        assert sum(block not in result for block in blocks) <= 1, result


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ("One two\nthree _four_ five.\n", "three", "drei"),
        ("One two\nthree.\n", "One", "Zero One"),
        ("~~~sh title\nrun fast\n~~~\n", "fast", "slow"),
        ("    indented code\n", "code", "text"),
        ("9) Match src/*.py in [a](b.md)\n", "Match", "Find"),
        ("###### Small print\n", "print", "type"),
        ("####hashtag in a paragraph\n", "paragraph", "sentence"),
    ],
)
def test_an_edited_block_keeps_its_style(body, old, new):
    body = f"# Title\n\n{body}"
    assert pulled(body, page_of(body).replace(old, new)) == body.replace(old, new)


def test_replacements_are_unique_however_a_page_repeats_itself():
    chance = random.Random(0)
    for _ in range(300):
        old, new = ("\n".join(chance.choices(["a", "ab", "- a"], k=k)) for k in (9, 7))
        for found, replacement in replacements(old, new):
            assert old.count(found) == 1
            old = old.replace(found, replacement)
        assert old == new


def test_a_new_item_does_not_take_its_marker_from_code_beside_it():
    body = "# Title\n\n    1. indented code\n"
    assert pulled(body, page_of(body) + "\n- new item\n") == f"{body}\n- new item\n"


def test_a_table_rule_with_no_header_above_it_is_text():
    assert "-->" in page_of("<!-- a comment\n\n|-|\n-->\n").replace("\\", "")
