import re

import pytest

from repo_notes.checkout import trees
from repo_notes.cli.commands import run_captured
from repo_notes.drift.fragments import is_in_code
from repo_notes.drift.hunks import CodeChange
from repo_notes.drift.refactors import is_refactored
from tests.drift.noted_code import (
    CODE,
    EVIDENCE,
    LOGS_INSTEAD,
    NOTE,
    REMARKS,
    REVOKES,
    TOKENS,
    edit,
    note_code,
    save_lines,
    state,
    suspect,
    to_recheck,
)
from tests.drift.test_drift import clone
from tests.support import write_files

WITHOUT_REVOKING = CODE.replace(EVIDENCE, "pass")


def marks(project):
    line = next(line for line in project.run("load", NOTE).splitlines() if "whole family" in line)
    return line.partition("on reuse.")[2].strip()


def on_feature_branch(project):
    """Note the evidence on a branch that adds it, and go back to main."""
    project.commit({TOKENS: WITHOUT_REVOKING})
    project.git("checkout", "-qb", "feature")
    note_code(project)
    project.git("checkout", "-q", "main")


def squash(project):
    project.git("merge", "--squash", "feature")
    project.commit({}, "Revoke on reuse")
    project.git("branch", "-D", "feature")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")


def test_a_line_whose_evidence_is_gone_is_suspect_and_shows_the_code_now(project):
    note_code(project)
    assert (marks(project), state(project)["recheck"]) == ("", [])
    project.commit({TOKENS: LOGS_INSTEAD})
    line = project.note(NOTE).split("\n").index(REVOKES + REMARKS) + 1
    assert state(project)["suspect"] == [{"line": line, "evidence": EVIDENCE}]
    assert state(project)["recheck"] == [line]
    assert marks(project) == "[suspect: the nearest code is now `log.warn(token.family)`]"
    assert "[suspect: " in project.run("search", "family")
    assert f"line {line}: suspect: " in project.run("status", "--check")


def test_a_reformat_is_not_suspect_and_hides_no_later_change(project):
    note_code(project)
    wrapped = CODE.replace("(token.family)", "(\n                token.family,\n            )")
    project.commit({TOKENS: wrapped.replace("\n", "\r\n").replace("    ", "\t")})
    assert marks(project) == ""
    project.commit({TOKENS: wrapped.replace("token.family", "token.id")})
    assert suspect(project) == [EVIDENCE]


@pytest.mark.parametrize("commits", [True, False])
def test_evidence_follows_its_file_through_a_rename(project, commits):
    note_code(project, f"- `rotate_token` revokes the whole family on reuse.{REMARKS}")
    change = project.commit if commits else lambda files: write_files(project.path, files)
    change({TOKENS: None, "src/login/keys.py": CODE})
    assert marks(project) == ""
    if commits:
        assert to_recheck(project) == []
    change({"src/login/keys.py": LOGS_INSTEAD})
    assert suspect(project) == [EVIDENCE]


def test_evidence_may_move_to_another_file_but_not_to_one_that_had_it_or_a_test(project):
    helper = f"def on_reuse(self, token):\n    {EVIDENCE}\n"
    project.commit({"src/always.py": helper})
    note_code(project)
    calls_helper = CODE.replace(EVIDENCE, "on_reuse(self, token)")
    project.commit({TOKENS: calls_helper, "src/always.py": helper + "\n", "tests/t.py": helper})
    assert suspect(project) == [EVIDENCE]
    project.commit({TOKENS: WITHOUT_REVOKING, "src/reuse.py": helper})
    assert suspect(project) == [EVIDENCE]  # nothing calls it
    project.commit({TOKENS: calls_helper})
    assert (suspect(project), to_recheck(project)) == ([], [REVOKES])


def test_evidence_on_an_unmerged_branch_is_neither_suspect_nor_to_recheck(project):
    on_feature_branch(project)
    assert (suspect(project), to_recheck(project)) == ([], [])
    assert marks(project) == f"[not on this branch: `{EVIDENCE}`]"
    project.commit({TOKENS: WITHOUT_REVOKING + "# Main moves on.\n"})
    assert (suspect(project), to_recheck(project)) == ([], [])
    teammate = clone(project, "--single-branch")
    assert (suspect(teammate), to_recheck(teammate)) == ([], [])


def test_evidence_that_main_once_had_is_not_suspect_there_when_a_branch_brings_it_back(project):
    project.commit({TOKENS: CODE})
    on_feature_branch(project)
    assert suspect(project) == []


def test_a_squash_merge_is_quiet_and_hides_no_later_change(project):
    on_feature_branch(project)
    squash(project)
    assert (marks(project), to_recheck(project)) == ("", [])
    project.commit({TOKENS: WITHOUT_REVOKING}, "Revert that")
    assert suspect(project) == [EVIDENCE]
    assert "Revert that" in project.run("brief", "review")


@pytest.mark.parametrize("was_committed", [True, False])
def test_evidence_that_its_branch_replaced_before_a_squash_is_suspect(project, was_committed):
    project.commit({TOKENS: WITHOUT_REVOKING})
    project.git("checkout", "-qb", "feature")
    if was_committed:
        project.commit({TOKENS: CODE})
    write_files(project.path, {TOKENS: CODE})
    save_lines(project)
    project.commit({TOKENS: LOGS_INSTEAD}, "After review")
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash", "feature")
    project.commit({}, "Warn on reuse")
    project.git("branch", "-D", "feature")
    assert (suspect(project), to_recheck(project)) == ([EVIDENCE], [REVOKES])


def test_a_name_that_its_branch_replaced_before_a_squash_is_broken(project):
    project.git("checkout", "-qb", "feature")
    note_code(project, "- `describe` formats a token.")
    project.commit({TOKENS: CODE.replace("describe", "show")}, "After review")
    project.git("checkout", "-q", "main")
    assert state(project)["broken"] == []
    project.git("merge", "--squash", "feature")
    project.commit({}, "Show tokens")
    assert [entry["cite"] for entry in state(project)["broken"]] == ["describe"]


def test_uncommitted_evidence_in_another_worktree_is_not_suspect_here(project, tmp_path):
    project.commit({TOKENS: WITHOUT_REVOKING})
    project.git("worktree", "add", "-qb", "feature", tmp_path / "tree")
    write_files(tmp_path / "tree", {TOKENS: CODE})
    project.save_notes({NOTE: REVOKES + REMARKS}, cwd=tmp_path / "tree")
    project.commit({TOKENS: WITHOUT_REVOKING + "# Main moves on.\n"})
    assert marks(project).startswith("[not on this branch")


def test_imported_evidence_is_recorded(project, tmp_path):
    project.commit({TOKENS: CODE})
    write_files(tmp_path, {"old/auth.md": f"# Auth\n{REVOKES}{REMARKS}\n"})
    project.run("import", tmp_path / "old")
    project.commit({TOKENS: LOGS_INSTEAD})
    assert "[suspect: " in project.run("load", "auth")


def test_a_squash_that_is_reverted_is_to_recheck_while_its_branch_still_exists(project):
    project.commit({TOKENS: WITHOUT_REVOKING})
    project.git("checkout", "-qb", "feature")
    note_code(project, REVOKES)
    project.git("checkout", "-q", "main")
    assert to_recheck(project) == []
    project.commit({TOKENS: CODE}, "Squashed")
    project.commit({TOKENS: WITHOUT_REVOKING}, "Reverted")
    assert to_recheck(project) == [REVOKES]


def test_a_rebase_is_quiet_and_an_amended_commit_hides_nothing(project):
    on_feature_branch(project)
    project.commit({"other.py": ""})
    project.git("rebase", "-q", "main", "feature")
    assert (marks(project), to_recheck(project)) == ("", [])
    write_files(project.path, {TOKENS: LOGS_INSTEAD})
    project.git("commit", "-qa", "--amend", "--no-edit")
    assert suspect(project) == [EVIDENCE]


def test_a_shallow_clone_is_quiet_while_the_evidence_stands_and_says_when_it_cannot_tell(project):
    note_code(project)
    project.commit({"other.py": ""})
    shallow = clone(project, "--depth=1")
    assert (marks(shallow), to_recheck(shallow)) == ("", [])
    project.commit({TOKENS: LOGS_INSTEAD})
    project.git("clone", "-q", "--depth=1", project.path.as_uri(), "../third")
    shallow.path = project.path.parent / "third"
    shallow.run("init", "--name", project.path.name)
    assert "is missing, and the clone is too shallow" in marks(shallow)
    assert (suspect(shallow), to_recheck(shallow)) == ([], [REVOKES])
    assert [entry["evidence"] for entry in state(shallow)["unchecked"]] == [EVIDENCE]
    shallow.run("status", "--check")


def test_a_citation_that_is_missing_in_a_shallow_clone_fails_the_check(project):
    note_code(project, "- `describe` formats a token.")
    project.commit({TOKENS: ""})
    clone(project, "--depth=1").run("status", "--check", status=1, cause="too shallow to say why")


def test_uncommitted_files_count_both_when_noting_and_when_checking(project):
    project.commit({TOKENS: WITHOUT_REVOKING})
    write_files(project.path, {TOKENS: CODE})
    assert "not found" not in save_lines(project)
    assert (marks(project), to_recheck(project)) == ("", [])
    project.git("stash", "-q")
    assert marks(project).startswith("[not on this branch")
    write_files(project.path, {TOKENS: LOGS_INSTEAD})
    assert suspect(project) == [EVIDENCE]
    project.commit({TOKENS: CODE})
    assert (marks(project), to_recheck(project)) == ("", [])
    write_files(project.path, {TOKENS: LOGS_INSTEAD})
    assert suspect(project) == [EVIDENCE]


def test_evidence_is_checked_outside_git(tmp_path, untracked):
    untracked.path = tmp_path / "plain" / untracked.path.name
    write_files(untracked.path, {TOKENS: CODE})
    untracked.run("init")
    save_lines(untracked)
    assert to_recheck(untracked) == []
    write_files(untracked.path, {TOKENS: LOGS_INSTEAD})
    assert suspect(untracked) == [EVIDENCE]


def test_evidence_that_a_save_cannot_find_is_reported_once_and_marks_nothing(project):
    report = note_code(project, f"{REVOKES} <!-- evidence: self.revoke_all( -->")
    assert f"Evidence not found in the code, in {NOTE}: `self.revoke_all(`" in report
    assert "not found" not in edit(project, append="- More.")
    project.commit({TOKENS: LOGS_INSTEAD})
    assert suspect(project) == []


def test_evidence_from_a_file_that_its_line_does_not_cite_is_found(project):
    assert "not found" not in note_code(project, f"- Reuse ends the whole family.{REMARKS}")
    project.commit({TOKENS: LOGS_INSTEAD})
    assert suspect(project) == [EVIDENCE]


@pytest.mark.parametrize("fragment", ["`${a}` || b", "a | b", "x <- y--", 'say("é")'])
def test_a_fragment_with_a_backtick_or_a_pipe_works_also_in_a_table(project, fragment):
    row = f"| `{TOKENS}` | decides <!-- evidence: {fragment} --> |"
    lines = [f"{REVOKES} <!-- evidence: {fragment} -->", "", "| a | b |", "|-|-|", row]
    assert "not found" not in note_code(project, *lines, code=f"{CODE}{fragment}\n").lower()
    assert f"| `{TOKENS}` | decides |\n" in project.run("load", NOTE) + "\n"
    project.commit({TOKENS: CODE})
    assert suspect(project) == [fragment, fragment]


def test_a_line_stays_suspect_through_a_rewording_until_it_has_new_evidence(project):
    note_code(project)
    project.commit({TOKENS: LOGS_INSTEAD})
    assert "Evidence not found" in edit(project, old="on reuse", new="when it is reused")
    assert suspect(project) == [EVIDENCE]
    edit(project, old="revokes", new="warns of <!-- evidence: log.warn( -->")
    assert (suspect(project), to_recheck(project)) == ([], [])


def test_evidence_that_is_commented_out_is_gone_unless_it_was_a_comment(project):
    comment = "- `describe` is slow. <!-- evidence: far too slow -->"
    note_code(project, REVOKES + REMARKS, comment, code=f"{CODE}# It is far too slow.\n")
    project.commit({TOKENS: CODE.replace(EVIDENCE, f"# {EVIDENCE}") + "# It is far too slow.\n"})
    assert suspect(project) == [EVIDENCE]


def test_a_line_that_says_a_name_is_missing_is_suspect_once_it_appears(project):
    denial = f"- `describe` in `{TOKENS}` never calls `redact`."
    note_code(project, denial, f"- `describe` in `{TOKENS}` runs before `redact`.")
    project.commit({TOKENS: f"{CODE}# Call redact some day.\n"})
    assert suspect(project) == []
    project.commit({TOKENS: CODE.replace("format(token)", "format(redact(token))")})
    assert suspect(project) == ["redact"]
    assert f"{denial}  [suspect: `redact` is new in {TOKENS}]" in project.run("load", NOTE)


def test_the_code_in_a_mark_or_a_hunk_has_no_secret(project):
    token = "ghp_" + "Zk3v9QpL7xWm2RtYb8NcHd4JfGs6AeUo1iKq"
    line = f"- `{TOKENS}` reads the key. <!-- evidence: api_key = read_key( -->"
    note_code(project, line, code=f"{CODE}api_key = read_key()\n")
    project.commit({TOKENS: f'{CODE}api_key = "{token}"\n'})
    for command in (["load", NOTE], ["status"], ["brief", "review"]):
        output = project.run(*command)
        assert "(masked)" in output
        assert token not in output


def test_front_matter_cannot_have_an_ignored_file_quoted(project):
    project.commit({".gitignore": "*.env\n"})
    note_code(project)
    write_files(project.path, {"local.env": "self.revoke(private.words)\n"})
    project.edit_notes({NOTE: project.note(NOTE).replace(f"- {TOKENS}", "- local.env")})
    assert "private" not in project.run("load", NOTE) + project.run("brief", "review")


def test_evidence_that_there_was_no_time_for_is_unchecked_and_passes_the_check(
    project, monkeypatch
):
    note_code(project)
    project.commit({TOKENS: LOGS_INSTEAD})
    monkeypatch.chdir(project.path)
    monkeypatch.setattr(trees, "_seconds_allowed", lambda is_large: 0)
    status, output = run_captured(["status", "--check"])
    assert (status, f"unchecked: `{EVIDENCE}`" in output) == (0, True)


@pytest.mark.parametrize(
    ("path", "fragment", "code", "expected"),
    [
        ("a.py", "f(a, b)", "f(\n  a,\n  b,\n)", True),
        ("a.py", "f( a, b, )", "f(a,b)", True),
        ("a.py", "mode == 'fast'", 'mode == "fast"', True),
        ("a.py", "`LIMIT = 5`", "LIMIT = 5", True),
        ("a.py", "LIMIT = 5", "LIMIT = 50", False),
        ("a.py", "LIMIT = 5", "LIMIT = 5.5", False),
        ("a.py", "LIMIT = 5", "MAX_LIMIT = 5", False),
        ("a.py", "count <", "count <= 3", False),
        ("a.py", "LIMIT = 5", "x = 1  # LIMIT = 5", False),
        ("a.py", "LIMIT = 5", '"""No LIMIT = 5 now."""', False),
        ("a.py", "limit=5", "g(n // 2, ' # ', limit=5)", True),
        ("a.py", "rate(region)", "x = (\n  price\n  * rate(region)\n)", True),
        ("a.js", "limit = 5", "// limit = 5\n#limit = 5;", True),
        ("a.js", "limit = 5", "/*\nlimit = 5\n*/", False),
        ("a.js", "limit = 5", "glob('src/*')\nlimit = 5", True),
        ("a.c", "LIMIT 5", "#define LIMIT 5", True),
        ("a.css", "top: 0", "#menu { top: 0 }", True),
        ("a.html", "defer", "<!--\n<script defer>\n-->", False),
        ("a.ini", "strict = true", ";strict = true", False),
        ("a.yml", "include: base", "# include: base", False),
    ],
)
def test_when_a_file_has_a_fragment(path, fragment, code, expected):
    assert is_in_code(fragment, code, path) is expected


FUNCTION = """\
def send(job, log):
    kinds = ["get", "put"]
    limit = 3
    if job.ready and job.size > limit:
        self.queue.push(job.body)
    cache.enable(job)
    return sorted(job.parts)

def other(job):
    return push_all(job), push_all(None)
"""


@pytest.mark.parametrize(
    ("fragment", "old", "new", "expected"),
    [
        ("job.size > limit", "limit", "most", True),
        ("self.queue.push(job.body)", "self.queue", "queue", True),
        ("self.queue.push(job.body)", "job.body", "job.body, log", True),
        ("self.queue.push(job.body)", "job.body", "log, job.body", True),
        ('["get", "put"]', '"put"', '"put", "post"', True),
        ("limit = 3", "limit = 3", "limit: int = 3", True),
        ("return sorted(job.parts)", "sorted(job.parts)", "Result(sorted(job.parts))", True),
        ("if job.ready and job.size > limit:", "if job.ready and job.size > limit:",
         "if (\n        job.ready  # Set early.\n        and job.size > limit\n    ):", True),
        ("push_all(job)", "push_all", "push_all_jobs", True),
        ("limit = 3", "3", "4", False),
        ("job.size > limit", ">", ">=", False),
        ("job.ready and job.size", "and", "or", False),
        ("if job.ready", "if job", "if not job", False),
        ("job.size > limit", "> limit", "> log", False),
        ("self.queue.push(job.body)", "job.body", "job", False),
        ("self.queue.push(job.body)", "job.body", "job.head", False),
        ("self.queue.push(job.body)", "queue", "stack", False),
        ("sorted(job.parts)", "job.parts", "job.parts, reverse=True", False),
        ("return sorted(job.parts)", "return sorted", "return not sorted", False),
        ("cache.enable(job)", "enable", "disable", False),
        ('["get", "put"]', ', "put"', "", False),
        ('["get", "put"]', "put", "post", False),
        ("push_all(job)", "push_all", "drop_all", False),
    ],
)  # fmt: skip
def test_which_changes_are_only_refactors(fragment, old, new, expected):
    changed = FUNCTION.replace(old, new)
    assert not is_in_code(fragment, changed, "a.py")
    assert is_refactored(fragment, "It does that.", CodeChange(FUNCTION, changed)) is expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mask & 0XFF", "mask & 0xFF"),
        ("rate = .50", "rate = 0.5"),
        ("step = 1E-5", "step = 1e-5"),
        ("if (retries > 3):", "if retries > 3:"),
        ("codec = u'utf8'", 'codec = "utf8"'),
        ("'retries': 3", "retries: 3"),
        ("ok = a && b || c", "ok = (a && b) || c;"),
        ("color: #FFF", "color: #fff"),
        ("type Mode = 'a' | 'b'", "type Mode =\n  | 'a'\n  | 'b';"),
        ("map(x => x.id)", "map((x) => x.id)"),
    ],
)
def test_what_formatters_respell_is_only_a_refactor(old, new):
    assert is_refactored(old, "It does that.", CodeChange(f"{old}\n", f"{new}\n"))


@pytest.mark.parametrize(
    ("claim", "fragment", "new"),
    [
        ("It sends only get and put.", '["get", "put"]', '["get", "put", "head"]'),
        ("It does not retry on 500.", "RETRY = [502, 503]", "RETRY = [500, 502, 503]"),
        ("It waits with the default timeout.", "web.get(url)", "web.get(url, timeout=WAIT)"),
        ("It goes by `limit`.", "size > limit", "size > most"),
        ("It sorts by creation.", "key=created", "key=updated"),
        ("It comes unescaped.", "return user.name", "return escape(user.name)"),
        ("It may run.", "ok = job.ready();", "ok = job.ready() && job.small();"),
        ("It uses a pool.", "ThreadPoolExecutor(", "ProcessPoolExecutor("),
        ("It locks.", "db.acquire_read_lock(", "db.acquire_write_lock("),
        ("It splits.", 'text.split(";")', 'text.split(" ")'),
        ("It decides.", "ok = a && b || c", "ok = a && (b || c)"),
    ],
)
def test_a_change_that_bears_on_the_claim_is_no_refactor(claim, fragment, new):
    def function_with(code):
        """Each word stands twice in it, as a name does that is renamed throughout."""
        words = " ".join(re.findall(r"\w+", code))
        return f"def run():\n    {code}\n    {words}\n"

    old_text, text = function_with(fragment), function_with(new)
    assert not is_refactored(fragment, claim, CodeChange(old_text, text))
