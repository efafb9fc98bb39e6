"""Push and pull, against a Notion on loopback."""

import os
import pty
import shutil
import subprocess
import sys
from datetime import date

import pytest

from repo_notes.cli.commands import run_captured
from repo_notes.notion.pieces import digest
from tests.notion.notion_mock import TOKEN, MockNotion
from tests.support import Project, body_of, dated, git, snapshot, write_files

PLAN = "pages/plans/rollout.md"
ORDER = "orders/audit.md"
LOG = "sessions/2026-03-02-token-refresh.md"
PLAN_BODY = """\
# Rollout

We ship _slowly_, one region at a time, and
watch the [dashboard](https://example.com/d) for $5 {x} errors.
See [the audit](../../orders/audit.md) and https://example.com/docs too.

Steps
-----
* Freeze `main`
    * Tell the team
* [ ] Migrate

1) First
1) Second

##### Fine print

| Region | Day |
|:-------|----:|
| eu     |   1 |
| us     |   2 |

~~~sh
deploy --all

echo done
~~~

> Quoted
> twice
"""
NOTES = {
    PLAN: dated(3, PLAN_BODY, "owner:   me  # as typed"),
    ORDER: dated(3, "# Audit\n\n## Output\nA list\n", "status: active", "cadence: weekly"),
    LOG: dated(3, "# Token refresh\n\nIn review.\n\n## Next actions\n- Merge\n", "status: open"),
    "memory.md": dated(3, "# Memory\n\n## Constraints\n- Never force-push.\n"),
    "architecture/auth.md": dated(3, "# Auth\n\nStays at home.\n"),
}
TITLES = ["Audit", "Memory", "Plans", "Rollout", "Session logs", "Standing orders", "Team space"]
TITLES += ["Token refresh", "my-service notes"]
SECRET = "ghp_" + "u8Kq2ZxV5mT1bN7cR4wY9eL3sD6fG0hJaP2o"


@pytest.fixture(autouse=True)
def notion(home, monkeypatch):
    mock = MockNotion()
    monkeypatch.setenv("NOTION_BASE_URL", mock.url)
    monkeypatch.setenv("NOTION_TOKEN", TOKEN)
    yield mock
    mock.close()


@pytest.fixture
def noted(project):
    project.edit_notes(NOTES)
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Write notes")
    return project


@pytest.fixture
def pushed(noted, notion):
    first_push(noted, notion)
    return noted


def first_push(project, notion, *args, **options):
    return push(project, "--parent", notion.parent.id, "--yes", *args, **options)


def push(project, *args, **options):
    return run(project, "push", *args, **options)


def pull(project, **options):
    return run(project, "pull", **options)


def run(project, *args, status=0, cause="", **options):
    """In this process where it can be: importing the client is most of a run's time."""
    if options:
        return project.run("notion", *args, status=status, cause=cause, **options)
    assert bool(cause) == bool(status), "a failure needs a cause, and a success has none"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.path)
        patch.setenv("HOME", str(project.home))
        got, output = run_captured(["notion", *args])
    assert got == status, output
    assert cause in output, output
    return output


def titles(notion):
    return sorted(page.title for page in notion.live())


def replace(project, path, old, new):
    assert old in project.note(path)
    project.edit_notes({path: project.note(path).replace(old, new)})


def assert_settled(project, notion):
    before = (notion.writes(), project.commits(), snapshot(project.notes))
    assert "Nothing to pull" in pull(project)
    assert "Nothing to push" in push(project)
    assert (notion.writes(), project.commits(), snapshot(project.notes)) == before


def test_a_push_publishes_four_kinds_and_then_nothing_changes(noted, notion):
    noted.save({"memory": [{"add": "Private habit", "under": "Routing", "personal": True}]})
    code = snapshot(noted.path)
    url = f"https://www.notion.so/team/Cafe-{notion.parent.id.replace('-', '')}?pvs=4"
    output = push(noted, "--parent", url, "--yes")
    assert titles(notion) == TITLES
    assert notion.titled("Rollout").parent.title == "Plans"
    assert notion.titled("Token refresh").values == {
        "Date": "2026-03-02",
        "Status": "open",
        "Note": LOG,
    }
    page = notion.titled("Rollout").markdown
    assert "- Freeze `main`\n\t- Tell the team\n- [ ] Migrate\n1. First\n2. Second" in page
    assert "<td>eu</td>" in page and "```shell\ndeploy" in page and "owner" not in page
    assert "Private habit" not in notion.titled("Memory").markdown
    shutil.rmtree(noted.home / ".cache")
    assert_settled(noted, notion)
    assert {path: noted.note(path) for path in NOTES} == NOTES
    assert notion.limited and not git(noted.root, "status", "--porcelain")
    assert snapshot(noted.path) == code
    assert TOKEN not in output + git(noted.root, "log", "-p")
    assert not any(TOKEN.encode() in data for data in snapshot(noted.home).values())
    assert not noted.json("search", "gists")["results"]


def test_edits_in_notion_come_back_and_reformat_nothing_else(pushed, notion):
    page = notion.titled("Rollout")
    page.edit("one region", "one zone")
    page.edit("- [ ] Migrate", "- [x] Migrate\n- Announce 2 \\* 3")
    page.edit("Tell the team", "Tell the team\n\t- Tell support")
    page.edit("<td>2</td>", "<td>3</td>")
    page.title = "Roll-out"
    assert f"updated  {PLAN}" in pull(pushed)
    assert body_of(pushed.note(PLAN)) == (
        PLAN_BODY.replace("one region", "one zone")
        .replace("[ ] Migrate", "[x] Migrate\n* Announce 2 * 3")
        .replace("Tell the team", "Tell the team\n    * Tell support")
        .replace("| us     |   2 |", "| us | 3 |")
        .replace("# Rollout", "# Roll-out")
    )
    assert f"updated: {date.today()}\nowner:   me  # as typed\n" in pushed.note(PLAN)
    assert_settled(pushed, notion)


def test_edits_on_both_sides_are_both_kept(pushed, notion):
    page = notion.titled("Rollout")
    page.edit("2. Second", "2. Second\n3. From Notion")
    page.edit("Freeze `main`", "Freeze `main` on Friday")
    replace(pushed, PLAN, "> twice\n", "> twice\n\nFrom the editor.\n")
    replace(pushed, PLAN, "Freeze `main`", "Freeze `main` on Monday")
    writes = notion.writes()
    refusal = push(pushed, status=1, cause=f"{PLAN}: it has changed in Notion too")
    assert "repo-notes notion pull" in refusal
    assert notion.writes() == writes
    assert "clash" in pull(pushed)
    push(pushed)
    for text in ("From Notion", "From the editor.", "on Friday", "on Monday"):
        assert pushed.note(PLAN).count(text) == page.markdown.count(text) == 1
    assert_settled(pushed, notion)


def test_a_push_leaves_what_only_notion_has(pushed, notion):
    page = notion.titled("Rollout")
    callout = '<callout icon="💡">\n\tMind the gap\n</callout>'
    image = "![Chart](https://files.example.com/a.png?X-Amz-Signature=1)"
    page.edit("## Steps", f'{callout}\n{image}\n<unknown alt="x"/>\n## Steps {{color="red"}}')
    notion.add(page, "A subpage")
    pull(pushed)
    new = "Mind the gap\n\n![Chart](https://files.example.com/a.png)\n\nSteps\n"
    assert body_of(pushed.note(PLAN)) == PLAN_BODY.replace("Steps\n", new)
    page.edit("Signature=1", "Signature=2")
    replace(pushed, PLAN, "Mind the gap", "Mind the step")
    push(pushed)
    assert callout.replace("gap", "step") in page.markdown
    assert '=2)\n<unknown alt="x"/>\n## Steps {color="red"}' in page.markdown
    assert_settled(pushed, notion)


def test_an_edit_made_during_a_push_is_pulled_later(pushed, notion):
    page = notion.titled("Rollout")
    notion.after = lambda method, path: method == "PATCH" and page.edit("> twice", "> thrice")
    replace(pushed, PLAN, "one region", "one zone")
    push(pushed)
    pull(pushed)
    expected = PLAN_BODY.replace("one region", "one zone").replace("twice", "thrice")
    assert body_of(pushed.note(PLAN)) == expected


def test_columns_and_new_rows_come_back(pushed, notion):
    notion.titled("Audit").values.update({"Status": "Paused", "Last run": "2026-03-02"})
    notion.titled("Token refresh").values["Status"] = "closed"
    logs = notion.titled("Session logs")
    notion.add(logs, "Stand-up", "We met.\n- Ship", Date="2026-03-04", Note="../../x.md")
    notion.add(logs, "Token refresh", "A copy.", Note=LOG)
    notion.add(logs, "")
    notion.add(notion.add(notion.titled("my-service notes"), "Research"), "Q3 / cost", "Cheap.")
    pull(pushed)
    assert "status: paused" in pushed.note(ORDER) and "next_run: 2026-03-09" in pushed.note(ORDER)
    assert "status: closed" in pushed.note(LOG) and "A copy" not in pushed.note(LOG)
    assert "A copy" in pushed.note(LOG.replace(".md", "-2.md"))
    stand_up = pushed.note("sessions/2026-03-04-stand-up.md")
    assert body_of(stand_up) == "# Stand-up\n\nWe met.\n\n- Ship\n"
    assert "Cheap." in pushed.note("pages/research/q3-cost.md")
    before = titles(notion)
    push(pushed)
    assert titles(notion) == before
    assert notion.titled("Audit").values["Next run"] == "2026-03-09"
    assert_settled(pushed, notion)


@pytest.mark.parametrize("write", range(1, 9))
def test_a_push_killed_after_any_write_leaves_no_duplicate(noted, notion, write):
    command = [*noted.command, "notion", "push", "--parent", notion.parent.id, "--yes"]
    notion.after = lambda *_: len(notion.writes()) == write and (process.kill() or True)
    process = subprocess.Popen(command, cwd=noted.path, env=noted.environment())
    assert process.wait() < 0
    notion.after = lambda *_: None
    first_push(noted, notion)
    assert titles(notion) == TITLES and len(notion.writes()) == 8
    assert "Nothing to pull" in pull(noted)


def test_a_lost_reply_is_an_error_and_the_next_push_goes_on(pushed, notion):
    replace(pushed, PLAN, "> twice\n", "> twice\n\nOnce more.\n")
    notion.after = lambda method, path: method == "PATCH"
    push(pushed, status=1, cause="Cannot reach Notion")
    notion.after = lambda *_: None
    push(pushed)
    assert notion.titled("Rollout").markdown.count("Once more.") == 1
    assert_settled(pushed, notion)


def test_lost_records_lose_no_text_and_duplicate_no_page(pushed, notion):
    for record in (pushed.notes / ".notion").iterdir():
        record.write_text("damaged")
    notion.titled("Rollout").edit("> twice", "> twice\nFrom Notion.")
    first_push(pushed, notion, status=1, cause=f"{PLAN}: it has changed in Notion too")
    pull(pushed)
    assert body_of(pushed.note(PLAN)) == f"{PLAN_BODY}\nFrom Notion.\n"
    assert titles(notion) == TITLES
    assert_settled(pushed, notion)


@pytest.mark.parametrize("number", ["Infinity", "NaN", "null", '"one"'])
def test_a_record_with_no_usable_number_is_passed_over(pushed, notion, number):
    content = f'{{"number": {number}}}\n'
    pushed.edit_notes({f".notion/setup-{digest(content)}.txt": content})
    assert_settled(pushed, notion)


def test_a_trashed_page_deletes_no_note(pushed, notion):
    notion.titled("Rollout").in_trash = notion.titled("Session logs").in_trash = True
    assert f"kept here: {PLAN}, {LOG}" in pull(pushed)
    assert_settled(pushed, notion)
    assert {path: pushed.note(path) for path in NOTES} == NOTES
    replace(pushed, LOG, "In review", "Merged")
    push(pushed)
    assert "Merged" in notion.titled("Token refresh").markdown


def test_a_moved_note_keeps_its_page_and_an_archived_one_goes_to_the_trash(pushed, notion):
    page, order = notion.titled("Rollout"), notion.titled("Audit")
    pushed.save({"notes": [{"path": PLAN, "move": "pages/procedures/launch.md"}]})
    pushed.edit_notes({ORDER: None, LOG: None})
    notion.titled("Token refresh").edit("In review", "Merged")
    push(pushed, status=1, cause="edited in Notion")
    assert order.in_trash and notion.titled("Rollout") is page and page.parent.title == "Procedures"
    pull(pushed)
    assert "Merged" in pushed.note(LOG)
    assert_settled(pushed, notion)


def test_undo_duplicates_no_page(pushed, notion):
    pushed.save_notes({"pages/plans/next.md": "# Next\n"})
    push(pushed)
    notion.add(notion.titled("Plans"), "Idea", "New.")
    notion.titled("Rollout").edit("one region", "one zone")
    pull(pushed)
    pushed.run("undo")
    assert pushed.note(PLAN) == NOTES[PLAN]
    pushed.run("undo")
    push(pushed)
    assert titles(notion) == sorted([*TITLES, "Idea"])
    pull(pushed)
    assert "one zone" in pushed.note(PLAN) and "New." in pushed.note("pages/plans/idea.md")
    assert_settled(pushed, notion)


def test_a_second_machine_uses_the_same_pages(pushed, notion, tmp_path):
    remote, other = tmp_path / "notes.git", Project(pushed.path, tmp_path / "other")
    other.home.mkdir()
    git(tmp_path, "init", "-q", "--bare", "-b", "main", remote)
    pushed.run("sync", "--remote", remote, "--yes")
    other.run("init", "--from", remote)
    replace(other, PLAN, "one region", "one zone")
    push(other)
    pull(pushed)
    for machine in (other, pushed):
        machine.run("sync", "--yes")
    assert titles(notion) == TITLES
    assert body_of(pushed.note(PLAN)) == PLAN_BODY.replace("one region", "one zone")
    assert_settled(pushed, notion)


def test_memory_stays_local_when_two_machines_disagree(pushed, notion):
    shared = snapshot(pushed.notes / ".notion")
    push(pushed, "--no-memory")
    [local] = (pushed.notes / ".notion").glob("setup-*")
    kept = {local: local.read_bytes()}
    write_files(pushed.notes, {local: None, **shared})
    pushed.save_notes({"pages/a/a.md": "# A\n", "pages/b/b.md": "# B\n"})
    push(pushed)
    write_files(pushed.notes, kept)
    pushed.save({"memory": [{"add": "A later habit", "under": "Routing"}]})
    push(pushed)
    assert "Memory" not in titles(notion)


def test_another_repo_of_the_same_name_gets_its_own_page(pushed, notion, tmp_path):
    other = Project.create(tmp_path / "b" / "my-service", tmp_path / "other")
    other.run("init")
    first_push(other, notion)
    assert titles(notion).count("my-service notes") == 2
    assert "Nothing to pull" in pull(other)


def test_a_save_does_not_wait_for_notion(noted, notion):
    saves = []

    def save_meanwhile(method, path):
        if len(notion.writes()) == 6 and not saves:
            saves.append(noted.save_notes({"architecture/db.md": "# Db\n"}))

    notion.after = save_meanwhile
    first_push(noted, notion)
    assert "Saved" in saves[0]


def test_a_page_that_cannot_go_is_named_and_the_others_go(noted, notion):
    many = "".join(f"- Item {number}\n" for number in range(1001))
    long = f"# {'🙂' * 1500}\n\n{'word ' * 900}\n"
    notes = {"key": f"Use {SECRET}\n", "many": many, "huge": "word " * 110_000, "long": long}
    noted.edit_notes({f"pages/plans/{name}.md": text for name, text in notes.items()})
    noted.edit_notes({"pages/plans/bytes.md": b"\xff"})
    output = first_push(noted, notion, status=1, cause="were left out")
    for cause in ("key.md: line 1 holds", "1000 blocks", "500 KB", "bytes.md is not UTF-8"):
        assert cause in output
    assert titles(notion) == [*TITLES, "🙂" * 1500]
    assert SECRET not in output + git(noted.root, "log", "-p")


def test_a_page_that_cannot_come_is_named_and_the_others_come(pushed, notion):
    notion.titled("Rollout").truncated = True
    notion.titled("Token refresh").edit("In review.", "word " * 300)
    notion.titled("Audit").values["Cadence"] = "fortnightly"
    notion.add(notion.titled("Plans"), SECRET)
    notion.titled("Memory").edit("force-push.", "force-push.\n- Be brief.")
    output = pull(pushed, status=1, cause="were left out")
    for cause in ("only a part", "words", "Cadence must be", "GitHub token"):
        assert cause in output
    assert "- Never force-push.\n- Be brief.\n" in pushed.note("memory.md")
    assert all(pushed.note(path) == NOTES[path] for path in (PLAN, LOG, ORDER))
    assert SECRET[4:].lower() not in (output + git(pushed.root, "log", "-p")).lower()
    replace(pushed, PLAN, "one region", "one zone")
    push(pushed, status=1, cause="only a part")


def test_the_first_push_asks_and_memory_can_stay_local(noted, notion):
    def answer(keys):
        terminal, stdin = pty.openpty()
        os.write(terminal, keys)
        command = [*noted.command, "notion", "push", "--parent", notion.parent.id]
        done = subprocess.run(
            command, cwd=noted.path, env=noted.environment(), stdin=stdin, capture_output=True
        )
        os.close(terminal), os.close(stdin)
        return done

    assert "--parent" in push(noted, status=1, cause="needs a Notion page to publish under")
    assert "--parent" in pull(noted, status=1, cause="is not in Notion yet")
    push(noted, "--parent", notion.parent.id, stdin="y\n", status=1, cause="no terminal")
    declined = answer(b"n\n")
    assert declined.returncode == 1 and not notion.requests
    assert b"[y/N]" in declined.stderr and b"Nothing was sent" in declined.stderr
    assert answer(b"y\nn\n").returncode == 0
    assert_settled(noted, notion)
    assert "Memory" not in titles(notion)
    push(noted, "--memory")
    assert "Memory" in titles(notion)
    push(noted, "--no-memory")
    assert "Memory" not in titles(notion) and noted.note("memory.md") == NOTES["memory.md"]


def test_each_failure_names_its_cause(noted, notion, tmp_path):
    def failure(cause, **env):
        return first_push(noted, notion, status=1, cause=cause, **env)

    commits = noted.commits()
    failure("NOTION_TOKEN is not set", NOTION_TOKEN="")
    assert "hunter" not in failure("NOTION_TOKEN is not a token", NOTION_TOKEN="hunter\n2é")
    failure("does not accept NOTION_TOKEN", NOTION_TOKEN="wrong")
    failure("NOTION_BASE_URL is for a mock", NOTION_BASE_URL=notion.url.replace("http", "ftp"))
    refusal = push(
        noted, "--parent", "Team space", "--yes", status=1, cause="is no Notion page URL or id"
    )
    assert "Copy link" in refusal
    notion.parent.shared = False
    failure("not shared")
    notion.limit_every = 1
    failure("slow down")
    notion.close()
    assert "Check the network" in failure("Cannot reach Notion")
    write_files(noted.path, {"notion_client.py": "raise ImportError\n"})
    refusal = failure("need the notion-client package", NOTION_TOKEN=TOKEN)
    assert 'pip install ".[notion]"' in refusal
    assert "notion push --parent" in noted.run("notion", "--help")
    assert noted.commits() == commits


def test_a_trashed_home_is_an_error_until_a_new_one_is_asked_for(pushed, notion):
    notion.titled("my-service notes").in_trash = True
    pull(pushed, status=1, cause="in the trash")
    push(pushed, "--parent", notion.parent.id, status=1, cause="no terminal")
    first_push(pushed, notion)
    assert titles(notion) == TITLES


def test_the_command_does_not_import_the_client():
    code = "import sys, repo_notes.cli.notion; print({'httpx', 'notion_client'} & set(sys.modules))"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"set()\n"
