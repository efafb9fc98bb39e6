from datetime import date

import pytest

from repo_notes.notes.orders import next_run, read_cadence
from tests.support import body_of, dated, days_ago

TODAY = date.today()
ORDER = {"name": "Dependency audit", "cadence": "weekly", "output": "A list of upgrades"}


def test_the_21st_bullet_is_refused_with_the_list(project):
    project.save({"memory": [{"add": f"Wish {n}.", "under": "preferences"} for n in range(20)]})
    one_more = {"add": "One more", "under": "Constraints"}
    refusal = project.save({"memory": [one_more]}, status=1, cause="would have 21 bullets")
    assert all(f"Wish {n}." in refusal for n in range(20))
    project.save(
        {"memory": [one_more, {"remove": "Wish 7"}, {"add": "wish 3", "under": "Routing"}]}
    )
    assert project.note("memory.md").count("\n- ") == 20


def test_memory_takes_only_its_four_headings_and_drops_an_empty_one(project):
    refusal = project.save(
        {"memory": [{"add": "x", "under": "Misc"}]}, status=1, cause="under must be one of"
    )
    assert "Stable facts" in refusal
    project.save(
        {"memory": [{"add": "x", "under": "Routing"}, {"add": "y", "under": "Constraints"}]}
    )
    project.save({"memory": [{"remove": "x"}]})
    assert body_of(project.note("memory.md")) == "# Memory\n\n## Constraints\n- y\n"


def test_a_log_stays_under_300_words_and_5_decisions(project):
    project.save(
        {"session": {"topic": "T", "summary": "word " * 299}},
        status=1,
        cause="would have 300 words",
    )
    project.save(
        {"session": {"topic": "T", "decisions": [*"abcdef"]}}, status=1, cause="at most 5 decisions"
    )
    project.save({"session": {"topic": "T", "summary": "word " * 292, "decisions": [*"abcde"]}})
    assert "status: closed" in project.note(f"sessions/{TODAY}-t.md")


def test_a_second_log_on_one_topic_keeps_the_first(project):
    for summary in ("first", "first", "second"):
        project.save({"session": {"topic": "Token refresh", "summary": summary, "open": ["Why?"]}})
    assert "status: open" in project.note(f"sessions/{TODAY}-token-refresh.md")
    assert "second" in project.note(f"sessions/{TODAY}-token-refresh-2.md")


@pytest.mark.parametrize(
    "path", ["pages/Misc/a.md", "pages/general/a.md", "pages/Recommendations/a.md", "pages/a.md"]
)
def test_a_page_needs_a_real_category(project, path):
    project.save_notes({path: "text"}, status=1, cause="real category")


def test_a_move_into_a_catch_all_is_refused(project):
    project.save_notes({"pages/plans/a.md": "text"})
    project.save(
        {"notes": [{"path": "pages/plans/a.md", "move": "pages/misc/a.md"}]},
        status=1,
        cause="pages/misc/a.md needs a real category",
    )


@pytest.mark.parametrize("without", ["cadence", "output"])
def test_an_order_needs_a_cadence_and_an_output(project, without):
    order = {key: value for key, value in ORDER.items() if key != without}
    project.save({"orders": [order]}, status=1, cause="a cadence and an output")


def test_an_order_is_due_until_it_is_run_or_paused(project):
    project.save(
        {"orders": [ORDER, {**ORDER, "name": "Watch"}, {**ORDER, "name": "E", "cadence": "event"}]}
    )
    assert project.json("status")["repos"][0]["due_orders"] == [
        "orders/dependency-audit.md",
        "orders/watch.md",
    ]
    assert "A list of upgrades" in project.run("load")
    project.save(
        {
            "orders": [
                {"name": "dependency audit", "ran": True},
                {"name": "Watch", "status": "paused"},
            ]
        }
    )
    assert f"next_run: {days_ago(-7)}" in project.note("orders/dependency-audit.md")
    assert "due" not in project.run("load")
    project.edit_notes(
        {"orders/hand.md": dated(9, "# Hand\n", "Cadence: Weekly", f"Last run: {days_ago(8)}")}
    )
    assert f"due {days_ago(1)}" in project.run("status")


@pytest.mark.parametrize(
    ("cadence", "last", "expected"),
    [
        ("monthly", "2027-01-31", "2027-02-28"),
        ("monthly", "2028-01-30", "2028-02-29"),
        ("monthly", "2026-12-31", "2027-01-31"),
        ("monthly", "2027-03-31", "2027-04-30"),
        ("daily", "2027-02-28", "2027-03-01"),
        ("Every Monday", "2027-01-04", "2027-01-11"),
        ("fridays", "2027-01-02", "2027-01-08"),
        ("Tues", "2027-01-04", "2027-01-05"),
    ],
)
def test_next_run_dates(cadence, last, expected):
    assert str(next_run(read_cadence(cadence), date.fromisoformat(last), TODAY)) == expected


def test_personal_entries_reach_every_repo_of_the_root(project):
    project.save({"memory": [{"add": "Answer briefly", "under": "Preferences", "personal": True}]})
    assert "Answer briefly" in (project.root / "_personal/memory.md").read_text()
    assert "Answer briefly" in project.run("load", "anything")
    assert not (project.notes / "memory.md").exists()


def test_names_that_differ_in_more_than_spelling_are_separate(project):
    names = ["C", "C++", "C#", "x" * 70 + "a", "x" * 70 + "b"]
    project.save({"knowledge": [{"domain": name, "fact": "Known"} for name in names]})
    assert len(list(project.notes.glob("domains/*"))) == len(names)
