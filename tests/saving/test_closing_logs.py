"""Logs close with their workstream or by a change set, and then offer no next actions."""

from datetime import date

import pytest

LOG = f"sessions/{date.today()}-rotation.md"
SESSION = {"topic": "Rotation", "summary": "The okapi is in.", "next": ["Remove the endpoint"]}


def checklist(name):
    return {"path": f"workstreams/{name}/checklist.md", "write": "- [x] Migrate\n"}


def is_offered(project):
    loads = [project.run("load"), project.run("load", "next", "steps")]
    [answer] = {"Remove the endpoint" in loaded for loaded in loads}
    return answer


@pytest.mark.parametrize("branch", ["main", "eng-1"])
def test_archiving_closes_the_log_and_undo_or_restore_opens_it(project, branch):
    project.git("checkout", "-qB", branch)
    project.save({"notes": [checklist("refresh")], "session": SESSION})
    before = project.note(LOG)
    assert is_offered(project)
    for way_back in (["undo"], ["restore", "refresh"]):
        assert LOG in project.run("archive", "refresh")
        assert not is_offered(project)
        project.run(*way_back)
        assert is_offered(project)
        assert project.note(LOG) == before


def test_a_branch_that_two_workstreams_share_keeps_its_log_until_both_are_archived(project):
    project.git("switch", "-qc", "eng-1")
    project.save({"notes": [checklist("one"), checklist("two")]})
    project.save({"session": SESSION})
    project.run("archive", "one")
    assert is_offered(project)
    project.save({"notes": [{"path": "workstreams/two", "archive": True}]})
    assert not is_offered(project)


def test_the_log_of_other_work_stays_open_and_is_offered_instead(project):
    project.save({"session": SESSION})
    project.git("switch", "-qc", "eng-1")
    project.save({"notes": [checklist("refresh")], "session": {"topic": "B", "next": ["Ship"]}})
    project.git("switch", "-q", "main")
    project.run("archive", "refresh")
    assert is_offered(project)


@pytest.mark.parametrize("name", [LOG, f"{date.today()}-rotation", "Rotation"])
def test_a_change_set_closes_a_log(project, name):
    project.save({"session": {"topic": "Older", "next": ["Superseded"]}})
    project.save({"session": SESSION})
    project.save({"session": {"close": name}})
    assert not is_offered(project)
    assert "Superseded" not in project.run("load")
    assert "The okapi is in." in project.run("load", "okapi")
    assert f"{LOG} is closed" in project.run("load", LOG)
    project.run("undo")
    assert is_offered(project)


def test_restore_leaves_a_log_closed_that_was_closed_by_itself(project):
    project.save({"notes": [checklist("refresh")], "session": SESSION})
    project.save({"session": {"close": [LOG]}})
    project.run("archive", "refresh")
    project.run("restore", "refresh")
    assert not is_offered(project)


def test_closing_needs_a_log_and_a_new_log_still_needs_a_topic(project):
    project.save({"session": {"close": "summary.md"}}, status=1, cause="no log to close is named")
    project.save({"session": {"close": LOG, "next": ["A"]}}, status=1, cause="topic is missing")
