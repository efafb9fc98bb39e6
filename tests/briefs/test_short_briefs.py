"""What the init and save briefs leave out, and what they must keep."""

import pytest

from tests.support import write_files

TOOLS = '''\
"""For example:

def only_in_an_example(): pass
"""
def small(): pass
class Toolbox:
    size = "the most code in this file"
'''


def test_the_init_brief_is_short_and_telling(untracked):
    files = {"lib/deep/tools.py": TOOLS, "conftest.py": "def make_fixture(): pass\n"}
    for name in ("one", "two", "three"):
        comment = f"# All fields must be `{name}_` prefixed, so you can merge them with others.\n"
        files[f"lib/deep/{name}.py"] = comment
    files |= {f"docs/page{n}.md": "" for n in range(40)}
    files["lib/deep/models/AGENTS.md"] = "Rules\n"
    files[".github/workflows/ci.yml"] = "- run: mkdir build\n- run: cd lib && pytest\n"
    untracked.commit(files)
    brief = untracked.run("brief", "init")
    assert brief.count("All fields must be") == 1
    for fact in ("tools.py: Toolbox small\n", "lib/deep/models/AGENTS.md", "cd lib && pytest"):
        assert fact in brief
    for noise in ("only_in_an_example", "make_fixture", "page1", "mkdir", "lib/deep/tools.py"):
        assert noise not in brief


@pytest.mark.parametrize("job", ["init", "save", "remember"])
def test_a_brief_asks_for_the_shortest_ending_of_a_path(project, job):
    assert "shortest ending of the path" in project.run("brief", job)


def test_every_line_on_changed_code_is_quoted_and_only_some_on_the_rest_of_its_file(project):
    def code(value):
        changed = [f"def changed_{n}():\n    return {value}\n" for n in range(20)]
        return "".join(changed + [f"def other_{n}():\n    return 0\n" for n in range(20)])

    direct = [f"- `changed_{n}` in `big.py` gives one." for n in range(20)]
    others = [f"- `other_{n}` in `big.py` gives none." for n in range(20)]
    project.commit({"src/lib/big.py": code(1)})
    project.save_notes({"architecture/big.md": "\n".join(others + direct)})
    project.git("switch", "-qc", "feature")
    project.commit({"src/lib/big.py": code(2)})
    brief = project.run("brief", "save")
    assert "\n".join(["architecture/big.md:", *direct, *others[:10], "[10 more lines"]) in brief


def test_a_long_summary_gives_its_commands_only_when_a_build_file_changed(project):
    filler = "- A convention that has nothing to do with this work.\n" * 20
    project.save_notes({"summary.md": f"# App\n## Commands\n- Run `make check`.\n{filler}"})
    project.git("switch", "-qc", "feature")
    brief = project.run("brief", "save")
    assert "App | Commands" in brief
    assert "make check" not in brief
    write_files(project.path, {"Makefile": "test:\n"})
    brief = project.run("brief", "save")
    assert "summary.md: - Run `make check`." in brief
    assert "A convention" not in brief


def test_a_claim_that_cites_an_ending_is_quoted_with_its_mark(project):
    project.commit(
        {"src/a/__init__.py": "def ask():\n    go(retries=3)\n", "src/b/__init__.py": ""}
    )
    claim = "- `ask` in `a/__init__.py` tries three times."
    project.save_notes({"architecture/ask.md": f"{claim} <!-- evidence: retries=3 -->"})
    write_files(project.path, {"src/a/__init__.py": "def ask():\n    go(retries=5)\n"})
    assert f"{claim}  [suspect: " in project.run("brief", "save")


def test_with_no_history_to_go_by_the_largest_files_are_listed(untracked):
    files = {f"tool{n}.config.js": "const config = 1\n" for n in range(30)}
    untracked.commit({**files, "app/deep/engine.js": "class Engine {}\n" + "run()\n" * 99})
    assert "engine.js: Engine" in untracked.run("brief", "init")
