"""`context` against the real client: what it marks "start" is sent, and nothing else is."""

import json
import os
import random
import re
from pathlib import Path

import pytest

from tests.plugin.harness import call, cli, client, run_session, say, text_of  # noqa: F401
from tests.support import Project

pytestmark = pytest.mark.usefixtures("client")

SEEDS = range(int(os.environ.get("CONTEXT_LAYOUTS", "3")))
PACKAGES = ("packages/api", "packages/api/src", "packages/web ui", "libs/核心", "tools")
MENTIONS = (
    "@{}", "See @{}.", "(see @{})", "- **@{}**", "> @{}#part", "`@{}`", "```\n@{}\n```",
    "<!-- @{} -->", "mail@{}", "    @{}", "- run `cat @{} x`",
)  # fmt: skip
PATHS = (
    '"**/*.py"', "**/*.py", '"**"', "[]", "packages/api/**",
    "\n  - packages/*/src/**\n  - tools/**", "{tools,libs}/**/*.py", "\n  - **/*.py",
)  # fmt: skip


class Layout:
    """Files that each carry a mark of their own in the part that Claude Code would send."""

    def __init__(self, project):
        self.project = project
        self.marks = {}

    def write(self, path, text="MARK\n"):
        path = Path(os.path.normpath(self.project.path / path))
        path.parent.mkdir(parents=True, exist_ok=True)
        if "MARK" in text:
            text = text.replace("MARK", self.marks.setdefault(path, f"Q{len(self.marks)}Z"))
        path.write_text(text, encoding="utf-8")
        return path

    def describe(self, path, more="", description="MARK"):
        return self.write(path, f"---\ndescription: {description}\n{more}---\nThe body.\n")

    def marked_in(self, request):
        text = text_of(request)
        return {path for path, mark in self.marks.items() if mark in text}

    def session(self, cwd, script=()):
        folder = self.project.path / cwd
        return run_session("hello", script, home=self.project.home, cwd=folder)

    def said(self, cwd, when):
        files = self.project.json("context", cwd=cwd)["files"]
        return {Path(file["path"]).resolve() for file in files if file["when"] == when}

    def check(self, cwd):
        """Read a file in every folder within reach, and compare all three answers."""
        readable = sorted((self.project.path / cwd).resolve().rglob("code.py"))
        requests = self.session(cwd, [call("Read", file_path=str(f)) for f in readable]).requests
        first, last = self.marked_in(requests[0]), self.marked_in(requests[-1])
        assert self.said(cwd, "start") == first, cwd
        assert self.said(cwd, "lazy") == last - first, cwd
        return len(first), len(last - first), len(self.marks) - len(last)


@pytest.fixture
def layout(tmp_path, home):
    return Layout(Project.create(tmp_path / "work" / "mono_repo.v2", home))


def memory_dir(project):
    slug = re.sub("[^a-zA-Z0-9]", "-", str(project.path))
    return project.home / ".claude/projects" / slug / "memory"


def mentions(layout, rng, folder, depth=0):
    """Lines that import new files, or only seem to."""
    lines = []
    for _ in range(rng.choice((0, 1, 1, 2)) if depth < 6 else 0):
        place = rng.choice((folder, folder, layout.project.path / "docs", layout.project.home))
        target = layout.write(
            place / f"doc {len(layout.marks)}{rng.choice(['.md'] * 6 + ['.mdx'])}"
        )
        layout.write(target, "MARK\n\n" + mentions(layout, rng, target.parent, depth + 1))
        spelled = rng.choice((str(target), os.path.relpath(target, folder)))
        lines.append(rng.choice(MENTIONS + MENTIONS[:3]).format(spelled.replace(" ", "\\ ")))
    return "".join(f"{line}\n\nText.\n\n" for line in lines)


def generate(layout, seed):
    rng, project = random.Random(seed), layout.project
    top, user = project.path, project.home / ".claude"
    claude_share = rng.choice((0.1, 0.3, 0.6))

    def instructions(path, header=""):
        layout.write(path)
        layout.write(path, f"{header}MARK\n\n{mentions(layout, rng, path.parent)}")

    instructions(user / "CLAUDE.md")
    for name in ("MEMORY.md", "topic.md"):
        layout.write(memory_dir(project) / name)
    layout.write(".claude/memory/MEMORY.md")
    layout.write(".gitignore", "CLAUDE.local.md\n")
    for folder in (top.parent, top, *(top / package for package in PACKAGES)):
        layout.write(folder / "code.py", "pass\n")
        layout.write(folder / "tools/code.py", "pass\n")  # `tools/**` matches at any depth
        for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"):
            if rng.random() < (0.5 if name == "AGENTS.md" else claude_share):
                instructions(folder / name)
        if (folder / "AGENTS.md").exists() and not (folder / "CLAUDE.md").exists():
            (folder / rng.choice(("CLAUDE.md", "GEMINI.md", "QWEN.md"))).symlink_to("AGENTS.md")
    for folder in (user, *(top / name / ".claude" for name in ("..", ".", *PACKAGES))):
        folder = Path(os.path.normpath(folder))
        for name in rng.sample(("style.md", "deep/er.md", "notes.txt"), rng.randrange(3)):
            choices = PATHS if folder == top / ".claude" else PATHS[:4]
            instructions(
                folder / "rules" / name,
                rng.choice(("", f"---\npaths: {rng.choice(choices)}\n---\n")),
            )
        for name in rng.sample(("ship", "lint", "audit"), rng.randrange(3)):
            more = rng.choice(
                ("", "", "disable-model-invocation: true\n", "user-invocable: false\n")
            )
            layout.describe(folder / "skills" / name / "SKILL.md", more)
        if rng.random() < 0.4:
            layout.describe(folder / "commands" / rng.choice(("ship.md", "git/tidy.md")))
        if rng.random() < 0.4:
            layout.describe(folder / "agents/one.md", f"name: {rng.choice(('tester', 'scout'))}\n")
    if rng.random() < 0.3:
        excludes = rng.sample(("**/tools/CLAUDE.md", "**/rules/deep/**", f"{top}/CLAUDE.md"), 2)
        place = rng.choice(
            (user / "settings.json", ".claude/settings.json", ".claude/settings.local.json")
        )
        layout.write(place, json.dumps({"claudeMdExcludes": excludes}))


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_monorepos_load_as_context_says(layout, seed):
    generate(layout, seed)
    counts = [layout.check(cwd) for cwd in (".", "packages/api", "packages/api/src", "libs/核心")]
    assert all(start and never for start, _, never in counts)
    print("start, lazy and never:", *map(sum, zip(*counts)))


def test_imports_stop_after_four_hops_and_leave_the_folder_only_when_approved(layout):
    project = layout.project
    layout.write("CLAUDE.md", "MARK @1.md\n")
    layout.write("tools/code.py", "pass\n")
    for hop in range(1, 7):
        layout.write(f"{hop}.md", f"MARK @{hop + 1}.md\n")
    layout.write("shared/rule.md")
    (project.path / ".claude/rules").mkdir(parents=True)
    (project.path / ".claude/rules/linked.md").symlink_to("../../shared/rule.md")
    assert layout.check(".")[0] == 6
    assert layout.check("tools")[0] == 1
    approved = {str(project.path): {"hasClaudeMdExternalIncludesApproved": True}}
    layout.write(project.home / ".claude.json", json.dumps({"projects": approved}))
    assert layout.check("tools")[0] > 1


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "../beside"])
@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_a_worktree_shares_memory_and_skills_but_not_instructions(layout, place, name):
    layout.project.git("worktree", "add", "-q", "-b", "fix", place)
    for path in (name, ".claude/rules/a.md", f"{place}/{name}"):
        layout.write(path)
    layout.write(memory_dir(layout.project) / "MEMORY.md")
    layout.describe(".claude/skills/ship/SKILL.md")
    layout.check(place)


@pytest.mark.parametrize("width", [5, 250])
def test_memory_is_cut_where_context_says(layout, width):
    lines = "".join(f"- Line{number}. {'語' * width}\n" for number in range(1, 251))
    layout.write(memory_dir(layout.project) / "MEMORY.md", f"---\nname: index\n---\n{lines}")
    sent = re.findall(r"^(?:> )?- Line\d+", text_of(layout.session(".").requests[0]), re.M)
    assert f"only {len(sent)} of its 250 lines load" in layout.project.run("context")


def test_memory_is_found_for_a_long_path(tmp_path, home):
    project = Project.create(tmp_path / ("long" * 50) / "é😀", home)
    request = text_of(Layout(project).session(".").requests[0])
    index = Path(re.search(r"`(/\S+/projects/\S+/memory)/`", request)[1], "MEMORY.md")
    assert Layout(project).write(index) in Layout(project).said(".", "start")


@pytest.mark.parametrize("cwd", [".", "src"])
def test_agent_memory_arrives_when_its_agent_runs(layout, cwd):
    folders = {
        "user": layout.project.home / ".claude/agent-memory",
        "project": Path(".claude/agent-memory"),
        "local": Path(".claude/agent-memory-local"),
        "": Path(".claude/agent-memory"),
    }
    script = []
    for scope, folder in folders.items():
        name = f"keeper{scope}"
        layout.describe(f".claude/agents/{name}.md", f"name: {name}\nmemory: {scope}\n")
        layout.write(folder / name / "MEMORY.md", "MARK\n" + "- Entry.\n" * 249)
        layout.write(folder / name / "topic.md")
        task = {"description": "Work", "prompt": "Work", "run_in_background": False}
        script += [call("Agent", subagent_type=name, **task), say("Done")]
    requests = layout.session(cwd, script).requests
    first = layout.marked_in(requests[0])
    assert layout.said(cwd, "start") == first
    assert layout.said(cwd, "lazy") == layout.marked_in(requests) - first != set()
    assert max(text_of(request).count("\n- Entry.") for request in requests) == 199
    assert "only 200 of its 250 lines load" in layout.project.run("context", cwd=cwd)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": "claude-sonnet-4-5"},
        {"skillListingBudgetFraction": 0.005},
        {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "12000"}},
    ],
)
def test_descriptions_over_the_budget_are_left_out(layout, settings):
    layout.write(".claude/settings.json", json.dumps(settings))
    for number in range(40):
        description = "MARK " + "w" * (2000 if number % 7 == 0 else 700)
        layout.describe(f".claude/skills/s{number:02}/SKILL.md", description=description)
    start, _, never = layout.check(".")
    assert start and never
    assert f"so {never} descriptions left out" in layout.project.run("context")


def test_an_enabled_plugin_adds_its_descriptions(layout):
    project, market = layout.project, layout.project.path.parent / "market"
    plugins = [{"name": name, "source": f"./{name}"} for name in ("on", "off")]
    listing = {"name": "market", "owner": {"name": "Test"}, "plugins": plugins}
    layout.write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    for name in ("on", "off"):
        layout.write(market / name / ".claude-plugin/plugin.json", json.dumps({"name": name}))
        for path in ("skills/ship/SKILL.md", "commands/tidy.md", "agents/scout.md"):
            layout.describe(market / name / path)
    steps = (
        ("marketplace", "add", market),
        ("install", "on"),
        ("install", "off"),
        ("disable", "off"),
    )
    for step in steps:
        assert cli("plugin", *step, home=project.home, cwd=project.path).returncode == 0
    assert layout.check(".") == (3, 0, 3)
