"""The engine as a long-running program calls it: values in and out, on any repo, in silence."""

import json
from pathlib import Path

import pytest

from repo_notes.loading.load import load
from repo_notes.loading.status import repo_status
from repo_notes.notes.cites import Place, Presence
from repo_notes.saving.changeset import read_change_set
from repo_notes.saving.outcome import MOVED, NEW, UPDATED, FileChange, SaveRefused
from repo_notes.saving.save import save_changes
from repo_notes.saving.undo import undo
from repo_notes.store.locate import find_repo
from tests.support import Project, git

TOKEN = "ghp_" + "r8Kq2Lm9Xw4Zt7Vb1Nc6Hy3Jd5Fg0PsAeUiO"


def save(project, *notes, **options):
    changes = read_change_set(json.dumps({"notes": notes}).encode())
    return save_changes(find_repo(project.path), changes, **options)


def test_a_save_returns_each_commit_with_its_files(project):
    project.save_notes({"old.md": "- Old.\n"})
    project.edit_notes({"summary.md": "# Typed by hand\n"})
    result = save(
        project,
        {"path": "old.md", "move": "moved.md"},
        {"path": "mine.md", "write": "- Mine.", "personal": True},
        message="Tidy up\n\nAt some length.",
    )
    by_hand, own = result.commits
    assert by_hand.files == [FileChange(UPDATED, "my-service", "summary.md")]
    assert own.files == [
        FileChange(MOVED, "my-service", "moved.md", moved_from="old.md"),
        FileChange(NEW, "_personal", "mine.md"),
    ]
    assert own.subject == "Tidy up"
    assert own.id == git(project.root, "rev-parse", "HEAD")
    assert result.covers_work


def test_a_dry_run_returns_its_files_but_no_commit_id(project):
    result = save(project, {"path": "a.md", "write": "- A."}, dry_run=True)
    [commit] = result.commits
    assert commit.id is None
    assert commit.files == [FileChange(NEW, "my-service", "a.md")]
    assert not result.covers_work


def test_a_refusal_holds_the_path_cause_and_fix_of_each_problem(project):
    with pytest.raises(SaveRefused) as refusal:
        save(
            project,
            {"path": "summary.md", "old": "absent", "new": "text"},
            {"path": "pages/loose.md", "write": "- A page."},
        )
    wrong_old, no_category = refusal.value.problems
    assert wrong_old.path == "summary.md"
    assert wrong_old.cause.endswith("old is not in the note.")
    assert wrong_old.fix.startswith("Copy it exactly")
    assert no_category.path == "pages/loose.md"
    assert "needs a real category" in no_category.cause
    assert "pages/research/" in no_category.fix


def test_no_value_of_a_refusal_holds_a_secret(project):
    with pytest.raises(SaveRefused) as refusal:
        save(project, {"path": f"{TOKEN}.md", "old": TOKEN, "new": "text"})
    assert "holds a GitHub token" in str(refusal.value)
    assert TOKEN not in repr(refusal.value.problems) + repr(refusal.value)


def test_a_citation_has_its_place_as_a_value(project):
    project.commit({"main.py": "print(os.environ['API_KEY'])\n"})
    save(project, {"path": "a.md", "write": "- `rotate_token` needs `$API_KEY`."})
    note = repo_status(find_repo(project.path)).notes[0].note
    assert note.cites == {
        "rotate_token": Place("src/auth/tokens.py"),
        "$API_KEY": Place("main.py", Presence.USED),
    }
    assert '"$API_KEY": used in main.py' in project.note("a.md")


def test_one_process_serves_two_repos_and_sees_each_change(project, tmp_path, home, capfd):
    other = Project.create(tmp_path / "other", home)
    other.run("init")
    folder = Path.cwd()

    save(project, {"path": "auth.md", "write": "- `rotate_token` is ours."})
    save(other, {"path": "auth.md", "write": "- `rotate_token` is theirs."})
    assert load(project.path, "auth").endswith("is ours.")
    assert load(other.path, "auth").endswith("is theirs.")

    project.commit({"src/auth/tokens.py": ""})
    assert "is ours.  [broken" in load(project.path, "auth")
    assert "[broken" not in load(other.path, "auth")

    other.edit_notes({"auth.md": other.note("auth.md") + "- Typed by hand.\n"})
    assert "Typed by hand." in load(other.path, "auth")
    undo(find_repo(project.path))
    assert "is ours" not in load(project.path, "auth")

    assert capfd.readouterr() == ("", "")
    assert Path.cwd() == folder
