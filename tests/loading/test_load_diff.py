"""`load --diff`: which change is meant, and which lines bear on it."""

import pytest

from tests.drift.noted_code import CODE, EVIDENCE, LOGS_INSTEAD, REVOKES, TOKENS, note_code
from tests.support import Project, git, snapshot, write_files

ON_BILLING = "- `src/billing.py` rounds down."
ON_MAIL = "- `src/mail.py` sends twice."


@pytest.fixture
def noted(project):
    project.commit({"src/billing.py": "RATE = 1\n", "src/mail.py": "TRIES = 2\n"})
    project.save_notes({"code.md": f"# Code\n{ON_BILLING}\n{ON_MAIL}\n- Nothing is cited here.\n"})
    return project


@pytest.fixture
def branched(noted):
    """On a branch that changed billing, while main changed mail."""
    noted.git("branch", "feature")
    noted.commit({"src/mail.py": "TRIES = 3\n"})
    noted.git("switch", "-q", "feature")
    noted.commit({"src/billing.py": "RATE = 2\n"})
    return noted


def brought(project, *args):
    loaded = project.run("load", "--diff", *args)
    assert "Nothing is cited here" not in loaded
    return [line for line in (ON_BILLING, ON_MAIL) if line in loaded]


@pytest.mark.parametrize(
    "args", [[], ["main"], ["main..HEAD"], ["main...feature"], ["main.."], ["HEAD^!"], ["HEAD~1"]]
)
def test_a_range_is_what_its_own_side_changed(branched, args):
    assert brought(branched, *args) == [ON_BILLING]


def test_uncommitted_files_count_unless_the_range_has_two_ends(branched):
    branched.git("switch", "-q", "--detach")
    write_files(branched.path, {"src/mail.py": "TRIES = 9\n"})
    before = snapshot(branched.path)
    assert brought(branched) == [ON_BILLING, ON_MAIL]
    assert brought(branched, "HEAD") == [ON_MAIL]
    assert brought(branched, "main..HEAD") == [ON_BILLING]
    assert snapshot(branched.path) == before


def test_on_main_the_change_is_what_the_upstream_lacks(noted):
    noted.commit({"src/mail.py": "TRIES = 3\n"})
    assert "Nothing changed" in noted.run("load", "--diff")
    noted.git("branch", "pushed")
    noted.git("branch", "--set-upstream-to=pushed")
    noted.commit({"src/billing.py": "RATE = 2\n"})
    assert brought(noted) == [ON_BILLING]


def test_it_says_so_when_no_line_bears_on_the_change_or_there_is_no_main(noted):
    write_files(noted.path, {"other.txt": "new\n"})
    assert "No line in the notes bears on this change (1 file)." in noted.run("load", "--diff")
    noted.git("branch", "-m", "production")
    assert "no main branch to compare with" in noted.run("load", "--diff")


def test_deleted_and_renamed_files_bring_their_lines_with_marks(noted):
    noted.git("switch", "-qc", "feature")
    noted.git("mv", "src/mail.py", "src/post.py")
    noted.commit({"src/billing.py": None})
    loaded = noted.run("load", "--diff")
    assert f"{ON_BILLING}  [broken: `src/billing.py` is gone]" in loaded
    assert f"{ON_MAIL}  [broken: `src/mail.py` moved to src/post.py]" in loaded


def test_changed_evidence_comes_first_even_with_no_citation_and_is_the_last_to_go(project):
    on_the_file = [f"- `{TOKENS}` has quirk number {number}." for number in range(40)]
    uncited = "- Reuse logs the user\n  out everywhere."
    note_code(project, *on_the_file, f"{uncited} <!-- evidence: {EVIDENCE} -->")
    write_files(project.path, {TOKENS: LOGS_INSTEAD})
    loaded = project.run("load", "--diff")
    assert loaded.index(f"{uncited}  [suspect: ") < loaded.index(on_the_file[0])
    assert on_the_file[-1] in loaded
    short = project.run("load", "--diff", "--budget", 900)
    assert len(short) <= 900 and uncited in short and on_the_file[-1] not in short
    assert "[cut: load architecture/auth.md]" in short


def test_evidence_over_several_lines_is_closest_when_one_of_them_changes(project):
    wrapped = CODE.replace(EVIDENCE, "self.revoke(\n                token.family\n            )")
    on_the_name = "- `rotate_token` is slow."
    note_code(project, on_the_name, f"{REVOKES} <!-- evidence: {EVIDENCE} -->", code=wrapped)
    write_files(project.path, {TOKENS: wrapped.replace("token.family", "token.user")})
    loaded = project.run("load", "--diff")
    assert loaded.index(REVOKES) < loaded.index(on_the_name)


def test_a_topic_may_come_with_a_diff(branched):
    branched.save_notes({"zoo.md": "- The okapi is shy.\n"})
    loaded = branched.run("load", "--diff", "main", "okapi")
    assert loaded.index(ON_BILLING) < loaded.index("The okapi is shy.")


@pytest.mark.parametrize("typed", ["nowhere", "main..nowhere", "README.md", "HEAD:src", "x" * 5000])
def test_what_is_no_range_is_refused(noted, typed):
    noted.run("load", "--diff", typed, status=1, cause="is not a git range or revision")


def test_a_range_is_never_a_git_option(noted):
    noted.run("load", "--diff=--output=out", status=2, cause="--diff takes a git range")
    noted.run("load", "--diff", "--output=out", status=2, cause="No such option")
    noted.run("load", "--diff", "HEAD --output=out", status=1, cause="is not a git range")
    assert not (noted.path / "out").exists()


@pytest.mark.parametrize("args", [[], ["HEAD~1"], ["HEAD^!"], ["origin/main..HEAD"]])
@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_clone_that_is_too_shallow_is_an_error(branched, tmp_path, branches, args):
    git(tmp_path, "clone", "-q", "--depth=1", branches, branched.path.as_uri(), "shallow")
    shallow = Project(tmp_path / "shallow", branched.home)
    shallow.run("init", "--name", "my-service")
    refusal = shallow.run("load", "--diff", *args, status=1, cause="too shallow")
    assert "git fetch --unshallow" in refusal


def test_a_plain_folder_has_no_diff_and_a_repo_with_no_commit_has_its_files(tmp_path, home):
    plain = Project(tmp_path / "plain", home)
    write_files(plain.path, {"src/mail.py": "TRIES = 2\n"})
    plain.run("init")
    plain.run("load", "--diff", status=1, cause="is not a git repo")
    plain.git("init", "-q")
    plain.save_notes({"code.md": ON_MAIL})
    assert brought(plain) == [ON_MAIL]
