"""Which lines `load` shows for a topic, and which it leaves out."""

SMALL_TALK = "The office plants are watered on Mondays, and lunch is at noon."
SHORT_PARAGRAPHS = f"{SMALL_TALK}\n\n" * 100


def test_a_passing_mention_is_left_out_when_a_note_is_about_the_topic(project):
    project.edit_notes(
        {
            "meeting.md": f"{SMALL_TALK}\n{SMALL_TALK}\nSomeone asked about refunds.\n",
            "money.md": "# Refunds\nRefunds go back to the card.\n",
        }
    )
    shown = project.run("load", "refunds")
    assert "Refunds go back to the card." in shown
    assert "Someone asked" not in shown


def test_a_weak_match_is_shown_for_a_main_word_but_not_for_a_minor_one(project):
    project.edit_notes(
        {
            "stripe-refunds.md": "# Stripe refunds\nStripe sends refunds back to the card.\n",
            "tax.md": "Norway has its own rate.\n",
            "office.md": "Someone should fix the printer.\n",
        }
    )
    shown = project.run("load", "fix Stripe refunds in Norway")
    assert "Norway has its own rate." in shown
    assert "the printer" not in shown


def test_a_short_section_is_shown_whole_or_not_at_all(project):
    step = "A rollback restores the last dump."
    warning = "Stop the workers first, or their writes are lost."
    project.edit_notes({f"service-{number}.md": f"{step}\n\n{warning}\n" for number in range(20)})
    shown = project.run("load", "rollback", "--budget", 1200)
    assert 0 < shown.count(step) < 20
    assert shown.count(warning) == shown.count(step)


def test_a_code_block_in_a_long_section_is_shown_whole(project):
    copies = [f"copy --from backup --to primary --shard {number}" for number in range(14)]
    script = "\n".join(["```sh", "begin rollback", *copies, "```"])
    project.edit_notes({"releases.md": f"{SHORT_PARAGRAPHS}{script}\n"})
    assert script in project.run("load", "rollback", "--budget", 3000)


def test_the_paragraph_with_the_word_beats_shorter_ones_from_the_same_section(project):
    answer = (
        "A rollback restores the last dump, so stop the workers first. "
        "Anything that they write in the meantime is lost, and nobody is told."
    )
    project.edit_notes({"releases.md": f"{SHORT_PARAGRAPHS}{answer}\n"})
    assert answer in project.run("load", "rollback", "--budget", 1500)


def test_many_short_matches_are_shown_before_a_few_long_ones(project):
    stories = [f"{SMALL_TALK} " * 8 + "Then came a rollback."] * 6
    facts = [f"A rollback of shard {number} takes a minute." for number in range(20)]
    project.edit_notes({"releases.md": "\n\n".join([*stories, *facts])})
    shown = project.run("load", "rollback", "--budget", 2000)
    left_out = [fact for fact in facts if fact not in shown]
    assert left_out == []
