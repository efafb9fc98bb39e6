import json
import os
import random
import re
import shlex
import socket
import subprocess
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.credentials import TOKENS, filled
from repo_notes.errors import NotesError
from repo_notes.notes.kinds import CLASH_MARK
from repo_notes.sync import remote as sync_remote
from repo_notes.sync.logins import mask_password
from tests.support import COMMAND, Project, git, snapshot, write_files

ORIGIN = "https://git.example.com/acme/api.git"
NOTE = "architecture/auth.md"
TOKEN = filled(TOKENS["GitHub"], random.Random(0))
PASSWORD = filled("<a14>", random.Random(0))


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "trunk", "remote.git")
    return tmp_path / "remote.git"


def machine(tmp_path, name, *init, folder="api", origin=ORIGIN):
    project = Project.create(tmp_path / name / folder, tmp_path / name / "home", origin=origin)
    project.run("init", *init)
    return project


@pytest.fixture
def alone(tmp_path):
    return machine(tmp_path, "a")


@pytest.fixture
def a(alone, remote):
    alone.save_notes({NOTE: "# Auth\n- Tokens last one hour.\n- Keys rotate weekly.\n"})
    alone.run("sync", "--remote", remote, "--yes")
    return alone


@pytest.fixture
def b(tmp_path, a, remote):
    return machine(tmp_path, "b", "--from", remote)


def files(project):
    found = snapshot(project.root).items()
    return {p.relative_to(project.root): data for p, data in found if ".git" not in p.parts}


def meet(a, b):
    """Sync until both have everything. Gives the report of the machine that merged."""
    report = [project.run("sync", "--yes") for project in (a, b, a)][1]
    assert files(a) == files(b)
    assert git(a.root, "rev-parse", "HEAD") == git(b.root, "rev-parse", "HEAD")
    assert git(a.root, "status", "--porcelain") == git(b.root, "status", "--porcelain") == ""
    return report


def append(project, text, path=NOTE):
    project.save({"notes": [{"path": path, "append": text}]})


def commit_by_hand(folder, changes, message="By hand"):
    write_files(folder, changes)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)


def all_objects(repo):
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.check_output(dump, cwd=repo).decode(errors="replace")


def hook(repo, name, script):
    write_files(repo, {f"hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo / "hooks" / name).chmod(0o755)


def test_two_machines_that_edit_archive_and_confirm_end_up_equal(a, b):
    claim = "Webhooks repeat."
    a.save({"knowledge": [{"domain": "stripe", "hypothesis": claim}]})
    a.save_notes({"workstreams/sso/checklist.md": "# SSO\n- [ ] One\n- [ ] Two\n"})
    meet(a, b)
    code = snapshot(a.path)
    for project, task in ((a, "One"), (b, "Two")):
        project.save({"notes": [{"path": "workstreams/sso/checklist.md", "check": task}]})
        append(project, f"- From {task}.")
        for _ in range(2):
            project.save({"knowledge": [{"domain": "stripe", "confirm": claim}]})
    a.run("archive", NOTE)
    assert "with the edits of both sides" in meet(a, b)
    archived = a.note(f"archive/architecture/auth-{date.today()}.md")
    assert "From One" in archived and "From Two" in archived and not (a.notes / NOTE).exists()
    assert "- [x] One\n- [x] Two\n" in a.note("workstreams/sso/checklist.md")
    assert claim in a.note("domains/stripe.md").partition("## Rules")[2]
    assert snapshot(a.path) == code
    assert a.run("sync").startswith("In step")


def test_a_clash_keeps_both_texts_and_status_says_so(a, b):
    for project, time in ((a, "two hours"), (b, "one day")):
        project.save({"notes": [{"path": NOTE, "old": "one hour", "new": time}]})
    assert f"Clash in api/{NOTE}" in meet(a, b)
    assert all(text in a.note(NOTE) for text in ("two hours", "one day", CLASH_MARK))
    assert "clash" in a.run("status").lower()


def test_edits_by_hand_go_too_and_outlive_a_deletion(a, b):
    a.edit_notes({NOTE: None})
    b.edit_notes({NOTE: b.note(NOTE) + "- Typed.\n"})
    assert "kept" in meet(a, b)
    assert "- Typed.\n" in a.note(NOTE)


def test_edits_by_hand_to_a_repo_that_is_not_on_this_machine_go_too(tmp_path, a, remote):
    other = machine(tmp_path, "b", "--from", remote, folder="web", origin="git@example.com:a/web")
    write_files(other.root, {"api/typed.md": "Typed.\n"})
    meet(other, a)
    assert "Typed." in a.note("typed.md")


def test_an_edit_follows_a_move_and_two_spellings_are_one_note(a, b):
    a.save({"notes": [{"path": NOTE, "move": "architecture/login.md"}]})
    append(b, "- From b.")
    a.save_notes({"workstreams/SSO/Bugs.md": "- One\n"})
    b.save_notes({"workstreams/sso/bugs.md": "- Two\n"})
    meet(a, b)
    assert "From b" in a.note("architecture/login.md")
    [bugs] = a.notes.glob("workstreams/*/*")
    assert "- One\n" in bugs.read_text() and "- Two\n" in bugs.read_text()


def test_a_merge_over_the_cap_moves_old_lines_to_the_archive(a, b):
    a.save_notes({"summary.md": "# API\n" + "".join(f"- Old {n}\n" for n in range(57))})
    meet(a, b)
    append(a, "- A1\n- A2", "summary.md")
    append(b, "- B1\n- B2", "summary.md")
    meet(a, b)
    body = a.note("summary.md").split("---\n")[2]
    assert body.count("\n") <= 60 and "- A2\n" in body and "- B2\n" in body
    assert "- Old 0\n" in a.note(f"archive/summary-{date.today()}.md")


def test_files_that_cannot_be_merged_are_both_kept(a, b):
    commit_by_hand(a.root, {"api/plan.png": b"\x89a", "api/old.md": b"caf\xe9 a"})
    commit_by_hand(b.root, {"api/plan.png": b"\x89b", "api/old.md": b"caf\xe9 b"})
    meet(a, b)
    assert {b"\x89a", b"\x89b", b"caf\xe9 a", b"caf\xe9 b"} <= set(files(a).values())


@pytest.mark.parametrize("folder", ["api", "api-clone"])
def test_roots_that_were_started_apart_join(tmp_path, a, remote, folder):
    b = machine(tmp_path, "b", folder=folder, origin="git@git.example.com:acme/api")
    b.save_notes({NOTE: "# Auth\n- From b.\n"})
    b.run("sync", "--remote", remote, "--yes")
    meet(a, b)
    assert "From b" in b.run("load", "auth") and "one hour" in b.run("load", "auth")
    assert [path.name for path in a.root.glob("api*")] == ["api"]
    assert len(json.loads(a.note("repo.json"))["firstCommits"]) == 2


def test_two_different_repos_called_api_never_share_notes(tmp_path, a, remote):
    b = machine(tmp_path, "b", origin="https://git.example.com/other/api.git")
    b.save_notes({NOTE: "# Auth\n- From b.\n"})
    b.run("sync", "--remote", remote, status=1, cause="would publish api-2")
    meet(a, b)
    for project, own, foreign in ((a, "one hour", "From b"), (b, "From b", "one hour")):
        loaded = project.run("load", "auth")
        assert own in loaded and foreign not in loaded
    assert a.run("history").count("Track api") == 1


def test_undo_follows_a_note_that_was_archived_here_and_edited_there(a, b):
    b.run("archive", NOTE)
    append(a, "- From a.")
    meet(a, b)
    b.run("undo")
    b.run("undo")
    assert "one hour" in b.note(NOTE)
    assert "From a" not in b.note(NOTE)
    assert not (b.notes / "archive").exists()


def test_a_rule_from_another_machine_reaches_the_installed_block(a, b):
    b.run("rules", "--install")
    a.edit_notes({"domains/stripe.md": "# Stripe\n\n## Rules\n- Retry on 429.\n"})
    meet(a, b)
    assert "Retry on 429." in (b.path / ".claude/CLAUDE.md").read_text()


def test_a_new_folder_is_not_published_without_a_yes(alone, remote):
    refusal = alone.run(
        "sync", "--remote", remote, stdin="y\n", status=1, cause="would publish api to"
    )
    assert "sync --yes" in refusal
    assert all_objects(remote) == ""
    alone.run("sync", "--yes")
    alone.save({"memory": [{"add": "Private.", "under": "Preferences", "personal": True}]})
    alone.run("undo")
    alone.run("sync", status=1, cause="would publish _personal")
    assert "Private." not in all_objects(remote)


@pytest.mark.parametrize(("answer", "status"), [("n", 1), ("y", 0)])
def test_a_terminal_is_asked(alone, remote, answer, status):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, f"{answer}\n".encode())
    command = [*COMMAND, "sync", "--remote", remote]
    done = subprocess.run(
        command, cwd=alone.path, env=alone.environment(), stdin=terminal, capture_output=True
    )
    os.close(keyboard), os.close(terminal)
    assert b"Publish api" in done.stderr and done.returncode == status
    assert (b"would publish api to" in done.stderr) == (answer == "n")
    assert bool(all_objects(remote)) == (answer == "y")


@pytest.mark.parametrize("is_first_push", [True, False])
@pytest.mark.parametrize(
    ("where", "place"),
    [("file", "api/deploy.txt line 1"), ("message", "the message"), ("name", "the name")],
)
def test_a_secret_in_unpushed_history_stays_here_and_the_advice_works(
    alone, remote, where, place, is_first_push
):
    if not is_first_push:
        alone.run("sync", "--remote", remote, "--yes")
    path = f"api/{TOKEN}.md" if where == "name" else "api/deploy.txt"
    message = TOKEN if where == "message" else "Add"
    commit_by_hand(alone.root, {path: TOKEN if where == "file" else "x"}, message)
    commit_by_hand(alone.root, {path: None, "api/kept.md": "Kept.\n"})
    refusal = alone.run(
        "sync", "--remote", remote, "--yes", status=1, cause=f"a GitHub token in {place}"
    )
    assert TOKEN not in refusal
    for command in (line for line in refusal.splitlines() if line.startswith("  git")):
        subprocess.run(shlex.split(command), check=True)
    alone.run("sync", "--yes")
    assert "Kept." in all_objects(remote) and TOKEN not in all_objects(remote)


def test_a_note_held_back_for_a_secret_is_neither_pushed_nor_overwritten(a, b, remote):
    held = b.note(NOTE) + f"- {TOKEN}\n"
    b.edit_notes({NOTE: held, "other.md": "Other.\n"})
    assert f"{NOTE} line 9 holds a GitHub token" in b.run("sync")
    assert "Other." in all_objects(remote) and TOKEN not in all_objects(remote)
    append(a, "- From a.")
    a.run("sync")
    b.run("sync", status=1, cause=f"would overwrite uncommitted text in api/{NOTE}")
    assert b.note(NOTE) == held


def test_a_symlink_from_the_remote_is_named_and_not_made(tmp_path, a, b):
    (tmp_path / "outside.md").write_text("Outside.")
    (a.notes / "link.md").symlink_to(tmp_path / "outside.md")
    commit_by_hand(a.root, {})
    a.run("sync")
    assert "link.md': a symlink" in b.run("sync")
    assert not os.path.lexists(b.notes / "link.md")
    b.run("sync")
    a.run("sync")
    assert (tmp_path / "outside.md").read_text() == "Outside."


@pytest.mark.parametrize("name", [".git", ".GIT", ".."])
def test_a_remote_path_that_leaves_the_notes_is_refused(a, remote, name):
    def made(*args, stdin):
        return subprocess.check_output(["git", *args], cwd=remote, input=stdin, text=True).strip()

    blob = made("hash-object", "-w", "--stdin", stdin="x")
    inner = made("mktree", stdin=f"100644 blob {blob}\tplanted\n")
    tree = made("mktree", stdin=f"{git(remote, 'ls-tree', 'HEAD')}\n040000 tree {inner}\t{name}\n")
    git(remote, "update-ref", "HEAD", git(remote, "commit-tree", "-p", "HEAD", "-m", "x", tree))
    refusal = a.run("sync", status=1, cause="not safe to write")
    assert f"{name}/planted" in refusal
    assert not list(a.home.rglob("planted"))


def test_a_push_that_loses_a_race_merges_and_tries_again(a, b, remote):
    append(a, "- From a.")
    git(a.root, "push", "-q", "origin", "HEAD:refs/waiting/a")
    hook(
        remote,
        "pre-receive",
        "rm hooks/pre-receive; unset GIT_QUARANTINE_PATH; git update-ref HEAD refs/waiting/a",
    )
    append(b, "- From b.")
    assert "Pushed" in b.run("sync")
    pushed = git(remote, "show", f"HEAD:api/{NOTE}")
    assert "From a" in pushed and "From b" in pushed


def test_a_rejected_push_is_loud_and_loses_nothing(a, b, remote):
    for project in (a, b):
        append(project, f"- From {project.home.parent.name}.")
    a.run("sync")
    hook(remote, "pre-receive", "echo Read only today; exit 1")
    refusal = b.run("sync", status=1, cause="Read only today")
    assert "rejected the push" in refusal
    (remote / "hooks/pre-receive").unlink()
    meet(a, b)
    assert a.note(NOTE).count("From a") == a.note(NOTE).count("From b") == 1


def test_no_remote_a_missing_one_and_the_code_repo_are_refused(tmp_path, alone):
    assert "--remote URL" in alone.run("sync", status=1, cause="has no remote yet")
    alone.run(
        "sync", "--remote", tmp_path / "gone", status=1, cause=f"Cannot reach {tmp_path / 'gone'}"
    )
    option = "--upload-pack=touch x"
    alone.run("sync", f"--remote={option}", status=1, cause=f"Cannot reach {alone.path / option}")
    alone.run("sync", "--remote", ".", "--yes", status=1, cause="is the code repo")
    assert git(alone.root, "remote") == ""


@pytest.mark.parametrize("password", [PASSWORD, f"{PASSWORD} two", f"{PASSWORD}=="])
def test_a_closed_port_fails_and_the_password_is_not_shown(a, remote, password):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:{password}@127.0.0.1:{closed.getsockname()[1]}/notes.git"
        refusal = a.run("sync", "--remote", url, status=1, cause="Cannot reach http://127.0.0.1")
    assert PASSWORD not in refusal
    assert git(a.root, "remote", "get-url", "origin") == str(remote)


@pytest.mark.parametrize("password", ["long@or", "or@floor", "a/or"])
def test_a_piece_of_a_password_that_git_takes_for_the_host_is_masked(password):
    piece = re.split("[/@]", password)[-1]
    masked = mask_password(f"error: bad host: {piece}@host", f"https://me:{password}@host/notes")
    assert masked == "error: bad host: ***@host"


def test_a_short_password_does_not_give_itself_away_by_masking_ordinary_words():
    error = "127.0.0.1 does not appear to be a git repository"
    assert mask_password(error, "https://me:a/0@host/notes") == error


def test_a_silent_server_is_given_up_on(alone, monkeypatch):
    monkeypatch.setattr(sync_remote, "_ANSWER_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"git://127.0.0.1:{silent.getsockname()[1]}/notes.git"
        with pytest.raises(NotesError, match="no answer"):
            sync_remote.Remote(alone.root, url).fetch()


@pytest.fixture
def guarded(remote):
    """The host of a server that shows `remote` to whoever gives a password."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            file = remote / self.path.partition("?")[0].lstrip("/")
            status = 401 if "Authorization" not in self.headers else 200 if file.is_file() else 404
            self.send_response(status)
            self.send_header("WWW-Authenticate", 'Basic realm="notes"')
            self.end_headers()
            self.wfile.write(file.read_bytes() if status == 200 else b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_remote_that_wants_a_password_fails_without_asking(tmp_path, alone, guarded):
    hook(tmp_path, "ask", f"touch {shlex.quote(str(tmp_path / 'asked'))}")
    asker = str(tmp_path / "hooks/ask")
    alone.run(
        "sync",
        "--remote",
        f"http://{guarded}/",
        status=1,
        cause="wants a password",
        GIT_ASKPASS=asker,
    )
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize("password", [PASSWORD, f"{PASSWORD} two", f"{PASSWORD}=="])
def test_a_password_in_the_url_is_used_and_written_nowhere(a, remote, guarded, password):
    git(remote, "update-server-info")
    git(a.root, "update-ref", "-d", "refs/remotes/origin/trunk")
    report = a.run("sync", "--remote", f"http://me:{password}@{guarded}/")
    assert "In step" in report and PASSWORD not in report
    assert not any(PASSWORD.encode() in data for data in snapshot(a.home).values())


def test_the_users_git_set_up_does_not_block_a_merge(a, b):
    settings = "[commit]\ngpgSign=true\n[push]\ngpgSign=true\n[core]\nautocrlf=true\n"
    write_files(b.home, {".gitconfig": settings + "[user]\nuseConfigOnly=true\n"})
    append(a, "- From a.")
    append(b, "- From b.")
    meet(a, b)


# Counts the engine's git calls and renames, and dies just before the one that it is told.
DYING = """
import os, sys
left = int(sys.argv.pop())
def count(event, args):
    global left
    if event == "os.rename" or event == "subprocess.Popen" and WRITES & set(args[1]):
        left -= 1
        if left < 0:
            os._exit(9)
WRITES = {"update-ref", "reset", "commit-tree", "push"}
sys.addaudithook(count)
from repo_notes.__main__ import main
main()
"""


def test_a_kill_at_any_step_of_a_merge_counts_nothing_twice(tmp_path, a, b, remote):
    a.save({"knowledge": [{"domain": "stripe", "hypothesis": "Webhooks repeat."}]})
    meet(a, b)
    for project in (a, b):
        project.save({"knowledge": [{"domain": "stripe", "confirm": "Webhooks"}]})
        append(project, f"- From {project.home.parent.name}.")
    a.run("sync")
    start = {**snapshot(b.root), **snapshot(remote)}
    for step in range(30):
        for path in {*snapshot(b.root), *snapshot(remote)}:
            path.unlink()
        write_files(tmp_path, start)
        command = [COMMAND[0], "-B", "-c", DYING, "sync", str(step)]
        status = subprocess.run(command, cwd=b.path, env=b.environment()).returncode
        b.run("sync")
        assert "| Webhooks repeat. | 3 |" in git(remote, "show", "HEAD:api/domains/stripe.md")
        assert b.note(NOTE).count("- From") == 2 and git(b.root, "status", "--porcelain") == ""
        if status != 9:
            break
    assert status == 0 and step >= 6
