"""Remarks travel with their line through a merge, and never cause a clash."""

import random

import pytest

from repo_notes.notes.merge.remarked_lines import visible_body
from repo_notes.notes.merge.whole_note import merge_note
from tests.notes.both_ways import merged

E = " <!-- evidence: a | `b` -->"
F = " <!-- evidence: other() -->"
S = " <!-- search: logged out everywhere session ended replay stolen -->"
HOUR = "- Tokens last one hour."
DAY = "- Tokens last one day."
KEYS = "- Keys rotate weekly."
HEAD = "| Name | Port |\n|---|---|\n"

CLEAN = {
    "reworded": (HOUR, DAY, HOUR + E, DAY + E),
    "reworded, with changed remarks": (HOUR + E, DAY + E, HOUR + F, DAY + F),
    "reworded in place": (HOUR, "- Access tokens expire soon.", HOUR + E,
                          f"- Access tokens expire soon.{E}"),
    "reworded in full": (HOUR + E, f"- Logins expire.{E}", HOUR + F, f"- Logins expire.{F}"),
    "ticked": ("- [ ] Ship", "- [x] Ship", f"- [ ] Ship{S}", f"- [x] Ship{S}"),
    "moved to another section": (
        f"## A\n{HOUR}\n\n## B\n{KEYS}", f"## A\n\n## B\n{KEYS}\n{HOUR}",
        f"## A\n{HOUR}{E}\n\n## B\n{KEYS}", f"## A\n\n## B\n{KEYS}\n{HOUR}{E}",
    ),
    "reviewed by both": (HOUR, HOUR + S, HOUR + E, HOUR + E + S),
    "replaced by both": (HOUR + S, HOUR + E, HOUR + F, HOUR + F + E),
    "added by both": (KEYS, f"{KEYS}\n{HOUR}{E}", f"{KEYS}\n{HOUR}{S}", f"{KEYS}\n{HOUR}{E}{S}"),
    "deleted": (f"{KEYS}\n{HOUR}", KEYS, f"{KEYS}\n{HOUR}{E}", KEYS),
    "replaced by an unrelated line": (HOUR, KEYS, HOUR + E, KEYS),
    "removed remarks": (HOUR + E, DAY + E, HOUR, DAY),
    "the same remarks on unrelated lines": (
        "# T", f"# T\n- a{S}", f"# T\n- b{S}", f"# T\n- b{S}\n- a{S}",
    ),
    "the same words in two sections": (
        "## A\n- Test\n\n## B\n- Test", "## B\n- Test\n\n## A\n- Test",
        f"## A\n- Test{E}\n\n## B\n- Test", f"## B\n- Test\n\n## A\n- Test{E}",
    ),
    "a row": (f"{HEAD}| db | 1 |", f"{HEAD}| db | 2 |", f"{HEAD}| db | 1 |{E}",
              f"{HEAD}| db | 2 |{E}"),
    "a heading": (f"## Old\n{KEYS}", f"## New\n{KEYS}", f"## Old{S}\n{KEYS}", f"## New{S}\n{KEYS}"),
    "joined lines": (
        f"{HOUR}\n  Then stop.", f"{HOUR} Then stop.", f"{HOUR}{E}\n  Then stop.{S}",
        f"{HOUR} Then stop.{E}{S}",
    ),
    "a line of its own": (HOUR, f"{HOUR}\n{KEYS}", f"{HOUR}\n {E}", f"{HOUR}\n {E}\n{KEYS}"),
    "above all text": (f"{S}\n# T", f"{S}\n# T\n{KEYS}", f"{S}\n# T{E}", f"{S}\n# T{E}\n{KEYS}"),
    "below code": (
        "```\nx\n```", f"{KEYS}\n\n```\nx\n```", f"```\nx\n```\n{E}", f"{KEYS}\n\n```\nx\n```\n{E}",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CLEAN)
def test_remarks_follow_their_line(case):
    base, ours, theirs, expected = (f"{text}\n" for text in CLEAN[case])
    assert merged(base, ours, theirs) == expected


def test_each_version_in_a_clash_keeps_its_remarks():
    base = f"# T\n- Parent{S}\n  {HOUR}\n"
    ours = f"# T\n- Parent{S}\n  {DAY}{E}\n"
    theirs = f"# T\n- Parent{S}\n  - Tokens last one week.{F}\n"
    text = merged(base, ours, theirs, clashed=True)
    assert ours.removeprefix("# T\n") in text
    assert theirs.removeprefix("# T\n") in text


def test_a_remark_in_a_fence_is_text_that_can_clash():
    versions = [f"```\nx{remark}\n```\n" for remark in ("", E, F)]
    text = merged(*versions, clashed=True)
    assert versions[1] in text and versions[2] in text


def domain_note(count, remarks="", rules="_(none yet)_"):
    head = "| Hypothesis | Confirmations | Last seen |\n|---|---|---|\n"
    row = f"| Retries | {count} | 2026-03-01 |{remarks}\n" if count else ""
    return f"## Hypotheses\n{head}{row}\n## Rules\n{rules}\n"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (domain_note(3, E), domain_note(3, S), domain_note(3, E + S)),
        (domain_note(4), domain_note(3, E), domain_note(4, E)),
        (domain_note(4, S), domain_note(4, E), domain_note(0, rules=f"- Retries{E}{S}")),
        (domain_note(0, rules="- Retries"), domain_note(3, E), domain_note(0, "", f"- Retries{E}")),
        (domain_note(0), domain_note(3, E), domain_note(0)),
    ],
)
def test_remarks_follow_a_hypothesis(ours, theirs, expected):
    assert merged(domain_note(3), ours, theirs, "domains/stripe.md") == expected


@pytest.mark.parametrize("seed", range(5))
def test_remarks_never_change_the_visible_result(seed):
    rng = random.Random(seed)
    pool = [HOUR, DAY, KEYS, "  - nested", "## A", "## B", "Some text", "| a | b |", "- [ ] Ship"]

    def version(day):
        lines = [line + rng.choice(["", "", E, F + S]) for line in rng.choices(pool, k=5)]
        return f"---\nupdated: 2026-03-0{day}\n---\n" + "\n".join(lines) + "\n"

    for _ in range(40):
        versions = [version(day) for day in (1, 2, 3)]
        plain = merge_note("a.md", *map(visible_body, versions))
        assert visible_body(merge_note("a.md", *versions).text) == plain.text
