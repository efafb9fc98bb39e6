import random
from datetime import date

import pytest

from repo_notes.notes import domain, learning
from repo_notes.notes.document import parse_document
from repo_notes.notes.kinds import CLASH_MARK
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.merge.whole_note import merge_note
from tests.notes.both_ways import merged

DAY = date(2026, 3, 1)
DOMAIN = "domains/stripe.md"
HEAD = "| Name | Port |\n|---|---|\n"

CLEAN = {
    "two appends": ("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- c\n- b\n"),
    "the same append": ("- a\n", "- a\n- b\n", "- a\n- b\n- c\n", "- a\n- b\n- c\n"),
    "two paragraphs": ("a\n", "a\n\nb\n", "a\n\nc\n", "a\n\nc\n\nb\n"),
    "no final newline": ("- a", "- a\n- b", "- z\n- a", "- z\n- a\n- b\n"),
    "adjacent checkboxes": (
        "- [ ] a\n- [ ] b\n", "- [x] a\n- [ ] b\n", "- [ ] a\n- [x] b\n", "- [x] a\n- [x] b\n",
    ),
    "nested checkboxes": (
        "- p\n  - [ ] a\n  - [ ] b\n", "- p\n  - [x] a\n  - [ ] b\n",
        "- p\n  - [ ] a\n  - [x] b\n  - [ ] c\n", "- p\n  - [x] a\n  - [x] b\n  - [ ] c\n",
    ),
    "a tick and a rewording": (
        "- [ ] Add the table\n", "- [x] Add the table\n", "- [ ] Add the user table\n",
        "- [x] Add the user table\n",
    ),
    "a new task, ticked on one side": ("", "- [x] a\n", "- [ ] a\n", "- [x] a\n"),
    "an item stays in its section": (
        "## A\n- a\n", "## A\n- a\n- b\n", "## A\n- a\n\n## B\n- c\n",
        "## A\n- a\n- b\n\n## B\n- c\n",
    ),
    "the same new section": (
        "# T\n", "# T\n\n## B\n- a\n", "# T\n\n## B\n- b\n", "# T\n\n## B\n- b\n- a\n",
    ),
    "a subsection stays under its section": (
        "## A\n", "## A\n\n### A1\nx\n", "## A\n\n## B\ny\n", "## A\n\n### A1\nx\n\n## B\ny\n",
    ),
    "an edit follows a moved section": (
        "## A\n- a\n\n## B\n- b\n", "## B\n- b\n\n## A\n- a\n", "## A\n- a\n- c\n\n## B\n- b\n",
        "## B\n- b\n\n## A\n- a\n- c\n",
    ),
    "an edit follows a renamed heading": (
        "## Old\n- one two\n", "## New\n- one two\n", "## Old\n- one two\n- c\n",
        "## New\n- one two\n- c\n",
    ),
    "a deletion and a neighbour's edit": (
        "- a\n- b b\n", "- b b\n", "- a\n- b b c\n", "- b b c\n",
    ),
    "an edit outlives a deletion": ("- a\n- b\n", "- a\n", "- a\n- b c\n", "- a\n- b c\n"),
    "an addition outlives its section": (
        "# T\n\n## A\n- a\n", "# T\n", "# T\n\n## A\n- a\n- b\n", "# T\n\n## A\n- b\n",
    ),
    "table rows": (
        HEAD + "| a | 1 |\n", HEAD + "| a | 2 |\n| b | 3 |\n", HEAD + "| a | 1 |\n| c | 4 |\n",
        HEAD + "| a | 2 |\n| b | 3 |\n| c | 4 |\n",
    ),
    "two code blocks keep their fences": (
        "x\n", "x\n\n```\na\n```\n", "x\n\n```\nb\n```\n", "x\n\n```\nb\n```\n\n```\na\n```\n",
    ),
    "different lines of a code block": (
        "```\na\nb\n```\n", "```\na 1\nb\n```\n", "```\na\nb 2\n```\n", "```\na 1\nb 2\n```\n",
    ),
    "no base": (None, "# T\n- a\n- b\n", "# T\n- a\n- c\n", "# T\n- a\n- c\n- b\n"),
    "a BOM and CRLF": (
        "- a\n", "\ufeff- a\r\n- b\r\n", "- z\n- a\n", "\ufeff- z\r\n- a\r\n- b\r\n",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CLEAN)
def test_changes_that_do_not_clash_merge_cleanly(case):
    *versions, expected = CLEAN[case]
    assert merged(*versions) == expected


def test_a_true_clash_keeps_both_texts_under_the_mark():
    text = merged("- a\n- Port 1\n", "- a\n- Port 2\n", "- a\n- Port 3\n", clashed=True)
    assert text == f"- a\n\n{CLASH_MARK}\n\n- Port 3\n- Port 2\n"


def test_a_clash_in_code_keeps_both_blocks_whole():
    base, ours, theirs = (f"```sh\nmake\nrun {n}\n```\n" for n in range(3))
    assert merged(base, ours, theirs, clashed=True) == f"{CLASH_MARK}\n\n{theirs}\n{ours}"


def test_two_titles_over_the_same_text_are_both_kept():
    text = merged("one two\n", "# A\none two\n", "# B\none two\n", clashed=True)
    assert "# A\n" in text and "# B\n" in text


def test_a_clash_in_a_row_leaves_one_table():
    base, ours, theirs = (f"{HEAD}| web | {n} |\n" for n in range(3))
    assert merged(base, ours, theirs, clashed=True).endswith(f"\n{theirs}| web | 1 |\n")


def test_a_tick_never_lands_on_another_task():
    text = merged("- [ ] Migrate\n", "- [x] Migrate\n", "- [ ] Write docs\n", clashed=True)
    assert "- [ ] Write docs\n" in text and "- [x] Migrate\n" in text


def test_engine_keys_are_recomputed_and_the_users_stay_byte_for_byte():
    def note(updated, verified, cite, branch, own=""):
        return (
            f"---\ntags:   [ a,b ]  # mine\n{own}updated: {updated}\nverified: {verified}\n"
            f"cites:\n  {cite}: src/{cite}.py\nbranches:\n  - {branch}\n---\n- `{cite}`\n"
        )

    base = note("2026-01-01", "a" * 40, "old", "gone")
    ours = note("2026-03-01", "b" * 40, "old", "one", "title: a: b\n")
    theirs = note("2026-02-01", "c" * 40, "new", "two")
    text = merged(base, ours, theirs)
    assert text.startswith("---\ntags:   [ a,b ]  # mine\ntitle: a: b\nupdated: 2026-03-01\n")
    document = parse_document(text)
    assert document.get("verified") == "b" * 40
    assert document.get("cites") == {"new": "src/new.py"}
    assert document.get("branches") == ["one", "two"]


def test_a_key_that_both_changed_keeps_both_values():
    base, ours, theirs = (f"---\ndescription: Take {n}\n---\nText\n" for n in range(3))
    text = merged(base, ours, theirs, clashed=True)
    assert parse_document(text).get("description") == "Take 2"
    assert "> description: Take 1\n" in parse_document(text).body


def table(**counts):
    body = learning.empty_domain("stripe")
    for claim, count in counts.items():
        body = confirmed(learning.add_hypothesis(body, claim, DAY), claim, count)
    return body


def row_of(body, claim):
    return next(row for row in domain.hypotheses(parse_outline(body)) if row.claim == claim)


def confirmed(body, claim, count):
    return learning.set_confirmations(body, row_of(body, claim), count, DAY)


def contradicted(body, claim, why):
    return learning.contradict(body, row_of(body, claim).line, why, DAY)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ({"a": 1}, {"a": 2}, {"a": 2}, {"a": 3}),
        ({"a": 3}, {"a": 4}, {"a": 4}, {"a": 5}),
        ({"a": 1, "b": 1}, {"a": 3, "b": 1}, {"a": 2, "b": 2}, {"a": 4, "b": 2}),
        ({"a": 3}, {"a": 5, "b": 1}, {"a": 4}, {"a": 5, "b": 1}),
        ({"a": 4}, {"a": 5, "b": 1}, {"a": 5, "c": 1}, {"a": 5, "c": 1, "b": 1}),
        ({"a": 4, "b": 4}, {"a": 5, "b": 4}, {"a": 4, "b": 5}, {"b": 5, "a": 5}),
        ({}, {"a": 1}, {"a": 1}, {"a": 2}),
        ({}, {"a": 3}, {"a": 3}, {"a": 3}),
    ],
)
def test_confirmations_add_up(base, ours, theirs, expected):
    def state(body):
        return sorted(body.split("## Rules")[0].split("\n")), sorted(body.split("\n"))

    text = merged(table(**base), table(**ours), table(**theirs), DOMAIN)
    assert state(text) == state(table(**expected))


def test_with_no_base_a_second_merge_adds_nothing():
    once = merged(None, table(a=3), table(a=2, b=1), DOMAIN)
    assert once == table(a=3, b=1) == merged(None, once, table(a=2, b=1), DOMAIN)


def test_a_contradiction_beats_a_promotion_that_knew_nothing_of_it():
    doubted = contradicted(table(a=4), "a", "seen otherwise")
    text = merged(table(a=4), table(a=5), doubted, DOMAIN)
    assert text.split() == doubted.split()


def test_two_contradictions_keep_both_reasons():
    ours, theirs = (contradicted(table(a=3), "a", why) for why in ("one", "two"))
    row = row_of(merged(table(a=3), ours, theirs, DOMAIN), "a")
    assert "one" in row.text and "two" in row.text and row.confirmations == 1


def random_block(rng):
    def words():
        return " ".join(f"w{rng.randrange(10**9)}" for _ in range(3))

    return rng.choice([
        f"- {words()}\n", f"- [ ] {words()}\n", f"- {words()}\n  - {words()}\n",
        f"\n{words()}\n{words()}\n\n", f"\n## {words()}\n", f"\n### {words()}\n",
        f"\n```\n{words()}\n\n# {words()}\n```\n\n", f"\n{HEAD}| {words()} | 1 |\n\n",
    ])  # fmt: skip


def randomly_edited(rng, blocks):
    blocks = list(blocks)
    for _ in range(rng.randint(1, 4)):
        at, action = rng.randrange(len(blocks)), rng.randrange(5)
        if action == 0:
            blocks.insert(rng.choice([at, len(blocks)]), random_block(rng))
        elif action == 1:
            blocks[at] = random_block(rng)
        elif action == 2:
            blocks[at] = blocks[at].replace(" w", f" w{rng.randrange(10**9)} w", 1)
        elif action == 3:
            blocks.insert(rng.randrange(len(blocks)), blocks.pop(at))
        else:
            del blocks[at]
    return "".join(blocks)


@pytest.mark.parametrize("seed", range(8))
def test_no_line_is_lost_or_invented_and_fences_stay_closed(seed):
    rng = random.Random(seed)
    for _ in range(100):
        blocks = [random_block(rng) for _ in range(rng.randint(5, 12))]
        base = rng.choice(["".join(blocks)] * 4 + [None])
        ours, theirs = randomly_edited(rng, blocks), randomly_edited(rng, blocks)
        result = merge_note("a.md", base, ours, theirs)
        assert result == merge_note("a.md", base, theirs, ours)
        old, one, other, new = (
            {line for line in text.split("\n") if "w" in line and line != CLASH_MARK}
            for text in (base or "", ours, theirs, result.text)
        )
        assert (one & other) | (one - old) | (other - old) <= new <= one | other
        outline = parse_outline(result.text)
        code = [outline.text(b.start, b.end) for b in outline.blocks if b.kind == "code"]
        assert 2 * len(code) == result.text.count("```")


def test_any_text_merges_without_losing_an_added_word():
    rng = random.Random(0)
    pieces = ["---\n", "\n", "\r\n", "- ", "  ", "# ", "```", "| ", "|---|\n", "k: ", "> ", "[x] "]
    pieces += ["## Rules\n", "## Hypotheses\n", "===\n", "\t", "\x0c", "\xa0\n", "1. ", "a\n"]
    for _ in range(1500):
        base = rng.choices(pieces, k=rng.randrange(14))
        ours, theirs = list(base), list(base)
        for side, word in ((ours, "left"), (theirs, "right")):
            side.insert(rng.randint(0, len(side)), rng.choice(pieces) + word + rng.choice(pieces))
        text = merge_note(rng.choice([DOMAIN, "a.md"]), *map("".join, (base, ours, theirs))).text
        assert "left" in text and "right" in text, (base, ours, theirs)


def stripe_note(count, claim="Webhooks repeat.", seen=DAY, ending=""):
    return f"## Hypotheses\n{domain.TABLE_HEAD}\n| {claim} | {count} | {seen} |\n{ending}"


def test_confirmations_add_up_although_two_headings_could_take_the_new_rule():
    rules = "\n## Rules\n- One.\n\n## Rules\n- Two.\n"
    base, side = stripe_note(3, ending=rules), stripe_note(4, ending=rules)
    assert merged(base, side, side, DOMAIN) == stripe_note(5, ending=rules)


def test_a_row_with_no_date_keeps_its_cell_and_its_claim():
    claim = "An empty date arrives as 0001-01-01."
    base, side = stripe_note(1, claim, "lately"), stripe_note(2, claim, "lately")
    assert merged(base, side, side, DOMAIN) == stripe_note(3, claim, "lately")
