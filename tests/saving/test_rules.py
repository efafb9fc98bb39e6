from datetime import date

import pytest

from tests.support import snapshot, write_files

CLAIM = "Send `a | b` as is"
START, END = "<!-- rules-start -->", "<!-- rules-end -->"


def learn(project, status=0, cause="", **entry):
    return project.save({"knowledge": [{"domain": "Stripe", **entry}]}, status=status, cause=cause)


def with_rule(project, rule="Retry twice", folder="my-service"):
    write_files(project.root, {f"{folder}/domains/stripe.md": f"## Rules\n- {rule}\n"})


def read(project, name):
    return (project.path / name).read_bytes().decode()


def test_a_hypothesis_becomes_a_rule_enters_claude_md_and_leaves_on_contradiction(project):
    mine = f"# Mine\r\nThe `{START}` marker.\r\n```\r\n{END}\r\n```\r\n"
    write_files(project.path, {"CLAUDE.md": mine})
    project.run("rules", "--install")
    learn(project, hypothesis=CLAIM)
    assert f"| Send `a \\| b` as is | 1 | {date.today()} |" in project.note("domains/stripe.md")
    reports = [learn(project, confirm="Send `a |") for _ in range(4)]
    assert ["Rule entered" in report for report in reports] == [False, False, False, True]
    assert read(project, "CLAUDE.md").startswith(mine)
    assert f"{START}\r\n### stripe\r\n- {CLAIM}\r\n{END}" in read(project, "CLAUDE.md")
    assert CLAIM in project.run("load", "unrelated")
    assert "Rule left" in learn(project, contradict=CLAIM, why="It | failed")
    assert "(contradicted: It \\| failed) | 1 |" in project.note("domains/stripe.md")
    assert "_(none yet)_" in project.note("domains/stripe.md")
    assert CLAIM not in read(project, "CLAUDE.md")
    project.run("rules", "--remove")
    learn(project, fact="Another")
    assert read(project, "CLAUDE.md") == mine


def test_one_change_set_gives_one_confirmation_and_no_duplicates(project):
    same = [{"domain": "x", key: "It is slow."} for key in ("hypothesis", "confirm", "hypothesis")]
    project.save({"knowledge": same})
    project.save({"knowledge": same + same})
    assert project.note("domains/x.md").count("It is slow") == 1
    assert "| It is slow. | 2 |" in project.note("domains/x.md")
    assert "type: domain" in project.note("domains/x.md")


def test_a_table_edited_by_hand_keeps_its_columns(project):
    table = "Count | Hypothesis | Owner | Last seen\n:-:|---|---|---\n"
    table += "3x | Use `a|b` | ops | 5 Jan 2026\n"
    project.edit_notes({"domains/stripe.md": f"## HYPOTHESES\n\n{table}\nMy remark.\n"})
    learn(project, confirm="use")
    learn(project, hypothesis="New")
    today = date.today()
    assert (
        f"| 4 | Use `a\\|b` | ops | {today} |\n| 1 | New |  | {today} |\n\nMy remark."
        in project.note("domains/stripe.md")
    )


def test_a_contradiction_needs_a_reason_and_a_known_entry(project):
    learn(project, fact="Known")
    learn(project, status=1, cause="contradict needs why", contradict="Known")
    assert "Known" in learn(project, status=1, cause='starts with "Unknown"', confirm="Unknown")
    learn(project, status=1, cause='starts with "Unknown"', contradict="Unknown", why="It failed")


def test_a_symlinked_claude_md_stays_a_symlink(project):
    with_rule(project)
    write_files(project.path, {"AGENTS.md": "Mine\n"})
    (project.path / ".claude").mkdir()
    for link in ("CLAUDE.md", ".claude/CLAUDE.md"):
        (project.path / link).symlink_to(project.path / "AGENTS.md")
    project.run("rules", "--install")
    assert (project.path / ".claude/CLAUDE.md").is_symlink()
    assert read(project, "AGENTS.md").count("Retry twice") == 1


def test_blocks_in_both_files_fold_into_the_first_and_strangers_are_adopted(project):
    with_rule(project)
    blocks = {
        ".claude/CLAUDE.md": f"A\n{START}\n### github\n- Page by cursor\n{END}\nB\n",
        "CLAUDE.md": f"C\n{START}\n- Typed by hand\n{END}\nD\n",
    }
    write_files(project.path, blocks)
    project.run("rules", "--install")
    assert read(project, "CLAUDE.md") == "C\nD\n"
    for rule in ("Retry twice", "Page by cursor", "Typed by hand"):
        assert rule in read(project, ".claude/CLAUDE.md")
    assert "Page by cursor" in project.note("domains/github.md")


def test_a_rule_deleted_from_its_domain_is_not_adopted_back(project):
    with_rule(project)
    project.run("rules", "--install")
    project.edit_notes({"domains/stripe.md": "## Rules\n"})
    assert "Rule left" in project.run("save")
    assert "Retry" not in read(project, ".claude/CLAUDE.md") + project.note("domains/stripe.md")


@pytest.mark.parametrize(
    ("options", "file"), [([], ".claude/CLAUDE.md"), (["--local"], "CLAUDE.local.md")]
)
def test_personal_rules_go_only_into_the_local_file(project, options, file):
    with_rule(project, "Ask @docs/x.md first", "_personal")
    project.run("rules", "--install", *options)
    assert ("Ask `@docs/x.md` first" in read(project, file)) == bool(options)


def test_a_marker_with_no_partner_is_refused(project):
    write_files(project.path, {"CLAUDE.md": f"{START}\nMine\n"})
    before = snapshot(project.path)
    project.run("rules", "--install", status=1, cause="on line 1 has no partner")
    learn(project, fact="x")
    assert snapshot(project.path) == before


def test_a_file_that_ends_inside_a_fence_is_refused(project):
    write_files(project.path, {"CLAUDE.md": "```sh\nmake\n"})
    project.run("rules", "--install", status=1, cause="code fence")
