import json
import shutil
import stat

import pytest

from tests.support import Project, git, snapshot


def config_of(home):
    return home / ".claude/repo-notes.json"


def test_init_is_safe_to_repeat_and_the_root_is_private(project):
    project.save_notes({"summary.md": "# Mine\n"})
    before = project.commits()
    project.run("init")
    assert project.commits() == before
    assert "# Mine" in project.note("summary.md")
    assert stat.S_IMODE(project.root.stat().st_mode) == 0o700
    assert sorted(path.name for path in project.notes.iterdir()) == ["repo.json", "summary.md"]


def test_a_second_root_repoints_no_other_repo_and_unknown_keys_survive(project, tmp_path, home):
    config_of(home).write_text(json.dumps({**json.loads(config_of(home).read_text()), "mine": [1]}))
    work = Project.create(tmp_path / "api", home)
    work.run("init", "--root", "~/work-notes")
    assert json.loads(config_of(home).read_text()) == {
        "notesRoot": "~/repo-notes",
        "repos": {str(project.path): "my-service", str(work.path): "~/work-notes/api"},
        "mine": [1],
    }
    assert [repo["name"] for repo in work.json("status", "--all")["repos"]] == ["my-service", "api"]


def test_the_config_follows_claude_config_dir(untracked, tmp_path):
    untracked.run("init", CLAUDE_CONFIG_DIR=str(tmp_path / "config"))
    assert (tmp_path / "config/repo-notes.json").exists()
    assert not config_of(untracked.home).exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"reminder": true\n"repos": {}}', "line 3: Expecting"),
        ("[]", "it must be an object"),
        ('{"reminder": "false"}', "true or false"),
        ('{"notesRoot": "notes"}', "full path"),
        ('{"repos": {"/a": 1}}', '"repos" must be an object'),
        (r'{"repos": {"/a": "b\u0000"}}', "a character that it cannot have"),
        (r'{"repos": {"/a": "b\ud83d"}}', "a character that it cannot have"),
        (r'{"repos": {"/a": "b\udce9"}}', "a character that it cannot have"),
        (r'{"notesRoot": "~/\ud83d"}', "a character that it cannot have"),
    ],
)
def test_a_broken_config_is_reported_and_left_alone(project, text, cause):
    config_of(project.home).write_text(text)
    for command in ("init", "load"):
        project.run(command, status=1, cause=cause)
    assert config_of(project.home).read_text() == text


def test_a_config_saved_on_windows_with_other_key_case_works(project):
    text = (
        config_of(project.home)
        .read_text()
        .replace("notesRoot", "NotesRoot")
        .replace('"repos', '"REPOS')
    )
    config_of(project.home).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "summary.md" in project.run("status")


@pytest.mark.parametrize("command", ["load", "save", "status", "undo", "history"])
def test_an_untracked_repo_is_told_to_init(untracked, command):
    assert "repo-notes init" in untracked.run(command, status=1, cause="is not tracked")
    assert snapshot(untracked.home) == {}


@pytest.mark.parametrize("command", ["load", "save", "status", "init", "doctor"])
def test_a_missing_root_is_named_and_not_made_again(project, command):
    shutil.rmtree(project.root)
    project.run(command, status=1, cause=f"{project.root} is missing")
    assert not project.root.exists()


def test_a_root_inside_the_code_repo_is_refused(untracked):
    before = snapshot(untracked.path)
    untracked.run("init", "--root", "notes", status=1, cause="must not lie inside one another")
    assert snapshot(untracked.path) == before
    assert not config_of(untracked.home).exists()


def test_a_clone_of_the_tool_at_the_default_place_never_becomes_the_root(untracked, home):
    source = Project.create(home / "repo-notes", home, {"repo_notes/__main__.py": ""})
    before = snapshot(source.path)
    untracked.run(
        "init", "--root", "~/repo-notes", status=1, cause="holds the source of repo-notes"
    )
    assert "~/my-repo-notes/my-service" in untracked.run("init")
    assert snapshot(source.path) == before


def test_a_root_below_another_git_repo_gets_its_own(untracked):
    git(untracked.home, "init", "-q")
    untracked.run("init")
    assert untracked.commits() == ["Track my-service"]
    assert git(untracked.home, "rev-list", "--all") == ""


def test_init_from_finds_this_repo_in_the_clone(project, tmp_path):
    project.save_notes({"architecture/a.md": "- pangolin\n"})
    (tmp_path / "laptop").mkdir()
    git(tmp_path, "clone", "-q", str(project.path), "elsewhere")
    there = Project(tmp_path / "elsewhere", tmp_path / "laptop")
    there.git("remote", "rm", "origin")
    there.run("init", "--from", tmp_path / "nothing", status=1, cause="Cannot reach")
    assert not there.root.exists()
    git(tmp_path, "init", "-q", "--bare", "-b", "master", "remote.git")
    git(project.root, "push", "-q", tmp_path / "remote.git", "main")
    for _ in range(2):
        there.run("init", "--from", tmp_path / "remote.git")
    assert "pangolin" in there.run("load", "a")


def test_half_a_character_in_an_unknown_key_survives(project):
    odd_key = r'{"mood": "\ud83d",'
    config_of(project.home).write_text(odd_key + '"notesRoot": "~/repo-notes"}')
    project.edit_notes({"repo.json": project.note("repo.json").replace("{", odd_key)})
    project.git("remote", "add", "origin", "https://git.example.com/acme/api")
    project.save_notes({"a.md": "- one"})
    config = json.loads(config_of(project.home).read_text())
    identity = json.loads(project.note("repo.json"))
    assert (config["mood"], list(config["repos"].values())) == ("\ud83d", ["my-service"])
    assert (identity["mood"], identity["origins"]) == ("\ud83d", ["git.example.com/acme/api"])
