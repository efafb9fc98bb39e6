import json
import os
import re
import subprocess

import pytest

from tests.support import Project, snapshot, write_files


def whens(project, *args, **options):
    files = project.json("context", *args, **options)["files"]
    return {os.path.relpath(file["path"], project.path): file["when"] for file in files}


def problems(project):
    found = project.json("context")["findings"]
    assert all(finding["advice"] for finding in found)
    return [finding["problem"] for finding in found]


def test_the_starting_folder_decides_what_loads(untracked):
    untracked.commit(
        {
            "CLAUDE.md": "See @docs/setup_guide.md.\n",
            "AGENTS.md": "Other tools.\n",
            "docs/setup_guide.md": "Run make.\n",
            ".claude/rules/b.md": "---\npaths: pkg/b/**\n---\nOnly b.\n",
            **{f"pkg/{name}/CLAUDE.md": "Package.\n" for name in ("a", "a/deep", "b")},
        }
    )
    expected = {
        "CLAUDE.md": ("start", "start"),
        "AGENTS.md": ("never", "never"),
        "docs/setup_guide.md": ("start", "never"),
        ".claude/rules/b.md": ("lazy", "never"),
        "pkg/a/CLAUDE.md": ("lazy", "start"),
        "pkg/a/deep/CLAUDE.md": ("lazy", "lazy"),
        "pkg/b/CLAUDE.md": ("lazy", "never"),
    }
    assert whens(untracked) == {path: when for path, (when, _) in expected.items()}
    in_package = {path: when for path, (_, when) in expected.items()}
    assert whens(untracked, "pkg/a") == whens(untracked, cwd="pkg/a") == in_package


def test_the_tree_shows_imports_and_shares(untracked):
    write_files(untracked.path, {"CLAUDE.md": "@a.md " + "x" * 294, "a.md": "y" * 100})
    output = untracked.run("context")
    assert "about 100 tokens from 2 files" in output
    assert re.search(r"└─ CLAUDE\.md +1 +75 +█{12} +75%\n +└─ @a\.md +1 +25 +█{4} +25%", output)


def test_comments_and_front_matter_cost_nothing(untracked):
    text = "---\nowner: me\n---\n<!-- a long\n\nremark -->\n\nFour\n"
    write_files(untracked.path, {"CLAUDE.md": text})
    (file,) = untracked.json("context")["files"]
    assert (file["lines"], file["tokens"]) == (8, 1)


@pytest.mark.parametrize(("lines", "words"), [(60, ""), (61, "the 60"), (151, "limit of 150")])
def test_a_long_root_file_is_flagged(untracked, lines, words):
    write_files(untracked.path, {"CLAUDE.md": "- Rule.\n" * lines})
    assert [words in problem for problem in problems(untracked)] == ([True] if words else [])


def test_only_paths_that_the_repo_once_had_are_flagged(untracked):
    untracked.commit({"lib/old.py": "1\n", "src/gone.py": "2\n", "src/moved.py": "3\n"})
    text = "- `src/gone.py:12` and `lib/`\n- `moved.py`, `never/was.py`, `src/auth/tokens.py`\n"
    untracked.commit(
        {"lib/old.py": None, "src/gone.py": None, "src/moved.py": None}
        | {"app/moved.py": "3\n", "CLAUDE.md": text}
    )
    (untracked.path / "lib").rmdir()
    assert problems(untracked) == [
        "cites what the repo no longer has: src/gone.py (line 1), lib/ (line 1)"
    ]


def test_a_rule_with_broken_front_matter_is_flagged(untracked):
    write_files(untracked.path, {".claude/rules/a.md": "---\npaths:\n  - **/*.ts\n---\nTypes.\n"})
    assert whens(untracked) == {".claude/rules/a.md": "start"}
    assert problems(untracked) == ["its front matter is not valid YAML"]


def test_awkward_files_are_survived_and_nothing_is_written(untracked, home):
    write_files(
        untracked.path,
        {
            "CLAUDE.md": b"\xff\xfe @loop.md @pipe @~nobody/x @a\0b @" + b"n" * 5000,
            "loop.md": "@CLAUDE.md @loop.md\n",
            "CLAUDE.local.md/x": "",
            ".claude/settings.json": '{"claudeMdExcludes": 3, "enabledPlugins": [], "env": 1}',
            ".claude/settings.local.json": "{",
            ".claude/skills/a\x1b[2J/SKILL.md": "---\ndescription: [a\n---\n",
            ".claude/rules/empty.md": "",
        },
    )
    os.mkfifo(untracked.path / "pipe")
    (untracked.path / ".claude/rules/again").symlink_to(".")
    before = snapshot(untracked.path.parent)
    assert "\x1b" not in untracked.run("context")
    assert whens(untracked)["loop.md"] == "start"
    assert snapshot(untracked.path.parent) == before


def test_a_plain_folder_and_another_config_folder_work(tmp_path, home):
    project = Project(tmp_path / "plain", home)
    write_files(tmp_path, {"plain/AGENTS.md": "Hello.\n", "config/CLAUDE.md": "Mine.\n"})
    found = whens(project, CLAUDE_CONFIG_DIR=str(tmp_path / "config"))
    assert found == {"AGENTS.md": "start", "../config/CLAUDE.md": "start"}


def test_a_missing_folder_is_wrong_usage(untracked):
    untracked.run("context", "nowhere", status=2, cause="does not exist")


def test_a_deletion_far_back_in_the_history_is_found(untracked):
    untracked.commit({"src/auth/tokens.py": None, "CLAUDE.md": "See `tokens.py`.\n"})
    commit = "commit refs/heads/main\ncommitter T <t@example.com> 2000000000 +0000\ndata 0\n"
    stream = f"{commit}from refs/heads/main^0\n\n" + f"{commit}\n" * 700
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=stream.encode(), cwd=untracked.path, check=True
    )
    assert problems(untracked) == ["cites what the repo no longer has: tokens.py (line 1)"]


@pytest.mark.parametrize("path", ["/a\0", "/a\ud83d"])
def test_a_setting_that_cannot_be_a_path_is_ignored(project, path):
    plugins = {"a@m": [{"installPath": path}], "b@m": [{"installPath": str(project.home / "b")}]}
    settings = {"autoMemoryDirectory": path, "enabledPlugins": dict.fromkeys(plugins, True)}
    files = {
        ".claude/settings.json": json.dumps(settings),
        ".claude/plugins/installed_plugins.json": json.dumps({"plugins": plugins}),
        "b/.claude-plugin/plugin.json": json.dumps({"skills": [path]}),
    }
    write_files(project.home, files)
    project.commit({"CLAUDE.md": "Be brief.\n"})
    assert "CLAUDE.md" in project.run("context")
    assert "Nothing to import" in project.run("import")
