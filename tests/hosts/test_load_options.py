"""The options of `load`, typed by the user or called by the model."""

import shlex

import pytest

from tests.drift.noted_code import LOGS_INSTEAD, REVOKES, TOKENS, note_code
from tests.support import Project, write_files


@pytest.fixture
def other(host, tmp_path):
    project = Project.create(tmp_path / "other", host.project.home)
    project.run("init")
    project.save_notes({"zoo.md": "- The okapi is shy.\n"})
    return project


@pytest.mark.parametrize(
    "words", ["--repo other okapi", "okapi --repo=other", '--repo "other" zoo']
)
def test_the_user_may_load_another_repo(host, other, words):
    assert host.type(f"load {words}") is None
    assert "The okapi is shy." in host.answer()


@pytest.mark.parametrize(
    ("words", "in_bash"),
    [
        ("--repo other okapi", "--repo other okapi"),
        ("okapi --repo=other", "--repo other okapi"),
        ("okapi -- --repo = other", "--repo other -- okapi --"),
        ("'--repo'\n'other' $(okapi)", "--repo other $(okapi)"),
        ("--diff --repo other", "--repo other --diff="),
        ("-", "-"),
        ("'-' --budget 900", "--budget 900 -"),
    ],
)
def test_the_model_needs_bash_for_another_repo_or_stdin(host, other, words, in_bash):
    host.call_skill(f"load {words}")
    notice, line = host.answer().splitlines()
    assert notice.startswith("Nothing has been done yet.")
    assert shlex.split(line) == ["repo-notes", "load", *in_bash.split()]


def test_a_typed_dash_is_refused_alone_and_is_text_among_words(host):
    assert "which only a shell has" in host.type("load -")
    host.call_skill("load - zebra --okapi")
    assert "No note has: zebra, okapi." in host.answer()


@pytest.mark.parametrize(
    "words", ["--diff", "--diff HEAD", "--diff main why", "--diff zebra okapi"]
)
def test_the_model_may_load_a_diff(host, words):
    note_code(host.project)
    write_files(host.cwd, {TOKENS: LOGS_INSTEAD})
    host.call_skill(f"load {words}")
    assert f"{REVOKES}  [suspect: " in host.answer()


def test_a_typed_range_that_git_does_not_know_is_an_error(host):
    assert "is not a git range or revision" in host.type("load --diff nowhere")


@pytest.mark.parametrize(
    "words", ["why does black --diff fail", "why does gh --repo flag fail", "-- --diff fail"]
)
def test_a_typed_ticket_that_speaks_of_an_option_is_a_topic(host, words):
    host.project.save_notes({"tools.md": "- Black and gh fail on a diff with the repo flag."})
    assert host.type(f"load {words}") is None
    assert "- Black and gh fail" in host.answer()
