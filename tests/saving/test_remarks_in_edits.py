import pytest

from tests.drift.noted_code import (
    EVIDENCE,
    LOGS_INSTEAD,
    NOTE,
    REMARKS,
    REVOKES,
    TOKENS,
    edit,
    note_code,
    suspect,
)
from tests.support import body_of

OTHER = "- Tokens last an hour. <!-- search: expiry timeout -->"


def lines(project, path=NOTE):
    return body_of(project.note(path)).split("\n")[1:-1]


def test_remarks_are_hidden_from_load_search_and_the_page_and_use_no_budget(project, tmp_path):
    long_remark = f"<!-- search: {'hidden ' * 300} -->"
    note_code(project, REVOKES + REMARKS, f"- Short. {long_remark}", "- The last line.")
    project.run("view", "--out", tmp_path / "page.html")
    outputs = [project.run("load", NOTE, "--budget", "700"), project.run("search", "family")]
    for output in [*outputs, (tmp_path / "page.html").read_text()]:
        assert "whole family" in output
        assert "logged out" not in output
        assert EVIDENCE not in output
    assert "- Short.\n- The last line." in outputs[0]


def test_a_remark_in_code_is_text_and_a_remark_holds_no_citation(project):
    in_code = ["- Type `<!-- search: a -->`.", "```", "x <!-- evidence: nowhere( -->", "```"]
    report = note_code(project, *in_code, "- Plain. <!-- search: `no_such_name` src/no.py -->")
    assert "not found" not in report.lower()
    assert "\n".join(in_code) in project.run("load", NOTE)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"old": "revokes", "new": "ends"}, [REVOKES.replace("revokes", "ends") + REMARKS, OTHER]),
        ({"old": f"{REVOKES}\n", "new": "- No reuse.\n"}, [f"- No reuse.{REMARKS}", OTHER]),
        ({"old": f"{REVOKES}\n", "new": ""}, [OTHER]),
        ({"old": REVOKES + REMARKS + "\n", "new": ""}, [OTHER]),
        ({"old": f"{REVOKES}  [suspect: `a]` is gone]\n", "new": ""}, [OTHER]),
        ({"old": REVOKES[2:], "new": ""}, ["- ", OTHER]),
        ({"old": "reuse.\n- Tokens last", "new": "reuse.\n- New.\n- Tokens live"},
         [REVOKES + REMARKS, "- New.", OTHER.replace("last", "live")]),
        ({"old": "an hour.", "new": "a day. <!-- search: lifetime -->"},
         [REVOKES + REMARKS, "- Tokens last a day. <!-- search: lifetime -->"]),
        ({"old": "reuse.", "new": "reuse. <!-- evidence: token.used -->"},
         [REVOKES + REMARKS.replace(EVIDENCE, "token.used"), OTHER]),
        ({"old": " <!-- search: expiry timeout -->", "new": ""},
         [REVOKES + REMARKS, "- Tokens last an hour."]),
        ({"write": f"# Auth\n- Tokens last one hour.\n- Unrelated.\n{REVOKES}"},
         [OTHER.replace("an hour", "one hour"), "- Unrelated.", REVOKES + REMARKS]),
        ({"section": "Auth", "write": REVOKES}, [REVOKES + REMARKS]),
        ({"append": "- More."}, [REVOKES + REMARKS, OTHER, "- More."]),
    ],
)  # fmt: skip
def test_remarks_follow_their_line_through_an_edit_that_does_not_show_them(
    project, entry, expected
):
    note_code(project, REVOKES + REMARKS, OTHER)
    edit(project, **entry)
    assert lines(project) == expected


def test_a_line_that_one_change_set_moves_to_another_note_takes_its_remarks_and_mark(project):
    note_code(project, REVOKES + REMARKS, OTHER)
    project.commit({TOKENS: LOGS_INSTEAD})
    added = {"path": "new.md", "write": f"# New\n{REVOKES}"}
    project.save({"notes": [added, {"path": NOTE, "old": f"{REVOKES}\n", "new": ""}]})
    assert lines(project, "new.md") == [REVOKES + REMARKS]
    assert "[suspect: " in project.run("load", "new.md")


def test_a_note_keeps_its_evidence_through_a_move_the_archive_and_back(project):
    note_code(project)
    project.commit({TOKENS: LOGS_INSTEAD})
    edit(project, move="architecture/moved.md")
    project.run("archive", "moved")
    project.run("restore", "moved")
    project.save({"notes": [{"path": "architecture/moved.md", "move": NOTE}]})
    assert (lines(project), suspect(project)) == ([REVOKES + REMARKS], [EVIDENCE])


def test_a_draft_may_rewrite_a_summary_that_the_brief_showed_without_its_remarks(project):
    note_code(project)
    project.edit_notes({"summary.md": f"# App\n{OTHER}\n"})
    draft = project.draft("save")
    draft.write_text(
        "notes:\n- path: summary.md\n  write: |\n    # App\n    - Tokens last an hour.\n"
    )
    assert "Dropped" not in project.run("save", "--changes", draft)
    assert lines(project, "summary.md") == [OTHER]


@pytest.mark.parametrize(
    ("remark", "cause"),
    [
        ("<!-- evidence: while (n --> 0) -->", "holds -->, which ends it early"),
        ("<!-- evidence: a\n  b -->", "does not end in --> on its line"),
        ("<!-- evidence: x <!-- y -->", "holds <!--"),
        (
            "<!-- evidence: ghp_" + "Zk3v9QpL7xWm2RtYb8NcHd4JfGs6AeUo1iKq -->",
            "holds a GitHub token",
        ),
    ],
)
def test_a_remark_that_would_not_stay_hidden_or_holds_a_secret_is_refused(project, remark, cause):
    output = project.save_notes({NOTE: f"- A claim. {remark}"}, status=1, cause=cause)
    assert "Zk3v9QpL7xWm" not in output
    assert not (project.notes / NOTE).exists()


def test_a_stray_backtick_does_not_expose_a_remark_that_holds_one(project):
    note_code(project, "- Quote with ` marks. <!-- search: the ` sign -->")
    assert "- Quote with ` marks.\n" in project.run("load", NOTE) + "\n"


def test_an_arrow_in_the_text_or_another_comment_is_no_fault(project):
    line = "- a --> b <!-- search: arrow --> <!-- a note to self -->"
    note_code(project, line)
    assert "- a --> b <!-- a note to self -->" in project.run("load", NOTE)
