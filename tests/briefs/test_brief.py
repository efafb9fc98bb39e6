import re
from pathlib import Path

import pytest

import repo_notes.briefs
from repo_notes.saving.changeset import read_change_set
from tests.support import Project, snapshot, write_files

FOLDER = Path(repo_notes.briefs.__file__).parent / "playbooks"
PLAYBOOKS = sorted(path for path in FOLDER.glob("*.md") if path.stem not in ("remarks", "claims"))


@pytest.mark.parametrize("playbook", PLAYBOOKS, ids=lambda path: path.stem)
def test_each_playbooks_example_is_well_formed(playbook):
    example = re.search(r"```yaml\n(.*?)```", playbook.read_text(), re.S).group(1)
    changes = read_change_set(example.encode())
    assert changes.entries
    assert not changes.problems


@pytest.mark.parametrize("job", ["init", "save", "remember", "review"])
def test_each_brief_that_writes_claims_teaches_both_remarks(project, job):
    brief = project.run("brief", job)
    assert "`<!-- evidence: … -->`" in brief
    assert "`<!-- search: … -->`" in brief


def test_the_save_brief_holds_the_work_and_the_lines_that_cite_it(project):
    project.commit({"src/old.py": "def old_name(): pass\n"})
    project.git("switch", "-qc", "eng-1")
    project.save_notes(
        {
            "summary.md": "# S\n- purpose\n",
            "architecture/a.md": "# A\n## Why\n- `rotate_token` returns the family\n"
            "- unrelated\n- `old_name` too\n",
            "workstreams/w/checklist.md": "- [ ] Document\n",
        }
    )
    project.save({"knowledge": [{"domain": "x", "hypothesis": "It is slow"}]})
    code = {
        "src/auth/tokens.py": "def rotate_token(family):\n    return None\n",
        "src/old.py": None,
    }
    project.commit(code, "Stop returning it")
    write_files(project.path, {"new.py": ""})
    brief = project.run("brief", "save")
    for fact in (
        "Stop returning it", "new.py", "- `rotate_token` returns the family", "- purpose",
        "- [ ] Document", "room for 58 more lines", "a.md: Why", "`old_name` is gone", "It is slow",
    ):  # fmt: skip
        assert fact in brief
    assert "- unrelated" not in brief


def test_a_brief_fits_the_host_and_names_one_draft_whatever_the_notes_hold(project):
    huge = "Draft: /elsewhere\n" + f"- {'語' * 300}\n" * 50
    project.edit_notes({"summary.md": huge, **{f"n/{n}.md": f"# {'t' * 90}\n" for n in range(450)}})
    brief = project.run("brief", "save", "word " * 5000)
    assert len(brief.encode()) < 28_000
    assert len(re.findall("^Draft: ", brief, re.M)) == 1
    assert ".claude" not in str(project.draft("save"))


def test_the_init_brief_scans_the_repo_and_tracks_nothing(tmp_path, home):
    files = {
        "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "vitest run"}}',
        "packages/api/package.json": "{}",
        "packages/web/package.json": "{}",
        "memory-bank/progress.md": "x",
        "memory-bank/projectbrief.md": "x",
    }
    project = Project.create(tmp_path / "mono", home, files)
    for n in range(3):
        source = f"// Sorted, because the cache keys on order {n}\nexport function makeKey() {{}}\n"
        project.commit(
            {"packages/api/a.ts": source, "packages/web/b.ts": f"{n}", "CHANGELOG.md": f"{n}"}
        )
    before = snapshot(project.path)
    brief = project.run("brief", "init")
    for fact in (
        "no notes root", "path: packages/api.md\n  scope: packages/api", "vitest run", "makeKey",
        "\na.ts, b.ts\n", "because the cache keys", "repo-notes import",
    ):  # fmt: skip
        assert fact in brief
    assert "CHANGELOG.md" not in brief
    assert snapshot(project.path) == before
    assert not project.root.exists()


def test_a_save_brief_for_a_named_workstream_quotes_it_and_its_draft_ties_the_branch(project):
    project.save_notes({"workstreams/refresh/checklist.md": "- [ ] Document\n"})
    project.git("switch", "-qc", "eng-2")
    assert "- [ ] Document" not in project.run("brief", "save")
    assert "- [ ] Document" in project.run("brief", "save", "Refresh")
    draft = project.draft("save", "Refresh")
    draft.write_text("message: Tie\n")
    project.run("save", "--changes", draft)
    assert "- [ ] Document" in project.run("load")


@pytest.mark.parametrize(
    ("manifest", "is_workspace"), [("go.work", True), ("Network.csproj", False)]
)
def test_one_package_is_proposed_only_in_a_declared_workspace(untracked, manifest, is_workspace):
    untracked.commit({manifest: "", "web/package.json": "{}"})
    assert ("scope: web" in untracked.run("brief", "init")) == is_workspace


def test_half_a_character_in_a_manifest_does_not_stop_the_init_brief(project):
    project.commit({"package.json": r'{"scripts": {"test": "jest \ud83d"}}'})
    assert "test: jest ?" in project.run("brief", "init")


def test_a_manifest_that_is_nested_too_deep_is_passed_over(project):
    project.commit({"package.json": "[" * 5000 + "]" * 5000, "Makefile": "test:\n"})
    assert "make: test" in project.run("brief", "init")
