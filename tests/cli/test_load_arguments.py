"""How `load` tells its options from its topic in the shell.

No note holds the words used here, so the load lists each word that it took for the topic.
"""

import pytest

LONG_SUMMARY = "- Tokens rotate on every use, and expire within the hour.\n" * 40


@pytest.fixture
def noted(project):
    project.edit_notes({"summary.md": LONG_SUMMARY})
    return project


@pytest.mark.parametrize(
    "line",
    [
        "--budget 900 zebra okapi",
        "zebra --budget 900 okapi",
        "zebra okapi --budget 900",
        "--budget=900 zebra okapi",
        "zebra --budget=900 okapi",
        "zebra okapi --budget=900",
        "zebra okapi --budget 0900",
        "zebra okapi --budget +900",
        "--budget 900 -- zebra okapi",
        "--budget 900 -- --zebra --okapi",
    ],
)
def test_a_budget_stands_anywhere_and_is_no_part_of_the_topic(noted, line):
    loaded = noted.run("load", *line.split())
    assert "No note has: zebra, okapi." in loaded.splitlines()
    assert 450 < len(loaded) <= 900


def test_a_budget_needs_no_topic(noted):
    loaded = noted.run("load", "--budget", 900)
    assert "Nothing in the notes matched" not in loaded
    assert 450 < len(loaded) <= 900


def test_a_budget_has_no_upper_limit(noted):
    assert noted.run("load", "zebra", "--budget", 10**12) == noted.run("load", "zebra")


def test_the_last_of_two_budgets_counts(noted):
    loaded = noted.run("load", "--budget", 5000, "zebra", "--budget", 900)
    assert "No note has: zebra." in loaded.splitlines()
    assert 450 < len(loaded) <= 900


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--budget"], "none was given"),
        (["zebra", "--budget"], "none was given"),
        (["--budget="], "none was given"),
        (["--budget", "zebra"], "not 'zebra'"),
        (["--budget=zebra"], "not 'zebra'"),
        (["--budget", "1.5"], "not '1.5'"),
        (["--budget", "900k"], "not '900k'"),
        (["--budget", "--", "900"], "none was given"),
        (["--budget=5 zebra"], "not '5 zebra'"),
        (["--budget", "--help"], "not '--help'"),
        (["--budget", "0"], "not '0'"),
        (["--budget=0"], "not '0'"),
        (["--budget", "-5"], "not '-5'"),
    ],
)
def test_a_bad_or_missing_budget_is_wrong_usage(noted, args, cause):
    refusal = noted.run("load", *args, status=2, cause=cause)
    assert "--budget takes a number" in refusal
    assert "Notes on" not in refusal


@pytest.mark.parametrize(
    ("line", "topic"),
    [
        ("-- --budget 900", "budget, 900"),
        ("zebra -- --budget=900", "zebra, budget, 900"),
        ("-- zebra --budget", "zebra, budget"),
        ("-- --help", "help"),
    ],
)
def test_two_dashes_end_the_options(noted, line, topic):
    loaded = noted.run("load", *line.split())
    assert f"No note has: {topic}." in loaded
    assert LONG_SUMMARY in loaded


def test_two_dashes_are_no_part_of_the_topic(noted):
    assert noted.run("load", "--") == noted.run("load")


@pytest.mark.parametrize(
    ("line", "topic"),
    [
        ("--zebra okapi", "zebra, okapi"),
        ("okapi --zebra", "okapi, zebra"),
        ("--zebra=okapi", "zebra, okapi"),
        ("-xyz -h", "xyz, h"),
        ("--budg 900", "budg, 900"),
        ("--budgets 900", "budgets, 900"),
    ],
)
def test_an_unknown_option_is_wrong_usage_and_after_two_dashes_a_topic(noted, line, topic):
    noted.run("load", *line.split(), status=2, cause="No such option: -")
    loaded = noted.run("load", "--", *line.split())
    assert f"No note has: {topic}." in loaded
    assert LONG_SUMMARY in loaded


@pytest.mark.parametrize(
    ("argument", "topic"),
    [
        ("zebra --budget 5", "zebra, budget, 5"),
        ("zebra --budget=5 okapi", "zebra, budget, 5, okapi"),
        ("--budget 5", "budget, 5"),
        ("--budget 5 zebra", "budget, 5, zebra"),
        ("- zebra okapi", "zebra, okapi"),
        ("--zebra\nokapi", "zebra, okapi"),
        ("--diff=zebra okapi", "diff, zebra, okapi"),
    ],
)
def test_a_dash_or_an_option_inside_a_quoted_argument_is_text(noted, argument, topic):
    loaded = noted.run("load", argument)
    assert f"No note has: {topic}." in loaded
    assert LONG_SUMMARY in loaded


def test_a_quoted_budget_stays_text_beside_a_real_one(noted):
    loaded = noted.run("load", "zebra --budget 5", "--budget", 900)
    assert "No note has: zebra, budget, 5." in loaded.splitlines()
    assert 450 < len(loaded) <= 900


def test_help_is_an_option_even_after_words(noted):
    assert noted.run("load", "zebra", "--help").startswith("Usage: repo-notes load")


@pytest.mark.parametrize("line", ["--repo", "--repo=", "--repo --diff", "--repo -- app"])
def test_a_repo_needs_a_name(noted, line):
    noted.run("load", *line.split(), status=2, cause="--repo takes the name of a tracked repo")


def test_a_dash_among_words_or_after_two_dashes_does_not_read_stdin(noted):
    for line in ("- zebra", "-- -"):
        assert "okapi" not in noted.run("load", *line.split(), stdin="okapi")
