"""Each recipe in docs/recipes.md, run from the page's own text."""

import re
import shlex
import subprocess

import pytest

from tests.drift.noted_code import LOGS_INSTEAD, REVOKES, TOKENS, note_code
from tests.support import COMMAND, SOURCE, Project, git

PAGE = (SOURCE / "docs" / "recipes.md").read_text()
ON_THE_BRANCH, FETCHED, IN_CI, ON_STDIN = re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S)
[AGENT_FILE] = re.findall(r"^```markdown\n(.*?)^```", PAGE, re.M | re.S)
SUSPECT_LINE = f"{REVOKES}  [suspect: "


def run_script(project, script, **env):
    function = f'repo-notes() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    return subprocess.run(
        ["bash", "-c", function + script],
        cwd=project.path,
        env=project.environment(**env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.fixture
def author(untracked, tmp_path):
    """A repo with a remote and synced notes, on a pushed branch that makes a line suspect."""
    for name in ("code.git", "notes.git"):
        git(tmp_path, "init", "-q", "--bare", "-b", "main", name)
    untracked.git("remote", "add", "origin", (tmp_path / "code.git").as_uri())
    untracked.run("init")
    note_code(untracked)
    untracked.run("sync", "--remote", tmp_path / "notes.git", "--yes")
    untracked.git("switch", "-qc", "feature")
    untracked.commit({TOKENS: LOGS_INSTEAD})
    untracked.git("push", "-q", "origin", "main", "feature", "feature:refs/pull/7/head")
    return untracked


def clone(tmp_path, home, *options):
    git(tmp_path, "clone", "-q", *options, (tmp_path / "code.git").as_uri(), "clone")
    home.mkdir(exist_ok=True)
    return Project(tmp_path / "clone", home)


def test_the_notes_for_your_own_pull_request(author):
    assert SUSPECT_LINE in run_script(author, ON_THE_BRANCH).stdout


def test_the_notes_for_a_fetched_pull_request(author, tmp_path):
    reviewer = clone(tmp_path, author.home, "--single-branch")
    assert SUSPECT_LINE in run_script(reviewer, FETCHED, PR="7").stdout


@pytest.mark.parametrize("deletes_the_file", [False, True])
def test_a_check_on_a_fresh_machine_with_a_shallow_clone(author, tmp_path, deletes_the_file):
    if deletes_the_file:
        author.commit({TOKENS: None})
        author.git("push", "-q", "origin", "feature")
    runner = clone(tmp_path, tmp_path / "runner", "--depth=1", "--branch=feature")
    runner.git("switch", "-q", "--detach")
    done = run_script(runner, IN_CI, NOTES_REMOTE=str(tmp_path / "notes.git"))
    assert done.returncode == int(deletes_the_file), done.stdout
    assert (f"{REVOKES}  [broken: " if deletes_the_file else SUSPECT_LINE) in done.stdout


def test_a_subagent_loads_by_diff_or_by_its_task(author):
    [command] = re.findall("`(.*?)`", AGENT_FILE)
    assert SUSPECT_LINE in run_script(author, command).stdout
    assert SUSPECT_LINE in run_script(author, ON_STDIN).stdout
