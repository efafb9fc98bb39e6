import random

from repo_notes.cli.commands import run_captured
from tests.support import Project, body_of, git, snapshot


def test_undo_twice_steps_back_two_changes(project):
    project.save({"memory": [{"add": "Keep it", "under": "Preferences"}]})
    project.save({"memory": [{"remove": "Keep"}]})
    project.run("undo")
    assert "Keep it" in project.note("memory.md")
    project.run("undo")
    assert not (project.notes / "memory.md").exists()
    project.run("undo", status=1, cause="nothing to undo")
    assert len(project.commits()) == 5


def test_undo_leaves_other_repos_alone(project, tmp_path):
    other = Project.create(tmp_path / "other", project.home)
    other.run("init")
    project.save({"memory": [{"add": "Mine", "under": "Preferences", "personal": True}]})
    other.save_notes({"a.md": "theirs"})
    project.run("undo")
    assert "theirs" in other.note("a.md")
    assert not (project.root / "_personal").exists()


def test_undo_keeps_a_later_edit_by_hand(project):
    project.save_notes({"a.md": "- one\n"})
    project.save({"notes": [{"path": "a.md", "append": "- wrong"}]})
    project.edit_notes({"a.md": project.note("a.md") + "- by hand\n"})
    project.run("undo")
    assert body_of(project.note("a.md")) == "- one\n- by hand\n"


def test_history_lists_changes_and_narrows_to_a_note(project):
    project.save({"message": "First", "notes": [{"path": "a.md", "write": "a"}]})
    project.save({"message": "Second", "notes": [{"path": "b.md", "write": "b"}]})
    assert [line.split()[2] for line in project.run("history").splitlines()[:2]] == [
        "Second",
        "First",
    ]
    assert "Second" not in project.run("history", "a")
    project.run("history", "nothing", status=1, cause='is named "nothing"')


def test_random_saves_lose_no_line_and_undo_retraces_them(project, monkeypatch):
    rng, written, states = random.Random(11), set(), []
    monkeypatch.chdir(project.path)
    causes = {
        "save": [],
        "archive": ["No note or workstream"],
        "restore": ["No note or workstream", "exists already", '" matches '],
    }
    for step in range(25):
        before, path = snapshot(project.notes), rng.choice(["summary.md", "packages/p.md", "n.md"])
        lines = [f"- line {step}.{n}" for n in range(rng.randint(1, 45))]
        changes = project.home / "changes.yaml"
        changes.write_text(f"notes:\n- path: {path}\n  append: |\n    " + "\n    ".join(lines))
        command = rng.choice(
            [["save", "--changes", str(changes)]] * 3 + [["archive", path], ["restore", path]]
        )
        status, output = run_captured(command)
        if status == 0:
            states.append(before)
            written.update(lines if command[0] == "save" else ())
        else:
            assert any(cause in output for cause in causes[command[0]]), output
        assert written <= set(b"".join(snapshot(project.notes).values()).decode().splitlines())
    assert len(states) > 15
    for state in reversed(states):
        assert run_captured(["undo"])[0] == 0
        assert snapshot(project.notes) == state
    assert git(project.root, "status", "--porcelain") == ""


def test_undo_first_brings_back_what_was_deleted_by_hand(project):
    project.save_notes({"a.md": "- one\n- two\n"})
    project.save({"notes": [{"path": "b.md", "write": "b"}]}, "-m", "Plan\n\nStarts: Monday")
    project.edit_notes({"a.md": project.note("a.md").replace("- two\n", "")})
    project.run("undo")
    assert "- two" in project.note("a.md")
    assert (project.notes / "b.md").exists()
    project.run("undo")
    assert not (project.notes / "b.md").exists()


def test_a_change_that_cannot_be_undone_does_not_block_those_before_it(project):
    project.save_notes({"b.md": "b"})
    for content in (b"caf\xe9\n", "café\n".encode()):
        project.edit_notes({"a.md": content})
        git(project.root, "add", "-A")
        git(project.root, "commit", "-qm", "By hand")
    assert ["stays as it is" in project.run("undo") for _ in range(3)] == [True, True, False]
    assert not (project.notes / "b.md").exists()
