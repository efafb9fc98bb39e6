import random

import pytest

from repo_notes.notes.citations import Target, read_citations, read_target
from repo_notes.notes.markdown import parse_outline


def citations(text):
    return read_citations(parse_outline(text))


@pytest.mark.parametrize(
    ("text", "path", "name"),
    [
        ("src/a.py", "src/a.py", ""),
        ("src/a.py:12", "src/a.py", ""),
        ("src/a.py:12-20", "src/a.py", ""),
        ("src/a.py#L3-L9", "src/a.py", ""),
        ("src\\auth\\a.py", "src/auth/a.py", ""),
        ("app/(shop)/[id]/page.tsx", "app/(shop)/[id]/page.tsx", ""),
        ("src/**/*.py", "src/**/*.py", ""),
        ("tests/a.py::test_b", "tests/a.py", "test_b"),
        ("docs/a.md#set-up", "docs/a.md", ""),
        ("rotate()", "", "rotate"),
        ("rotate(family, now=True)", "", "rotate"),
        ("Store::save", "", "Store::save"),
        ("Store.save", "Store.save", "Store.save"),
        ("${API_KEY}", "", "API_KEY"),
        ("@cached", "", "cached"),
        ("<Button />", "", "Button"),
        ("Result<T, E>", "", "Result"),
        ("https://example.com/a.py", "", ""),
        ("~/notes/a.md", "", ""),
        ("<ctrl-b>", "", ""),
        ("1.10", "", ""),
    ],
)
def test_a_citation_points_at_a_path_or_a_name(text, path, name):
    assert read_target(text) == Target(path, name)


@pytest.mark.parametrize(
    ("text", "cites"),
    [
        ("See src/a.py, then **b.py**.", ["src/a.py", "b.py"]),
        ("Call rotate() or rotate_token with $API_KEY.", ["rotate()", "rotate_token", "$API_KEY"]),
        ("Run `python scripts/build.py now`.", ["python scripts/build.py now", "scripts/build.py"]),
        ("Set `DEBUG=1`.", ["DEBUG"]),
        ("Read [the guide](docs/guide.md).", ["docs/guide.md"]),
        ("```sh\nold_name=1 ./scripts/run.sh\n```", ["./scripts/run.sh"]),
        ("Ordinary words, e.g. these, cost $5 and are `true`.", []),
        ("See https://example.com/src/a.py and [this](https://example.com/a_b) or ~/a/b.py.", []),
    ],
)
def test_citations_are_read_as_people_write_them(text, cites):
    assert [citation.text for citation in citations(text)] == cites


def test_only_what_is_plainly_code_claims_to_exist():
    text = "`a_b` `run()` `src/a.py` `word` `origin/main` `--force` `/api/v1.json` Node.js GitHub"
    text += " `architecture/auth.md` `workstreams/login/`"
    claims = [citation.text for citation in citations(text) if citation.is_claim]
    assert claims == ["a_b", "run()", "src/a.py"]


def test_a_citation_is_listed_once_for_each_line():
    found = citations("# T\n\n`a_b` and `a_b`\n\n- `a_b`")
    assert [citation.line for citation in found] == [2, 4]


def test_any_text_gives_citations_that_stand_on_their_line():
    pieces = [*"`*/\\.:#()[]{}<>$@~-_,= \n\0é合", "```", "a", "Ab", ".py", "://", "](", "::", "12"]
    generator = random.Random(4)
    count = 0
    for _ in range(3000):
        text = "".join(generator.choices(pieces, k=generator.randrange(40)))
        outline = parse_outline(text)
        for citation in read_citations(outline):
            assert citation.text in outline.lines[citation.line]
            count += 1
    assert count > 100


@pytest.mark.parametrize("piece", ["`", "` ", "a", "a.", "a/", "](", "_a", ":1", "*", "`a(", "."])
def test_a_very_long_line_is_read_to_its_end(piece):
    line = "x " + piece * 50_000 + " " * 500 + "last_name"
    assert citations(line)[-1].text == "last_name"
