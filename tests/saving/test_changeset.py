import json
import random
from contextlib import suppress

import pytest

from repo_notes.errors import NotesError
from repo_notes.saving.changeset import read_change_set
from tests.support import body_of

CLEAN = """\
message: Rotate
notes:
  - path: a.md
    write: |
      # Title
      - PR #412, naïve
session:
  topic: no
  next:
    - 1.10
"""


@pytest.mark.parametrize(
    ("session", "cause"),
    [
        ("summary: Opened PR #412", "line 3: YAML would drop the text from #"),
        ("summary: #412 is open", "line 3: YAML would drop the text from #"),
        ("summary: #412\n    is open", "line 3: YAML would drop the text from #"),
        ("summary: Opened PR\n    #412 today", "line 4: YAML would drop the text from #"),
        ('summary: "Opened" # PR', "line 3: YAML would drop the text from #"),
        ("summary: |\n      Opened\n    # Heading", "line 5: YAML would drop the text from #"),
        ("summary: !important thing", "read as a tag or an anchor"),
        ("summary: &more thing", "read as a tag or an anchor"),
        ("summary: *bold*", "read as a tag or an anchor"),
        ("summary: *bold* thing", "line 3: expected <block end>"),
        ("summary: one\n  summary: two", "summary stands twice"),
        ("summary: x\n---\nmessage: second", "a second YAML document"),
        ("next: [rotate, then revoke]", "is cut at commas"),
        ("next:\n    - #412", "line 4: YAML would drop the text from #"),
        ("next:\n    - Fix: the thing", "an item of next is not text"),
        ("summary: {curly}", "summary must be one value"),
    ],
)
def test_yaml_that_would_drop_text_is_refused(project, session, cause):
    project.save(f"session:\n  topic: T\n  {session}\n", status=1, cause=cause)
    assert project.commits() == ["Track my-service"]


def test_the_refusal_names_the_line_and_the_fix(project):
    refusal = project.save(
        "session:\n  topic: T\n  summary: Opened PR #412\n",
        status=1,
        cause="would drop the text from # on",
    )
    assert "line 3" in refusal
    assert "| block" in refusal


def test_scalars_stay_as_typed(project):
    project.save(CLEAN)
    (log,) = project.notes.glob("sessions/*")
    assert body_of(log.read_text()) == "# no\n\n## Next actions\n- 1.10\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.rstrip(),
        CLEAN.replace("notes", "Notes").replace("path", "PATH"),
        "# why\n---\n" + CLEAN.replace("notes:", "notes: # one\n  # of them") + "# end\n",
    ],
)
def test_a_change_set_as_people_save_it_reads_as_the_clean_one(text):
    assert read_change_set(text.encode()) == read_change_set(CLEAN.encode())
    assert not read_change_set(text.encode()).problems


def test_json_with_tabs_escapes_and_null_works(project):
    entry = {"path": "a.md", "write": "🙂 # x", "verified": True, "archive": None}
    project.save(json.dumps({"notes": [entry], "session": None}, indent="\t"))
    assert body_of(project.note("a.md")) == "🙂 # x\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * (2**23 + 1), "8 MiB"),
        ("notes:\n- path: a.md\n  write: |\n" + "    some text\n" * 220_000, "2 MiB"),
        (json.dumps({"notes": [{"path": "a.md", "write": "x\n" * 1_100_000}]}), "2 MiB"),
        ("[" * 100_000, "20 deep"),
        ("notes:\n\t- path: a.md\n", "line 2: found character '\\t'"),
        ("just words", "change set is a mapping"),
    ],
    ids=["size", "block", "json", "depth", "tabs", "prose"],
)
def test_input_past_a_limit_or_malformed_names_the_cause(project, text, cause):
    project.save(text, status=1, cause=cause)


def test_a_tab_is_answered_with_advice_on_tabs(project):
    assert "tabs" in project.save("notes:\n\t- path: a.md\n", status=1, cause="not valid YAML")


def test_no_mutation_crashes_the_reader():
    rng = random.Random(3)
    pieces = [
        *"\n\t :-#&*!|>[]{}\"'?%@\\\0\x85\u2028",
        "\\ud800",
        '"\\U99999999"',
        "%YAML 9.9",
        "---",
    ]
    read = 0
    for _ in range(1500):
        text = CLEAN
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 6) :]
        with suppress(NotesError):
            read += bool(read_change_set(text.encode()).entries)
    assert read > 100
