"""How the fixture in `format-1/` was written, by the release of format 1 through its commands.

The fixture is never regenerated with newer code, and never edited: it stands for the notes that
users already have. A later format gets a folder and a script of its own, beside these.

The script needs the Python of the tests, and a checkout of commit 5e1d342:

    python write_format_1.py CHECKOUT

It ran under libfaketime, with the clock set back to noon on 2025-03-03. So the notes were stale,
and an order was due, from the start, and no test changes its result as the calendar advances.

| In `format-1/`  | Holds                                                                  |
|-----------------|------------------------------------------------------------------------|
| `config.json`   | `~/.claude/repo-notes.json`, with `<HOME>` for the home folder         |
| `*.fast-export` | Each git repo with its history: two notes roots and two code repos     |
| `repos.json`    | For each of those, its place in the home folder, its refs and remotes  |
| `notion.json`   | The pages that the mock of Notion held after the push                  |
"""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE_COMMIT = "5e1d342"
FIXTURE = Path(__file__).resolve().parent / "format-1"
ORIGIN = "https://example.com/shop/my-service.git"

SERVICE_CODE = {
    "README.md": "# My service\n",
    "deploy/staging.toml": "replicas = 1\n",
    "memory-bank/progress.md": "# Progress\n\n- Invoices are numbered without gaps.\n",
    "packages/api/routes.py": "def list_invoices():\n    return []\n",
    "src/auth/tokens.py": "def rotate_token(family):\n    return family\n",
    "src/base.py": "class Base:\n    def flush_rows(self):\n        pass\n",
    "src/cleanup.py": "def sweep_expired():\n    pass\n",
    "src/config.py": 'import os\n\nregion = os.environ["SERVICE_REGION"]\n',
    "src/schema.sql": "create table invoices (number integer);\n",
    "src/store.py": "from base import Base\n\n\nclass Store(Base):\n    pass\n",
}

CODE_NOTES = """\
message: Describe the service
notes:
  - path: summary.md
    write: |
      # My service

      Signs customers in and sends their invoices.
      Start with [auth](architecture/auth.md), then [[storage]].
  - path: architecture/auth.md
    description: How signing in works
    write: |
      # Auth

      - `rotate_token` revokes the whole family.
      - Tokens last one hour.

      ## Earlier designs

      We once used [cookies](cookies.md).
  - path: architecture/storage.md
    write: |
      # Storage

      - The tables are in `src/schema.sql`.
      - Each environment has a file in `deploy/`.
      - `$SERVICE_REGION` picks the database.
      - `Store.flush_rows` writes in one transaction.

      | Table | Kept for |
      |---|---|
      | invoices | ten years |

      ```sql
      select max(number)
        from invoices;
      ```
  - path: architecture/cookies.md
    write: |
      # Cookies

      A signed biscuit held the login.
  - path: packages/api.md
    scope: packages/api
    write: |
      # API

      `list_invoices` returns the newest first.
  - path: workstreams/old-export/checklist.md
    write: |
      # Old export

      - [x] Write the spreadsheet
"""

OTHER_NOTES = """\
message: Remember the rest
notes:
  - path: pages/plans/rollout.md
    write: |
      # Rollout

      Ship one region at a time.

      Zürich goes first → then the rest.
  - path: pages/habits/editor.md
    personal: true
    write: |
      # Editor

      Wrap prose at the hundredth column.
knowledge:
  - domain: payments
    fact: Amounts are in cents.
  - domain: payments
    fact: Refunds settle overnight.
  - domain: payments
    hypothesis: Webhooks can arrive twice.
  - domain: payments
    hypothesis: Payouts pause on holidays.
  - domain: shell
    personal: true
    hypothesis: Quote every variable.
session:
  topic: First survey
  summary: Read the code from top to bottom.
  decisions:
    - Keep one database
memory:
  - add: Never force-push to main.
    under: Constraints
  - add: Prefers short answers.
    under: Preferences
    personal: true
orders:
  - name: Dependency audit
    cadence: weekly
    purpose: Catch vulnerable packages
    output: A list of upgrades
    ran: true
  - name: Licence check
    cadence: monthly
    output: A table of licences
    status: paused
"""

WORKSTREAM = """\
message: Start on token refresh
notes:
  - path: workstreams/token-refresh/checklist.md
    write: |
      # Token refresh

      - [x] Sketch the endpoint
      - [ ] Add the migration
  - path: workstreams/token-refresh/implementation.md
    write: |
      # How refresh works

      The client trades its old token for a new one.
  - path: workstreams/token-refresh/bugs.md
    write: |
      # Bugs

      - [ ] Two tabs race each other
session:
  topic: Refresh endpoint
  summary: The endpoint answers, but stores nothing yet.
  next:
    - Remove the old endpoint
  open:
    - Is the grace period long enough?
  outputs:
    - A draft pull request
"""

HAND_WRITTEN = """\
---
# typed by hand
Audience:   on-call   # the spaces are on purpose
tags: [pager, 'night shift']
updated: 14.02.2025
---
# Runbook

Drain the queue before a restart.
"""


class Machine:
    """A home folder in which the release runs."""

    def __init__(self, home, release):
        home.mkdir()
        self.home = home
        self.service = home / "src/my-service"
        self.notes = home / "notes/my-service"
        self.config = home / ".claude/repo-notes.json"
        # Of the caller's settings, only the clock gets through.
        clock = ("LD_PRELOAD", "FAKETIME")
        self.env = {name: value for name, value in os.environ.items() if name.startswith(clock)}
        self.env["HOME"] = str(home)
        self.env["PATH"] = os.environ["PATH"]
        self.env["PYTHONPATH"] = str(release)
        self.env["GIT_CONFIG_NOSYSTEM"] = "1"

    def call(self, folder, command, stdin="", **env):
        env = {**self.env, **env}
        return subprocess.check_output(command, cwd=folder, env=env, input=stdin.encode())

    def git(self, folder, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return self.call(folder, ["git", *identity, *args]).decode()

    def run(self, *args, folder=None, **options):
        command = [sys.executable, "-m", "repo_notes", *args]
        printed = self.call(folder or self.service, command, **options)
        print(printed.decode(), end="")

    def save(self, changes, **options):
        text = changes if isinstance(changes, str) else json.dumps(changes)
        self.run("save", "--changes", "-", stdin=text, **options)

    def save_note(self, message, path, edit, **options):
        self.save({"message": message, "notes": [{"path": path, **edit}]}, **options)

    def start_repo(self, folder, files):
        for name, text in files.items():
            write(folder / name, text)
        self.git(folder, "init", "-q", "-b", "main")
        self.commit(folder, "Start")

    def commit(self, folder, message):
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-q", "-m", message)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def write_json(file, value):
    write(file, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def track_the_service(machine):
    machine.start_repo(machine.service, SERVICE_CODE)
    machine.git(machine.service, "remote", "add", "origin", ORIGIN)
    machine.run("init", "--root", machine.home / "notes")
    machine.save(CODE_NOTES)
    machine.run("archive", "architecture/cookies.md")
    machine.run("archive", "workstreams/old-export")
    machine.run("import")
    write(machine.notes / "runbook.md", HAND_WRITTEN.replace("\n", "\r\n"))
    machine.run("save", "-m", "Add the runbook")


def confirm_and_contradict(machine):
    twice = {"domain": "payments", "confirm": "Webhooks"}
    holidays = {"domain": "payments", "confirm": "Payouts"}
    quoting = {"domain": "shell", "confirm": "Quote", "personal": True}
    refunds = {"domain": "payments", "contradict": "Refunds", "why": "One took a week."}
    machine.save({"knowledge": [twice, quoting, holidays]})
    machine.save({"knowledge": [twice, quoting, holidays]})
    machine.save({"knowledge": [twice, quoting, refunds]})
    machine.save({"knowledge": [twice, quoting]})
    machine.run("rules", "--install")
    machine.commit(machine.service, "Add the confirmed rules")


def work_on_a_branch(machine):
    # The branch is not named after the workstream, so only the stored `branches` ties the two.
    machine.git(machine.service, "checkout", "-q", "-b", "feature/longer-logins")
    write(machine.service / "src/auth/refresh.py", "def refresh():\n    pass\n")
    machine.commit(machine.service, "Add the endpoint")
    machine.save(WORKSTREAM)
    machine.git(machine.service, "checkout", "-q", "main")


def pass_a_cap(machine):
    jobs = "".join(f"- Job {number}\n" for number in range(1, 55))
    text = f"# Worker\n\n## Retired\n\nA nightly abacus added the totals.\n\n## Jobs\n\n{jobs}"
    machine.save_note("List the jobs", "packages/worker.md", {"write": text})


def run_out_of_time(machine):
    """A save gives the code ten seconds, so a slow git leaves a citation `(unchecked)`."""
    slow_git = machine.home / "slow/git"
    real_git = shlex.quote(shutil.which("git"))
    wait = 'case "$*" in *ls-files*) sleep 11 ;; esac'
    write(slow_git, f'#!/bin/sh\n{wait}\nexec {real_git} "$@"\n')
    slow_git.chmod(0o755)
    path = f"{slow_git.parent}{os.pathsep}{machine.env['PATH']}"
    edit = {"write": "# Cleanup\n\n`sweep_expired` runs at midnight.\n"}
    machine.save_note("Describe the cleanup", "architecture/cleanup.md", edit, PATH=path)


def track_two_more(machine):
    """One repo with no remote, and one folder that is no git repo and has a root of its own."""
    website = machine.home / "src/website"
    machine.start_repo(website, {"index.html": "<h1>Template</h1>\n"})
    write(website / "index.html", "<h1>Shop</h1>\n")
    machine.commit(website, "Fill in the template")
    machine.run("init", "--name", "storefront", folder=website)
    edit = {"write": "# Storefront\n\n`index.html` shows the catalogue.\n"}
    machine.save_note("Describe the website", "summary.md", edit, folder=website)
    machine.run("rules", "--install", "--local", folder=website)
    machine.commit(website, "Add the confirmed rules")

    scripts = machine.home / "src/scripts"
    scripts.mkdir()
    machine.run("init", "--root", machine.home / "work-notes", folder=scripts)
    edit = {"write": "# Scripts\n\nOne of them prints the catalogue.\n"}
    machine.save_note("Describe the scripts", "summary.md", edit, folder=scripts)


def clash_with(other, machine):
    remote = machine.home / "notes.git"
    machine.git(machine.home, "init", "-q", "--bare", "-b", "main", remote)
    machine.run("sync", "--remote", remote, "--yes")
    other.git(other.home, "clone", "-q", machine.service, other.service)
    other.git(other.service, "remote", "set-url", "origin", ORIGIN)
    other.run("init", "--from", remote)

    auth = "architecture/auth.md"
    other.save_note("Tokens last a day", auth, {"old": "one hour", "new": "one day"})
    other.run("sync")
    machine.save_note("Tokens last two hours", auth, {"old": "one hour", "new": "two hours"})
    machine.run("sync")


def push_to_notion(machine, release):
    """Returns the pages of the mock, each after its parent."""
    mock = runpy.run_path(str(release / "tests/exchange/notion_mock.py"))
    notion = mock["MockNotion"]()
    env = {"NOTION_BASE_URL": notion.url, "NOTION_TOKEN": mock["TOKEN"]}
    machine.run("notion", "push", "--parent", notion.parent.id, "--yes", **env)
    notion.close()
    pages = []
    for page in notion.pages.values():
        parent = page.parent.id if page.parent else None
        pages.append({**vars(page), "parent": parent})
    return pages


def save_twice_and_undo_once(machine):
    storage = "architecture/storage.md"
    machine.save_note("Note the backups", storage, {"append": "Backups run hourly."})
    machine.save_note("Note the replicas", storage, {"append": "Replicas never lag."})
    machine.run("undo")


def edit_the_config(machine):
    """No command sets these keys: a user types them."""
    settings = json.loads(machine.config.read_bytes())
    settings["reminder"] = False
    settings["autoLog"] = True
    settings["myOwnKey"] = {"colours": ["grün", "blue"]}
    write_json(machine.config, settings)


def export_repo(machine, place):
    """Writes the repo's stream, and returns what else it takes to restore it."""
    folder = machine.home / place
    assert machine.git(folder, "status", "--porcelain") == ""
    stream = f"{folder.name}.fast-export"
    (FIXTURE / stream).write_bytes(machine.call(folder, ["git", "fast-export", "--all"]))
    refs = machine.git(folder, "for-each-ref", "--format=%(refname) %(objectname)")
    settings = machine.git(folder, "config", "--local", "--list")
    settings = settings.replace(str(machine.home), "<HOME>")
    return {
        "place": place,
        "stream": stream,
        "refs": dict(line.split() for line in refs.splitlines()),
        # The `core` settings describe the file system, and `git init` writes them again.
        "settings": dict(
            line.split("=", 1) for line in settings.splitlines() if not line.startswith("core.")
        ),
    }


def export(machine, notion_pages):
    config = machine.config.read_bytes().decode()
    write(FIXTURE / "config.json", config.replace(str(machine.home), "<HOME>"))
    write_json(FIXTURE / "notion.json", notion_pages)
    places = ["notes", "work-notes", "src/my-service", "src/website"]
    write_json(FIXTURE / "repos.json", [export_repo(machine, place) for place in places])


def main(release):
    if FIXTURE.exists():
        sys.exit(f"{FIXTURE} exists, and is never written again.")
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder).resolve() / "first", release)
        other = Machine(Path(folder).resolve() / "second", release)
        is_release = machine.git(release, "rev-parse", "HEAD").startswith(RELEASE_COMMIT)
        if not is_release or machine.git(release, "status", "--porcelain"):
            sys.exit(f"{release} is not a clean checkout of {RELEASE_COMMIT}.")
        track_the_service(machine)
        work_on_a_branch(machine)
        machine.save(OTHER_NOTES)
        confirm_and_contradict(machine)
        pass_a_cap(machine)
        run_out_of_time(machine)
        track_two_more(machine)
        clash_with(other, machine)
        notion_pages = push_to_notion(machine, release)
        save_twice_and_undo_once(machine)
        edit_the_config(machine)
        export(machine, notion_pages)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python write_format_1.py CHECKOUT")
    main(Path(sys.argv[1]).resolve())
