import os
from datetime import date

import pytest

from repo_notes.cli.commands import run_captured
from tests.support import dated, days_ago, git, write_files

CHECKLIST = "workstreams/refresh/checklist.md"


def test_a_bare_load_has_the_summary_an_index_and_no_empty_heading(project):
    entry = {"path": "architecture/auth.md", "description": "Token rotation", "write": "- pangolin"}
    project.save({"notes": [{"path": "summary.md", "write": "# S\n- purpose"}, entry]})
    assert project.run("load").split("\n\n")[1:] == [
        f"=== summary.md (checked {date.today()})\n# S\n- purpose",
        "Not shown; load one by its path:\n- architecture/auth.md: Token rotation\n",
    ]


def test_a_bare_load_answers_where_was_i_on_this_branch(project):
    project.git("switch", "-qc", "eng-1")
    notes = [{"path": CHECKLIST, "write": "- [x] Migrate\n- [ ] Document"}]
    project.save({"notes": notes, "session": {"topic": "Z", "next": ["Superseded"]}})
    project.save(
        {"session": {"topic": "A", "summary": "Chatter", "next": ["Ship"], "open": ["Retry?"]}}
    )
    loaded = project.run("load")
    assert all(text in loaded for text in ("1/2 done", "- [ ] Document", "- Ship", "- Retry?"))
    assert not any(text in loaded for text in ("Migrate", "Superseded", "Chatter"))
    project.git("switch", "-qc", "other")
    assert not any(text in project.run("load") for text in ("Document", "Ship"))
    project.run("save", "Refresh")
    assert "- [ ] Document" in project.run("load")


def test_a_name_brings_the_note_or_workstream_whole(project):
    long = "".join(f"- 行 {number} {'x' * 90}\n" for number in range(140))
    project.save_notes(
        {"workstreams/refresh/implementation.md": long, CHECKLIST: "- [x] Migrate\n"}
    )
    loaded = project.run("load", "Refresh")
    assert long in loaded
    assert "Migrate" in loaded


def test_output_never_exceeds_the_budget_and_a_topic_keeps_half(project):
    def lines(word):
        return "".join(f"## {word} {n}\n- {word} 語{'語' * 80}\n\n" for n in range(300))

    project.edit_notes(
        {"summary.md": lines("general"), "big.md": lines("pangolin"), "one.md": "y" * 50_000}
    )
    assert 20_000 < len(project.run("load", "big").encode()) <= 24_000
    assert 20_000 < len(project.run("load", "one").encode()) <= 24_000
    assert 7000 < len(project.run("load")) <= 9000
    assert len(project.run("load", "big", "--budget", 9000).partition("=== big.md")[2]) > 4300
    for budget in (1, 50, 400, 3000):
        assert len(project.run("load", "pangolin", "--budget", budget)) <= budget


def test_a_long_summary_does_not_crowd_out_rules_and_memory(project):
    notes = {"memory.md": "- Be brief\n", "domains/x.md": "## Rules\n- Retry twice\n"}
    project.edit_notes({**notes, "summary.md": f"- {'word ' * 80}\n" * 59})
    loaded = project.run("load", "anything")
    assert all(text in loaded for text in ("Be brief", "Retry twice", "[cut: load summary.md]"))


def test_the_archive_is_loaded_only_by_its_path_and_is_marked(project):
    project.save_notes({"old.md": "- pangolin\n"})
    project.run("archive", "old")
    assert "- pangolin" not in project.run("load", "old") + project.run("load", "pangolin")
    loaded = project.run("load", f"archive/old-{date.today()}.md")
    assert "unverified)\n- pangolin" in loaded


@pytest.mark.parametrize(
    ("cwd", "loaded", "listed"),
    [
        (".", [], ["api", "deep", "api2"]),
        ("p/api", ["api"], ["deep"]),
        ("p/api/deep/x", ["api", "deep"], []),
    ],
)
def test_ancestors_load_descendants_are_listed_and_siblings_stay_out(project, cwd, loaded, listed):
    scopes = {"api": "./p/api/", "deep": "p/api/deep", "api2": "p/api2"}
    write_files(project.path, {"p/api/deep/x/a.py": ""})
    entries = [
        {"path": f"packages/{n}.md", "scope": s, "write": f"- on {n}."} for n, s in scopes.items()
    ]
    project.save({"notes": entries})
    output = project.run("load", cwd=cwd)
    assert [name for name in scopes if f"- on {name}." in output] == loaded
    assert [name for name in scopes if f"- packages/{name}.md" in output] == listed
    assert "- on api2." in project.run("load", "p/api2/main.py", cwd=cwd)


def test_a_note_over_90_days_old_is_stale_but_a_log_is_not(project):
    project.edit_notes(
        {"a.md": dated(91, "a"), "b.md": dated(90, "b"), "sessions/c.md": dated(99, "c")}
    )
    assert [n["path"] for n in project.json("status")["repos"][0]["notes"] if n["stale"]] == [
        "a.md"
    ]
    assert "verify before trusting" in project.run("load", "a")
    report = project.run("status", "--check", status=1, cause="stale (91 days)")
    assert [line.split()[0] for line in report.splitlines() if "91 days" in line] == ["a.md"]
    project.save({"notes": [{"path": "a.md", "verified": True}]})
    project.run("status", "--check")


def test_a_note_with_no_usable_date_is_as_old_as_its_last_change(project):
    project.edit_notes({"committed.md": "---\nupdated: 2026-13-45\n---\nx\n", "edited.md": "x\n"})
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "By hand", f"--date={days_ago(200)}T12:00")
    project.edit_notes({"edited.md": "y\n", "loose.md": "z\n"})
    os.utime(project.notes / "loose.md", (86400 * 365,) * 2)
    stale = [n["path"] for n in project.json("status")["repos"][0]["notes"] if n["stale"]]
    assert stale == ["committed.md", "loose.md"]


def test_status_shows_progress_gone_branches_and_idle_workstreams(project):
    project.edit_notes(
        {CHECKLIST: dated(120, "- [x] pangolin\n- [ ] b\n", "branches: [main, eng-1]")}
    )
    status = project.run("status")
    assert all(
        text in status for text in ("1/2 done", "eng-1 is gone", "archive workstreams/refresh")
    )
    assert "main is gone" not in status
    assert "pangolin" not in status
    project.run("load", "refresh")
    assert "archive" not in project.run("status")


@pytest.mark.parametrize("prefix", ["", "_personal/"])
def test_an_archived_note_that_does_not_fit_the_budget_is_no_error(project, prefix):
    folder = project.root / prefix if prefix else project.notes
    write_files(folder, {"archive/old-2020-01-01.md": "- pangolin\n" * 100})
    loaded = project.run("load", f"{prefix}archive/old-2020-01-01.md", "--budget", 200)
    assert loaded.startswith("Notes on my-service")
    assert len(loaded) <= 200


def test_no_branch_is_called_gone_when_git_cannot_list_them(project, fp, monkeypatch):
    project.edit_notes({CHECKLIST: dated(1, "- [ ] b\n", "branches: [main]")})
    monkeypatch.chdir(project.path)
    fp.allow_unregistered(True)
    listing = fp.register(["git", fp.any(), "for-each-ref", fp.any()], returncode=128)
    status, output = run_captured(["status"])
    assert (status, listing.call_count()) == (0, 1)
    assert "0/1 done" in output
    assert "is gone" not in output


def test_a_branch_with_no_commit_yet_is_not_called_gone(project):
    project.git("checkout", "-q", "--orphan", "docs")
    project.edit_notes({CHECKLIST: dated(1, "- [ ] b\n", "branches: [docs, eng-1]")})
    status = project.run("status")
    assert "eng-1 is gone" in status
    assert "docs is gone" not in status
