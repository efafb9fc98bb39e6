import os
import subprocess

import pytest

from tests.support import COMMAND


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["lod"], "No such command 'lod'"),
        (["archive"], "Missing argument 'PATH'"),
        (["load", "--budget", "0"], "from 1 up, not '0'"),
        (["rules", "--local"], "Give --install"),
        (["brief", "x"], "'x' is not one of"),
    ],
)
def test_wrong_usage_exits_with_2(project, args, cause):
    assert "Usage" in project.run(*args, status=2, cause=cause)


def test_errors_go_to_stderr(untracked):
    done = subprocess.run(
        [*COMMAND, "load"], cwd=untracked.path, env=untracked.environment(), capture_output=True
    )
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.startswith(b"Error: ")
    assert b"is not tracked" in done.stderr


def test_help_puts_the_daily_commands_first(untracked):
    daily = untracked.run("--help").partition("Daily commands:\n")[2].partition("\n\n")[0]
    names = [line.split()[0] for line in daily.splitlines()]
    assert names == ["init", "load", "save", "archive", "status"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sta", ["status"]),
        ("load architecture/", ["architecture/auth.md"]),
        ("load au", ["auth.md"]),
        ("archive workstreams/r", ["workstreams/refresh", "workstreams/refresh/bugs.md"]),
        ("save r", ["refresh"]),
    ],
)
def test_commands_and_note_names_complete(project, typed, offered):
    project.edit_notes({"architecture/auth.md": "a", "workstreams/refresh/bugs.md": "b"})
    asked = {"COMP_WORDS": f"repo-notes {typed}", "COMP_CWORD": str(len(typed.split()))}
    printed = project.run(_REPO_NOTES_COMPLETE="bash_complete", **asked)
    assert [line.partition(",")[2] for line in printed.splitlines()] == offered


def test_a_warm_load_imports_no_parser_and_no_click(project):
    project.save_notes({"a.md": "- pangolin in `rotate_token`"})
    project.run("load", "pangolin")
    project.run("load", "pangolin")
    imported = project.run("load", "pangolin", PYTHONPROFILEIMPORTTIME="1")
    assert "- pangolin" in imported
    assert not any(f" {name}" in imported for name in ("click", "mistune", "ruamel"))


def test_a_name_that_is_not_utf8_is_refused(project):
    project.run("save", os.fsdecode(b"caf\xe9"), status=1, cause="the path is not UTF-8")


def test_a_deleted_working_folder_is_named(project):
    (project.path / "build").mkdir()
    project.command = ["sh", "-c", 'rmdir ../build && exec "$@"', "sh", *COMMAND]
    project.run("load", cwd="build", status=1, cause="The working folder no longer exists")
