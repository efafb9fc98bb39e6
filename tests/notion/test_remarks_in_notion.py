"""Notion shows no remarks, and a pull loses none."""

import re

import pytest

from tests.notion.notion_mock import TOKEN, MockNotion
from tests.support import body_of, dated

PLAN = "pages/plans/rollout.md"
BODY = """\
# Rollout <!-- search: title -->

We ship slowly, one region at a time, and <!-- evidence: [x](https://example.com/a) -->
watch. <!-- search: wrapped -->

## Steps <!-- search: heading -->
- Freeze the main branch <!-- evidence: a | `b` -->
  - Tell the team <!-- search: nested -->
- [ ] Migrate <!-- search: task -->
- Announce it
  <!-- search: own line -->
- Drop the flag <!-- search: deleted -->

| Region | Day |
|---|---|
| eu | 1 | <!-- evidence: x | y -->
| us | 2 | <!-- search: row -->
"""
WITHOUT_REMARKS = re.sub(r"\s*<!--.*?-->", "", BODY)


@pytest.fixture
def notion(monkeypatch):
    mock = MockNotion()
    monkeypatch.setenv("NOTION_BASE_URL", mock.url)
    monkeypatch.setenv("NOTION_TOKEN", TOKEN)
    yield mock
    mock.close()


def push_new(project, notion, body):
    project.edit_notes({PLAN: dated(3, body)})
    project.run("notion", "push", "--parent", notion.parent.id, "--yes")
    return notion.titled("Rollout")


@pytest.mark.parametrize("pushed_body", [BODY, WITHOUT_REMARKS], ids=["before", "after"])
def test_remarks_written_before_or_after_a_push_follow_the_edits_in_notion(
    project, notion, pushed_body
):
    page = push_new(project, notion, pushed_body)
    assert not re.search("search|evidence|example.com", page.markdown)
    checked = "last_checked: 2026-03-01\nchecked_against:\n  - 0a1b2c3d - - - README.md"
    project.edit_notes({PLAN: dated(3, BODY, checked)})
    assert "Nothing to push" in project.run("notion", "push")

    page.edit("watch.", "wait.")
    page.edit("## Steps", "## Plan")
    page.edit("Tell the team", "Tell the whole team")
    page.edit("- [ ] Migrate\n", "")
    page.edit("- Freeze", "- [x] Migrate\n- Freeze")
    page.edit("- Drop the flag\n", "")
    page.edit("<td>1</td>", "<td>3</td>")
    assert "clash" not in project.run("notion", "pull")
    assert body_of(project.note(PLAN)) == (
        BODY.replace("watch.", "wait.")
        .replace("## Steps", "## Plan")
        .replace("the team", "the whole team")
        .replace("- [ ] Migrate <!-- search: task -->\n", "")
        .replace("- Freeze", "\n- [x] Migrate <!-- search: task -->\n- Freeze")
        .replace("- Drop the flag <!-- search: deleted -->\n", "")
        .replace("| eu | 1 |", "| eu | 3 |")
    )
    assert "last_checked: 2026-03-01\n" in project.note(PLAN)
    assert "Nothing to push" in project.run("notion", "push")


def test_a_remark_in_code_goes_to_notion_as_text(project, notion):
    body = "# Rollout\n\nType `<!-- search: a -->`.\n\n```\n<!-- search: b -->\n```\n"
    page = push_new(project, notion, body)
    assert "`<!-- search: a -->`" in page.markdown
    assert "\n<!-- search: b -->\n" in page.markdown
