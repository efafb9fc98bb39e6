"""When `load` answers a topic, and when it says that the notes do not cover it."""

NOTHING = "Nothing in the notes matched"
SMALL_TALK = "The office plants are watered on Mondays, and lunch is at noon.\n"
CANARY = "The canary takes a tenth of the traffic."


def unrelated_notes(count):
    return {f"office-{number}.md": SMALL_TALK for number in range(count)}


def test_one_rare_word_outweighs_a_word_that_no_note_has(project):
    project.edit_notes(unrelated_notes(50))
    project.edit_notes({"deploys.md": CANARY})
    assert CANARY in project.run("load", "canary percentage")


def test_two_words_that_several_notes_have_outweigh_a_word_that_none_has(project):
    project.edit_notes(unrelated_notes(50))
    project.edit_notes({f"deploy-{number}.md": CANARY for number in range(5)})
    assert CANARY in project.run("load", "canary traffic percentage")


def test_two_telling_words_outweigh_a_missing_one_even_from_different_notes(project):
    project.edit_notes(unrelated_notes(50))
    for number in range(4):
        project.edit_notes({f"deploy-{number}.md": f"{SMALL_TALK * 4}The canary goes first.\n"})
        project.edit_notes({f"money-{number}.md": f"{SMALL_TALK * 4}Invoices go out monthly.\n"})
    assert "The canary goes first." in project.run("load", "canary invoices percentage")


def test_a_word_is_not_too_common_just_because_both_of_two_notes_have_it(project):
    project.edit_notes({"deploys.md": CANARY, "alerts.md": "A slow canary pages the whole team."})
    assert CANARY in project.run("load", "canary percentage")


def test_passing_mentions_of_one_word_do_not_cover_a_topic_of_two(project):
    meeting = f"{SMALL_TALK * 8}Someone asked about the traffic.\n"
    project.edit_notes(unrelated_notes(50))
    project.edit_notes({f"meeting-{number}.md": meeting for number in range(4)})
    assert NOTHING in project.run("load", "traffic encryption")


def test_a_lone_note_does_not_cover_a_long_request_that_shares_one_word_with_it(project):
    project.edit_notes({"deploys.md": CANARY})
    request = (
        "encrypt traffic between Kubernetes pods with Istio sidecars, mutual TLS, "
        "Vault certificates and weekly key rotation"
    )
    assert NOTHING in project.run("load", request)


def test_a_section_that_mentions_most_of_a_question_covers_it(project):
    project.edit_notes(unrelated_notes(50))
    project.edit_notes({"deploys.md": CANARY})
    assert CANARY in project.run("load", "why does the canary take a tenth of European traffic")


def test_a_section_that_dwells_on_one_word_of_a_question_covers_it(project):
    note = (
        "## Canary\nThe canary goes first. A slow canary pages us, and a dead canary stops all.\n"
    )
    project.edit_notes({"deploys.md": f"## Office\n{SMALL_TALK * 4}{note}"})
    shown = project.run("load", "why did the canary crash in Dublin on Friday evening")
    assert "The canary goes first." in shown


def test_a_note_named_after_one_word_of_a_question_covers_it(project):
    project.edit_notes({"canary.md": "It takes a tenth of the traffic.\n"})
    shown = project.run("load", "why did the canary crash in Dublin on Friday evening")
    assert "It takes a tenth of the traffic." in shown


def test_everyday_words_cover_a_question_when_one_section_has_them_all(project):
    answer = "The default limit is ten open files for each user."
    project.edit_notes({"hosting.md": answer})
    assert answer in project.run("load", "default limit on open files for a Debian user")


def test_a_match_that_is_enough_in_a_few_notes_is_taken_for_chance_in_many(project):
    question = (
        "why did the canary get no traffic in Dublin or Frankfurt on Friday "
        "after the Kubernetes upgrade and the DNS outage"
    )
    project.edit_notes({"deploys.md": CANARY})
    assert CANARY in project.run("load", question)
    project.edit_notes(unrelated_notes(50))
    assert NOTHING in project.run("load", question)


def test_a_chinese_question_is_covered_when_a_note_has_its_subject(project):
    answer = "合約轉換在夜間執行。"  # Contracts are converted at night.
    question = "合約轉換怎麼做"  # How are contracts converted?
    project.edit_notes({"contracts.md": answer})
    shown = project.run("load", question)
    assert answer in shown
    assert "No note has" not in shown
