from datetime import date

import pytest

from tests.support import body_of, dated, git, snapshot

TODAY = date.today()
NOTE = "# Auth\n\n## Tokens\n- one\n\n### Detail\n- deep\n\n## Sessions\n- two\n"


def edit(project, path="a.md", status=0, cause="", **entry):
    return project.save({"notes": [{"path": path, **entry}]}, status=status, cause=cause)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"append": "- three"}, NOTE + "- three\n"),
        ({"append": "Prose."}, NOTE + "\nProse.\n"),
        ({"append": "- more", "section": "tokens"}, NOTE.replace("- one\n", "- one\n- more\n")),
        ({"append": "- x", "section": "New"}, NOTE + "\n## New\n- x\n"),
        ({"write": "- x", "section": "Sessions"}, NOTE.replace("- two", "- x")),
        ({"write": "## Sessions\n- x", "section": "## Sessions"}, NOTE.replace("- two", "- x")),
        ({"write": "- x", "section": "Tokens > Detail"}, NOTE.replace("- deep", "- x")),
        ({"old": "deep\n", "new": "shallow\n"}, NOTE.replace("deep", "shallow")),
        ({"old": "Tok\n", "new": "Bro\n"}, NOTE.replace("Tok", "Bro")),
        ({"old": "- two\n", "new": ""}, NOTE.replace("- two\n", "")),
        ({"write": "---\nnot a header"}, "---\nnot a header\n"),
    ],
)
def test_each_edit_changes_only_its_part(project, entry, expected):
    project.edit_notes({"a.md": dated(5, NOTE)})
    edit(project, **entry)
    assert body_of(project.note("a.md")) == expected
    assert f"updated: {TODAY}" in project.note("a.md")


def test_a_change_set_is_one_commit_and_its_entries_apply_in_order(project):
    path = "workstreams/w/checklist.md"
    entries = [
        {
            "path": path,
            "write": "- [ ] Add it\n- [ ] Add it twice\n- [ ] Ship",
            "description": "A: b",
        },
        {"path": path, "check": "add it"},
        {"path": path, "check": "Sh"},
    ]
    project.save({"message": "Start", "notes": entries})
    assert body_of(project.note(path)) == "- [x] Add it\n- [ ] Add it twice\n- [x] Ship\n"
    assert 'description: "A: b"' in project.note(path)
    assert project.commits() == ["Start", "Track my-service"]


def test_a_refusal_lists_every_problem_and_changes_nothing(project):
    project.edit_notes({"a.md": "x x\n## S\n## S\n- [ ] aa\n- [ ] ab\n"})
    before = snapshot(project.notes), project.commits()
    entries = [
        {"path": "fine.md", "write": "fine"},
        {"path": "a.md", "old": "x", "new": "y"},
        {"path": "a.md", "old": "z", "new": "y"},
        {"path": "a.md", "check": "a"},
        {"path": "a.md", "section": "S", "write": "y"},
        {"path": "a.md", "wirte": "y"},
        {"path": "a.md", "write": "y", "append": "y"},
        {"path": "none.md", "verified": True},
    ]
    refusal = project.save({"notes": entries, "extra": "x"}, status=1, cause="8 problems")
    for cause in (
        "#2 (a.md): old occurs more than once",
        "#3 (a.md): old is not in the note",
        '#4 (a.md): "a" starts more than one checklist item',
        '#5 (a.md): 2 headings read "S"',
        '#6 (a.md): unknown key "wirte"',
        "#7 (a.md): has write and append",
        "#8 (none.md): there is no such note",
        'Unknown key "extra"',
    ):
        assert cause in refusal
    assert "Fix 8 problems" in refusal
    assert (snapshot(project.notes), project.commits()) == before


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../x.md", "leaves the notes folder"),
        ("a/../../x.md", "leaves the notes folder"),
        ("/tmp/x.md", "leaves the notes folder"),
        ("..\\x.md", "leaves the notes folder"),
        ("C:/x.md", "leaves the notes folder"),
        ("repo.json", "is not Markdown"),
        ("archive/x.md", "the archive is not edited"),
        ("Archive/x.md", "the archive is not edited"),
        ("a/.git/x.md", "a hidden name"),
        ("a\nb.md", "a control character"),
        ("x" * 300 + ".md", "is too long"),
        ("summary.md/x.md", "would share a name"),
    ],
)
def test_a_path_outside_the_live_notes_is_refused(project, path, cause):
    before = snapshot(project.notes), project.commits()
    edit(project, path, status=1, cause=cause, write="text")
    assert (snapshot(project.notes), project.commits()) == before


@pytest.mark.parametrize(
    ("existing", "typed"),
    [
        ("workstreams/auth/bugs.md", "workstreams/Auth/bugs.md"),
        ("site-roadmap.md", "Site Roadmap.md"),
        ("cafe\u0301 [1]*.md", "Caf\u00e9 [1]*.md"),
    ],
)
def test_another_spelling_updates_the_existing_note(project, existing, typed):
    project.edit_notes({existing: "- old\n"})
    assert f"updated  {existing}" in edit(project, typed, append="- new")
    assert body_of(project.note(existing)) == "- old\n- new\n"
    assert len(list(project.notes.rglob("*.md"))) == 2


def test_a_dry_run_reports_and_changes_nothing(project):
    project.edit_notes({"hand.md": "x\n"})
    before = snapshot(project.root)
    report = project.save({"notes": [{"path": "a.md", "write": "x"}]}, "--dry-run")
    assert "a.md" in report
    assert "hand.md" in report
    assert snapshot(project.root) == before


def test_edits_by_hand_are_dated_and_committed_first(project):
    project.edit_notes({"a.md": dated(200, "- old\n"), "picture.png": b"\x89PNG"})
    project.run("save", "-m", "Bring it in")
    assert project.note("a.md").startswith(dated(200, "")[:24])
    project.edit_notes({"a.md": project.note("a.md") + "- new\n", "summary.md": None})
    project.save({"message": "Mine", "notes": [{"path": "b.md", "write": "x"}]})
    assert project.commits()[:3] == ["Mine", "Edit a.md, summary.md by hand", "Bring it in"]
    assert f"updated: {TODAY}" in project.note("a.md")
    assert git(project.root, "status", "--porcelain") == "?? my-service/picture.png"
    assert project.run("save") == "Nothing to save.\n"


def test_the_report_quotes_dropped_lines(project):
    edit(project, write="- stays\n- goes\n")
    report = edit(project, write="- stays\n")
    assert "- goes" in report
    assert "- stays" not in report


@pytest.mark.parametrize("header", ["title: a: b\n---\n", "title: a\n"])
def test_a_damaged_header_ends_up_as_one_with_all_the_text(project, header):
    project.edit_notes({"a.md": f"---\n{header}# Title\n\nOld text\n"})
    edit(project, append="New text")
    lines = project.note("a.md").splitlines()
    assert lines.count("---") == 2
    assert {header.split("\n")[0], "# Title", "Old text", "New text"} <= set(lines)


def test_front_matter_in_a_write_joins_the_notes_own(project):
    project.edit_notes({"a.md": "---\nmine:   kept  # so\ntags: [a]\n---\nold\n"})
    edit(project, write="---\ntags: [b]\nupdated: 1999-01-01\n---\nnew\n")
    assert project.note("a.md").startswith(
        f"---\nmine:   kept  # so\ntags: [b]\nupdated: {TODAY}\n"
    )
    assert body_of(project.note("a.md")) == "new\n"


def test_a_bom_and_crlf_are_read_and_kept(project):
    project.edit_notes({"a.md": "\ufeff" + dated(100, "- old").replace("\n", "\r\n")})
    assert project.json("status")["repos"][0]["notes"][0]["stale"]
    edit(project, append="- new")
    text = project.note("a.md")
    assert text.startswith(f"\ufeff---\r\nupdated: {TODAY}\r\n")
    assert text.endswith("- old\r\n- new\r\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"caf\xe9\n", "bad.md is not UTF-8"),
        (b"a\rb\r", "bad.md ends its lines with CR alone"),
        (b"x" * (2**21 + 1), "bad.md is over the limit of 2 MiB"),
    ],
    ids=["latin-1", "cr", "huge"],
)
def test_an_unreadable_note_is_named_and_never_rewritten(project, content, cause):
    project.edit_notes({"bad.md": content})
    assert cause in edit(project, write="fine")
    edit(project, "bad.md", status=1, cause=cause, write="x")
    assert cause in project.run("load")
    assert (project.notes / "bad.md").read_bytes() == content


def test_a_symlink_is_named_and_neither_read_nor_written(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/x.md").write_text("pangolin\n")
    (project.notes / "link.md").symlink_to(tmp_path / "outside/x.md")
    (project.notes / "folder").symlink_to(tmp_path / "outside")
    loaded = project.run("load", "link")
    assert "link.md is a symlink" in loaded
    assert "pangolin" not in loaded
    for path in ("link.md", "folder/x.md", "folder/new.md"):
        edit(project, path, status=1, cause="is a symlink", append="x")
    assert snapshot(tmp_path / "outside") == {tmp_path / "outside/x.md": b"pangolin\n"}


def test_overflow_moves_to_the_archive_oldest_first(project):
    lines = [f"- line {number}" for number in range(58)]
    edit(project, "summary.md", write="\n".join(["# S", "- the limit is 5", *lines]))
    report = edit(project, "summary.md", append="- correction: the limit is 7")
    kept, moved = body_of(project.note("summary.md")), project.note(f"archive/summary-{TODAY}.md")
    assert f"archive/summary-{TODAY}.md" in report
    assert len(kept.splitlines()) <= 60
    assert "the limit is 7" in kept
    assert "the limit is 5" in moved
    edit(project, "summary.md", append="- a\n- b\n- c")
    assert project.note("summary.md").count("archive/") == 1
    assert f"archive/summary-{TODAY}.md" in project.note(f"archive/summary-{TODAY}-2.md")


def test_one_block_over_the_cap_is_refused(project):
    edit(project, "summary.md", status=1, cause="cap is 60", write="```\n" + "x\n" * 60 + "```")


def test_a_note_that_the_root_ignores_is_neither_committed_nor_rewritten(project):
    (project.root / ".gitignore").write_text("private/\n")
    project.edit_notes({"private/q.md": "- mine\n"})
    edit(project, "private/q.md", status=1, cause="is ignored by the root", write="x")
    assert project.run("save") == "Nothing to save.\n"
    assert project.note("private/q.md") == "- mine\n"


def test_a_note_and_a_folder_of_one_name_are_refused_together(project):
    project.save_notes({"n.md": "x", "n.md/c.md": "y"}, status=1, cause="share a name")
    assert project.commits() == ["Track my-service"]
    edit(project, write="fine")


def test_a_new_block_that_could_not_stay_is_refused_before_old_text_moves(project):
    edit(project, "summary.md", write="# S\n" + "- old\n" * 30)
    edit(
        project,
        "summary.md",
        status=1,
        cause="block at line 33 needs 61 lines",
        append="```\n" + "x\n" * 55 + "```",
    )
    assert not (project.notes / "archive").exists()


def test_renaming_or_reformatting_by_hand_keeps_a_citation_broken(project):
    edit(project, write="- `rotate_token` rotates")
    project.commit({"src/auth/tokens.py": None})
    project.edit_notes({"a.md": None, "b.md": project.note("a.md").replace("- `", "* `")})
    assert "a.md -> b.md" in project.run("save")
    project.run("status", "--check", status=1, cause="broken: `rotate_token` is gone")


def test_a_cites_key_of_the_users_own_survives(project):
    project.edit_notes({"a.md": "---\ncites:\n- A paper, 2020\n---\n`rotate_token`\n"})
    assert "of its own" in project.run("save")
    assert "cites:\n- A paper, 2020\n" in project.note("a.md")


def test_a_path_as_load_spells_a_personal_note_reaches_it(project):
    edit(project, "_personal/ideas.md", write="- mine")
    assert "- mine" in (project.root / "_personal/ideas.md").read_text()


def test_a_secret_in_a_file_name_is_not_shown(project):
    token = "ghp" + "_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
    project.edit_notes({f"{token}.md": "- pangolin\n"})
    shown = project.run("status") + project.run("load") + project.run("search", "pangolin")
    assert "secret in its name" in shown
    assert token not in shown
