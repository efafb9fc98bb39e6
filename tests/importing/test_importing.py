import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from datetime import date, datetime
from urllib.parse import unquote

import pytest

from tests.support import COMMAND, Project, git, snapshot, write_files

TOKEN = "ghp_" + "k3Jd8fQ2mZx7Lp0Vt5Rb9Nw4Yc6Hs1Ae8UgT"
BANK = "imported/memory-bank"
DOMAIN = """---
name: Stripe
description: How Stripe behaves: mostly well
type: domain
domain: stripe
---
## Facts
- Amounts are in cents.

## Hypotheses
| Hypothesis | Confirmations | Last seen |
|---|---|---|
| Webhooks arrive out of order. | 4 | 2024-03-01 |

## Rules
- Send an idempotency key.
"""
AWKWARD = {
    "plain.md": "No front matter, and no final newline",
    "bad yaml.md": "---\ntitle: a: b\ntags: [x\n---\n# Bad\n",
    "unclosed.md": "---\ntitle: Open\n# Heading\nText.\n",
    "rule first.md": "---\n\nProse after a rule.\n\n---\nMore.\n",
    "own keys.md": "---\nupdated: last week\nverified: by Ops\ncites:\n  - Knuth\n---\nText.\n",
    "empty.md": "",
    "summary.md": "".join(f"- Line {number}\n" for number in range(600)),
    "archive/old.md": "Not archived here.\n",
    "设计/合約.md": "# 中文合約轉換\n",
    "Заметки.markdown": "Привет, мир.\n",
    "windows.md": "\ufeff---\r\ntitle: Windows\r\n---\r\nText.\r\n",
    ".hidden/what?.md": "Hidden.\n",
    "my_note.md": "One.\n",
    "my-note.md": "Two.\n",
}


def memory_dir(project):
    return project.home / ".claude/projects" / re.sub(r"\W|_", "-", str(project.path)) / "memory"


def notes_in(project):
    files = (path for path in project.notes.rglob("*") if path.suffix in (".md", ".markdown"))
    return {path.relative_to(project.notes).as_posix(): path.read_text("utf-8") for path in files}


def commit_on(project, day, files):
    write_files(project.path, files)
    project.git("add", "-A")
    moment = f"{day}T12:00:00"
    project.git("commit", "-qm", "Work", GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment)


def statuses(project):
    return {note["path"]: note for note in project.json("status")["repos"][0]["notes"]}


def test_known_sources_arrive_in_one_commit_and_a_second_import_changes_nothing(project):
    project.commit(
        {
            "memory-bank/progress.md": "# Progress\n",
            ".serena/memories/style.md": "# Style\n",
            ".claude/memory/domain_stripe.md": DOMAIN,
            "docs/domain_model.md": "# Not a source\n",
        }
    )
    write_files(memory_dir(project), {"MEMORY.md": "- Uses pnpm.\n"})
    code, commits = snapshot(project.path), len(project.commits())
    project.run("import")
    assert set(notes_in(project)) == {
        "summary.md",
        f"{BANK}/progress.md",
        "imported/serena/memories/style.md",
        "imported/auto-memory/MEMORY.md",
        "domains/stripe.md",
    }
    before = snapshot(project.notes)
    assert "Nothing new" in project.run("import")
    assert (snapshot(project.notes), snapshot(project.path)) == (before, code)
    assert len(project.commits()) == commits + 1
    assert not git(project.root, "status", "--porcelain")
    assert not any(project.path.parent.name.encode() in data for data in before.values())


def test_awkward_files_lose_no_line(project, tmp_path):
    write_files(tmp_path / "vault", AWKWARD)
    project.run("import", tmp_path / "vault")
    notes = notes_in(project)
    assert len(notes) == len(AWKWARD) + 1
    for name, text in AWKWARD.items():
        (note,) = (n for n in notes.values() if re.search(f"vault/{re.escape(name)}", n))
        lines = iter(note.splitlines())
        assert all(any(line in held for held in lines) for line in text.splitlines()), name
    assert {note["updated"] for note in statuses(project).values()} == {str(date.today())}
    assert "Nothing new" in project.run("import", tmp_path / "vault")


def test_front_matter_of_only_reserved_keys_stays_front_matter(project, tmp_path):
    source = "---\nverified: by Ops\ncites:\n  - Knuth\n---\n# Sorting\nText.\n"
    write_files(tmp_path / "vault", {"sorting.md": source})
    project.run("import", tmp_path / "vault")

    _, front_matter, body = project.note("imported/vault/sorting.md").split("---\n", 2)
    assert "# verified: by Ops\n# cites:\n#   - Knuth\n" in front_matter
    assert body == "# Sorting\nText.\n"


def test_links_still_lead_to_their_notes(project):
    untouched = "[a](<sub/my topic.md>) [b](sub/my%20topic.md#x) [[My Topic]] [[Named]] [[nowhere]]"
    index = f"{untouched}\n[c](domain_stripe.md) [d](a_b.md) [e](a-b.md)\n[[domain_stripe|pay]]\n"
    files = {
        "MEMORY.md": index,
        "sub/my topic.md": "---\nname: Named\n---\n",
        "domain_stripe.md": f"{DOMAIN}\nSee [the index](MEMORY.md).\n",
        "a_b.md": "Underscore.\n",
        "a-b.md": "Hyphen.\n",
    }
    write_files(memory_dir(project), files)
    project.run("import")

    def linked(path, label):
        target = re.search(rf"\[{label}\]\((.*?)\)", project.note(path))[1]
        return ((project.notes / path).parent / unquote(target)).read_text()

    index_path = "imported/auto-memory/MEMORY.md"
    assert untouched in linked("domains/stripe.md", "the index")
    assert "[[stripe|pay]]" in project.note(index_path)
    for label, words in (("c", "in cents"), ("d", "Underscore"), ("e", "Hyphen")):
        assert words in linked(index_path, label)


def test_a_domain_keeps_its_counts_and_joins_the_users_own(project):
    project.save({"knowledge": [{"domain": "stripe", "fact": "Refunds take days."}]})
    write_files(memory_dir(project), {"domain_stripe.md": DOMAIN})
    assert "Both are kept" not in project.run("import")
    note = project.note("domains/stripe.md")
    assert "Refunds take days." in note
    assert all(line in note for line in DOMAIN.splitlines())
    project.save({"knowledge": [{"domain": "stripe", "confirm": "Webhooks"}]})
    loaded = project.run("load")
    assert "Send an idempotency key." in loaded
    assert "Webhooks arrive out of order." in loaded


def test_notes_keep_their_age_and_show_what_has_rotted(project, tmp_path):
    cites = "`old_name` is in `src/old.py`, and `never_was` is not.\n"
    files = {"src/old.py": "def old_name(): ...\n", "notes/a.md": cites}
    commit_on(project, "2020-02-03", {**files, "notes/b.md": "---\nupdated: 2019-01-01\n---\n"})
    project.git("mv", "notes", "memory-bank")
    commit_on(project, "2021-05-06", {"src/old.py": None})
    write_files(memory_dir(project), {"c.md": cites})
    os.utime(memory_dir(project) / "c.md", (datetime(2020, 6, 7).timestamp(),) * 2)
    project.run("import")
    notes = statuses(project)
    assert notes[f"{BANK}/b.md"]["updated"] == "2019-01-01"
    for path, day in ((f"{BANK}/a.md", "2020-02-03"), ("imported/auto-memory/c.md", "2020-06-07")):
        assert (notes[path]["updated"], notes[path]["stale"]) == (day, True)
        assert {broken["cite"] for broken in notes[path]["broken"]} == {"old_name", "src/old.py"}


def test_a_changed_source_overwrites_no_edit(project):
    path = f"{BANK}/a.md"
    text = "# A\n\n- The port is 8080.\n- Deploy on Friday.\n- Trimmed later.\n- Wrong.\n"
    write_files(project.path, {"memory-bank/a.md": text})
    project.run("import")
    project.edit_notes(
        {path: project.note(path).replace("Friday", "Monday").replace("- Wrong.\n", "")}
    )
    changed = text.replace("8080", "9090").replace("- Trimmed later.\n", "") + "- Added.\n"
    write_files(project.path, {"memory-bank/a.md": changed})
    project.run("import")
    assert project.note(path).endswith(
        "# A\n\n- The port is 9090.\n- Deploy on Monday.\n- Trimmed later.\n- Added.\n"
    )
    write_files(project.path, {"memory-bank/a.md": changed.replace("Friday", "Sunday")})
    assert "Both are kept" in project.run("import")
    assert all(day in project.note(path) for day in ("Monday", "Sunday"))


def test_emptying_the_source_takes_nothing_from_the_note(project):
    text = "# Guide\n\nFirst.\n\n## Build\n```\nmake\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    write_files(project.path, {"CLAUDE.md": text})
    project.run("import", "CLAUDE.md")
    write_files(project.path, {"CLAUDE.md": "# Guide\n\nSee the notes.\n"})
    project.run("import", "CLAUDE.md")
    note = project.note("imported/CLAUDE.md")
    assert text.partition("First.\n")[2] in note
    assert all(words in note for words in ("First.", "See the notes."))


def test_a_note_that_was_moved_or_removed_stays_so(project):
    write_files(project.path, {"memory-bank/a.md": "- One.\n", "memory-bank/b.md": "- Two.\n"})
    project.run("import")
    project.save({"notes": [{"path": f"{BANK}/a.md", "move": "architecture/a.md"}]})
    project.run("archive", f"{BANK}/b.md")
    write_files(project.path, {"memory-bank/a.md": "- One.\n- More.\n"})
    project.run("import")
    assert project.note("architecture/a.md").endswith("- One.\n- More.\n")
    assert not (project.notes / "imported").exists()


def test_a_note_of_the_users_in_the_way_is_kept(project, tmp_path):
    project.save_notes({"imported/notes/a.md": "Mine.\n"})
    for parent, text in (("one", "First.\n"), ("two", "Second.\n")):
        write_files(tmp_path / parent, {"notes/a.md": text})
        project.run("import", tmp_path / parent / "notes")
    endings = [
        project.note(f"imported/notes/{name}.md").split()[-1] for name in ("a", "a-2", "a-3")
    ]
    assert endings == ["Mine.", "First.", "Second."]


def test_another_machine_and_a_moved_source_add_nothing(project, tmp_path):
    project.commit({"memory-bank/a.md": "- One.\n"})
    write_files(tmp_path / "vault", {"b.md": "- Two.\n"})
    project.run("import")
    project.run("import", tmp_path / "vault")
    shutil.move(tmp_path / "vault", tmp_path / "moved")
    git(tmp_path, "clone", "-q", project.path, "clone")
    other = Project(tmp_path / "clone", tmp_path / "other-home", project.notes.name)
    other.home.mkdir()
    other.run("init", "--from", project.root, "--name", project.notes.name)
    assert "Nothing new" in other.run("import")
    assert "Nothing new" in other.run("import", tmp_path / "moved")


def test_undo_takes_an_import_back_so_that_it_can_be_repeated(project):
    write_files(project.path, {"memory-bank/a.md": "- One.\n"})
    project.run("import")
    project.run("undo")
    assert set(notes_in(project)) == {"summary.md"}
    project.run("import")
    assert "- One." in project.note(f"{BANK}/a.md")


def test_files_that_cannot_be_notes_are_named_and_skipped(project, tmp_path):
    bad = {"key.md": f"\nUse {TOKEN}\n", "latin.md": b"caf\xe9", "huge.md": "x " * 2**20 + "x"}
    write_files(project.path / "memory-bank", {**bad, f"{TOKEN}.md": "", "good.md": "Good.\n"})
    write_files(tmp_path, {"private/diary.md": "Private.\n"})
    (project.path / "memory-bank/link.md").symlink_to(tmp_path / "private/diary.md")
    (project.path / "cline_docs").symlink_to(tmp_path / "private")
    output = project.run("import")
    assert all(name in output for name in (*bad, "link.md", "line 2"))
    for cause in (
        "key.md has a GitHub token",
        "latin.md is not UTF-8",
        "huge.md is over the limit of 2 MiB",
        "has a secret in its name",
        "link.md is a symlink out of the source",
    ):
        assert cause in output
    assert set(notes_in(project)) == {"summary.md", f"{BANK}/good.md"}
    assert TOKEN not in output + git(project.root, "log", "-p")


def test_a_dry_run_lists_the_notes_and_writes_nothing(project):
    write_files(project.path, {"memory-bank/a.md": "- One.\n"})
    before = snapshot(project.root)
    assert f"{BANK}/a.md" in project.run("import", "--dry-run")
    assert snapshot(project.root) == before


def test_a_path_with_nothing_to_take_is_refused(project):
    assert "Nothing to import" in project.run("import")
    for path, cause in (
        ("nowhere", "does not exist"),
        ("src", "holds no Markdown"),
        ("src/auth/tokens.py", "not a Markdown file"),
    ):
        project.run("import", path, status=1, cause=cause)
    refusal = project.run("import", project.notes, status=1, cause="is among this repo's notes")
    assert "repo-notes save" in refusal


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_thousand_notes_are_one_commit_with_a_progress_bar(project):
    write_files(project.path, {f"memory-bank/{n}.md": f"- Fact {n}.\n" for n in range(1000)})
    commits, (screen, terminal), shown = len(project.commits()), os.openpty(), b""
    options = {"cwd": project.path, "env": project.environment(), "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "import"], stderr=terminal, **options) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the terminal has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    assert b" 50%" in shown and b"100%" in shown
    assert (len(notes_in(project)), len(project.commits())) == (1001, commits + 1)
