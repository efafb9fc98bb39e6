import time

from repo_notes.checkout.repo import find_checkout
from repo_notes.checkout.work import recent_work
from tests.support import snapshot, write_files


def work(project, since=0):
    return recent_work(find_checkout(project.path), since)


def subjects(found):
    return [commit.split(" ", 1)[1] for commit in found.commits]


def commit_at(project, when, files, message, author="Test <test@example.com>"):
    write_files(project.path, files)
    project.git("add", "-A")
    project.git("commit", "-qm", message, f"--author={author}", GIT_COMMITTER_DATE=f"@{when} +0000")


def test_a_branch_gives_its_own_commits_whenever_it_was_saved(untracked):
    untracked.git("checkout", "-qb", "feature")
    untracked.commit({"a.py": "a = 1\n"}, "Add a")
    untracked.git("checkout", "-q", "main")
    untracked.commit({"other.py": ""}, "Other work")
    untracked.git("checkout", "-q", "feature")
    untracked.git("merge", "-q", "--no-edit", "main")
    untracked.commit({"b c.py": "b = 2\n"}, "Add b")
    found = work(untracked, time.time() + 60)
    assert subjects(found) == ["Add b", "Add a"]
    assert found.files == ["b c.py", "a.py"]
    assert "+b = 2" in found.changes["b c.py"]


def test_main_gives_the_users_commits_since_the_last_save(untracked):
    now = int(time.time())
    untracked.git("config", "user.email", "test@example.com")
    untracked.git("config", "user.name", "Test")
    commit_at(untracked, now + 10, {"old.py": ""}, "Before the save")
    commit_at(untracked, now + 30, {"theirs.py": ""}, "Theirs", "Other <other@example.org>")
    commit_at(untracked, now + 40, {"mine.py": ""}, "From the web", "Test <1@noreply.example.org>")
    found = work(untracked, now + 20)
    assert (subjects(found), found.files) == (["From the web"], ["mine.py"])


def test_the_work_is_found_after_a_squash_merge(untracked):
    now = int(time.time())
    untracked.git("checkout", "-qb", "feature")
    untracked.commit({"a.py": "a = 1\n"})
    untracked.git("checkout", "-q", "main")
    untracked.git("merge", "--squash", "feature")
    commit_at(untracked, now + 20, {}, "Add a (#7)")
    untracked.git("branch", "-D", "feature")
    found = work(untracked, now + 10)
    assert (subjects(found), found.files) == (["Add a (#7)"], ["a.py"])


def test_a_merged_branch_still_gives_its_work(untracked):
    untracked.commit({"a.py": ""}, "Add a")
    untracked.git("checkout", "-qb", "feature")
    assert subjects(work(untracked))[0] == "Add a"


def test_uncommitted_files_count_and_the_repo_is_left_alone(untracked):
    write_files(untracked.path, {"new/b.py": "", "README.md": None})
    (untracked.path / "src/auth/tokens.py").touch()
    before = snapshot(untracked.path)
    assert sorted(work(untracked).uncommitted) == ["README.md", "new/b.py"]
    assert snapshot(untracked.path) == before


def test_a_change_inside_a_method_names_the_method(untracked):
    code = "class Store:\n    def save(self):\n        return 1\n"
    untracked.commit({"store.py": code})
    write_files(untracked.path, {"store.py": code.replace("1", "2")})
    assert "def save" in work(untracked, time.time() + 60).changes["store.py"]


def test_a_plain_folder_and_a_repo_with_no_commit_have_no_commits(tmp_path, untracked):
    assert recent_work(find_checkout(tmp_path), 0).commits == []
    untracked.git("checkout", "-q", "--orphan", "fresh")
    found = work(untracked)
    assert found.commits == []
    assert "README.md" in found.uncommitted
