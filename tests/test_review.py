import pytest

from tests.support import dated, days_ago, git, write_files


def test_tidy_notes_need_no_upkeep(project):
    project.save_notes(
        {"a.md": "[b](b.md) [[B]] [[a#top]]", "b.md": "[web](https://x.example/c.md)"}
    )
    assert project.run("review") == "Nothing needs upkeep.\n"


def test_review_lists_each_kind_of_chore_and_apply_archives_only_old_closed_logs(project):
    old = days_ago(100)
    project.save_notes({"broken.md": "- `rotate_token` rotates"})
    project.commit({"src/auth/tokens.py": ""})
    project.edit_notes(
        {
            "stale.md": dated(100, "[gone](gone.md)"),
            "workstreams/idle/bugs.md": dated(100, "- [ ] x"),
            "orders/o.md": dated(1, "## Output\nx", "cadence: daily", f"last_run: {days_ago(61)}"),
            f"sessions/{old}-closed.md": dated(100, "Done."),
            f"sessions/{old}-open.md": dated(100, "## Open loops\n- Why?"),
            "memory.md": "- wish\n" * 16,
            "domains/x.md": f"## Hypotheses\n| Slow | 2 | {old} |\n",
        }
    )
    listed = project.run("review")
    for case in (
        "`rotate_token`",
        "stale.md: updated",
        "idle:",
        "orders/o.md",
        "-closed.md",
        "16 bullets",
        "Slow",
        "gone.md",
    ):
        assert case in listed
    assert "-open.md" not in listed
    assert "- `rotate_token` rotates" in project.run("brief", "review")
    project.run("review", "--apply")
    assert [path.name for path in project.notes.glob("sessions/*")] == [f"{old}-open.md"]
    assert len(list(project.notes.glob("archive/sessions/*"))) == 1


def test_doctor_lists_what_is_kept_and_fails_on_a_problem(project):
    report = project.run("doctor")
    assert all(text in report for text in ("No problems", str(project.root), "repo-notes.json"))
    project.root.chmod(0o755)
    project.edit_notes({"bad.md": b"\xff"})
    report = project.run("doctor", status=1, cause="bad.md is not UTF-8")
    assert "chmod 700" in report
    assert f"Other users can enter {project.root}" in report


def test_doctor_names_every_unusable_file_once(project, tmp_path):
    project.edit_notes({"bad.md": b"\xe9"})
    (project.notes / "folder").symlink_to(tmp_path)
    (project.notes / "link.md").symlink_to(project.notes / "summary.md")
    report = project.run("doctor", status=1, cause="bad.md is not UTF-8")
    assert report.count("folder is a symlink") == 1
    assert report.count("link.md is a symlink") == 1


def test_doctor_goes_on_after_a_faulty_repo_json(project):
    write_files(project.root, {"a/repo.json": "[]"})
    project.edit_notes({"bad.md": b"\xe9"})
    assert "bad.md is not UTF-8" in project.run("doctor", status=1, cause="must be an object")


@pytest.mark.parametrize("path", ["bad.md", "archive/bad.md"])
def test_doctor_names_an_unusable_note_that_is_committed(project, path):
    project.edit_notes({path: b"\xe9"})
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Add a note in Latin-1")
    project.run("doctor", status=1, cause="bad.md is not UTF-8")
