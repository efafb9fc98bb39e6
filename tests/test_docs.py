"""The manual covers the product, and its examples run."""

import json
import re
import shlex
import subprocess

import click
import pytest

from repo_notes.cli.commands import COMMANDS, cli
from repo_notes.saving.changeset import SHAPES
from repo_notes.store.config import KEYS
from tests.support import COMMAND, SOURCE, write_files

PAGES = {page.name: page.read_text() for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def examples(language):
    found = [
        pytest.param(block, id=f"{name}-{number}")
        for name, text in PAGES.items()
        for number, block in enumerate(re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S))
    ]
    assert found
    return found


def command(*names):
    found = cli
    for name in names:
        is_group = isinstance(found, click.Group)
        found = found.get_command(click.Context(found), name) if is_group else found
    return found


def options(of):
    nested = of.commands.values() if isinstance(of, click.Group) else []
    own = [name for param in of.params for name in [*param.opts, *param.secondary_opts]]
    return [name for name in own if name[0] == "-"] + [o for sub in nested for o in options(sub)]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_and_option_is_documented_and_its_help_has_an_example(name):
    (row,) = re.findall(rf"^\|[^|\n]*`{name}\b.*", PAGES["commands.md"], re.M)
    linked = "".join(PAGES.get(page, "") for page in re.findall(r"\((\w+\.md)", row))
    assert [option for option in options(command(name)) if option not in row + linked] == []
    assert f"repo-notes {name}" in command(name).help


def test_each_change_set_key_and_config_key_is_documented():
    keys = {"message", *KEYS, *SHAPES, *(key for shape in SHAPES.values() for key in shape.keys)}
    assert [key for key in keys if not re.search(f"`{key}[`:]", PAGES["formats.md"])] == []


def test_each_command_line_in_the_manual_names_a_real_command_and_its_options():
    lines = re.findall(r"(?:`|^|\$ |bin/)repo-notes ([a-z]+ ?[^`\n|#]*)", MANUAL, re.M)
    code = "\n".join(re.findall(r"^```.*?^```|`[^`\n]+`", MANUAL, re.M | re.S))
    checked = [line.split() for line in lines if f"repo-notes {line}" in code]
    assert len(checked) > 20
    for words in checked:
        assert words[0] in COMMANDS, words
        used = [word for word in words if re.fullmatch("--[a-z-]+", word)]
        assert set(used) <= {"--help", *options(command(words[0]))}, words


def test_each_link_leads_to_a_file():
    for name, text in PAGES.items():
        prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", text, flags=re.M | re.S)
        for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
            assert (SOURCE / ("." if name == "README.md" else "docs") / target).exists(), target


@pytest.mark.parametrize("block", [b for b in examples("yaml") if "notes:" in b.values[0]])
def test_each_change_set_is_accepted(project, block):
    assert project.save(block).startswith("Saved")


@pytest.mark.parametrize("block", [b for b in examples("json") if "notesRoot" in b.values[0]])
def test_each_config_is_read(untracked, block):
    write_files(untracked.home, {".claude/repo-notes.json": block, "repo-notes/.keep": ""})
    untracked.run("init")
    stored = json.loads((untracked.home / ".claude/repo-notes.json").read_text())
    assert stored["repos"].items() > json.loads(block)["repos"].items()


@pytest.mark.parametrize("block", examples("console"))
def test_each_transcript_runs_and_prints_what_it_shows(untracked, block):
    untracked.git("config", "user.name", "Test")
    untracked.git("config", "user.email", "test@example.com")
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        line, *shown = step.splitlines()
        script = line.replace("repo-notes ", f"{shlex.join(COMMAND)} ", 1)
        env = untracked.environment()
        printed = subprocess.check_output(
            script, shell=True, cwd=untracked.path, env=env, text=True
        )
        assert [part for part in shown if part not in printed] == [], printed
