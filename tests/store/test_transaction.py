import json
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.durability import fill_disk, kill_at_step
from repo_notes.cli.commands import run_captured
from tests.support import git, snapshot, write_files

APPEND = {"notes": [{"path": "log.md", "append": "- one"}]}


def is_clean(project):
    return git(project.root, "status", "--porcelain") == ""


def test_a_kill_at_any_step_leaves_the_state_before_or_after(tmp_path):
    outcomes = kill_at_step(tmp_path, random.Random(5), most=14)
    assert set(outcomes) == {"before", "after"}


def test_a_full_disk_leaves_the_state_before_or_after(tmp_path):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        assert not os.environ.get("CI"), "CI must be able to mount a small file system"
        pytest.skip("needs a Linux mount namespace for a small file system")
    assert set(fill_disk(tmp_path, range(0, 130, 16))) == {"before", "after"}


def die_before_the_files_are_placed(project, monkeypatch, changes=APPEND):
    monkeypatch.chdir(project.path)
    write_files(project.home, {"c.yaml": json.dumps(changes)})
    with monkeypatch.context() as dying, pytest.raises(ZeroDivisionError):
        dying.setattr("repo_notes.store.transaction._finish", lambda *_: 1 / 0)
        run_captured(["save", "--changes", str(project.home / "c.yaml")])


def test_an_edit_by_hand_after_a_kill_is_merged(project, monkeypatch):
    project.save_notes({"log.md": "- old\n"})
    die_before_the_files_are_placed(project, monkeypatch)
    project.edit_notes({"log.md": project.note("log.md") + "- by hand\n"})
    assert {"- old", "- one", "- by hand"} <= set(project.run("load", "log").splitlines())


@pytest.fixture
def cut_off(project, monkeypatch):
    """A project whose last save died before it could add a new origin to `repo.json`."""
    project.git("remote", "add", "origin", "https://git.example.com/acme/api")
    die_before_the_files_are_placed(project, monkeypatch)
    return project


def test_an_edit_of_repo_json_after_a_kill_is_merged(cut_off):
    cut_off.edit_notes({"repo.json": cut_off.note("repo.json").replace("{", '{"team": "billing",')})
    cut_off.run("status")
    assert "billing" in cut_off.note("repo.json")
    assert "git.example.com/acme/api" in cut_off.note("repo.json")


def test_an_edit_after_a_kill_that_cannot_be_merged_is_kept_beside_the_file(cut_off):
    cut_off.edit_notes({"repo.json": "half typed", "repo-2.json": "taken"})
    cut_off.run("status")
    assert "git.example.com/acme/api" in cut_off.note("repo.json")
    assert (cut_off.note("repo-2.json"), cut_off.note("repo-3.json")) == ("taken", "half typed")


def test_a_file_restored_with_git_after_a_kill_is_not_taken_for_an_edit(project, monkeypatch):
    project.save({"knowledge": [{"domain": "stripe", "hypothesis": "Retries come late."}]})
    confirm = {"knowledge": [{"domain": "stripe", "confirm": "Retries come late."}]}
    die_before_the_files_are_placed(project, monkeypatch, confirm)
    git(project.root, "reset", "--hard")
    saved = snapshot(project.notes)
    project.run("status")
    assert snapshot(project.notes) == saved


def test_doctor_says_why_an_interrupted_save_cannot_be_finished(cut_off):
    (cut_off.notes / "log.md").mkdir()
    cut_off.run("doctor", status=1, cause="An interrupted save cannot be finished: Is a directory")


@pytest.mark.parametrize("failing", ["fast-import", "update-ref"])
def test_a_failed_git_call_changes_nothing(project, fp, monkeypatch, failing):
    fp.allow_unregistered(True)
    before = snapshot(project.notes), project.commits()
    write_files(project.home, {"c.yaml": "notes:\n- path: new/a.md\n  write: x\n"})
    monkeypatch.chdir(project.path)
    fp.register(["git", fp.any(), failing, fp.any()], returncode=128, stderr=b"fatal: no luck")
    status, output = run_captured(["save", "--changes", str(project.home / "c.yaml")])
    assert (status, "no luck" in output) == (1, True)
    project.run("status")
    assert (snapshot(project.notes), project.commits()) == before
    assert not (project.notes / "new").exists()


def test_parallel_saves_all_land(project):
    def save(number):
        project.save({"notes": [{"path": "log.md", "append": f"- line {number}"}]})

    with ThreadPoolExecutor(24) as pool:
        list(pool.map(save, range(24)))
    assert project.note("log.md").count("- line ") == 24
    assert len(project.commits()) == 25
    assert is_clean(project)


def test_the_users_git_setup_neither_blocks_nor_pollutes(project, home):
    write_files(
        home,
        {
            ".gitconfig": "[commit]\ngpgsign=true\n[gpg]\nprogram=false\n"
            "[user]\nuseConfigOnly=true\n"
            f"[core]\nautocrlf=true\nhooksPath={home}/hooks\n[status]\nshowUntrackedFiles=no\n",
            ".config/git/ignore": "*.md\n",
            "hooks/reference-transaction": "#!/bin/sh\nexit 1\n",
            "repo-notes/mine.txt": "staged\n",
        },
    )
    (home / "hooks/reference-transaction").chmod(0o755)
    git(project.root, "add", "mine.txt")
    project.edit_notes({"hand.md": "by hand\r\n"})
    code = snapshot(project.path)
    project.save(APPEND, GIT_DIR=str(project.path / ".git"), GIT_INDEX_FILE=str(home / "index"))
    committed = git(project.root, "ls-tree", "-r", "--name-only", "HEAD").split()
    assert {"my-service/hand.md", "my-service/log.md"} <= set(committed)
    assert git(project.root, "diff", "--cached", "--name-only") == "mine.txt"
    assert snapshot(project.path) == code


def test_a_left_over_index_lock_costs_no_save(project):
    (project.root / ".git/index.lock").touch()
    project.save(APPEND)
    project.run("status")
    assert is_clean(project)


def test_a_read_only_root_still_loads_and_a_save_keeps_its_draft(project):
    project.save_notes({"a.md": "- pangolin\n"})
    draft = project.draft("save")
    draft.write_text("notes:\n- path: a.md\n  append: more\n")
    with project.read_only():
        assert "pangolin" in project.run("load", "pangolin")
        project.run("save", "--changes", draft, status=1, cause="is not writable")
    assert draft.exists()
    assert "more" not in project.note("a.md")


def test_no_command_changes_the_code_repo(project, tmp_path):
    project.git("switch", "-qc", "feature")
    project.commit({"CLAUDE.md": "<!-- rules-start -->\n- theirs\n<!-- rules-end -->\n"})
    os.utime(project.path / "README.md", (1, 1))  # would make git refresh its index
    before = snapshot(project.path)
    project.save_notes({"a.md": "- `rotate_token` and `gone_name` in `src/auth/tokens.py`\n"})
    for command in (
        "init", "load token", "status --all", "search token", "brief init", "brief save",
        "brief review", "archive a", "restore a", "history", "undo", "rules", "review --apply",
        "context", "doctor", "rules --remove", f"view --out {tmp_path}/view.html",
    ):  # fmt: skip
        project.run(*command.split())
    assert snapshot(project.path) == before
