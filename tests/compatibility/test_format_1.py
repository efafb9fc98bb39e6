"""Notes and config that were stored by the release of format 1 open whole in this version.

If a test here fails, fix the code and leave the fixture as it is: users have such notes.
`write_format_1.py` shows what the fixture holds.

The tests use the command line only. They check content and documented JSON, and not wording.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.notion.notion_mock import TOKEN, MockNotion
from tests.support import Project, git, write_files

FIXTURE = Path(__file__).with_name("format-1")
LAST_COMMIT = "7b6360a511f012d21699cb534e04f84b30209b70"
CONFIG = ".claude/repo-notes.json"
BRANCH = "feature/longer-logins"

AUTH = "architecture/auth.md"
CLEANUP = "architecture/cleanup.md"
STORAGE = "architecture/storage.md"
PAYMENTS = "domains/payments.md"
IMPORTED = "imported/memory-bank/progress.md"
ROLLOUT = "pages/plans/rollout.md"
CLOSED_LOG = "sessions/2025-03-03-first-survey.md"
OPEN_LOG = "sessions/2025-03-03-refresh-endpoint.md"
COOKIES = "archive/architecture/cookies-2025-03-03.md"
OLD_EXPORT = "archive/workstreams/old-export-2025-03-03"
OVERFLOW = "archive/packages/worker-2025-03-03.md"

ACTIVE_NOTES = [
    AUTH,
    CLEANUP,
    STORAGE,
    PAYMENTS,
    IMPORTED,
    ROLLOUT,
    CLOSED_LOG,
    OPEN_LOG,
    "memory.md",
    "orders/dependency-audit.md",
    "orders/licence-check.md",
    "packages/api.md",
    "packages/worker.md",
    "runbook.md",
    "summary.md",
    "workstreams/token-refresh/bugs.md",
    "workstreams/token-refresh/checklist.md",
    "workstreams/token-refresh/implementation.md",
]
ARCHIVED_NOTES = [COOKIES, OVERFLOW, f"{OLD_EXPORT}/checklist.md"]
PERSONAL_NOTES = [
    "_personal/domains/shell.md",
    "_personal/memory.md",
    "_personal/pages/habits/editor.md",
]


def stored_json(name):
    return json.loads((FIXTURE / name).read_bytes())


def restore_repo(repo, home):
    folder = home / repo["place"]
    folder.mkdir(mode=0o700, parents=True)
    git(folder, "init", "-q", "-b", "main", "--object-format=sha1")
    stream = (FIXTURE / repo["stream"]).read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    git(folder, "reset", "-q", "--hard")
    for key, value in repo["settings"].items():
        git(folder, "config", key, value.replace("<HOME>", home.as_posix()))


@pytest.fixture
def service(home):
    """The main code repo, in a home folder that is as the release left it."""
    for repo in stored_json("repos.json"):
        restore_repo(repo, home)
    (home / "src/scripts").mkdir()
    config = (FIXTURE / "config.json").read_bytes().decode()
    write_files(home, {CONFIG: config.replace("<HOME>", home.as_posix())})
    project = Project(home / "src/my-service", home)
    project.root = home / "notes"
    project.notes = home / "notes/my-service"
    return project


@pytest.fixture
def reader(service):
    """The same repo, for a test whose commands must leave the notes and the config unchanged."""
    before = stored_state(service.home)
    yield service
    assert stored_state(service.home) == before


@pytest.fixture
def notion(home, monkeypatch):
    """The mock of Notion, with the pages that the release pushed."""
    mock = MockNotion()
    mock.pages.clear()
    for stored in stored_json("notion.json"):
        parent = mock.pages.get(stored["parent"])
        page = mock.add(parent, stored["title"])
        del mock.pages[page.id]
        vars(page).update(stored, parent=parent)
        mock.pages[page.id] = page
    monkeypatch.setenv("NOTION_BASE_URL", mock.url)
    monkeypatch.setenv("NOTION_TOKEN", TOKEN)
    yield mock
    mock.close()


def files_in(root, pattern="*"):
    """The bytes of each file by its path, without git's own files."""
    files = {}
    for file in root.rglob(pattern):
        path = file.relative_to(root)
        if file.is_file() and ".git" not in path.parts:
            files[path.as_posix()] = file.read_bytes()
    return files


def stored_state(home):
    state = {CONFIG: (home / CONFIG).read_bytes()}
    for root in ("notes", "work-notes"):
        state[root] = files_in(home / root)
        state[f"refs of {root}"] = git(home / root, "show-ref")
    return state


def body_lines(file):
    text = file.read_bytes().decode().replace("\r\n", "\n")
    _, body = text.split("\n---\n", 1)
    return [line for line in body.splitlines() if line]


def assert_shows_whole(printed, file):
    """Each line of the note is there, in order. A mark may stand beside it."""
    rest = printed
    for line in body_lines(file):
        assert line in rest, f"{file.name} lost {line!r}:\n{printed}"
        rest = rest.split(line, 1)[1]


def found(project, *args):
    results = project.json("search", *args)["results"]
    return [(result["repo"], result["path"]) for result in results]


def status_by_path(project):
    [repo] = project.json("status")["repos"]
    return {note["path"]: note for note in repo["notes"]}


def notes_that_are(state, notes):
    return {path for path, note in notes.items() if note[state]}


def cites(findings):
    return {finding["cite"] for finding in findings}


# The fixture itself


def test_the_fixture_restores_with_the_commit_ids_that_the_release_made(service, home):
    for repo in stored_json("repos.json"):
        for ref, commit in repo["refs"].items():
            assert git(home / repo["place"], "rev-parse", ref) == commit
    assert git(service.root, "rev-parse", "HEAD") == LAST_COMMIT
    assert set(files_in(service.notes, "*.md")) == {*ACTIVE_NOTES, *ARCHIVED_NOTES}


# Reading


def test_every_note_loads_whole_by_its_path(reader):
    for path in [*ACTIVE_NOTES, *ARCHIVED_NOTES]:
        assert_shows_whole(reader.run("load", path), reader.notes / path)
    for path in PERSONAL_NOTES:
        assert_shows_whole(reader.run("load", path), reader.root / path)


def test_a_bare_load_brings_the_summary_memory_rules_and_due_orders(reader):
    printed = reader.run("load")
    assert_shows_whole(printed, reader.notes / "summary.md")
    assert "Never force-push to main." in printed
    assert "Prefers short answers." in printed
    assert "Webhooks can arrive twice." in printed
    assert "Quote every variable." in printed
    assert "A list of upgrades" in printed
    assert "token-refresh" in printed
    assert "old-export" not in printed


def test_a_load_on_the_branch_of_a_workstream_brings_what_is_left_to_do(reader):
    reader.git("checkout", "-q", BRANCH)
    printed = reader.run("load")
    assert "Add the migration" in printed
    assert "Two tabs race each other" in printed
    assert "Remove the old endpoint" in printed
    assert "Is the grace period long enough?" in printed


def test_a_load_finds_notes_by_name_words_code_path_and_scope(reader):
    by_name = reader.run("load", "token-refresh")
    assert_shows_whole(by_name, reader.notes / "workstreams/token-refresh/implementation.md")
    by_words = reader.run("load", "drain", "the", "queue")
    assert "Drain the queue before a restart." in by_words
    by_code_path = reader.run("load", "src/auth/tokens.py")
    assert "`rotate_token` revokes the whole family." in by_code_path
    by_scope = reader.run("load", cwd="packages/api")
    assert "`list_invoices` returns the newest first." in by_scope


def test_the_config_leads_each_other_checkout_to_its_notes(reader, home):
    website = Project(home / "src/website", home)
    assert_shows_whole(website.run("load"), home / "notes/storefront/summary.md")
    scripts = Project(home / "src/scripts", home)
    assert_shows_whole(scripts.run("load"), home / "work-notes/scripts/summary.md")


def test_a_moved_repo_with_no_remote_is_known_by_its_recorded_commits(service, home):
    (home / "src/website").rename(home / "src/shop")
    # Another copy of the same template has only the first commit, and is another repo.
    git(home / "src/shop", "branch", "template", "main~2")
    git(home / "src", "clone", "-q", "--no-local", "--single-branch", "-btemplate", "shop", "blog")
    git(home / "src/blog", "remote", "remove", "origin")
    Project(home / "src/blog", home).run("load", status=1, cause="is not tracked")

    moved = Project(home / "src/shop", home)
    assert_shows_whole(moved.run("load"), home / "notes/storefront/summary.md")


def test_search_finds_bodies_descriptions_and_personal_notes(reader):
    assert found(reader, "Zürich")[0] == ("my-service", ROLLOUT)
    assert ("my-service", AUTH) in found(reader, "signing")
    assert found(reader, "hundredth")[0] == ("_personal", "pages/habits/editor.md")


def test_search_reaches_the_archive_and_other_repos_on_request(reader):
    words = "biscuit abacus spreadsheet"
    archived = {("my-service", path) for path in ARCHIVED_NOTES}
    assert archived.isdisjoint(found(reader, words))
    assert archived <= set(found(reader, words, "--archive"))
    summaries = {("storefront", "summary.md"), ("scripts", "summary.md")}
    assert summaries <= set(found(reader, "catalogue", "--all"))


def test_status_reads_the_stored_dates_marks_and_orders(reader):
    repos = {repo["name"]: repo for repo in reader.json("status", "--all")["repos"]}
    assert {"my-service", "storefront", "scripts"} <= set(repos)
    assert repos["my-service"]["due_orders"] == ["orders/dependency-audit.md"]
    notes = {note["path"]: note for note in repos["my-service"]["notes"]}
    assert set(notes) == set(ACTIVE_NOTES)
    assert notes[AUTH]["updated"] == "2025-03-03"
    assert notes["runbook.md"]["updated"] == "2025-02-14"
    assert notes[AUTH]["stale"]
    assert notes_that_are("clash", notes) == {AUTH}
    assert notes_that_are("broken", notes) == set()
    assert notes_that_are("elsewhere", notes) == set()
    assert notes_that_are("changed", notes) == set()


def test_each_form_of_citation_breaks_when_its_code_is_removed(reader):
    reader.commit(
        {
            "src/schema.sql": None,
            "deploy/staging.toml": None,
            "src/config.py": "import os\n",
            "src/base.py": "class Base:\n    pass\n",
            "src/auth/tokens.py": "def other():\n    pass\n",
        }
    )
    notes = status_by_path(reader)
    assert notes_that_are("broken", notes) == {AUTH, STORAGE}
    assert cites(notes[AUTH]["broken"]) == {"rotate_token"}
    expected = {"src/schema.sql", "deploy/", "$SERVICE_REGION", "Store.flush_rows"}
    assert cites(notes[STORAGE]["broken"]) == expected


def test_a_cited_file_is_compared_with_the_stored_verified_commit(reader):
    write_files(reader.path, {"src/schema.sql": "create table invoices (number text);\n"})
    assert notes_that_are("changed", status_by_path(reader)) == {STORAGE}


def test_history_lists_the_changes_of_this_repo_from_both_sides_of_a_merge(reader):
    printed = reader.run("history")
    assert "Describe the service" in printed
    assert "Describe the website" not in printed
    of_one_note = reader.run("history", AUTH)
    assert "Tokens last a day" in of_one_note
    assert "Tokens last two hours" in of_one_note
    assert "Note the backups" not in of_one_note


def test_a_save_brief_quotes_the_notes_that_bear_on_the_work(reader):
    reader.git("checkout", "-q", BRANCH)
    write_files(reader.path, {"src/auth/tokens.py": "def rotate_token(family):\n    return []\n"})
    printed = reader.run("brief", "save")
    assert "`rotate_token` revokes the whole family." in printed
    assert "Sketch the endpoint" in printed
    assert "Payouts pause on holidays." in printed


def test_rules_lists_only_what_was_confirmed(reader):
    printed = reader.run("rules")
    assert "Webhooks can arrive twice." in printed
    assert "Quote every variable." in printed
    assert "Payouts" not in printed


def test_review_names_the_old_closed_log_and_the_unseen_hypotheses(reader):
    printed = reader.run("review")
    assert CLOSED_LOG in printed
    assert "Payouts pause on holidays." in printed
    assert "Refunds settle overnight." in printed


def test_doctor_finds_no_problem(reader):
    assert "No problems found" in reader.run("doctor")


def test_the_view_holds_every_note(reader, tmp_path):
    reader.run("view", "--out", tmp_path / "notes.html")
    page = (tmp_path / "notes.html").read_bytes().decode()
    for path in [*ACTIVE_NOTES, *ARCHIVED_NOTES]:
        assert path in page
    assert "Drain the queue before a restart." in page
    assert "A nightly abacus added the totals." in page
    assert "Wrap prose at the hundredth column." in page
    assert "shows the catalogue." in page
    assert "One of them prints the catalogue." in page


# Writing


def test_a_confirmation_continues_the_stored_count_and_changes_nothing_else(service, home):
    notes = files_in(service.root, "*.md")
    config = (home / CONFIG).read_bytes()
    service.save({"knowledge": [{"domain": "payments", "confirm": "Payouts"}]})

    payments = service.note(PAYMENTS)
    assert re.search(r"Payouts pause on holidays\. *\| *4 *\|", payments)
    assert re.search(r"Refunds settle overnight\..*One took a week.*\| *1 *\|", payments)
    assert "Amounts are in cents." in payments
    del notes[f"my-service/{PAYMENTS}"]
    assert notes.items() <= files_in(service.root, "*.md").items()
    assert (home / CONFIG).read_bytes() == config
    assert service.git("status", "--porcelain") == ""


def test_a_new_rule_joins_the_installed_block(service):
    confirmation = {"knowledge": [{"domain": "payments", "confirm": "Payouts"}]}
    service.save(confirmation)
    service.save(confirmation)
    text = (service.path / ".claude/CLAUDE.md").read_bytes().decode()
    assert text.count("Webhooks can arrive twice.") == 1
    assert text.count("Payouts pause on holidays.") == 1
    assert "Quote every variable." not in text


def test_a_new_personal_rule_joins_the_installed_local_block(service, home):
    website = Project(home / "src/website", home)
    rule = {"path": "domains/shell.md", "section": "Rules", "append": "- Stop at an error."}
    website.save({"notes": [{**rule, "personal": True}]})
    text = (website.path / "CLAUDE.local.md").read_bytes().decode()
    assert text.count("Quote every variable.") == 1
    assert text.count("Stop at an error.") == 1


def test_an_edit_keeps_the_front_matter_and_line_ends_of_the_user(service):
    service.save({"notes": [{"path": "runbook.md", "append": "Then watch the graphs."}]})
    text = service.note("runbook.md")
    assert "# typed by hand\r\n" in text
    assert "Audience:   on-call   # the spaces are on purpose\r\n" in text
    assert "tags: [pager, 'night shift']\r\n" in text
    assert "Drain the queue before a restart.\r\n" in text
    assert "Then watch the graphs.\r\n" in text
    assert text.count("\n") == text.count("\r\n")


def test_an_unchecked_citation_is_recorded_by_the_next_save(service):
    assert cites(status_by_path(service)[CLEANUP]["unchecked"]) == {"sweep_expired"}
    service.save({"notes": [{"path": CLEANUP, "append": "It takes a minute."}]})
    service.commit({"src/cleanup.py": None})
    assert cites(status_by_path(service)[CLEANUP]["broken"]) == {"sweep_expired"}


def test_tracking_another_repo_keeps_every_setting(service, home):
    before = json.loads((home / CONFIG).read_bytes())
    Project.create(home / "src/billing", home).run("init")
    after = json.loads((home / CONFIG).read_bytes())
    assert (home / "notes/billing/summary.md").is_file()
    assert before.pop("repos").items() < after.pop("repos").items()
    assert before.items() <= after.items()


def test_what_the_release_archived_is_restored_and_links_follow(service):
    cookies = body_lines(service.notes / COOKIES)
    checklist = body_lines(service.notes / OLD_EXPORT / "checklist.md")
    service.run("restore", "cookies")
    service.run("restore", "old-export")
    assert body_lines(service.notes / "architecture/cookies.md") == cookies
    assert body_lines(service.notes / "workstreams/old-export/checklist.md") == checklist
    assert "[cookies](cookies.md)" in service.note(AUTH)


def test_a_stored_note_is_archived_whole_and_links_follow(service):
    storage = body_lines(service.notes / STORAGE)
    service.run("archive", STORAGE)
    [archived] = service.notes.glob("archive/architecture/storage-*.md")
    assert body_lines(archived) == storage
    assert archived.stem in service.note("summary.md")  # it had the wiki link [[storage]]
    service.run("archive", AUTH)
    assert "[auth](archive/architecture/auth-" in service.note("summary.md")


def test_review_archives_the_closed_log_and_keeps_the_open_one(service):
    service.run("review", "--apply")
    assert not (service.notes / CLOSED_LOG).exists()
    assert (service.notes / OPEN_LOG).exists()
    [archived] = service.notes.glob("archive/sessions/*.md")
    assert "Keep one database" in archived.read_bytes().decode()


def test_undo_passes_over_the_undone_change_and_steps_back_the_one_before(service):
    # The release saved a line on backups, then one on replicas, and undid the second.
    expected = body_lines(service.notes / STORAGE)
    expected.remove("Backups run hourly.")
    service.run("undo")
    assert body_lines(service.notes / STORAGE) == expected


def test_importing_again_brings_nothing_new(service):
    before = files_in(service.root, "*.md")
    service.run("import")
    assert files_in(service.root, "*.md") == before


def test_an_import_tells_from_its_stored_record_what_the_source_reworded(service):
    reworded = "# Progress\n\n- Invoices are numbered by the year.\n"
    service.commit({"memory-bank/progress.md": reworded})
    service.run("import")
    expected = ["# Progress", "- Invoices are numbered by the year."]
    assert body_lines(service.notes / IMPORTED) == expected


# Exchanging


def test_sync_uses_the_stored_remote_and_another_machine_gets_every_note(service, home, tmp_path):
    notes = files_in(service.root, "*.md")
    remote = home / "notes.git"
    git(home, "init", "-q", "--bare", "-b", "main", "--object-format=sha1", remote)
    service.run("sync", "--yes")
    git(remote, "merge-base", "--is-ancestor", LAST_COMMIT, "main")

    # Only the origin ties this checkout to the notes: its name and its commits are different.
    other_home = tmp_path / "other-home"
    origin = service.git("remote", "get-url", "origin")
    other = Project.create(other_home / "work", other_home, origin=origin)
    other.run("init", "--from", remote, "--root", other_home / "notes")
    assert files_in(other_home / "notes", "*.md") == notes
    assert_shows_whole(other.run("load"), service.notes / "summary.md")


def test_a_push_to_notion_updates_the_stored_page_and_makes_no_new_one(service, notion):
    pages = set(notion.pages)
    service.run("notion", "push")
    assert notion.writes() == []

    service.save({"notes": [{"path": ROLLOUT, "old": "one region", "new": "one city"}]})
    service.run("notion", "push")
    assert "Ship one city at a time." in notion.titled("Rollout").markdown
    assert {page.id for page in notion.live()} == pages


def test_a_pull_from_notion_merges_with_the_stored_record_as_its_base(service, notion):
    others = files_in(service.root, "*.md")
    del others[f"my-service/{ROLLOUT}"]
    service.save({"notes": [{"path": ROLLOUT, "old": "one region", "new": "one city"}]})
    notion.titled("Rollout").edit("goes first", "goes last")
    service.run("notion", "pull")

    expected = ["# Rollout", "Ship one city at a time.", "Zürich goes last → then the rest."]
    assert body_lines(service.notes / ROLLOUT) == expected
    assert others.items() <= files_in(service.root, "*.md").items()
