"""Which workstream a save brief brings on the main branch."""

import pytest

FILE = "src/retry.py"


def work_on(project, branch, name, code):
    """Commit `code` on a new branch, save the workstream `name` there, and go back to main."""
    project.git("switch", "-qc", branch)
    project.commit({FILE: code}, "First step")
    checklist = {"path": f"workstreams/{name}/checklist.md", "append": f"- [ ] Document {name}"}
    log = {"topic": name, "summary": "Half done.", "next": [f"Announce {name}"]}
    project.save({"notes": [checklist], "session": log})
    project.commit({FILE: f"{code}DONE = True\n"}, "Second step")
    project.git("switch", "-q", "main")


@pytest.fixture
def two_branches(project):
    work_on(project, "eng-1", "backoff", "DELAY = 2\nFACTOR = 3\n")
    work_on(project, "eng-2", "jitter", "SPREAD = 1\nSEED = 4\n")
    return project


def assert_brings_only_backoff(project):
    brief = project.run("brief", "save")
    for fact in ("Workstream: backoff", "- [ ] Document backoff", "- Announce backoff"):
        assert fact in brief
    assert "Document jitter" not in brief
    assert "Announce jitter" not in brief


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_squash_merge_brings_its_checklist_and_open_log(two_branches, is_deleted):
    two_branches.git("merge", "-q", "--squash", "eng-1")
    two_branches.commit({}, "Wait longer (#7)")
    if is_deleted:
        two_branches.git("branch", "-qD", "eng-1")
    assert_brings_only_backoff(two_branches)


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
def test_so_does_any_other_merge(two_branches, how):
    two_branches.git("merge", "-q", "--no-edit", how, "eng-1")
    two_branches.git("branch", "-qD", "eng-1")
    assert_brings_only_backoff(two_branches)


def test_a_subject_that_names_the_branch_is_enough_when_git_has_forgotten_it(two_branches):
    two_branches.git("branch", "-qD", "eng-1")
    two_branches.commit({FILE: "WAIT = 9\n"}, "ENG-1: Wait longer")
    two_branches.git("reflog", "expire", "--expire=all", "--all")
    assert_brings_only_backoff(two_branches)


def test_other_work_on_the_same_file_brings_no_workstream(two_branches):
    two_branches.git("branch", "-qD", "eng-1")
    two_branches.commit({FILE: "LIMIT = 5\nDONE = True\n"}, "ENG-12: Limit the retries")
    assert "Workstream: none yet" in two_branches.run("brief", "save")


def test_a_log_with_nothing_left_is_not_quoted(two_branches):
    two_branches.git("merge", "-q", "--squash", "eng-1")
    [log] = two_branches.notes.glob("sessions/*backoff.md")
    done = {"path": f"sessions/{log.name}", "old": "Announce backoff", "new": "~~Announce~~"}
    two_branches.save({"notes": [done]})
    brief = two_branches.run("brief", "save")
    assert "Workstream: backoff" in brief
    assert "Open log" not in brief


def test_a_merge_into_another_branch_brings_no_workstream(two_branches):
    two_branches.git("switch", "-qc", "trial")
    two_branches.git("merge", "-q", "eng-1")
    two_branches.git("switch", "-q", "main")
    assert "Workstream: none yet" in two_branches.run("brief", "save")
