from datetime import date

from tests.support import body_of, dated, snapshot

TODAY = date.today()


def test_a_workstream_goes_to_the_archive_and_comes_back_the_same(project):
    project.save_notes(
        {"workstreams/auth/bugs.md": "- a\n", "workstreams/auth/x.md": "[b](bugs.md)\n"}
    )
    before = snapshot(project.notes)
    project.run("archive", "Auth")
    assert (project.notes / f"archive/workstreams/auth-{TODAY}/bugs.md").exists()
    assert not (project.notes / "workstreams").exists()
    project.run("restore", "auth")
    assert snapshot(project.notes) == before
    assert not (project.notes / "archive").exists()


def test_archive_and_restore_never_overwrite(project):
    for text in ("first", "second", "third"):
        project.save_notes({"architecture/a.md": text})
        if text != "third":
            project.run("archive", "architecture/a.md")
    assert "second" in project.note(f"archive/architecture/a-{TODAY}-2.md")
    assert "Name one" in project.run("restore", "a", status=1, cause='"a" matches archive/')
    project.run(
        "restore", f"archive/architecture/a-{TODAY}.md", status=1, cause="architecture/a.md exists"
    )
    assert "third" in project.note("architecture/a.md")


def test_an_ambiguous_or_unknown_name_changes_nothing(project):
    project.save_notes({"architecture/auth.md": "a", "workstreams/auth/bugs.md": "b"})
    before = snapshot(project.notes)
    refusal = project.run("archive", "auth", status=1, cause='"auth" matches architecture/auth.md')
    assert "repo-notes archive workstreams/auth" in refusal
    for name in ("nothing", "../my-service", "", "."):
        project.run(
            "archive", name, status=1, cause=f'No note or workstream to archive is named "{name}"'
        )
    assert snapshot(project.notes) == before


def test_a_move_mends_links_both_ways_and_keeps_dates(project):
    linking = (
        "[a](old%20name.md#top) [[Old Name|it]] `[[old name]]` [web](https://x.example/old.md)\n"
    )
    project.edit_notes({"old name.md": dated(9, "[b](b.md)\n"), "b.md": dated(9, linking)})
    project.save({"notes": [{"path": "old name.md", "move": "architecture/new.md"}]})
    assert body_of(project.note("architecture/new.md")) == "[b](../b.md)\n"
    assert body_of(project.note("b.md")) == (
        "[a](architecture/new.md#top) [[new|it]] `[[old name]]` [web](https://x.example/old.md)\n"
    )
    assert str(TODAY) not in project.note("b.md")


def test_a_move_onto_another_note_is_refused(project):
    project.save_notes({"a.md": "a", "b.md": "b"})
    project.save({"notes": [{"path": "a.md", "move": "B.md"}]}, status=1, cause="b.md exists")


def test_a_moved_note_still_finds_its_picture(project):
    project.edit_notes({"a.md": "![d](d.png) [code](src/x.py)\n", "d.png": b"\x89"})
    project.save({"notes": [{"path": "a.md", "move": "architecture/a.md"}]})
    assert body_of(project.note("architecture/a.md")) == "![d](../d.png) [code](src/x.py)\n"


def test_restore_means_the_note_and_not_its_overflow(project):
    project.save_notes({"summary.md": "".join(f"- line {number}\n" for number in range(70))})
    project.run("archive", "summary")
    project.run("restore", "summary")
    assert "- line 69" in project.note("summary.md")
