"""The installed plugin in the real Claude Code, with a scripted model."""

import json
import shutil

import pytest

from tests.hosts.host import REMINDER, configure, draft_in
from tests.plugin.harness import call, cli, require, run_session, say, text_of
from tests.plugin.installation import plugin_cache
from tests.support import SOURCE, write_files

NOTE = "Refresh tokens rotate on every use."
NOT_GRANTED = "you haven't granted it yet"
TRUSTING = ["--allowedTools", "Bash,Write,Edit,Agent"]


@pytest.fixture
def claude(client, plugin, warm, project):
    project.save_notes({"architecture/auth.md": f"# Auth\n\n{NOTE}\n"})
    for command in (["marketplace", "add", plugin], ["install", "repo-notes"]):
        done = cli("plugin", *command, home=project.home, cwd=project.path)
        assert done.returncode == 0, done.stdout + done.stderr

    def run(prompt, *script, args=(), cwd=project.path):
        return run_session(prompt, script, home=project.home, cwd=cwd, args=args)

    return run


@pytest.fixture
def sandbox():
    require(shutil.which("bwrap") and shutil.which("socat"), "needs bubblewrap and socat")
    return ["--settings", json.dumps({"sandbox": {"enabled": True, "failIfUnavailable": True}})]


@pytest.fixture(params=["default", "auto", "sandbox"])
def mode(request):
    if request.param == "sandbox":
        return request.getfixturevalue("sandbox")
    return ["--permission-mode", request.param]


def write_draft(changes):
    content = changes if isinstance(changes, str) else json.dumps(changes)
    return lambda request: call("Write", file_path=str(draft_in(text_of(request))), content=content)


def new_note(text):
    return {"notes": [{"path": "architecture/new.md", "write": text}]}


def reminders(session):
    assert REMINDER not in text_of(session.requests)
    return sum(REMINDER in text_of(event) for event in session.events)


def test_idle_it_adds_at_most_400_characters_and_no_note(claude, project):
    with_plugin = text_of(claude("Hello").requests)
    cli("plugin", "uninstall", "repo-notes", home=project.home, cwd=project.path)
    without = text_of(claude("Hello").requests)
    assert "repo-notes:repo-notes" in with_plugin and "repo-notes:repo-notes" not in without
    assert 0 < len(with_plugin) - len(without) <= 400
    assert NOTE not in with_plugin and "knowledge-update" not in with_plugin


def test_typed_load_save_and_status_take_1_2_and_0_requests(claude, mode, project):
    load = claude("/repo-notes load auth", args=mode)
    assert load.events[0]["permissionMode"] == ("auto" if "auto" in mode else "default")
    assert len(load.requests) == 1 and NOTE in text_of(load.requests)
    assert not load.tool_results and not load.denials

    text = "\n\n".join(f'Line {n}: {{"key": "$(x)"}} ' + "word " * 150 for n in range(60))
    save = claude("/repo-notes save", write_draft(new_note(text)), args=mode)
    assert len(save.requests) == 2 and not save.denials
    assert "Line 59" in project.note("architecture/new.md")
    assert "architecture/new.md" in text_of(save.requests[1]["messages"][-1])

    status = claude("/repo-notes status", args=mode)
    assert not status.requests and "my-service" in text_of(status.events[-1]["result"])


def test_a_refused_draft_is_mended_with_an_edit(claude, project):
    def fix(request):
        assert "saved nothing" in text_of(request)
        assert "Unknown key" in text_of(request)
        draft = str(draft_in(text_of(request)))
        return call("Edit", file_path=draft, old_string='"nots"', new_string='"notes"')

    session = claude("/repo-notes save", write_draft({"nots": new_note("Fixed.")["notes"]}), fix)
    assert len(session.requests) == 3 and not session.denials
    assert "Fixed." in project.note("architecture/new.md")


def test_init_writes_the_first_notes_of_a_new_repo(claude, project, tmp_path):
    other = project.create(tmp_path / "other", project.home)
    session = claude("/repo-notes init", write_draft(new_note("First.")), cwd=other.path)
    assert len(session.requests) == 2 and not session.denials
    assert "First." in other.note("architecture/new.md")


@pytest.mark.parametrize("skill", ["repo-notes:repo-notes", "repo-notes"])
def test_plain_language_reads_with_no_prompt(claude, mode, skill):
    session = claude(
        "What do my notes say on auth, and are they fresh?",
        call("Skill", skill=skill, args="load auth"),
        call("Skill", skill=skill, args="status --json"),
        args=mode,
    )
    assert not session.denials and len(session.requests) == 3
    assert NOTE in text_of(session.requests[1]) and '"stale"' in text_of(session.requests[2])


def test_plain_language_saves_only_with_the_users_permission(claude, project):
    script = [
        call("Skill", skill="repo-notes:repo-notes", args="save"),
        write_draft(new_note("Asked.")),
    ]
    unasked = claude("Save my notes", *script)
    assert [denial["tool_name"] for denial in unasked.denials] == ["Write"]
    assert NOT_GRANTED in text_of(unasked.tool_results[-1])
    assert not (project.notes / "architecture" / "new.md").exists()
    claude("Save my notes", *script, args=TRUSTING)
    assert "Asked." in project.note("architecture/new.md")


def test_the_model_reaches_other_commands_through_bash(claude, project):
    claude("Archive the auth note", call("Bash", command="repo-notes archive auth"), args=TRUSTING)
    assert list(project.notes.glob("archive/architecture/auth-*.md"))


def test_the_sandboxed_shell_reads_notes_and_only_its_edits_count(claude, sandbox, project):
    look = call("Bash", command="touch ~/outside; repo-notes load auth")
    looked = claude("Look", look, args=[*sandbox, *TRUSTING])
    assert NOTE in text_of(looked.tool_results) and not (project.home / "outside").exists()
    assert "Read-only file system" in text_of(looked.tool_results)
    edited = claude("Edit", call("Bash", command="echo new > a.py"), args=[*sandbox, *TRUSTING])
    assert (reminders(looked), reminders(edited)) == (0, 1)


def test_arguments_stay_text(claude, project):
    words = 'auth don\'t "quoted $(touch x) `touch x` {"key": [1]}; touch x'
    words += "\nzebra !`touch x`\n```!\ntouch x\n```"
    typed = claude(f"/repo-notes load {words}", args=TRUSTING)
    called = claude("Load", call("Skill", skill="repo-notes", args=f"load {words}"), args=TRUSTING)
    searched = claude(f"/repo-notes search {words}", args=TRUSTING)
    assert NOTE in text_of(typed.requests) and NOTE in text_of(called.requests)
    assert "architecture/auth.md" in searched.events[-1]["result"]
    assert not list(project.path.parent.rglob("x"))


def test_load_works_in_plan_mode_and_save_does_not(claude, project):
    plan = ["--permission-mode", "plan"]
    assert NOTE in text_of(claude("/repo-notes load auth", args=plan).requests)
    save = claude("/repo-notes save", write_draft(new_note("Planned.")), args=plan)
    assert "while in plan mode" in text_of(save.tool_results)
    assert not (project.notes / "architecture" / "new.md").exists()


@pytest.mark.parametrize(
    ("prompt", "changes", "path"),
    [
        (
            "/repo-notes remember to keep PRs small",
            {"memory": [{"add": "Keep it small.", "under": "Preferences"}]},
            "memory.md",
        ),
        (
            "/knowledge-update",
            {"knowledge": [{"domain": "stripe", "fact": "Keep it small."}]},
            "domains/stripe.md",
        ),
    ],
)
def test_remember_and_knowledge_update_take_2_requests(
    claude, mode, project, prompt, changes, path
):
    session = claude(prompt, write_draft(changes), args=mode)
    assert len(session.requests) == 2 and not session.denials
    assert "Keep it small." in project.note(path)


def test_review_takes_2_requests(claude, project):
    session = claude("/repo-notes review", write_draft(new_note("Reviewed.")))
    assert len(session.requests) == 2 and not session.denials
    assert "Reviewed." in project.note("architecture/new.md")


@pytest.mark.parametrize("obeys", [True, False])
def test_auto_log_asks_once_and_cannot_loop(claude, project, obeys):
    configure(project, autoLog=True)
    log = write_draft({"session": {"topic": "Tokens", "summary": "We talked."}})
    turns = [claude("One")]
    for _ in range(4):
        script = [say("Done"), log if obeys else say("No")]
        turns.append(claude("More", *script, args=["--resume", turns[0].id]))
    assert [len(turn.requests) for turn in turns] == [1, 1, 3 if obeys else 2, 1, 1]
    assert not turns[2].denials
    assert len(list(project.notes.glob("sessions/*.md"))) == obeys


@pytest.mark.parametrize("by", ["tool", "subagent", "shell", "failing shell"])
def test_the_reminder_appears_once_and_never_reaches_the_model(claude, project, by):
    def script(name):
        write = call("Write", file_path=str(project.path / name), content="new = 1\n")
        agent = call("Agent", description="Edit", prompt="Write it", run_in_background=False)
        return {
            "tool": [write],
            "subagent": [agent, write],
            "shell": [call("Bash", command=f"echo new > {name}")],
            "failing shell": [call("Bash", command=f"echo new > {name}; exit 1")],
        }[by]

    first = claude("Edit", *script("a.py"), args=TRUSTING)
    second = claude("Again", *script("b.py"), args=[*TRUSTING, "--resume", first.id])
    assert (project.path / "a.py").exists() and (project.path / "b.py").exists()
    assert (reminders(first), reminders(second)) == (1, 0)


def test_the_reminder_stays_away_from_what_the_session_did_not_change(claude, project, tmp_path):
    write_files(project.path, {"README.md": "Dirty before.\n"})
    denied = claude("Edit", call("Write", file_path=str(project.path / "a.py"), content="x"))
    assert denied.denials and NOT_GRANTED in text_of(denied.tool_results)
    resume = [*TRUSTING, "--resume", denied.id]
    outside = claude(
        "Edit", call("Write", file_path=str(tmp_path / "a.py"), content="x"), args=resume
    )
    assert (tmp_path / "a.py").exists()
    write_files(project.path, {"mine.py": "Between turns.\n"})
    looked = claude("Look", call("Bash", command="git status --short"), args=resume)
    assert "mine.py" in text_of(looked.tool_results)
    assert [reminders(turn) for turn in (denied, outside, looked)] == [0, 0, 0]


def test_work_saved_in_the_same_turn_brings_no_reminder(claude, project):
    edit = call("Bash", command="echo new > a.py")
    session = claude("/repo-notes save", edit, write_draft(new_note("Kept.")), args=TRUSTING)
    assert (project.path / "a.py").exists() and "Kept." in project.note("architecture/new.md")
    assert reminders(session) == 0


def test_a_first_run_with_no_network_tells_the_user_what_to_run(claude):
    shutil.rmtree(plugin_cache() / "packages")
    session = claude("/repo-notes load auth")
    assert not session.requests
    assert "could not install" in session.events[-1]["result"]
    assert "bin/repo-notes" in session.events[-1]["result"]


def test_a_skill_copied_without_the_plugin_says_what_to_run(client, project):
    shutil.copytree(SOURCE / "skills", project.home / ".claude" / "skills")
    session = run_session("/repo-notes load auth", home=project.home, cwd=project.path)
    assert "run `repo-notes` in the shell" in text_of(session.requests)


def test_the_manifests_are_valid(client, plugin, home):
    for manifest in ("plugin.json", "marketplace.json"):
        done = cli("plugin", "validate", plugin / ".claude-plugin" / manifest, home=home, cwd=home)
        assert done.returncode == 0, done.stdout + done.stderr
    assert (plugin / "plugin.json").resolve() == plugin / ".claude-plugin" / "plugin.json"
