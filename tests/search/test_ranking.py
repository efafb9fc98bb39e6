"""Which note, and which section of it, `search` puts first.

The expected winner has the later path or the later place in its note, and its rival has some small
advantage, such as a shorter text. So a tie cannot make a test pass.
"""

SMALL_TALK = "The office plants are watered on Mondays, and lunch is at noon.\n"


def found_notes(project, query, *options):
    results = project.json("search", query, *options)["results"]
    return [result["path"] for result in results]


def best_section(project, query):
    """The headings that lead to the best section of the best note."""
    results = project.json("search", query)["results"]
    return results[0]["trail"]


def many_notes(text):
    """More notes than a search reads in full."""
    return {f"meeting-{number}.md": text for number in range(60)}


def test_a_note_in_a_folder_named_after_the_query_beats_one_that_only_mentions_it(project):
    project.edit_notes(
        {
            "alerts.md": "Billing alerts go to the billing team.\n",
            "billing/schedule.md": "Billing runs on the first of the month.\n",
        }
    )
    assert found_notes(project, "billing") == ["billing/schedule.md", "alerts.md"]


def test_a_note_named_exactly_as_the_query_beats_one_with_a_longer_name(project):
    project.edit_notes(
        {
            "build-cache-cleanup.md": "The cache is emptied when the cache disk fills.\n",
            "cache.md": "The cache keeps each page for an hour or so.\n",
        }
    )
    assert found_notes(project, "cache") == ["cache.md", "build-cache-cleanup.md"]


def test_a_note_described_by_the_query_beats_one_that_only_mentions_it(project):
    note = "---\ndescription: How refunds are paid\n---\nRefunds go back to the card.\n"
    project.edit_notes({"alerts.md": "Slow refunds raise an alert.\n", "money.md": note})
    assert found_notes(project, "refunds") == ["money.md", "alerts.md"]


def test_a_note_that_keeps_returning_to_a_word_beats_one_that_says_it_once(project):
    project.edit_notes(
        {
            "alerts.md": "## Night\nSlow refunds raise an alert.\n",
            "money.md": (
                "## Cards\nRefunds go back to the card.\n"
                "## Timing\nRefunds take five days to arrive.\n"
                "## Approval\nLarge refunds wait for a manager.\n"
            ),
        }
    )
    assert found_notes(project, "refunds") == ["money.md", "alerts.md"]


def test_a_mention_in_a_short_note_beats_one_buried_in_a_very_long_note(project):
    other_weeks = f"## Another week\n{SMALL_TALK}" * 40
    project.edit_notes(
        {
            "diary.md": f"## Cards\nRefunds go back to the card that was charged.\n{other_weeks}",
            "money.md": "## Cards\nRefunds go back to the card that was first charged.\n",
            "office.md": SMALL_TALK,
            "plants.md": SMALL_TALK,
        }
    )
    assert found_notes(project, "refunds") == ["money.md", "diary.md"]


def test_a_section_that_repeats_a_word_beats_one_that_says_it_once(project):
    note = (
        "## Alerts\nSlow refunds raise an alert at night.\n"
        "## Cards\nRefunds go to the card. Large refunds wait, and late refunds expire.\n"
    )
    project.edit_notes({"money.md": note})
    assert best_section(project, "refunds") == ["Cards"]


def test_a_short_section_on_a_word_beats_a_long_one_that_mentions_it_in_passing(project):
    note = (
        f"## Meeting\nRefunds came up.\n{SMALL_TALK * 10}So did refunds, again.\n"
        "## Cards\nRefunds go back to the card.\n"
    )
    project.edit_notes({"money.md": note})
    assert best_section(project, "refunds") == ["Cards"]


def test_a_word_in_a_heading_beats_the_same_word_in_the_text(project):
    note = (
        "## Alerts\nA rollback pages the team, and so does a rollback that hangs.\n"
        "## Database rollback steps after a failed Friday release\n"
        "Stop the workers, then restore the dump.\n"
    )
    project.edit_notes({"releases.md": note})
    [heading] = best_section(project, "rollback")
    assert heading.startswith("Database rollback")


def test_a_heading_that_is_the_query_beats_one_that_only_contains_it(project):
    note = (
        "## Rollback drill calendar\nWe practise a rollback in May.\n"
        "## Rollback\nStop the workers, then restore the dump.\n"
    )
    project.edit_notes({"releases.md": note})
    assert best_section(project, "rollback") == ["Rollback"]


def test_the_heading_above_tells_two_sections_of_the_same_name_apart(project):
    note = (
        "## Email\n### Retries\nOnce a day.\n"
        "## Stripe\n### Retries\nOnce an hour, for a week.\n"
        "## Other providers\nNone so far.\n"
    )
    project.edit_notes({"providers.md": note})
    assert best_section(project, "stripe retries") == ["Stripe", "Retries"]


def test_words_side_by_side_beat_the_same_words_apart(project):
    project.edit_notes(
        {
            "office.md": "The connection is slow by the pool.\n",
            "storage.md": "The connection pool is full by the evening.\n",
        }
    )
    assert found_notes(project, "connection pool") == ["storage.md", "office.md"]


def test_a_rare_word_counts_for_more_than_one_that_most_notes_have(project):
    project.edit_notes(
        {
            "backups.md": "The server is copied nightly.\n",
            "deploys.md": "The server restarts on release.\n",
            "hosting.md": "The server is in Dublin.\n",
            "logs.md": "The server logs to disk.\n",
            "storage.md": "Two writers can cause a deadlock.\n",
        }
    )
    assert found_notes(project, "server deadlock")[0] == "storage.md"


def test_the_subject_of_a_request_counts_for_more_than_its_verb(project):
    project.edit_notes(
        {
            "cleanup.md": "Remove old branches.\n",
            "hooks.md": "Each webhook has a secret.\n",
        }
    )
    assert found_notes(project, "remove a webhook")[0] == "hooks.md"


def test_the_verb_of_a_request_decides_between_notes_on_its_subject(project):
    project.edit_notes(
        {
            "setup.md": "A webhook is easy to add.\n",
            "teardown.md": "A webhook is not easy to remove.\n",
        }
    )
    assert found_notes(project, "remove a webhook") == ["teardown.md", "setup.md"]


def test_asking_for_one_result_still_gives_the_best_one(project):
    project.edit_notes(
        {
            "alerts.md": "Rollback alerts follow a rollback.\n",
            "releases.md": f"## Office\n{SMALL_TALK * 3}## Rollback\nRestore the dump.\n",
        }
    )
    assert found_notes(project, "rollback", "--limit", 1) == ["releases.md"]


def test_a_note_named_after_the_query_is_found_among_many_that_mention_it(project):
    project.edit_notes(many_notes("Refunds came up.\n"))
    project.edit_notes({"refunds.md": "The money goes back to the card.\n"})
    assert found_notes(project, "refunds")[0] == "refunds.md"


def test_a_note_described_by_the_query_is_found_among_many_that_mention_it(project):
    note = (
        "---\ndescription: How refunds are paid, and who has to approve the large ones\n---\n"
        "Refunds go to the card.\n"
    )
    project.edit_notes(many_notes("Refunds came up again.\n"))
    project.edit_notes({"money.md": note})
    assert found_notes(project, "refunds")[0] == "money.md"


def test_a_note_that_repeats_the_query_is_found_among_many_that_mention_it(project):
    note = "Refunds go to the card. Large refunds wait, and late refunds expire.\n"
    project.edit_notes(many_notes("Refunds came up again at the end of the day.\n"))
    project.edit_notes({"money.md": note})
    assert found_notes(project, "refunds")[0] == "money.md"
