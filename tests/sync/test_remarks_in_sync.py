"""Remarks through `sync` and `undo`."""

from tests.support import Project, body_of, git

NOTE = "architecture/auth.md"
BODY = "# Auth\n- Tokens last one hour.\n- Keys rotate weekly.\n- Logins are logged.\n"
E = " <!-- evidence: return family -->"
S = " <!-- search: logged out early -->"


def machine(folder, *init):
    origin = "https://git.example.com/acme/api.git"
    project = Project.create(folder / "api", folder / "home", origin=origin)
    project.run("init", *init)
    return project


def test_two_machines_agree_on_a_note_that_both_reviewed(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "trunk", "remote.git")
    a = machine(tmp_path / "a")
    a.save_notes({NOTE: BODY})
    a.run("sync", "--remote", tmp_path / "remote.git", "--yes")
    b = machine(tmp_path / "b", "--from", tmp_path / "remote.git")

    a.save_notes({NOTE: BODY.replace(".\n", f".{E}\n")})
    b.save_notes({NOTE: f"# Auth\n- Tokens last one day.\n- Keys rotate weekly.{S}\n"})
    for project in (a, b, a):
        assert "clash" not in project.run("sync", "--yes")
    assert a.note(NOTE) == b.note(NOTE)
    expected = f"# Auth\n- Tokens last one day.{E}\n- Keys rotate weekly.{E}{S}\n"
    assert body_of(a.note(NOTE)) == expected


def test_undoing_a_rewording_keeps_the_remarks_typed_since(project):
    project.save_notes({NOTE: BODY})
    project.save({"notes": [{"path": NOTE, "old": "hour", "new": "day"}]})
    project.edit_notes({NOTE: project.note(NOTE).replace("day.", f"day.{S}")})
    project.run("undo")
    assert body_of(project.note(NOTE)) == BODY.replace("hour.", f"hour.{S}")
