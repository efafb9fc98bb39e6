import os
import shutil
import time

import pytest

from tests.hosts.host import Host, configure, draft_in
from tests.plugin.installation import plugin_cache
from tests.support import Project, snapshot, write_files

CHANGES = '{"notes": [{"path": "architecture/auth.md", "write": "Tokens rotate."}]}'
SAVE = f"echo '{CHANGES}' | \"$CLAUDE_PLUGIN_ROOT/bin/repo-notes\" save --changes -"


@pytest.fixture(autouse=True)
def prompted(host):
    host.prompt()


def test_twenty_replies_with_edits_bring_one_reminder(host):
    reminded = []
    for _ in range(20):
        host.write("README.md")
        reminded.append(host.is_reminded())
    assert reminded == [True] + [False] * 19


def test_each_session_is_judged_alone(host):
    host.write("README.md")
    other = Host(host.plugin, host.project, "session-2")
    other.prompt()
    other.shell("ls")
    assert not other.is_reminded()
    assert host.is_reminded()


def test_a_notebook_edit_counts(host):
    host.tool("PostToolUse", "NotebookEdit", notebook_path=str(host.cwd / "a.ipynb"))
    assert host.is_reminded()


@pytest.mark.parametrize(
    "command",
    [
        "echo more >> README.md",
        "mkdir -p new/deep && echo new > 'new/deep/a b.py'",
        "echo more >> README.md; exit 3",
        "rm README.md",
        "rm -r src",
        "mv README.md READ.md",
        "echo more >> README.md && git commit -qam More",
        "git rm -q README.md && git commit -qm Less",
    ],
)
def test_a_change_by_shell_counts_and_the_check_writes_nothing(host, command):
    host.shell(command)
    before = snapshot(host.cwd)
    assert host.is_reminded()
    assert snapshot(host.cwd) == before


def test_a_background_command_counts_until_the_reply_ends(host):
    host.shell("true", backgroundTaskId="b1")
    write_files(host.cwd, {"README.md": "generated\n"})
    assert host.is_reminded()


@pytest.mark.parametrize(
    "command", ["git status", "mkdir build && echo x > build/out", "git add -A; git commit -qm All"]
)
def test_a_tree_that_was_dirty_before_does_not_count(host, command):
    host.project.commit({".gitignore": "build/\n", "old.py": ""})
    write_files(host.cwd, {"README.md": "mine\n", "new.py": "", "old.py": None})
    host.prompt()
    assert host.shell(command) == 0
    assert not host.is_reminded()


def test_the_users_edits_between_turns_do_not_count(host):
    host.shell("ls")
    assert not host.is_reminded()
    write_files(host.cwd, {"README.md": "mine\n"})
    host.project.commit({"other.py": ""})
    write_files(host.cwd, {"README.md": "mine again\n"})
    host.prompt()
    host.shell("cat README.md")
    assert not host.is_reminded()


def test_switching_branches_does_not_count(host):
    host.project.git("checkout", "-qb", "feature")
    host.project.commit({"README.md": "feature\n"})
    time.sleep(1)  # the reflog counts in seconds
    host.prompt()
    assert host.shell("git checkout -q main && git merge -q feature") == 0
    assert not host.is_reminded()


def test_edits_outside_the_repo_do_not_count(host):
    host.write("../my-service-2/a.py")
    host.write(".git/info/exclude", "")
    host.shell("echo x > ../elsewhere")
    assert not host.is_reminded()


def test_an_edit_counts_after_the_model_leaves_the_repo(host):
    host.cwd = host.project.path / "src"
    host.write('a "quoted", ünïcode\\name.py')
    host.cwd = host.project.path / ".git"
    host.shell("ls")
    host.cwd = host.project.home
    assert host.is_reminded()


def test_an_untracked_repo_is_left_alone(host, tmp_path):
    host.cwd = Project.create(tmp_path / "other", host.project.home).path
    host.write("README.md")
    assert not host.is_reminded()


def test_a_plain_folder_is_watched_too(host, tmp_path):
    host.cwd = tmp_path / "plain"
    write_files(host.cwd, {"a.txt": ""})
    host.project.run("init", cwd=host.cwd)
    host.prompt()
    host.shell("ls")
    assert host.stop() is None
    host.shell("echo x > a.txt")
    assert "unsaved session work in plain." in host.stop()["systemMessage"]


def test_the_config_turns_it_off(host):
    configure(host.project, reminder=False)
    host.write("README.md")
    assert not host.is_reminded()


def test_a_broken_config_is_left_for_the_next_command(host):
    host.write("README.md")
    (host.project.home / ".claude" / "repo-notes.json").write_text("{")
    assert not host.is_reminded()
    host.project.run("status", status=1, cause="repo-notes.json: line 1")


def test_a_save_by_draft_clears_it_until_the_next_edit(host):
    host.write("README.md")
    host.shell("echo x > new.py")
    host.type("save")
    host.write(draft_in(host.answer()), CHANGES)
    assert not host.is_reminded()
    host.write("README.md")
    assert host.is_reminded()


@pytest.mark.parametrize("edits_again", [False, True])
def test_a_save_by_shell_clears_what_came_before_it(host, edits_again):
    host.write("README.md")
    assert host.shell(SAVE) == 0
    host.shell("echo x > new.py" if edits_again else "ls")
    assert host.is_reminded() == edits_again


def test_a_refused_save_or_someone_elses_does_not_clear_it(host):
    host.write("README.md")
    host.type("save")
    assert 'Unknown key "nonsense"' in host.write(draft_in(host.answer()), "nonsense: 1")
    host.project.save(CHANGES)
    assert host.is_reminded()


def test_remembering_something_does_not_clear_it(host):
    host.write("README.md")
    host.type("remember to keep PRs small")
    host.write(
        draft_in(host.answer()), '{"memory": [{"add": "Small PRs", "under": "Preferences"}]}'
    )
    assert "Small PRs" in host.project.note("memory.md")
    assert host.is_reminded()


def test_it_installs_nothing(host):
    shutil.rmtree(plugin_cache() / "packages")
    host.shell("echo x > new.py")
    assert host.is_reminded()
    assert not (plugin_cache() / "packages").exists()


def test_sessions_are_forgotten_after_a_month(host):
    sessions = plugin_cache() / "sessions"
    write_files(sessions, {"old/quiet": "", "recent/quiet": ""})
    os.utime(sessions / "old", (0, time.time() - 31 * 24 * 3600))
    host.shell("ls")
    host.stop()
    assert {folder.name for folder in sessions.iterdir()} == {"recent", host.session}
