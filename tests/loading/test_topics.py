import pytest

from tests.support import write_files

NOTHING = "Nothing in the notes matched"
FILLER = "Paragraph {} talks of gardens, weather and other matters at some length.\n\n"
NOTES = {
    "payments.md": (
        "# Payments\n## Stripe\n### Webhooks\nWebhooks arrive out of order, so log the error.\n"
        "## Invoices\nInvoices are numbered by `next_invoice_number`.\n"
        "## Retries\nFailed webhooks are replayed hourly.\n"
    ),
    "deploys.md": "# Deploys\nThe canary takes a tenth of the traffic.\n",
}


def filler(count):
    return "".join(map(FILLER.format, range(count)))


def test_sections_come_in_their_own_order_under_their_path_and_trail(project):
    project.edit_notes(NOTES)
    shown = project.run("load", "webhooks", "replayed")
    marks = ["=== payments.md", "Payments > Stripe", "out of order", "replayed hourly"]
    places = [shown.index(mark) for mark in marks]
    assert places == sorted(places)
    assert "numbered" not in shown
    assert "canary" not in shown
    assert "- deploys.md" in shown


@pytest.mark.parametrize(
    "topic", ["kubernetes ingress", "what is the", "how to fix the kubernetes error", "?!"]
)
def test_a_topic_that_shares_only_common_words_is_not_padded(project, topic):
    project.edit_notes(NOTES)
    shown = project.run("load", topic)
    assert NOTHING in shown
    assert "===" not in shown.replace("=== summary.md", "")


def test_ticket_ids_and_chinese_sentences_are_matched_whole(project):
    project.edit_notes({"a.md": "PROJ-12 is done.\n", "b.md": "中文合約轉換在夜間執行。\n"})
    assert "is done" in project.run("load", "PROJ-12")
    assert "夜間執行" in project.run("load", "合約轉換怎麼做")
    assert NOTHING in project.run("load", "PROJ-99")
    assert NOTHING in project.run("load", "使用者登入頁面的中文字型太小而且顏色不對")


def test_absent_words_are_named_and_the_rest_still_load(project):
    project.edit_notes(NOTES)
    shown = project.run("load", "canary", "invoices", "Zürich")
    assert "tenth of the traffic" in shown
    assert "numbered by" in shown
    assert "No note has: Zürich." in shown
    assert NOTHING not in shown


def test_a_word_is_not_drowned_by_another_that_names_a_note(project):
    project.edit_notes({**NOTES, "other.md": f"# Other\n{filler(8)}A quokka.\n"})
    assert "A quokka." in project.run("load", "payments", "quokka")


def test_a_pasted_ticket_finds_the_one_name_that_the_notes_know(project):
    project.edit_notes(NOTES)
    ticket = " ".join(f"symptom{letter * 3}" for letter in "abcdefghijklmnopqrstuvwxyz")
    assert NOTHING in project.run("load", f"{ticket}\nnumbered")
    assert "numbered by" in project.run("load", f"{ticket}\nat next_invoice_number()")


@pytest.mark.parametrize("budget", [900, 9000])
def test_a_long_section_gives_its_best_block(project, budget):
    project.edit_notes({"a.md": f"# Long\n{filler(300)}The quokka is here.\n\n{filler(300)}"})
    shown = project.run("load", "quokka", "--budget", budget)
    assert "--- Long" in shown or "# Long" in shown
    assert "The quokka is here." in shown
    assert len(shown) <= budget


def test_part_of_a_code_block_keeps_its_fences_and_part_of_a_table_its_header(project):
    code = [f"step_{n} = {n}" for n in range(900)]
    rows = [f"| row {n} | {n} |" for n in range(900)]
    code[500], rows[500] = "quokka = 1", "| quokka | 2 |"
    lines = ["```python", *code, "```", "", "| Animal | Legs |", "|---|---|", *rows]
    project.edit_notes({"a.md": "\n".join(lines)})
    shown = project.run("load", "quokka", "--budget", 2000)
    marks = ["```python", "quokka = 1", "```\n", "| Animal | Legs |", "| quokka | 2 |"]
    places = [shown.index(mark) for mark in marks]
    assert places == sorted(places)


def test_a_line_longer_than_the_budget_shows_its_match(project):
    project.edit_notes({"a.md": f"{'word ' * 5000}the quokka sleeps{' word' * 5000}\n"})
    assert "the quokka sleeps" in project.run("load", "quokka")


def test_a_line_of_the_summary_is_shown_once(project):
    project.edit_notes({"summary.md": "# Service\nThe quokka sleeps.\n"})
    shown = project.run("load", "quokka")
    assert shown.count("The quokka sleeps.") == 1
    assert NOTHING not in shown


def test_personal_notes_compete_and_the_archive_does_not(project):
    project.edit_notes({**NOTES, "archive/a-2020-01-01.md": "An archived quokka.\n"})
    write_files(project.root, {"_personal/pages/zoo/animals.md": "# Animals\nMy quokka.\n"})
    shown = project.run("load", "quokka")
    assert "=== _personal/pages/zoo/animals.md" in shown
    assert "My quokka." in shown
    assert "archived quokka" not in shown
