import json

import pytest

NOTE = "# A\n\n## One\n- first\n\n## Two\n- second\n"
CHANGED = "has changed since the brief"
UNQUOTED = "a whole note that the brief did not quote"


def apply(project, draft, status=0, cause="", **entry):
    draft.write_text(json.dumps({"notes": [entry]}))
    return project.run("save", "--changes", draft, status=status, cause=cause)


def refused(project, draft, cause, **entry):
    return apply(project, draft, status=1, cause=cause, **entry)


def test_an_applied_draft_is_removed(project):
    draft = project.draft("save")
    apply(project, draft, path="summary.md", write="# New\n")
    assert "# New" in project.note("summary.md")
    assert not draft.exists()


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_stale_write_is_refused_with_the_newer_text_and_then_passes(project, by_hand):
    project.save_notes({"summary.md": NOTE})
    draft = project.draft("save")
    if by_hand:
        project.edit_notes({"summary.md": NOTE + "- newer\n"})
    else:
        project.save({"notes": [{"path": "summary.md", "append": "- newer"}]})
    assert "- newer" in refused(project, draft, CHANGED, path="summary.md", write="- mine")
    assert "- mine" not in project.note("summary.md")
    apply(project, draft, path="summary.md", write="- newer\n- mine")


@pytest.mark.parametrize(("path", "cause"), [("summary.md", CHANGED), ("a.md", UNQUOTED)])
def test_text_that_changes_again_after_the_refusal_is_refused_again(project, path, cause):
    draft = project.draft("save")
    for line in ("- newer", "- newest"):
        project.save({"notes": [{"path": path, "append": line}]})
        assert line in refused(project, draft, cause, path=path, write="- mine")


@pytest.mark.parametrize("section", [{}, {"section": "A"}])
def test_a_whole_note_that_was_not_quoted_is_not_replaced(project, section):
    project.save_notes({"a.md": NOTE})
    refusal = refused(project, project.draft("save"), UNQUOTED, path="a.md", write="x", **section)
    assert "- second" in refusal


def test_only_a_change_in_the_written_section_refuses_it(project):
    project.edit_notes({"a.md": NOTE})
    first, second = project.draft("save"), project.draft("save")
    project.save({"notes": [{"path": "a.md", "append": "- newer"}]})
    apply(project, first, path="a.md", section="One", write="- mine")
    assert "- newer" in refused(project, second, CHANGED, path="a.md", section="Two", write="x")
    assert {"- mine", "- newer"} <= set(project.note("a.md").splitlines())


def test_a_draft_from_before_init_can_write_the_summary(untracked):
    draft = untracked.draft("init")
    refusal = refused(untracked, draft, "is not tracked", path="summary.md", write="- x")
    assert "repo-notes init" in refusal
    untracked.run("init")
    apply(untracked, draft, path="summary.md", write="- x")


def test_a_knowledge_draft_takes_knowledge_alone(project):
    refused(project, project.draft("knowledge"), "only knowledge", path="a.md", write="x")


def test_a_stale_draft_does_not_replace_an_orders_newer_output(project):
    draft, order = project.draft("remember"), {"name": "o", "cadence": "daily"}
    project.save({"orders": [{**order, "output": "theirs"}]})
    draft.write_text(json.dumps({"orders": [{**order, "output": "mine"}]}))
    assert "theirs" in project.run("save", "--changes", draft, status=1, cause=CHANGED)
