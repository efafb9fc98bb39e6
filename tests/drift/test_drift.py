import shutil

import pytest

from repo_notes.checkout import trees
from repo_notes.checkout.repo import find_checkout
from repo_notes.checkout.work import recent_work
from repo_notes.cli.commands import run_captured
from repo_notes.drift import name_search
from repo_notes.drift.checking import check_citations
from repo_notes.drift.recording import NoteToRecord, record_citations
from repo_notes.drift.relevance import citing_notes
from repo_notes.drift.touched_lines import touched_lines
from repo_notes.notes.cites import Place, RecordedCitation
from repo_notes.notes.parsing import parse_note
from tests.support import CODE, Project, snapshot, write_files

NOTE = "architecture/auth.md"
TOKENS = "src/auth/tokens.py"
ROTATE = CODE[TOKENS]
STORE = "class Store:\n    def save(self):\n        pass\n"


def save(project, *lines):
    return project.save_notes({NOTE: "".join(f"- {line}\n" for line in lines)})


def state(project):
    return next(n for n in project.json("status")["repos"][0]["notes"] if n["path"] == NOTE)


def broken(project):
    return {finding["cite"]: finding["moved_to"] for finding in state(project)["broken"]}


def loaded(project, words):
    """The line of the loaded note that holds `words`."""
    return next(line for line in project.run("load", NOTE).splitlines() if words in line)


def clone(project, *options):
    project.git("clone", "-q", *options, project.path.as_uri(), "../second")
    second = Project(project.path.parent / "second", project.home, project.path.name)
    second.run("init", "--name", project.path.name)
    return second


def recorded(project, text, path=NOTE, at=None):
    note = parse_note(path, text)
    recording = {path: NoteToRecord(note.outline, {}, frozenset())}
    result = record_citations(find_checkout(project.path), recording, at)[path]
    return note._replace(cites=result.cites)


def findings(project, note):
    found = check_citations(trees.Tree(find_checkout(project.path)), [note]).get(note.path, [])
    return {finding.cite: (finding.state, finding.moved_to) for finding in found}


def test_every_way_to_cite_breaks_when_its_code_goes(project):
    project.commit({"lib/store.py": STORE + "KEY = env['API_KEY']\ndef open_store(): pass\n"})
    cites = ["lib/store.py:2", "store.py", "lib/", "lib/*.py", "open_store()", "Store.save"]
    cites += ["$API_KEY", "Store", "lib/store.py::open_store"]
    save(project, *(f"`{cite}`" for cite in cites), "`rotate_token` stays")
    assert broken(project) == {}
    project.run("status", "--check")
    project.commit({"lib/store.py": None})
    assert broken(project) == dict.fromkeys(cites)
    project.run("status", "--check", status=1, cause="broken: `lib/store.py:2` is gone")


def test_a_glob_matches_in_a_template_folder_with_braces_in_its_name(project):
    project.commit({"src/{{name}}/a.py": "", "src/{{name}}/b.py": ""})
    assert "Not found" not in save(project, "`src/{{name}}/*.py`")
    project.commit({"src/{{name}}/a.py": None})
    assert broken(project) == {}
    project.commit({"src/{{name}}/b.py": None})
    assert broken(project) == {"src/{{name}}/*.py": None}


def test_an_invented_name_is_reported_once_and_never_drifts(project):
    report = save(project, "`rotate_tokens` in `src/auth/nope.py` calls `rotate_token`")
    assert "rotate_tokens" in report
    assert "src/auth/nope.py" in report
    assert "rotate_tokens" not in project.save({"notes": [{"path": NOTE, "append": "- More."}]})
    assert broken(project) == {}


def test_a_home_path_a_url_and_another_repo_never_drift(project):
    write_files(project.home, {"x": ""})
    write_files(project.path.parent, {f"other/{TOKENS}": ROTATE})
    save(project, f"`~/x`, https://example.com/{TOKENS} and `../other/{TOKENS}`")
    project.commit({TOKENS: None})
    write_files(project.home, {"x": None})
    assert (broken(project), state(project)["changed"]) == ({}, False)


def test_a_rename_is_marked_on_its_line_with_the_last_place(project):
    save(project, f"`rotate_token` in `{TOKENS}` revokes", "`src/auth/`", "`rotate_token` is fine")
    project.commit({TOKENS: None, "src/login/tokens.py": ROTATE})
    project.commit({"src/login/tokens.py": None, "src/session/tokens.py": ROTATE})
    assert broken(project) == {TOKENS: "src/session/tokens.py", "src/auth/": "src/session/"}
    assert "moved to src/session/tokens.py" in loaded(project, "revokes")
    assert "broken" not in loaded(project, "is fine")


@pytest.mark.parametrize("left", ["", "from .refresh import rotate_token\n"])
def test_a_moved_name_breaks_only_the_line_that_ties_it_to_the_old_file(project, left):
    save(project, "`rotate_token` in `tokens.py` revokes", "`rotate_token` is fine")
    project.commit({TOKENS: left, "src/auth/refresh.py": ROTATE})
    assert broken(project) == {"rotate_token": "src/auth/refresh.py"}
    assert "broken" in loaded(project, "revokes")
    assert "broken" not in loaded(project, "is fine")


def test_a_name_is_gone_though_docs_and_longer_names_keep_it(project):
    save(project, "`rotate_token`")
    mentions = dict.fromkeys(["README.md", "CHANGELOG", "docs/api.rst"], "rotate_token\n")
    project.commit({TOKENS: "def rotate_token_family(): pass\n", **mentions})
    assert broken(project) == {"rotate_token": None}


def test_an_unmerged_branch_is_not_broken_but_a_squash_and_a_deletion_is(project):
    project.git("checkout", "-qb", "feature")
    project.commit({"src/new.py": "x = 1\n", TOKENS: ROTATE + "def revoke_all(): pass\n"})
    save(project, "`src/new.py` is new", "`revoke_all` too")
    project.git("checkout", "-q", "main")
    assert broken(project) == {}
    assert "not on this branch" in loaded(project, "is new")
    assert "not on this branch" in loaded(project, "too")
    project.git("merge", "--squash", "feature")
    project.commit({})
    project.git("branch", "-D", "feature")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    assert (broken(project), state(project)["changed"]) == ({}, False)
    project.commit({"src/new.py": None, TOKENS: ROTATE})
    assert broken(project) == {"src/new.py": None, "revoke_all": None}


def test_a_rebase_raises_no_alarm_and_hides_none(project):
    project.git("checkout", "-qb", "feature")
    project.commit({"store.py": STORE})
    save(project, "`Store.save`")
    project.git("checkout", "-q", "main")
    project.commit({"other.py": ""})
    project.git("rebase", "-q", "main", "feature")
    assert (broken(project), state(project)["changed"]) == ({}, False)
    project.commit({"store.py": STORE.replace("save", "put")})
    assert broken(project) == {"Store.save": None}


def test_a_shallow_clone_says_when_it_cannot_tell(project):
    project.commit({"store.py": STORE})
    save(project, "`rotate_token` revokes", "`Store`")
    project.commit({TOKENS: ""})
    shallow = clone(project, "--depth=1")
    assert broken(shallow) == {}
    assert "unchecked" in loaded(shallow, "revokes")
    shallow.commit({"store.py": None})
    assert broken(shallow) == {"Store": None}


def test_a_sparse_checkout_sees_the_files_that_it_leaves_out(project):
    project.commit({"lib/store.py": STORE})
    project.git("sparse-checkout", "set", "lib")
    save(project, f"`rotate_token` in `{TOKENS}`", "`src/auth/`")
    assert (broken(project), state(project)["changed"]) == ({}, False)
    project.git("sparse-checkout", "disable")
    project.commit({TOKENS: "pass\n"})
    project.git("sparse-checkout", "set", "lib")
    assert (broken(project), state(project)["changed"]) == ({"rotate_token": None}, True)


def test_uncommitted_files_count_and_the_repo_is_left_alone(project):
    write_files(project.path, {"store.py": STORE})
    save(project, "`Store` in `store.py`", f"`{TOKENS}`")
    assert broken(project) == {}
    project.git("mv", TOKENS, "src/tokens.py")
    before = snapshot(project.path)
    assert broken(project) == {TOKENS: "src/tokens.py"}
    assert snapshot(project.path) == before
    project.commit({})
    write_files(project.path, {"store.py": ""})
    assert "Store" in broken(project)


def test_a_folder_that_is_not_a_repo_drifts_too(untracked):
    shutil.rmtree(untracked.path / ".git")
    untracked.run("init")
    save(untracked, "`rotate_token`", "`tokens.py`")
    assert broken(untracked) == {}
    write_files(untracked.path, {TOKENS: None})
    assert broken(untracked) == {"rotate_token": None, "tokens.py": None}


def test_a_citation_stays_broken_until_its_line_is_rewritten_or_verified(project):
    save(project, "`rotate_token` revokes", f"`{TOKENS}` holds it")
    project.commit({TOKENS: None})
    project.save({"notes": [{"path": NOTE, "append": "- More."}]})
    assert set(broken(project)) == {"rotate_token", TOKENS}
    project.save({"notes": [{"path": NOTE, "old": "`rotate_token` revokes", "new": "Nothing"}]})
    assert set(broken(project)) == {TOKENS}
    project.save({"notes": [{"path": NOTE, "verified": True}]})
    assert broken(project) == {}


def test_a_changed_file_is_quiet_and_only_verifying_clears_it(project):
    save(project, "`rotate_token`", "`src/`")
    project.commit({"src/other.py": ""})
    assert not state(project)["changed"]
    project.commit({TOKENS: ROTATE + "# Changed.\n"})
    project.save({"notes": [{"path": NOTE, "append": "- More."}]})
    assert state(project)["changed"]
    project.run("status", "--check")
    project.save({"notes": [{"path": NOTE, "verified": True}]})
    assert not state(project)["changed"]


def test_with_the_verified_commit_missing_a_change_is_told_by_its_date(project):
    project.commit({TOKENS: ROTATE + "# Changed.\n"})
    header = f"updated: 2020-01-01\nverified: {'a' * 40}\ncites:\n  tokens.py: {TOKENS}"
    project.edit_notes({NOTE: f"---\n{header}\n---\n`tokens.py`\n"})
    assert state(project)["changed"]


def test_recorded_names_never_pass_for_secrets(project):
    cites = ["password", "API_TOKEN", "client_secret", "$SECRET_KEY"]
    code = "password = API_TOKEN = 1\nclient_secret = env('SECRET_KEY')\n"
    project.commit({"src/Oauth2/x9Kq_v4.py": code})
    save(project, *(f"`{name}`" for name in cites))
    project.save({"notes": [{"path": NOTE, "append": "- More."}]})
    project.commit({"src/Oauth2/x9Kq_v4.py": None})
    assert set(broken(project)) == set(cites)


def test_session_logs_never_drift(project):
    project.save({"session": {"topic": "Tokens", "summary": "Wrote `rotate_token`."}})
    project.commit({TOKENS: None})
    project.run("status", "--check")


def test_front_matter_is_never_an_option_or_a_way_out_of_the_checkout(project, tmp_path):
    write_files(tmp_path, {"outside/a.py": "def far_away(): pass\ndef far_off(): pass\n"})
    (project.path / "link").symlink_to(tmp_path / "outside")
    cites = "far_away: link/a.py\n  far_off: ../outside/a.py\n  a_b: --output=x\n  c_d: ':(bad)x'"
    body = "`far_away` is linked\n\n`far_off` `a_b` `c_d`\n"
    project.edit_notes({NOTE: f"---\nverified: --output=x\ncites:\n  {cites}\n---\n{body}"})
    assert broken(project) == {}
    assert "not on this branch" in loaded(project, "is linked")
    assert not list(tmp_path.rglob("x"))


def test_a_code_path_loads_the_notes_that_cite_it(project):
    notes = {"a.md": "`rotate_token` alpha", "b.md": "`src/` beta", "c.md": "`README.md` gamma"}
    project.save_notes({f"architecture/{name}": f"# T\n\n{t}\n" for name, t in notes.items()})
    output = project.run("load", TOKENS)
    assert output.index("alpha") < output.index("beta")
    assert "gamma" not in output


def test_the_save_brief_quotes_the_lines_that_cite_a_squashed_change(project):
    save(project, "`rotate_token` returns the family", "`README.md` is short")
    project.git("checkout", "-qb", "feature")
    project.commit({TOKENS: ROTATE.replace("return family", "return None")})
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash", "feature")
    project.commit({}, "Return nothing (#7)")
    project.git("branch", "-D", "feature")
    brief = project.run("brief", "save")
    assert "Return nothing (#7)" in brief
    assert "`rotate_token` returns the family" in brief


@pytest.mark.parametrize(
    ("cite", "after", "expected"),
    [
        ("Store.save", {"store.py": "class Store: pass\n", "user.py": "def save(): pass\n"}, True),
        (
            "Store.save",
            {"store.py": "class Store(Base): pass\n", "base.py": STORE.replace("Store", "Base")},
            False,
        ),
        ("tokens.rotate_token", {TOKENS: "", "refresh.py": ROTATE}, True),
        ("client.rotate_token", {TOKENS: "", "refresh.py": ROTATE}, False),
        ("client.rotate_token", {TOKENS: ""}, True),
        ("tokens.py", {TOKENS: None, "lib/tokens.py": ROTATE}, False),
        ("tokens.py", {TOKENS: None, "main.py": "import tokens  # py\n"}, True),
        ("store.py", {"store.py": None, "tests/fixtures/store.py": ""}, True),
        ("/auth/tokens.py", {TOKENS: None}, True),
        ("src/**/*.{py,pyi}", {TOKENS: None, "src/a.pyi": ""}, False),
        ("src/auth/", {TOKENS: None, "src/auth/__pycache__/tokens.pyc": ""}, True),
    ],
)
def test_what_counts_as_gone(untracked, cite, after, expected):
    untracked.commit({"store.py": STORE, ".gitignore": "__pycache__\n"})
    note = recorded(untracked, f"`{cite}`")
    assert list(note.cites) == [cite]
    untracked.commit(after)
    assert [s for s, _ in findings(untracked, note).values()] == ["broken"] * expected


@pytest.mark.parametrize(
    ("file", "definition"),
    [
        ("z.py", "async def doWork(a):"),
        ("z.go", "func (s *Server) doWork(a int) error {"),
        ("z.rs", "pub(crate) fn doWork<T>(a: T) {"),
        ("z.ts", "export const doWork = () => 1"),
        ("z.js", "  async doWork(a) {"),
        ("z.java", "    public static List<String> doWork(int a,"),
        ("z.c", "static int *doWork(int a) {"),
        ("z.rb", "  def self.doWork"),
    ],
)
def test_the_defining_file_is_recorded(untracked, file, definition):
    uses = "# def doWork\nx = doWork(1)\nif (doWork(a)) {\nfrom z import doWork\n"
    untracked.commit({"a.py": uses, file: definition + "\n", "tests/a.py": "def doWork(): pass\n"})
    assert recorded(untracked, "`doWork`").cites == {"doWork": Place(file)}


def test_a_name_goes_with_the_file_that_was_called_after_it(untracked):
    untracked.commit({"Store.py": STORE})
    note = recorded(untracked, "`Store`")
    write_files(untracked.path, {"Store.py": None})
    assert findings(untracked, note) == {"Store": ("broken", None)}


def test_a_name_has_not_moved_to_a_file_that_always_had_its_like(untracked):
    commit = untracked.commit({"other.py": ROTATE})
    note = recorded(untracked, f"---\nverified: {commit}\n---\n`rotate_token` in `tokens.py`")
    write_files(untracked.path, {TOKENS: "pass\n"})
    assert findings(untracked, note) == {"rotate_token": ("broken", None)}


def test_citations_can_be_recorded_as_of_an_old_commit(untracked):
    old = untracked.git("rev-parse", "HEAD")
    untracked.commit({TOKENS: None, "store.py": STORE})
    note = recorded(untracked, "`rotate_token` `src/auth` `Store`", at=old)
    assert note.cites == {"rotate_token": Place(TOKENS), "src/auth": Place("src/auth/")}


def test_names_are_found_beyond_the_files_that_are_read_first(untracked, monkeypatch):
    monkeypatch.setattr(name_search, "_FIRST_FILES", 1)
    untracked.commit({"a.py": "", "b.py": "", "z/stem_only.py": "pass\n", "z/store.py": STORE})
    write_files(untracked.path, {"z/new.py": "def not_added(): pass\n"})
    note = recorded(untracked, "`Store.save` `not_added` `stem_only` `no_where`")
    assert list(note.cites) == ["Store.save", "not_added", "stem_only"]


def test_with_nothing_broken_no_git_runs(untracked, monkeypatch):
    note = recorded(untracked, "`rotate_token` in `tokens.py`, `src/` and `*.py`")
    checkout = find_checkout(untracked.path)
    monkeypatch.setattr("subprocess.Popen", None)
    assert (len(note.cites), check_citations(trees.Tree(checkout), [note])) == (4, {})


def test_a_lookup_that_runs_out_of_time_is_unchecked(untracked, monkeypatch):
    note = recorded(untracked, "`rotate_token`")
    monkeypatch.setattr(trees, "_seconds_allowed", lambda is_large: 0)
    hurried = recorded(untracked, "`rotate_token`")
    untracked.commit({TOKENS: ""})
    assert findings(untracked, note) == {"rotate_token": ("unchecked", None)}
    monkeypatch.undo()
    assert findings(untracked, hurried) == {"rotate_token": ("unchecked", None)}


@pytest.mark.parametrize(
    ("here", "topic", "notes"),
    [
        (".", TOKENS, ["file", "name", "glob", "near", "far"]),
        (".", "tokens.py:3", ["file", "name", "glob", "near", "far"]),
        ("src/auth", "../auth/tokens.py", ["file", "name", "glob", "near", "far"]),
        (".", "src/auth", ["near", "file", "glob", "name", "far"]),
        (".", "src/auth/gone.py", ["gone", "glob", "near", "far"]),
        (".", "rotate tokens", []),
        (".", "../..", []),
    ],
)
def test_notes_are_ranked_by_how_closely_they_cite_a_path(untracked, here, topic, notes):
    rows = [
        ("far", "src/", "src/"),
        ("near", "auth/", "src/auth/"),
        ("glob", "*.py", "src/auth/a.py"),
    ]
    rows += [("name", "rotate_token", TOKENS), ("file", "tokens.py", TOKENS)]
    rows += [("gone", "gone.py", "src/auth/gone.py")] * ("gone" in notes)
    citations = [RecordedCitation(note, cite, Place(path)) for note, cite, path in rows]
    checkout = find_checkout(untracked.path)
    assert list(citing_notes(checkout, checkout.top / here, topic, citations)) == notes


def test_lines_on_a_changed_definition_come_first(untracked):
    code = STORE + "\n    def load_all(self):\n        return 1\n"
    untracked.commit({"store.py": code})
    note = recorded(untracked, "`Store.save`\n`store.py`\n`load_all`\n`rotate_token`\n")
    untracked.git("checkout", "-qb", "feature")
    untracked.commit({"store.py": code.replace("1", "2")})
    work = recent_work(find_checkout(untracked.path), 0)
    assert touched_lines(work, [note]) == [(NOTE, 2), (NOTE, 1), (NOTE, 0)]


def test_a_large_checkout_records_new_lines_and_keeps_the_old_ones(project, monkeypatch):
    monkeypatch.setattr("repo_notes.checkout.trees._LARGE_FILE_COUNT", 0)
    monkeypatch.chdir(project.path)
    project.commit({"old.py": "def old_name(): pass\n"})
    save(project, "`rotate_token` rotates", "`old_name` is old")
    project.commit({"old.py": "", "new.py": "def new_name(): pass\n"})
    changes = project.home / "changes.yaml"
    changes.write_text(f"notes:\n- path: {NOTE}\n  append: '- `new_name` in `new.py`, `no_name`'\n")
    assert "`no_name`" in run_captured(["save", "--changes", str(changes)])[1]
    project.commit({TOKENS: "", "new.py": None})
    (note,) = (n for n in project.json("status")["repos"][0]["notes"] if n["path"] == NOTE)
    gone = {entry["cite"] for entry in note["broken"]}
    assert gone == {"rotate_token", "old_name", "new_name", "new.py"}
