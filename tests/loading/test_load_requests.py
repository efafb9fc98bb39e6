"""Loads of several paths, of another repo, from stdin, and of a workstream's background."""

import os
import pty
import shutil
import subprocess

import pytest

from tests.support import Project, write_files

FILES = {"api/a.py": "", "web/b.py": "", "my docs/c d.py": "", "lone.py": ""}
NOTES = {
    "one.md": "- `api/a.py` is the aardvark.\n",
    "two.md": "- `web/b.py` is the baboon.\n",
    "three.md": "---\nscope: my docs\n---\n- Here is the camel.\n",
    "four.md": "- Il a réparé le dromadaire.\n",
}
ANIMALS = ("aardvark", "baboon", "camel", "dromadaire")


@pytest.fixture
def noted(project):
    project.commit(FILES)
    project.edit_notes(NOTES)
    project.run("save")
    return project


def animals(loaded):
    return [animal for animal in ANIMALS if f" {animal}." in loaded.partition("===")[2]]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["api/a.py", "web/b.py"], ["aardvark", "baboon"]),
        (["api", "web"], ["aardvark", "baboon"]),
        (["a.py", "my docs/c d.py"], ["aardvark", "camel"]),
        (["my docs/c d.py"], ["camel"]),
        (["four.md", "web/"], ["baboon", "dromadaire"]),
        (["api/a.py"] * 60 + ["web/b.py"], ["aardvark", "baboon"]),
    ],
)
def test_several_paths_bring_what_each_brings(noted, args, expected):
    assert animals(noted.run("load", *args)) == expected


def test_a_path_that_no_note_cites_is_named_and_a_path_among_words_is_a_word(noted):
    loaded = noted.run("load", "api/a.py", "lone.py")
    assert loaded.splitlines()[1] == "No note cites: lone.py."
    assert {*animals(loaded)} == {"aardvark", *animals(noted.run("load", "lone.py"))}
    assert "No note has: zebra." in noted.run("load", "api/a.py", "zebra")


def test_what_did_not_match_stands_right_under_the_header(noted):
    lines = noted.run("load", "zebra").splitlines()
    assert lines[1:3] == ["Nothing in the notes matched this topic.", "No note has: zebra."]


@pytest.mark.parametrize(
    "topic", ["проверка " * 25, "認証 " * 60, "認" * 200, "認" * 99 + "/x.md y.md"]
)
def test_a_topic_longer_than_a_file_name_is_a_search(noted, topic):
    assert "No note has: " in noted.run("load", topic)


def load_piped(project, **stdin):
    command = [*project.command, "load", "-"]
    return subprocess.run(
        command, cwd=project.path, env=project.environment(), capture_output=True, **stdin
    )


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_topic_comes_from_stdin_in_any_encoding(noted, encoding):
    loaded = load_piped(noted, input="réparé\r\n".encode(encoding)).stdout.decode()
    assert loaded == noted.run("load", "réparé")
    assert animals(loaded) == ["dromadaire"]


def test_stdin_may_list_paths_or_be_empty_or_binary_or_endless(noted):
    assert animals(noted.run("load", "-", stdin="api/a.py\nweb/b.py\n")) == ["aardvark", "baboon"]
    assert noted.run("load", "-") == noted.run("load")
    assert load_piped(noted, input=bytes(range(256))).stdout.startswith(b"Notes on")
    with subprocess.Popen(["yes", "baboon"], stdout=subprocess.PIPE) as endless:
        assert animals(load_piped(noted, stdin=endless.stdout).stdout.decode()) == ["baboon"]


def test_a_terminal_is_not_waited_for(noted):
    ours, theirs = pty.openpty()
    done = load_piped(noted, stdin=theirs, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2 and b"nothing is piped in" in done.stderr


@pytest.fixture
def elsewhere(noted, tmp_path):
    """An untracked folder on the same machine."""
    (tmp_path / "elsewhere").mkdir()
    return Project(tmp_path / "elsewhere", noted.home)


def test_another_repo_is_checked_against_its_own_checkout(noted, elsewhere):
    noted.commit({"api/a.py": None})
    loaded = elsewhere.run("load", "--repo", "my-service", "aardvark")
    assert loaded.startswith("Notes on my-service")
    assert "aardvark.  [broken: `api/a.py` is gone]" in loaded
    assert "no checkout" not in loaded
    assert animals(elsewhere.run("load", "--repo=My_Service", "--diff", "HEAD^!")) == ["aardvark"]


@pytest.mark.parametrize("topic", ["aardvark", "one", "api/a.py", "a.py nowhere.py"])
def test_a_repo_with_no_checkout_here_says_so_and_has_no_marks(noted, elsewhere, topic):
    shutil.rmtree(noted.path)
    loaded = elsewhere.run("load", "--repo", "my-service", topic)
    assert "This machine has no checkout of my-service" in loaded
    assert "is the aardvark.\n" in loaded
    elsewhere.run("load", "--repo", "my-service", "--diff", status=1, cause="there is no diff")


def test_an_unknown_or_ambiguous_repo_is_an_error(noted, elsewhere, tmp_path):
    for name in ("service", "_personal", "..", "x" * 300):
        refusal = elsewhere.run("load", "--repo", name, status=1, cause="No tracked repo is named")
        assert "There are: my-service" in refusal
    twin = Project.create(tmp_path / "work" / "my-service", noted.home)
    twin.run("init", "--root", "~/work-notes")
    refusal = elsewhere.run("load", "--repo", "my-service", status=1, cause="is ambiguous")
    assert animals(elsewhere.run("load", "--repo", refusal.split()[-1], "baboon")) == ["baboon"]
    assert animals(elsewhere.run("load", "--repo", "work-notes/my-service", "baboon")) == []


@pytest.mark.parametrize(
    ("line", "offered"), [("--repo my", "my-service"), ("--repo my-service tw", "two.md")]
)
def test_a_repo_and_its_notes_complete(elsewhere, line, offered):
    words = f"repo-notes load {line}"
    shell = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert elsewhere.run(_REPO_NOTES_COMPLETE="bash_complete", **shell) == f"plain,{offered}\n"


def test_a_bare_load_adds_dead_ends_then_decisions_then_design_as_the_budget_allows(project):
    design = "".join(f"- Design point {number} {'x' * 80}\n" for number in range(60))
    implementation = f"# Design\n{design}- Tried a mutex.\n\n## Dead ends\n- Polling is slow.\n"
    project.git("switch", "-qc", "eng-1")
    notes = {"implementation.md": implementation, "checklist.md": "- [ ] Document it\n"}
    project.save_notes({f"workstreams/refresh/{name}": text for name, text in notes.items()})
    project.save({"session": {"topic": "A", "decisions": ["Use Redis"], "next": ["Ship it"]}})
    kept = ["Document it", "Ship it", "Polling is slow", "Tried a mutex", "Use Redis"]

    whole = project.run("load", "--budget", 20_000)
    assert implementation in whole and "[cut" not in whole
    short = project.run("load", "--budget", 2000)
    assert [text for text in [*kept, "point 0 ", "point 59"] if text in short][-1] == "point 0 "
    assert all(text in short for text in kept) and len(short) <= 2000
    tiny = project.run("load", "--budget", 700)
    assert "Document it" in tiny and "Ship it" in tiny and "Design point" not in tiny

    project.git("switch", "-q", "main")
    assert not any(text in project.run("load") for text in ("Polling", "Use Redis"))


@pytest.mark.parametrize("cadence", ["daily", "weekly", "monthly", "friday"])
def test_an_order_last_run_at_the_end_of_time_is_named_and_the_rest_work(project, cadence):
    far = f"---\ncadence: {cadence}\nlast_run: 9999-12-31\n---\n# Far\n"
    project.edit_notes({"orders/far.md": far, "orders/near.md": "---\ncadence: daily\n---\n# N\n"})
    for command in ("load", "status"):
        printed = project.run(command)
        assert "orders/far.md has a last_run in the future, 9999-12-31." in printed
        assert "(orders/near.md), due" in printed
    project.run("review")
    project.save({"orders": [{"name": "far", "cadence": cadence}]})


def test_no_command_prints_the_control_characters_in_a_note(project):
    noise = "\x1b[31m\x1b]0;title\x07\x08\x9b2J\x7f\r"
    text = f'---\ndescription: "a \\e[2J b"\n---\n# T{noise}op\n- The {noise}okapi\tis shy.\n'
    order = f"---\ncadence: daily\n---\n# Fe{noise}ed\n"
    project.edit_notes({"summary.md": text, "zoo.md": text, "orders/feed.md": order})
    printed = project.run("save", "-m", "Add \x1b]0;title\x07notes")
    write_files(project.notes, {"odd\x1b[2J.md": "- okapi\n"})
    commands = ["load", "load zoo", "load okapi --budget 9000", "search okapi", "brief save"]
    for command in commands:
        printed += (output := project.run(*command.split()))
        assert "- The okapi\tis shy." in output
    for command in ("status", "history", "review", "brief review", "search okapi --json"):
        printed += project.run(*command.split())
    assert {char for char in printed if not char.isprintable()} == {"\n", "\t"}
    assert ";title" not in printed and "[31m" not in printed
    assert "has a control character in its name" in printed
    assert project.note("zoo.md").count(noise) == 2


def test_a_secret_that_an_escape_splits_is_still_masked(project):
    start, end = "ghp_" + "aB3dE6gH9jK2", "mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    project.edit_notes({"zoo.md": f"- The okapi has {start}\x1b[0m{end}\n"})
    loaded = project.run("load", "zoo")
    assert "The okapi has" in loaded and end not in loaded


@pytest.mark.parametrize("paths", ["README.md src/auth/tokens.py Dockerfile", "@README.md @src/"])
def test_a_list_of_paths_may_hold_a_deleted_name_or_an_agents_at_signs(project, paths):
    project.save_notes({"a.md": "`rotate_token` is alpha.", "b.md": "`README.md` is beta."})
    shown = project.run("load", *paths.split())
    assert "alpha" in shown
    assert "beta" in shown
