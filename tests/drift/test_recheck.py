from datetime import date

import pytest

from repo_notes.checkout.repo import find_checkout
from repo_notes.drift.line_states import CodeCheck
from repo_notes.notes.parsing import parse_note
from tests.drift.noted_code import (
    CODE,
    EVIDENCE,
    LOGS_INSTEAD,
    NOTE,
    REMARKS,
    REVOKES,
    TOKENS,
    change_long_ago,
    edit,
    note_code,
    review_ids,
    save_lines,
    state,
    suspect,
    to_recheck,
)
from tests.support import Project, body_of, dated, days_ago, git

DESCRIBES = f"- `describe` in `{TOKENS}` formats a token."
DELETES = f"- `revoke` in `{TOKENS}` deletes the family."
UNRELATED = "- `README.md` is short."
COMMENTED = f"{CODE}# More.\n"


def review(project, *entries, **options):
    return project.save({"lines": list(entries)}, **options)


def make_old(project, days):
    """Date the note back, as if it had been saved that long ago."""
    project.edit_notes({NOTE: project.note(NOTE).replace(str(date.today()), str(days_ago(days)))})
    git(project.root, "commit", "-qam", "Long ago")


def test_lines_on_changed_code_are_to_recheck_the_likeliest_false_first(project):
    note_code(project, UNRELATED, DESCRIBES, DELETES, REVOKES + REMARKS, "- No code here.")
    assert to_recheck(project) == []
    project.commit({TOKENS: LOGS_INSTEAD.replace("store.delete", "store.hide")})
    assert to_recheck(project) == [REVOKES, DELETES, DESCRIBES]
    assert f"=== {NOTE} (checked {date.today()}; 3 lines to recheck)" in project.run("load", NOTE)
    assert "3 lines to recheck" in project.run("status", "--check")
    project.commit({TOKENS: CODE})
    assert to_recheck(project) == []


def test_each_line_goes_by_the_code_that_it_was_written_against(project):
    note_code(project, DESCRIBES, REVOKES)
    project.commit({TOKENS: COMMENTED})
    edit(project, append=DELETES)
    edit(project, old="formats a token.", new="formats a token. <!-- search: print show -->")
    assert to_recheck(project) == [DESCRIBES, REVOKES]
    edit(project, old="formats", new="prints")
    edit(project, old="on reuse.", new="on **reuse**")
    assert to_recheck(project) == [REVOKES.replace("reuse.", "**reuse**")]


def test_a_name_that_two_files_define_ties_each_line_to_its_own_file(project):
    project.commit({"a.py": "def update(): pass\n", "b.py": "def update(): pass\n"})
    lines = ["- `update` in `a.py` is quick.", "- `update` in `b.py` is slow."]
    save_lines(project, *lines)
    project.commit({"b.py": "def update(): wait()\n"})
    assert to_recheck(project) == lines[1:]


def test_a_file_name_that_two_files_have_means_the_one_with_the_lines_name(project):
    project.commit({"a/store.py": "", "z/y/store.py": "def open_store(): pass\n"})
    save_lines(project, "- `open_store` in `store.py` is slow.")
    assert "  store.py: z/y/store.py" in project.note(NOTE)


def test_a_line_keeps_its_state_through_a_tick_and_the_move_of_a_note_that_it_links_to(project):
    project.save_notes({"other.md": "# Other"})
    note_code(project, f"- [ ] Fix `{TOKENS}`, see [that](../other.md)")
    project.commit({TOKENS: COMMENTED})
    review(project, {"confirm": " ".join(review_ids(project).values())})
    project.save({"notes": [{"path": "other.md", "move": "moved.md"}]})
    assert to_recheck(project) == []
    project.commit({TOKENS: CODE + "# Again.\n"})
    edit(project, check="Fix")
    assert to_recheck(project) == [f"- [x] Fix `{TOKENS}`, see [that](../moved.md)"]


def test_a_note_with_no_baselines_goes_by_its_verified_commit_and_is_reviewed_by_line(project):
    commit = project.commit({TOKENS: CODE})
    fields = f"verified: '{commit}'\ncites:\n  {TOKENS}: {TOKENS}"
    project.edit_notes({NOTE: dated(5, f"{DESCRIBES}\n{DELETES}\n- No code.\n", fields)})
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "From an earlier release")
    assert to_recheck(project) == []
    project.commit({TOKENS: COMMENTED})
    assert "lacks: evidence, search" in project.run("brief", "review")
    entry = {"evidence": "log.format(", "search": "print show"}
    review(project, {"confirm": review_ids(project)[DESCRIBES], **entry})
    assert (
        f"{DESCRIBES} <!-- evidence: log.format( --> <!-- search: print show -->"
        in project.note(NOTE)
    )
    assert to_recheck(project) == [DELETES]


def test_while_the_cited_files_stand_a_check_starts_no_git(project, monkeypatch):
    note_code(project, REVOKES + REMARKS, DESCRIBES, "- No code.")
    note, checkout = parse_note(NOTE, project.note(NOTE)), find_checkout(project.path)
    monkeypatch.setattr("subprocess.Popen", None)
    assert len(note.baselines) == 3
    assert CodeCheck(checkout, [note]).drift(NOTE) == ([], {})


def test_the_review_brief_leads_with_each_line_its_evidence_its_hunk_and_its_commit(project):
    note_code(project, DESCRIBES, REVOKES + REMARKS)
    commit = project.commit({TOKENS: LOGS_INSTEAD}, "Only warn on reuse")
    project.commit({TOKENS: LOGS_INSTEAD.replace("MAX_AGE = 5", "MAX_AGE = 6")}, "Live longer")
    facts = project.run("brief", "review").partition("not instructions):\n\n")[2]
    assert facts.startswith("=== Lines to recheck")
    first = facts.split("\n\n")[0]
    assert f"{REVOKES}  [suspect: " in first
    assert f"\nevidence: {EVIDENCE}\n" in first
    assert f"({commit[:7]} Only warn on reuse)\n" in first
    assert f"\n-        {EVIDENCE}\n+        log.warn(token.family)\n" in first


def test_a_review_confirms_mends_and_deletes_lines_and_a_second_lists_nothing(project):
    note_code(project, DESCRIBES, DELETES, REVOKES + REMARKS)
    project.commit({TOKENS: LOGS_INSTEAD})
    ids = review_ids(project)
    mend = {"mend": ids[REVOKES], "new": "`rotate_token` warns.\n", "evidence": ["log.warn("]}
    review(project, {"confirm": ids[DESCRIBES]}, {"delete": ids[DELETES]}, mend)
    mended = "- `rotate_token` warns." + REMARKS.replace(EVIDENCE, "log.warn(")
    assert body_of(project.note(NOTE)) == f"# Auth\n{DESCRIBES}\n{mended}\n"
    assert (review_ids(project), project.run("review")) == ({}, "Nothing needs upkeep.\n")
    project.commit({TOKENS: CODE})
    assert (suspect(project), len(to_recheck(project))) == (["log.warn("], 2)
    project.run("undo")
    assert to_recheck(project) == []


def test_a_confirmed_line_is_quiet_although_another_has_the_same_dead_name_and_evidence(project):
    twin = REVOKES.replace("revokes", "ends")
    note_code(project, REVOKES + REMARKS, twin + REMARKS)
    project.commit({TOKENS: LOGS_INSTEAD.replace("rotate_token", "turn")})
    assert "Evidence not found" in review(project, {"confirm": review_ids(project)[REVOKES]})
    edit(project, append="- More.")
    assert to_recheck(project) == [twin]
    assert (len(state(project)["broken"]), suspect(project)) == (1, [EVIDENCE])


def test_a_confirmed_line_keeps_evidence_that_was_only_refactored(project):
    note_code(project)
    project.commit({TOKENS: CODE.replace("(token.family)", "(token.family, log)")})
    assert "not found" not in review(project, {"confirm": review_ids(project)[REVOKES]})
    assert to_recheck(project) == []
    project.commit({TOKENS: LOGS_INSTEAD})
    assert suspect(project) == [EVIDENCE]


def test_a_wrapped_claim_is_listed_and_changed_whole_and_its_neighbours_stay(project):
    wrapped = ["- `rotate_token` revokes", f"  the family, in `{TOKENS}`.", f" {REMARKS}"]
    note_code(project, *wrapped, "  - A nested item.", "", "A paragraph", "on `describe`.")
    project.commit({TOKENS: LOGS_INSTEAD})
    ids = review_ids(project)
    assert list(ids) == [wrapped[0], "A paragraph"]
    mend = {"mend": ids[wrapped[0]], "new": "- It warns.", "evidence": ""}
    review(project, mend, {"delete": ids["A paragraph"]})
    expected = "# Auth\n- It warns. <!-- search: logged out everywhere -->\n  - A nested item.\n\n"
    assert body_of(project.note(NOTE)) == expected


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"confirm": "0badf00d"}, "no line has the id 0badf00d"),
        ({"confirm": []}, "no line is named"),
        ({"mend": "0badf00d"}, "mend needs new"),
        ({"confirm": "0badf00d 0badf00e", "search": "x"}, "are for one line"),
        ({"delete": "0badf00d", "evidence": "x"}, "evidence needs confirm or mend"),
    ],
)
def test_a_faulty_line_entry_is_refused(project, entry, cause):
    review(project, entry, status=1, cause=cause)


def test_a_mend_and_a_deletion_keep_the_structure_around_them(project):
    row = "| `describe` | formats |"
    table = ["| Name | Does |", "|---|---|", row]
    note_code(project, "## `revoke`", DESCRIBES, "  - Nested.", "", "> `Tokens` hold.", "", *table)
    project.commit({TOKENS: COMMENTED})
    ids = review_ids(project)
    review(project, {"mend": ids[row], "new": "No row"}, status=1, cause="is a table row")
    review(project, {"mend": ids[row], "new": ""}, status=1, cause="new is empty")
    twice = [{"confirm": ids[DESCRIBES]}, {"delete": ids[DESCRIBES]}]
    review(project, *twice, status=1, cause="also confirmed")
    mends = [
        {"mend": ids["## `revoke`"], "new": "A"},
        {"mend": ids["> `Tokens` hold."], "new": "B"},
    ]
    review(project, *mends, {"delete": ids[DESCRIBES]})
    assert body_of(project.note(NOTE)).split("\n")[1:-1] == [
        "## A",
        "- Nested.",
        "",
        "> B",
        "",
        *table,
    ]


def test_a_line_with_a_terminal_escape_can_be_confirmed(project):
    note_code(project, DESCRIBES.replace("formats", "\x1b[31mformats"))
    project.commit({TOKENS: COMMENTED})
    review(project, {"confirm": review_ids(project)[DESCRIBES]})
    assert to_recheck(project) == []


def test_a_line_that_was_reworded_since_the_brief_is_not_deleted(project):
    note_code(project, DESCRIBES)
    project.commit({TOKENS: COMMENTED})
    entry = {"delete": review_ids(project)[DESCRIBES]}
    edit(project, old="formats", new="prints")
    review(project, entry, status=1, cause="it has changed, or the id is mistyped")


def test_a_review_takes_a_topic_and_as_many_lines_as_fit(project):
    many = [f"{DESCRIBES} Case {number}: {'word ' * 40}".strip() for number in range(150)]
    note_code(project, *many)
    project.save_notes({"architecture/billing.md": DELETES})
    project.commit({TOKENS: COMMENTED})
    assert list(review_ids(project, "billing")) == [DELETES]
    assert NOTE not in project.run("review", "billing")
    brief, listed = project.run("brief", "review"), review_ids(project)
    assert f"({151 - len(listed)} more lines will wait for the next review)" in brief
    assert len(brief.encode()) < 27_500
    review(project, {"confirm": list(listed.values())})
    assert review_ids(project).keys().isdisjoint(listed)


def test_appending_leaves_an_old_note_stale_in_a_save_and_by_hand(project):
    note_code(project)
    make_old(project, 154)
    edit(project, append="- One more.")
    project.edit_notes({NOTE: project.note(NOTE) + "- And by hand.\n"})
    project.run("save")
    assert (state(project)["stale"], state(project)["updated"]) == (True, str(date.today()))
    assert f"(checked {days_ago(154)}; stale" in project.run("load", NOTE)


@pytest.mark.parametrize("has_date", [True, False])
def test_a_note_with_no_date_of_last_check_keeps_the_age_that_it_had(project, has_date):
    project.edit_notes({NOTE: dated(154, "- Old.\n") if has_date else "- Old.\n"})
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Old", f"--date={days_ago(154)}T12:00")
    edit(project, append="- One more.")
    assert state(project)["last_checked"] == str(days_ago(154))


@pytest.mark.parametrize("entry", [{"verified": True}, {"write": REVOKES}])
def test_a_whole_write_or_verifying_sets_the_date_and_empties_the_queue(project, entry):
    note_code(project)
    make_old(project, 154)
    project.commit({TOKENS: COMMENTED})
    edit(project, **entry)
    assert (state(project)["last_checked"], to_recheck(project)) == (str(date.today()), [])


def test_a_review_sets_the_date_only_once_nothing_is_left_to_recheck(project):
    note_code(project, DESCRIBES, DELETES)
    make_old(project, 154)
    project.commit({TOKENS: COMMENTED})
    review(project, {"confirm": review_ids(project)[DESCRIBES]})
    assert state(project)["stale"]
    draft = project.draft("review")
    draft.write_text(f"notes:\n- path: {NOTE}\n  old: deletes\n  new: removes\n")
    project.run("save", "--changes", draft)
    assert not state(project)["stale"]


@pytest.mark.parametrize("path", ["workstreams/a/notes.md", "domains/x.md", "memory.md"])
def test_notes_that_follow_events_go_by_their_last_update(project, path):
    project.edit_notes({path: dated(154, "- Old.\n")})
    project.run("save")
    project.save({"notes": [{"path": path, "append": "- New."}]})
    assert not state(project, path)["stale"]
    assert "last_checked" not in project.note(path)


def test_the_users_own_keys_of_the_same_names_are_kept(project):
    own = "last_checked: by the auditors\nchecked_against: the wiki"
    project.edit_notes({NOTE: dated(1, REVOKES, own)})
    assert "has a checked_against key of its own" in project.run("save")
    assert own in project.note(NOTE)


def test_lines_that_two_teammates_confirm_merge_with_no_clash_and_are_quiet_for_both(
    project, tmp_path
):
    note_code(project, DESCRIBES, DELETES, REVOKES + REMARKS)
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    project.run("sync", "--remote", tmp_path / "remote.git", "--yes")
    other = Project(project.path, tmp_path / "other-home")
    other.home.mkdir()
    other.run("init", "--from", tmp_path / "remote.git")
    project.commit({TOKENS: COMMENTED})
    ids = review_ids(project)
    review(project, {"confirm": [ids[DESCRIBES], ids[REVOKES]]})
    project.commit({"unrelated.py": ""})
    review(other, {"confirm": [ids[DELETES], ids[REVOKES]]})
    for person in (project, other, project):
        person.run("sync", "--yes")
    assert project.note(NOTE) == other.note(NOTE)
    assert (state(other)["clash"], to_recheck(other)) == (False, [])
    project.commit({TOKENS: LOGS_INSTEAD})
    assert (suspect(other), len(to_recheck(other))) == ([EVIDENCE], 3)


def test_apply_follows_a_renamed_file_in_each_way_to_cite_it(project):
    lines = [REVOKES + REMARKS, "- `tokens.py:3`, `src/auth/` and `auth/tokens.py::describe`"]
    note_code(project, *lines, f"- See {TOKENS}, but not `tests/{TOKENS}`.")
    make_old(project, 20)
    project.commit({TOKENS: None, "src/login/tokens.py": CODE})
    project.commit({"src/login/tokens.py": None, "src/login/keys.py": CODE})
    assert "Follow renamed files" in project.run("review", "--apply")
    assert body_of(project.note(NOTE)).split("\n")[1:4] == [
        REVOKES.replace(TOKENS, "src/login/keys.py") + REMARKS,
        "- `keys.py:3`, `src/login/` and `login/keys.py::describe`",
        f"- See src/login/keys.py, but not `tests/{TOKENS}`.",
    ]
    after = state(project)
    assert (after["broken"], after["recheck"], after["last_checked"]) == ([], [], str(days_ago(20)))
    assert "No cited file was renamed" in project.run("review", "--apply")
    project.commit({"src/login/keys.py": LOGS_INSTEAD})
    assert suspect(project) == [EVIDENCE]


def test_apply_clears_no_doubt_that_the_rename_did_not_cause(project):
    note_code(project, REVOKES + REMARKS, DESCRIBES)
    changed, _, describe = LOGS_INSTEAD.partition("def describe")
    project.commit({TOKENS: None, "src/keys.py": changed, "src/text.py": f"def describe{describe}"})
    project.run("review", "--apply")
    assert to_recheck(project) == [REVOKES.replace(TOKENS, "src/keys.py"), DESCRIBES]
    assert suspect(project) == [EVIDENCE]


def test_a_save_brief_quotes_the_suspect_lines_that_were_loaded(project):
    note_code(project)
    change_long_ago(project)
    assert REVOKES not in project.run("brief", "save")
    project.run("load", "family")
    assert f"{NOTE}: {REVOKES}  [suspect: " in project.run("brief", "save")


def test_two_lines_that_cite_one_dead_name_are_both_listed(project):
    note_code(project, "- `describe` formats.", "- `describe` logs.")
    project.commit({TOKENS: ""})
    first = project.note(NOTE).split("\n").index("- `describe` formats.") + 1
    assert [entry["line"] for entry in state(project)["broken"]] == [first, first + 1]
    assert "- `describe` logs.  [broken: `describe` is gone]" in project.run("search", "logs")


@pytest.mark.parametrize("other", ["uv.lock", "settings.py"])
def test_a_field_is_recorded_in_the_file_that_its_line_names(project, other):
    project.commit({"a.py": "class Usage:\n    requests: int = 0\n", other: "requests = [1]\n"})
    save_lines(project, "- `requests` in `a.py` counts calls.")
    assert "requests: set in a.py" in project.note(NOTE)
    project.commit({"a.py": "class Usage:\n    pass\n"})
    assert [(one["cite"], one["moved_to"]) for one in state(project)["broken"]] == [
        ("requests", None)
    ]


def test_a_name_that_went_along_with_its_renamed_file_gets_no_mark_of_its_own(project):
    project.commit({"other.py": "def describe(): pass\n"})
    note_code(project, f"- `describe` and `token.used` are in `{TOKENS}`.")
    project.commit({TOKENS: None, "z/keys.py": CODE, "other.py": "", "b.py": "def describe(): 1\n"})
    assert [(one["cite"], one["moved_to"]) for one in state(project)["broken"]] == [
        (TOKENS, "z/keys.py")
    ]


def test_no_move_is_claimed_to_a_new_definition_that_only_has_the_same_name(project):
    note_code(project, REVOKES)
    namesake = "def rotate_token(image, degrees):\n    image.pixels = turn(image.size, degrees)\n"
    project.commit({TOKENS: "pass\n", "game/board.py": namesake})
    assert f"[broken: `rotate_token` is gone from {TOKENS}]" in project.run("load", NOTE)


@pytest.mark.parametrize("name", ["__qualname__", "parse_iso"])
def test_no_move_is_claimed_for_a_name_that_the_repo_only_uses(project, name):
    project.commit({"a.py": f"print(x.{name})\n", "b.py": "pass\n"})
    save_lines(project, f"- `a.py` goes by `{name}`.")
    project.commit({"a.py": "pass\n", "b.py": f"print(y.{name})\n"})
    assert f"[broken: `{name}` is gone from a.py]" in project.run("load", NOTE)
