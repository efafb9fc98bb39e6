import json
import os
import shutil
import sys

import pytest

from tests.support import Project, git, snapshot

MARK = {"architecture/mark.md": "# Mark\n- pangolin\n"}


def tracked(path, home, origin=None):
    project = Project.create(path, home, origin=origin)
    project.run("init")
    return project


def clone(source, path, origin):
    git(source.path, "clone", "-q", ".", str(path))
    other = Project(path, source.home)
    other.git(*(["remote", "set-url", "origin", origin] if origin else ["remote", "rm", "origin"]))
    return other


def sees_mark(project, **options):
    return "architecture/mark.md" in project.run("status", **options)


@pytest.mark.parametrize("names", [("a/api", "b/api"), ("my_app", "my-app", "my.app")])
def test_repos_with_like_names_keep_separate_notes(tmp_path, home, names):
    first, *others = (tracked(tmp_path / n, home, f"https://example.com/{n}.git") for n in names)
    first.save_notes(MARK)
    assert sees_mark(first)
    assert not any(map(sees_mark, others))


def test_ssh_and_https_clones_share_notes(tmp_path, home):
    first = tracked(tmp_path / "api", home, "git@example.com:Acme/api.git")
    first.save_notes(MARK)
    assert sees_mark(clone(first, tmp_path / "other", "https://example.com/acme/api/"))
    assert sees_mark(clone(first, tmp_path / "third", "ssh://git@example.com:2222/acme/api"))


def test_notes_saved_in_a_worktree_outlive_it(project, tmp_path):
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    Project(tmp_path / "tree", project.home).save_notes(MARK)
    project.git("worktree", "remove", str(tmp_path / "tree"))
    assert sees_mark(project)


def test_a_subfolder_and_a_symlink_reach_the_same_notes(project, tmp_path):
    project.save_notes(MARK)
    (tmp_path / "link").symlink_to(project.path / "src")
    assert sees_mark(project, cwd="src/auth")
    assert sees_mark(project, cwd=tmp_path / "link")


def test_a_moved_repo_with_no_remote_keeps_its_notes(project, tmp_path):
    project.save_notes(MARK)
    assert sees_mark(Project(project.path.rename(tmp_path / "moved"), project.home))


@pytest.mark.parametrize("origins", [(None, None), ("h.example:a/one", "h.example:a/two")])
def test_repos_made_from_one_template_share_nothing(tmp_path, home, origins):
    first = tracked(tmp_path / "one", home, origins[0])
    first.save_notes(MARK)
    second = clone(first, tmp_path / "two", origins[1])
    second.run("status", status=1, cause="not tracked")
    second.run("init")
    assert not sees_mark(second)


@pytest.mark.parametrize("origins", [(None, None), ("h.example:a/one", "h.example:a/two")])
def test_another_repo_at_an_old_path_starts_afresh(tmp_path, home, origins):
    first = tracked(tmp_path / "api", home, origins[0])
    first.save_notes(MARK)
    shutil.rmtree(first.path)
    second = Project.create(first.path, home, {"other.txt": "x"}, origins[1])
    assert "init --name api" in second.run("load", status=1, cause="is not tracked")
    second.run("init")
    assert not sees_mark(second)
    assert "pangolin" in first.note("architecture/mark.md")


def test_a_name_links_two_repos_on_purpose(project, tmp_path):
    project.save_notes(MARK)
    other = Project.create(tmp_path / "other", project.home, origin="h.example:a/other")
    other.run("init", "--name", "my-service")
    assert sees_mark(other)
    assert sees_mark(project)


def test_a_remote_added_later_is_recorded_by_the_next_save(project, tmp_path):
    project.git("remote", "add", "origin", "h.example:a/late")
    project.save_notes(MARK)
    assert sees_mark(clone(project, tmp_path / "second", "https://h.example/a/late"))


def test_a_plain_folder_is_keyed_by_its_path(tmp_path, home):
    (tmp_path / "plain/sub").mkdir(parents=True)
    plain = Project(tmp_path / "plain", home)
    plain.run("init")
    plain.save_notes(MARK, cwd="sub")
    assert sees_mark(plain)


def test_a_password_in_the_remote_url_is_written_nowhere(tmp_path, home):
    password = "hunter" + "2x9Q"
    project = tracked(tmp_path / "api", home, f"https://me:{password}@example.com/a/api.git")
    project.save_notes(MARK)
    assert json.loads(project.note("repo.json"))["origins"] == ["example.com/a/api"]
    assert not any(password.encode() in data for data in snapshot(home).values())


def test_a_newer_format_is_refused(project):
    project.edit_notes({"repo.json": '{"format": 2}'})
    assert "Update repo-notes" in project.run("load", status=1, cause="has format 2")


def test_a_templates_other_copy_does_not_take_over_a_moved_repo(tmp_path, home):
    first = Project.create(tmp_path / "one", home)
    second = clone(first, tmp_path / "two", None)
    first.commit({"own.py": ""})
    first.run("init")
    first.save_notes(MARK)
    moved = Project(first.path.rename(tmp_path / "moved"), home)
    second.run("init")
    assert (sees_mark(moved), sees_mark(second)) == (True, False)


def test_a_repo_cloned_to_a_plain_folders_old_path_starts_afresh(untracked, tmp_path, home):
    (tmp_path / "plain").mkdir()
    Project(tmp_path / "plain", home).run("init")
    second = clone(untracked, tmp_path / "plain", "h.example:a/b")
    second.run("load", status=1, cause="not tracked")


def test_a_local_clone_and_a_remote_by_another_name_reach_the_same_notes(untracked, tmp_path):
    untracked.git("remote", "add", "github", "https::https://me:" + "pw9x@h.example/a/b")
    untracked.run("init")
    untracked.save_notes(MARK)
    assert "pw9x" not in untracked.note("repo.json")
    assert sees_mark(clone(untracked, tmp_path / "second", "h.example:a/b"))
    assert sees_mark(clone(untracked, tmp_path / "local", str(untracked.path)))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_checkout_and_a_root_may_have_names_that_are_not_utf8(untracked, home):
    latin_1 = os.fsdecode(b"caf\xe9")
    untracked.path = untracked.path.rename(untracked.path.with_name(latin_1))
    untracked.run("init", "--root", home / latin_1)
    untracked.save_notes({"a.md": "- pangolin in `src/auth/tokens.py`"})
    untracked.commit({"src/auth/tokens.py": None})
    assert "[broken" in untracked.run("load", "pangolin")


def test_a_line_break_in_the_checkouts_path_is_named(untracked):
    untracked.path = untracked.path.rename(untracked.path.with_name("two\nlines"))
    untracked.run("init", status=1, cause="has a line break in its name")


@pytest.mark.parametrize("command", ["status", "init", "doctor"])
def test_a_damaged_checkout_is_not_taken_for_another_repo(project, command):
    project.git("pack-refs", "--all")
    with open(project.path / ".git/packed-refs", "a") as refs:
        refs.write("junk\n")
    project.run(command, status=1, cause="packed-refs")
    assert not (project.root / "my-service-2").exists()
