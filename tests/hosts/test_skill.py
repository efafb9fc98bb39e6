import shlex
import shutil

import pytest

from repo_notes.hosts.words import split_words
from tests.drift.noted_code import REVOKES, change_long_ago, note_code
from tests.hosts.host import Host, configure, draft_in
from tests.plugin.installation import plugin_cache, script
from tests.support import Project, snapshot

NOTES = {"architecture/auth.md": "# Auth\n\nWe don't reuse refresh tokens.\n"}
CHANGES = "notes:\n  - path: architecture/cache.md\n    write: Entries expire.\n"
LONG_SUMMARY = "- Tokens rotate on every use, and expire within the hour.\n" * 40


def test_a_typed_load_is_answered_once_and_its_words_stay_text(host):
    host.project.save_notes(NOTES)
    assert host.type("load don't $(touch x) reuse") is None
    assert "We don't reuse refresh tokens." in host.answer()
    assert host.answer() == ""
    assert not (host.cwd / "x").exists()


def test_a_save_brief_quotes_the_suspect_lines_that_this_session_loaded_and_no_others(host):
    note_code(host.project)
    change_long_ago(host.project)
    host.type("load family")
    assert "[suspect: " in host.answer()
    assert "[suspect: " not in host.project.run("brief", "save")
    host.type("save")
    assert f"{REVOKES}  [suspect: " in host.answer()


def test_a_load_takes_a_budget(host):
    host.project.save_notes({"architecture/auth.md": "Tokens rotate.\n\n" * 300})
    host.type("load --budget 900 auth")
    assert 300 < len(host.answer().rstrip()) <= 900


@pytest.mark.parametrize(
    "words",
    [
        "--budget=900 zebra okapi",
        "zebra --budget 900 okapi",
        "zebra okapi --budget 900",
        "zebra okapi --budget   900",
        "zebra okapi --budget 0900",
        "zebra okapi --budget = 900",
        "zebra --budget 5000 okapi --budget 900",
    ],
)
def test_a_typed_budget_stands_anywhere_and_is_no_part_of_the_topic(host, words):
    host.project.save_notes({"summary.md": LONG_SUMMARY})
    assert host.type(f"load {words}") is None
    answer = host.answer().rstrip()
    assert "No note has: zebra, okapi." in answer.splitlines()
    assert 450 < len(answer) <= 900


@pytest.mark.parametrize(
    ("words", "topic"),
    [
        ("zebra --budget", "zebra, budget"),
        ("zebra --budget=", "zebra, budget"),
        ("--budget zebra", "budget, zebra"),
        ("--budget=zebra", "budget, zebra"),
        ("zebra --budget 0", "zebra, budget, 0"),
        ("zebra --budget -900", "zebra, budget, 900"),
        ("zebra --budget 900k", "zebra, budget, 900k"),
        ('"zebra --budget 900"', "zebra, budget, 900"),
    ],
)
def test_a_typed_budget_with_no_valid_number_is_topic_text(host, words, topic):
    host.project.save_notes({"summary.md": LONG_SUMMARY})
    assert host.type(f"load {words}") is None
    answer = host.answer()
    assert f"No note has: {topic}." in answer
    assert LONG_SUMMARY in answer


@pytest.mark.parametrize(
    ("words", "topic"),
    [
        ("zebra -- --budget 900", "zebra"),
        ('"zebra --budget 900 okapi"', "zebra, okapi"),
    ],
)
def test_a_typed_budget_counts_even_in_quotes_or_after_two_dashes(host, words, topic):
    host.project.save_notes({"summary.md": LONG_SUMMARY})
    assert host.type(f"load {words}") is None
    answer = host.answer().rstrip()
    assert f"No note has: {topic}." in answer.splitlines()
    assert 450 < len(answer) <= 900


def test_an_answer_fits_what_the_host_carries(host):
    host.project.save_notes({"architecture/big.md": ("合約" * 200 + "\n\n") * 100})
    host.type("load big --budget 90000")
    answer = host.answer()
    assert len(answer.encode()) < 30_000
    assert "Cut here" in answer


def test_a_failed_hook_does_not_replay_the_last_answer(host, tmp_path):
    host.type("load")
    (plugin_cache() / "python").write_text(f"{script(tmp_path / 'broken', 'exit 1')}\n")
    host.type("load")
    assert host.answer() == ""


def test_commands_that_need_no_judgement_answer_the_user_directly(host):
    host.project.save_notes(NOTES)
    assert host.type("").startswith("repo-notes answered by itself")
    assert host.type("") == host.type("status")
    assert "architecture/auth.md" in host.type("search don't reuse")
    assert "Usage" in host.type("help")
    assert "--budget" in host.type("load --help")
    host.type("archive 'architecture/auth.md'")
    assert not (host.project.notes / "architecture" / "auth.md").exists()
    assert host.answer() == ""


def test_an_error_goes_to_whoever_asked(host, tmp_path):
    host.cwd = Project.create(tmp_path / "other", host.project.home).path
    assert "is not tracked" in host.type("load")
    host.call_skill("load")
    assert "is not tracked" in host.answer()


def test_typed_plain_language_goes_to_the_model(host):
    assert host.type("what did we decide?") is None
    assert "load [topic]" in host.answer()


@pytest.mark.parametrize(
    "words",
    [
        "archive auth",
        "undo",
        "search --all tokens",
        "status --all",
        "review --apply",
        "init --name x",
        "sync",
    ],
)
def test_the_model_needs_bash_to_change_notes_or_read_other_repos(host, words):
    host.project.save_notes(NOTES)
    before = snapshot(host.project.root)
    host.call_skill(words)
    assert shlex.split(host.answer().splitlines()[-1]) == ["repo-notes", *words.split()]
    assert snapshot(host.project.root) == before


def test_only_the_plugins_own_skill_is_allowed(host):
    reply = host.call_skill("status", skill="repo-notes")["hookSpecificOutput"]
    assert reply["updatedInput"] == {"skill": "repo-notes:repo-notes", "args": "status"}
    for other in ("other:repo-notes", "repo-notes-2", "repo-notes:knowledge-update"):
        assert host.call_skill("status", skill=other) is None


def test_a_typed_save_opens_just_its_draft_until_it_is_applied(host):
    host.type("save")
    draft = draft_in(host.answer())
    assert all(host.may_write(draft, tool) for tool in ("Write", "Edit", "Read"))
    assert not host.may_write(draft, mode="plan")
    assert not host.may_write(host.cwd / draft.name)
    assert not host.may_write(draft.with_name("repo-notes-draft-other.yaml"))
    assert not Host(host.plugin, host.project, "session-2").may_write(draft)

    refusal = host.write(draft, CHANGES.replace("write", "rite"))
    assert "saved nothing" in refusal and 'unknown key "rite"' in refusal
    assert draft.exists() and host.may_write(draft, "Edit")
    assert "architecture/cache.md" in host.write(draft, CHANGES)
    assert "Entries expire." in host.project.note("architecture/cache.md")
    assert not draft.exists() and not host.may_write(draft)


def test_a_save_that_the_model_started_is_left_to_the_users_permissions(host):
    host.call_skill("save")
    assert not host.may_write(draft_in(host.answer()))


def test_a_file_that_is_only_named_like_a_draft_is_not_applied(host):
    assert host.write("repo-notes-draft-1.yaml", CHANGES) is None
    assert not (host.project.notes / "architecture").exists()


def test_the_first_init_tracks_nothing_until_the_root_is_chosen(plugin, warm, untracked):
    host = Host(plugin, untracked)
    assert host.type("init") is None
    assert "--root" in host.answer()
    untracked.run("status", status=1, cause="is not tracked")
    assert host.type('init --root "~/my notes"') is None
    assert host.may_write(draft_in(host.answer()))
    assert (untracked.home / "my notes" / "my-service" / "summary.md").exists()


def test_a_later_init_tracks_at_once_but_only_when_typed(host, tmp_path):
    other = Project.create(tmp_path / "other", host.project.home)
    host.cwd = other.path
    host.call_skill("init")
    assert draft_in(host.answer())
    assert not other.notes.exists()
    refusal = host.type("init --nonsense")
    assert "No such option" in refusal and "--nonsense" in refusal
    assert host.type("init look at the auth code") is None
    assert other.notes.exists()


def test_a_failed_first_run_names_the_cause_and_the_command(host):
    shutil.rmtree(plugin_cache() / "packages")
    host.env = {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": "",
        "PIP_CONFIG_FILE": "/dev/null",
        "UV_OFFLINE": "1",
    }
    shown = host.type("load")
    assert "could not install" in shown and "bin/repo-notes" in shown


def test_no_python_is_reported(host):
    host.env = {"REPO_NOTES_PYTHON": "false"}
    assert "no Python 3.9" in host.type("load")
    host.call_skill("load")
    assert "no Python 3.9" in host.answer()


def test_auto_log_asks_once_after_three_replies(host):
    configure(host.project, autoLog=True)
    replies = [host.stop() for _ in range(8)]
    assert [bool(reply) for reply in replies] == [False, False, True] + [False] * 5
    assert replies[2]["decision"] == "block"
    assert host.may_write(draft_in(replies[2]["reason"]))


def test_auto_log_is_off_by_default_and_waits_for_a_good_moment(host):
    assert not any(host.stop() for _ in range(4))
    configure(host.project, autoLog=True)
    assert not any(host.stop(stop_hook_active=True) for _ in range(3))
    assert not host.stop(permission_mode="plan")
    host.cwd = host.project.home
    assert not host.stop()
    host.cwd = host.project.path
    assert host.stop()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("don't won't", ["don't", "won't"]),
        ("""a "b c" 'd "e"' """, ["a", "b c", 'd "e"']),
        ('--root="my notes" "open', ["--root=my notes", '"open']),
        ("C:\\notes $(x)\n`y`", ["C:\\notes", "$(x)", "`y`"]),
    ],
)
def test_quotes_group_whole_words_only(text, words):
    assert split_words(text) == words
