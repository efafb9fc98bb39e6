import random
import subprocess

import pytest

from benchmarks.credentials import TOKENS, filled, private_key
from tests.support import git, snapshot

TOKEN = filled(TOKENS["GitHub"], random.Random(0))
NOTE = "architecture/deploy.md"


def stored(project):
    """Every byte that the tool keeps: notes, git objects, caches and config."""
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.check_output(dump, cwd=project.root)
    return b"".join([objects, *snapshot(project.home).values()]).decode(errors="replace")


@pytest.mark.parametrize(
    "changes",
    [
        {"notes": [{"path": NOTE, "write": f"# Deploy\n- Use {TOKEN}\n"}]},
        {"notes": [{"path": NOTE, "write": "Text", "description": TOKEN}]},
        {"notes": [{"path": f"architecture/{TOKEN}.md", "write": "Text"}]},
        {"notes": [{"path": NOTE, "write": "Text"}], "message": f"Rotate {TOKEN}"},
        {"knowledge": [{"domain": "github", "hypothesis": f"{TOKEN} expires."}]},
        {"knowledge": [{"domain": TOKEN, "fact": "It expires."}]},
        {"session": {"topic": TOKEN, "summary": "Done."}},
        {"memory": [{"add": TOKEN, "under": "Stable facts", "personal": True}]},
    ],
    ids=["text", "description", "path", "message", "claim", "domain", "topic", "memory"],
)
def test_a_pasted_token_is_refused_and_stored_nowhere(project, changes):
    before = project.commits()
    refusal = project.save(changes, status=1, cause="holds a GitHub token")
    assert project.commits() == before
    assert TOKEN[4:].lower() not in (refusal + stored(project)).lower()


def test_a_token_in_the_message_option_is_refused(project):
    project.edit_notes({NOTE: "Text\n"})
    refusal = project.run("save", "-m", TOKEN, status=1, cause="message holds a GitHub token")
    assert TOKEN not in refusal + stored(project)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (f"notes:\n  - path: a.md\n    write: x # {TOKEN}\n", "would drop the text from #"),
        (f"notes: [{TOKEN}\n", "not valid YAML"),
        ({TOKEN: "x"}, 'Unknown key "(masked)"'),
        ({"notes": [{"path": "summary.md", "old": TOKEN, "new": "x"}]}, "old is not in the note"),
    ],
    ids=["comment", "broken", "key", "old"],
)
def test_other_refusals_do_not_repeat_a_token(project, changes, cause):
    assert TOKEN[4:20] not in project.save(changes, status=1, cause=cause)


def test_the_refusal_names_the_line(project):
    key = private_key(random.Random(0)).replace("\n", "\n      ")
    refusal = project.save(
        f"notes:\n  - path: {NOTE}\n    write: |\n      {key}\n",
        status=1,
        cause="line 4: holds a private key",
    )
    assert "MIIE" not in refusal


def test_a_note_that_got_one_by_hand_stays_untouched_while_other_saves_go_on(project):
    typed = f"---\ndescription: Deploy with {TOKEN}\n---\n# Deploy\n- Deploy with {TOKEN} today.\n"
    project.edit_notes({NOTE: typed})
    report = project.save_notes({"architecture/auth.md": "# Auth\n"})
    assert f"{NOTE} line 5 holds a GitHub token" in report and project.note(NOTE) == typed
    assert git(project.root, "status", "--porcelain") == f"?? my-service/{NOTE}"
    commands = (["load", "deploy"], ["search", "deploy"], ["status"], ["brief", "save"])
    shown = [project.run(*command) for command in commands]
    assert "Deploy with (masked) today" in shown[0]
    project.edit_notes({NOTE: None})
    assert TOKEN[4:].lower() not in "".join([report, *shown, stored(project)]).lower()


def test_a_marked_line_and_citations_of_secret_sounding_names_pass(project):
    project.commit({"settings.py": "SECRET_KEY = API_TOKEN = db_password = None\n"})
    text = f"- `SECRET_KEY`, `API_TOKEN`, `db_password`\n- {TOKEN} <!-- test-credential -->\n"
    project.save_notes({NOTE: text})
    assert "SECRET_KEY: settings.py" in project.note(NOTE) and TOKEN in project.note(NOTE)


def commit_by_hand(project, files):
    """Commit with plain git, which checks nothing."""
    project.edit_notes(files)
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "By hand")


def test_a_write_does_not_quote_the_secrets_that_it_drops(project):
    key = private_key(random.Random(1))
    long_line = f"- {'word ' * 35}{TOKEN}"  # a quoted line is cut in the middle of the token
    commit_by_hand(project, {NOTE: f"- Old.\n{long_line}\n\n{key}\n"})
    report = project.save_notes({NOTE: "- New.\n"})
    assert "| - Old." in report
    assert TOKEN[:12] not in report
    assert key.splitlines()[1] not in report


@pytest.mark.parametrize("content", [b"- Text\n", b"\xe9", TOKEN.encode(), None])
def test_no_report_shows_a_secret_in_a_file_name(project, content):
    file = project.notes / f"{TOKEN}.md"
    if content is None:
        file.symlink_to(project.notes / "summary.md")
    else:
        file.write_bytes(content)
    reports = [
        project.run("load"),
        project.run("status"),
        project.run("status", "--json"),
        project.run("search", "text"),
        project.run("save"),
        project.run("doctor", status=1, cause="(masked).md"),
    ]
    assert [report for report in reports if "(masked).md" not in report] == []
    reports.append(project.run("archive", "absent", status=1, cause='is named "absent"'))
    assert [report for report in reports if TOKEN in report] == []


def test_a_held_edit_gives_the_next_step_for_each_of_its_problems(project):
    project.edit_notes({f"{TOKEN}.md": TOKEN})
    report = project.run("save")
    assert "Rename it." in report
    assert "Remove it" in report
