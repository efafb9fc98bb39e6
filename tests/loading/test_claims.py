"""Which single claims a load brings, and where it stops."""

import pytest

from repo_notes.search.note_set import open_notes
from repo_notes.search.ranking import rank
from repo_notes.store.locate import find_repo
from tests.support import write_files

NOTHING = "Nothing in the notes matched"
SUBJECTS = ["invoices", "avatars", "holidays", "printers", "badges", "parking", "lunches", "desks"]
FILLER = "".join(f"- The {subject} are handled by another team.\n" for subject in SUBJECTS)
REVOKES = "- `rotate_token` revokes the whole family on reuse."


def bullets(project, topic, *options):
    shown = project.run("load", topic, *options).partition("Not shown")[0]
    return [line for line in shown.splitlines() if line.startswith("- ")]


def test_only_the_matching_bullet_comes_under_its_headings(project):
    project.edit_notes({"auth.md": f"# Auth\n## Refresh\n{FILLER}{REVOKES}\n{FILLER}"})
    shown = project.run("load", "family revoked")
    assert f"--- Auth > Refresh\n{REVOKES}\n" in shown + "\n"
    assert "another team" not in shown


def test_a_symptom_finds_a_line_by_its_search_words_which_stay_hidden(project):
    project.edit_notes({"auth.md": f"{FILLER}{REVOKES} <!-- search: logged out everywhere -->\n"})
    assert bullets(project, "I got logged out everywhere this morning") == [REVOKES]
    assert f": {REVOKES}\n" in project.run("search", "everywhere")


@pytest.mark.parametrize(
    "field", ["tags: [sso, okta]", "tags:\n  - okta", "aliases: Okta, Sign-in", "description: Okta"]
)
def test_a_tag_or_an_alias_brings_the_notes_lines_beside_a_mention(project, field):
    notes = {"auth.md": f"---\n{field}\n---\n{REVOKES}\n", "other.md": f"{FILLER}- Okta bills.\n"}
    project.edit_notes(notes)
    assert sorted(bullets(project, "okta")) == ["- Okta bills.", REVOKES]


def test_a_topic_that_is_a_heading_brings_its_bullets_beside_a_mention(project):
    project.edit_notes(
        {"money.md": f"## Refunds\n- Five days.\n## Other\n{FILLER}- Refunds page.\n"}
    )
    assert bullets(project, "refunds") == ["- Five days.", "- Refunds page."]


def test_an_everyday_synonym_finds_a_line_but_the_word_itself_comes_first(project):
    hangs, freezes = "- Login hangs.", "- Export freezes."
    project.edit_notes({"a.md": f"{FILLER}{hangs}\n", "b.md": f"{FILLER}{freezes}\n"})
    assert bullets(project, "freezing") == [freezes, hangs]
    assert sorted(bullets(project, "stuck")) == [freezes, hangs]


def test_a_load_stops_where_the_matches_turn_weak(project):
    weak = "".join(f"- The webhook for {subject} is new.\n" for subject in SUBJECTS)
    wanted = "- Stripe repeats a refund webhook for a day."
    project.edit_notes({"a.md": f"{weak}{FILLER}", "b.md": f"{wanted}\n"})
    assert bullets(project, "Stripe repeats the refund webhook") == [wanted]
    assert len(bullets(project, "webhook")) == len(SUBJECTS) + 1


def test_one_rare_word_of_the_topic_is_too_little_beside_a_line_that_has_it_all(project):
    wanted = "- Stripe repeats Norwegian refund webhooks."
    project.edit_notes({"a.md": f"{wanted}\n", "b.md": f"- Norwegian.\n{FILLER * 30}"})
    assert bullets(project, "Stripe repeats Norwegian refund webhooks") == [wanted]


def test_a_long_ticket_that_shares_a_word_here_and_there_brings_little(project):
    project.edit_notes({"office.md": FILLER})
    ticket = (
        "Publish a signed winget manifest, with release badges, so that Windows desks install "
        "nightly builds through Chocolatey, Scoop or Intune without elevated PowerShell sessions"
    )
    assert NOTHING in project.run("load", ticket)
    assert len(bullets(project, "badges for desks")) == 2


def test_the_best_line_of_a_covered_topic_comes_however_common_its_word(project):
    project.edit_notes({"office.md": FILLER * 2})
    assert len(bullets(project, "team")) == 2 * len(SUBJECTS)


def weaker_and_weaker(remark=""):
    """Lines that match `stripe` less and less, as they grow longer."""
    return "".join(f"- Stripe is {'so ' * length}old.{remark}\n" for length in range(0, 120, 3))


def test_a_line_with_no_search_words_needs_less_of_a_match(project):
    project.edit_notes({"a.md": FILLER * 9 + weaker_and_weaker(" <!-- search: pay -->")})
    with_words = len(bullets(project, "stripe"))
    project.edit_notes({"a.md": FILLER * 9 + weaker_and_weaker(" pay")})
    assert with_words < len(bullets(project, "stripe")) < 40


def test_each_claim_that_is_taken_raises_the_bar_for_the_next(project):
    weaker = "- Stripe is the oldest of the many firms that we have paid over the years."
    project.edit_notes({"a.md": f"- Stripe pays.\n{weaker}\n{FILLER * 200}"})
    assert weaker in bullets(project, "stripe")
    project.edit_notes({"c.md": "- Stripe pays.\n" * 70})
    assert weaker not in bullets(project, "stripe")


@pytest.mark.parametrize(
    ("winner", "rival"),
    [
        ({"b.md": "- Refunds wait."}, {"a.md": "- Refunds wait, like so much else in this place."}),
        ({"b.md": "- Refunds of refunds wait."}, {"a.md": "- Refunds of cash wait."}),
        (
            {"b.md": "- Refunds wait.\n- Go Norway go."},
            {"a.md": "- Refunds wait.", "c.md": "- Norway."},
        ),
    ],
    ids=["shorter", "says it twice", "in a note on the rest of the topic"],
)
def test_which_claim_comes_first(project, winner, rival):
    project.edit_notes({**winner, **rival, "office.md": FILLER})
    shown = project.run("load", "refunds Norway")
    assert shown.index("=== b.md") < shown.index("=== a.md")


def test_a_word_in_its_heading_tells_two_claims_apart(project):
    lines = "## Email\n- Retries end at noon.\n## Stripe\n- Retries end at night.\n"
    project.edit_notes({"a.md": f"{lines}## Office\n{FILLER}"})
    with open_notes(find_repo(project.path)) as notes:
        ranking = rank([notes.own], "when do Stripe retries on weekends in Norway end")
        night, noon = ranking.claims[:2]
    assert (night.numbers, noon.numbers) == (range(3, 4), range(1, 2))
    assert night.score > 1.1 * noon.score


def test_a_table_row_comes_with_its_header_and_an_item_with_all_that_belongs_to_it(project):
    rows = "".join(f"| {subject} | elsewhere |\n" for subject in SUBJECTS)
    item = "- Rollbacks take a while:\n  - stop the workers\n\n```sh\nrestore\n```"
    notes = {
        "a.md": f"| What | Where |\n|---|---|\n{rows}| rollback | ops |\n",
        "b.md": FILLER + item,
    }
    project.edit_notes(notes)
    shown = project.run("load", "rollback")
    assert "| What | Where |\n|---|---|\n…\n| rollback | ops |" in shown
    assert item in shown
    assert "elsewhere" not in shown


def test_numbered_steps_come_whole_and_paragraphs_with_remarks_one_by_one(project):
    steps = "1. Stop the workers.\n2. Start the rollback.\n3. Tell support."
    lines = "A rollback is slow. <!-- search: undo -->\nLunch is at noon. <!-- search: food -->"
    project.edit_notes({"a.md": steps, "b.md": lines})
    shown = project.run("load", "rollback")
    assert steps in shown
    assert "A rollback is slow." in shown
    assert "Lunch" not in shown


WARNED = "Never run these in production:\n\n- `make seed` adds rows.\n- `tokens.py` resets all.\n"


@pytest.mark.parametrize("topic", ["resets", "--diff"])
@pytest.mark.parametrize(
    ("text", "needed"),
    [
        (WARNED, "Never run these in production:"),
        ("**Deprecated**\n- `tokens.py` resets all.\n", "**Deprecated**"),
        ("- Rejected designs\n  - `tokens.py` resets all.\n", "- Rejected designs"),
        ("- `tokens.py` resets all.\n  - Except for admins.\n", "  - Except for admins."),
        ("File | Safe\n--- | ---\na | b\n`tokens.py` resets | no\n", "File | Safe\n--- | ---"),
        ("If `tokens.py` resets:\n\n- Log in again.\n", "- Log in again."),
        ("- Why `tokens.py` resets?\n- To be safe.\n", "- To be safe."),
    ],
)
def test_a_line_brings_what_it_needs_to_be_understood(project, topic, text, needed):
    project.save_notes({"a.md": f"# A\n{text}\nThe rest.\n\n{FILLER * 3}"})
    write_files(project.path, {"src/auth/tokens.py": ""})
    shown = project.run("load", topic)
    assert needed in shown
    assert "another team" not in shown


def test_numbered_steps_with_remarks_stay_together(project):
    steps = ["1. Stop the workers.", "2. Run alembic.", "3. Tell support."]
    project.edit_notes({"a.md": "".join(f"{step} <!-- search: deploy -->\n" for step in steps)})
    assert "\n".join(steps) in project.run("load", "alembic")


def test_a_claim_that_is_longer_than_the_budget_comes_in_part(project):
    nested = "".join(f"  - Shard {number} is copied first.\n" for number in range(25))
    project.edit_notes({"a.md": f"- A rollback takes a while.\n{nested}"})
    assert "- A rollback takes a while." in project.run("load", "rollback", "--budget", 700)


def test_long_prose_that_only_mentions_the_topic_does_not_fill_the_budget(project):
    chatter = "The office plants are watered on Mondays, and lunch is at noon.\n\n" * 50
    project.edit_notes({"diary.md": f"{chatter}Then came a rollback.\n\n{chatter}"})
    shown = project.run("load", "rollback")
    assert "Then came a rollback." in shown
    assert shown.count("office plants") == 2


@pytest.mark.parametrize("symbols", ["§§", "=>", "🔥"])
def test_a_query_of_symbols_finds_the_line_that_holds_them(project, symbols):
    line = f"- Sections are marked `{symbols}` there."
    project.edit_notes({"law.md": f"{FILLER}{line}\n"})
    assert line in project.run("search", "--", symbols)
    assert bullets(project, symbols) == [line]
    assert "Nothing matches" in project.run("search", "¶¶")


def test_only_words_that_carry_meaning_are_said_to_be_missing(project):
    project.edit_notes({"office.md": FILLER})
    shown = project.run("load", "feat(badges): always check badges against Okta during sign-up")
    assert "No note has: Okta, sign-up.\n" in shown + "\n"
