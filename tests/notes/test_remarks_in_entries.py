"""Remarks in domain notes, memory, checklists, orders, logs, links, caps and imports."""

import pytest

from tests.support import body_of, write_files

E = " <!-- evidence: a | `b` -->"
S = " <!-- search: charged twice duplicate -->"
STRIPE = "domains/stripe.md"
CLAIM = "Webhooks repeat."


def learn(project, **entry):
    output = project.save({"knowledge": [{"domain": "Stripe", **entry}]})
    assert "<!--" not in output
    return output


def test_remarks_stay_from_hypothesis_to_rule_and_back(project):
    project.run("rules", "--install")
    learn(project, hypothesis=CLAIM + E + S)
    assert f"| {CLAIM} | 1 | " in project.note(STRIPE)
    assert f" |{E}{S}\n" in project.note(STRIPE)
    assert "Already in" in learn(project, fact=CLAIM + S)
    for _ in range(4):
        output = learn(project, confirm=CLAIM + S)
    assert "Rule entered" in output
    assert f"## Rules\n- {CLAIM}{E}{S}\n" in project.note(STRIPE)
    (block,) = project.path.rglob("CLAUDE.md")
    assert f"- {CLAIM}\n" in block.read_text()

    output = learn(project, fact="Amounts are in cents.")
    assert "Rule" not in output and "Adopted" not in output
    learn(project, contradict="Webhooks", why="not since the new API version came out")
    assert "came out) | 1 | " in project.note(STRIPE)
    assert f" |{E}{S}\n" in project.note(STRIPE)
    assert project.note(STRIPE).count(E) == 1


def test_a_contradicted_fact_takes_the_remarks_of_all_its_lines(project):
    facts = f"- Webhooks can come{E}\n  more than once.\n{S}\n- Amounts are in cents.\n"
    project.save_notes({STRIPE: f"# Stripe\n\n## Facts\n{facts}"})
    learn(project, contradict="Webhooks can come more", why="fixed")
    assert "## Facts\n- Amounts are in cents.\n" in project.note(STRIPE)
    assert f" |{E}{S}\n" in project.note(STRIPE)


def test_a_rule_typed_into_the_block_leaves_its_remarks_in_the_note(project):
    project.run("rules", "--install")
    (block,) = project.path.rglob("CLAUDE.md")
    block.write_text(block.read_text().replace("_(none yet)_", f"### stripe\n- {CLAIM}{S}"))
    assert "Adopted" in learn(project, fact="Amounts are in cents.")
    assert f"- {CLAIM}{S}\n" in project.note(STRIPE)
    assert f"- {CLAIM}\n" in block.read_text()


def test_memory_matches_on_visible_text(project):
    bullets = f"- Use tabs.{E}\n{S}\n- Use tabs in Go.{S}\n"
    project.save_notes({"memory.md": f"# Memory\n\n## Preferences\n{bullets}"})
    output = project.save({"memory": [{"add": f"Use tabs.{S}", "under": "Preferences"}]})
    assert 'Already in memory: "Use tabs."' in output
    output = project.save({"memory": [{"remove": "Use"}]}, status=1, cause="more than one")
    assert "<!--" not in output
    output = project.save({"memory": [{"remove": "Use tabs."}]})
    assert 'Removed from memory: "Use tabs."' in output
    assert project.note("memory.md").endswith(f"## Preferences\n- Use tabs in Go.{S}\n")


def test_check_matches_on_visible_text(project):
    path = "workstreams/login/checklist.md"
    project.save_notes({path: f"- [ ] Ship it{E}\n- [ ] Ship{S}\n"})
    missing = {"notes": [{"path": path, "check": f"Test{S}"}]}
    assert "<!--" not in project.save(missing, status=1, cause="No checklist item")
    project.save({"notes": [{"path": path, "check": "Ship"}]})
    assert body_of(project.note(path)) == f"- [ ] Ship it{E}\n- [x] Ship{S}\n"


def test_a_reworded_order_keeps_its_remarks(project):
    order = {"name": "Audit", "cadence": "weekly", "output": f"A list of old keys{S}"}
    project.save({"orders": [order]})
    project.save({"orders": [{"name": "Audit", "output": "A list of unused keys"}]})
    assert f"A list of unused keys{S}\n" in project.note("orders/audit.md")


def test_remarks_count_for_nothing_in_a_log(project):
    summary = "word " * 295 + "end"
    project.save({"session": {"topic": f"Login{S}", "summary": summary + S}})
    (log,) = (project.notes / "sessions").iterdir()
    assert log.name.endswith("-login.md")
    assert "Already logged" in project.save({"session": {"topic": "Login", "summary": summary}})


def test_a_move_rewrites_no_link_in_a_remark(project):
    line = "- See <!-- evidence: x[0](old.md) ` [[old]] --> [it]({}.md) and `code`.\n"
    project.save_notes({"old.md": "# Old\n", "index.md": line.format("old")})
    project.save({"notes": [{"path": "old.md", "move": "new.md"}]})
    assert body_of(project.note("index.md")) == line.format("new")


@pytest.mark.parametrize("remarks", [E, f"\n{E.strip()}", f"\n\n{E.strip()}"])
def test_a_line_that_only_gained_remarks_is_capped_first_and_takes_them_along(project, remarks):
    body = "# Summary\n" + "".join(f"- Fact {number}.\n" for number in range(59))
    project.save_notes({"summary.md": body})
    longer = body.replace("Fact 0.", f"Fact 0.{remarks}") + "- New.\n"
    project.save_notes({"summary.md": longer})
    (overflow,) = (project.notes / "archive").rglob("*.md")
    assert f"- Fact 0.{remarks}\n" in overflow.read_text()
    assert "<!--" not in project.note("summary.md")


def test_importing_again_keeps_the_remarks_that_a_note_gained(project):
    note = "imported/memory-bank/facts.md"
    header = "---\nowner: me\nlast_checked: 2020-01-01\nchecked_against: mine\n---\n"
    source = f"{header}# Facts\n- Tokens last one hour.\n- Keys rotate.\n- Dropped later.\n"
    write_files(project.path, {"memory-bank/facts.md": source})
    project.run("import", "memory-bank")
    assert "# last_checked: 2020-01-01\n# checked_against: mine\n" in project.note(note)
    project.edit_notes({note: project.note(note).replace(".\n", f".{S}\n")})

    changed = source.replace("hour", "day").replace("- Dropped later.\n", "")
    write_files(project.path, {"memory-bank/facts.md": changed})
    project.run("import", "memory-bank")
    expected = f"# Facts\n- Tokens last one day.{S}\n- Keys rotate.{S}\n- Dropped later.{S}\n"
    assert body_of(project.note(note)) == expected


def test_context_reads_no_citation_from_a_remark(project):
    project.commit({"src/gone.py": "x = 1\n", "src/lost.py": "y = 2\n"})
    text = "- See `src/lost.py`. <!-- evidence: `src/gone.py` -->\n"
    project.commit({"src/gone.py": None, "src/lost.py": None, "CLAUDE.md": text})
    output = project.run("context")
    assert "src/lost.py" in output
    assert "src/gone.py" not in output


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"old": "Tokens last one hour", "new": "Logins expire"}, f"- Logins expire.{E}\n"),
        ({"old": "hour.", "new": f"day.{S}"}, f"- Tokens last one day.{E}{S}\n"),
        ({"old": "- Tokens last one hour.", "new": "- Tokens last\n  one hour."},
         f"- Tokens last{E}\n  one hour.\n"),
        ({"write": "- Access tokens expire soon."}, f"- Access tokens expire soon.{E}\n"),
        ({"write": "- Keys rotate."}, "- Keys rotate.\n"),
        ({"write": "```\n- Tokens last one hour.\n```"}, "```\n- Tokens last one hour.\n```\n"),
    ],
)  # fmt: skip
def test_an_edit_keeps_remarks_only_on_what_became_of_their_line(project, edit, expected):
    project.edit_notes({"auth.md": f"- Tokens last one hour.{E}\n"})
    project.save({"notes": [{"path": "auth.md", **edit}]})
    assert body_of(project.note("auth.md")) == expected
