import random
import shutil

import pytest

from repo_notes.loading.load import load
from tests.search.in_process import searched
from tests.support import Project, write_files

NOTES = {
    "a.md": "# One\nDon't retry a refund.\n",
    "b.md": "# Two\nThe codec is in C++ and needs `--dry-run` first.\n",
    "c.md": "# Three\nThe bindings are in C. Run them once they are dry.\n",
    "d.md": "# Four\n中文合約轉換在夜間執行。\n",
    "e.md": "# Five\n認証トークンは毎日更新されます。古い鍵は削除します。\n",
    "f.md": "# Six\nОбновление токенов идёт ночью. The café's résumé parser.\n",
    "g.md": "# Seven\nPROJ-4412 moved `src/billing/ledger.py` to v2.10.3.\n",
    "h.md": "# Eight\nPROJ-77 keeps the ledger, billing, src and py apart since 2.3.10.\n",
    "i.md": "# Nine\n`parseHTTPHeader` calls `flush_write_queue` on GitHub.\n",
    "j.md": "# Ten\nWe write to the queue, then flush. 결제를 처리합니다. भुगतान\n",
    "k.md": "# Eleven\nJoin filters with AND.\n",
}
SPELLINGS = {
    "a.md": ["don't", "don’t", "refunds retrying zanzibar", '"refund', "refund*"],
    "b.md": ["c++", "--dry-run", "ＣＯＤＥＣ"],
    "d.md": ["合約", "夜", "合約轉換怎麼做"],
    "e.md": ["トークン", "ﾄｰｸﾝ", "認証について", "鍵を"],
    "f.md": ["токен", "ОБНОВЛЕНИЯ", "cafe", "re\u0301sume\u0301"],
    "g.md": ["proj-4412", "#4412", "src/billing/ledger.py", "ledger.py:12", "2.10.3", "2.10"],
    "h.md": ["v2.3.10", "PROJ-77"],
    "i.md": ["flush_write_queue", "flushWriteQueue", "http header", "parsehttpheader", "github"],
    "j.md": ["결제", "भुगतान"],
}


def paths(project, *args, **options):
    return [result["path"] for result in project.json("search", *args, **options)["results"]]


def test_every_spelling_finds_its_note_first(project):
    project.edit_notes(NOTES)
    expected = {query: path for path, queries in SPELLINGS.items() for query in queries}
    assert {query: searched(project, query).split()[0] for query in expected} == expected


def test_operators_and_flags_are_plain_words(project):
    project.edit_notes(NOTES)
    assert "k.md" in paths(project, "AND")
    assert paths(project, "--dry-run")[0] == "b.md"
    assert paths(project, "refund", "NOT", "retry") == ["a.md"]
    assert paths(project, '"') == []


def test_no_query_causes_an_error(project):
    project.edit_notes(NOTES)
    bits = [
        *"\"'*^:(){}+-_.#\\/% \n\t\0\u0301\udcffßİ²½ー・合😀",
        "NEAR",
        "OR",
        "'s",
        "v1",
        "body:",
    ]
    chance = random.Random(1)
    queries = ["".join(chance.choices(bits, k=chance.randint(1, 8))) for _ in range(60)]
    for query in [*queries, "x" * 50_000, " ".join(f"w{n}" for n in range(5000))]:
        assert searched(project, f"{query} refund") != ""
        assert "Notes on my-service" in load(project.path, query)


def test_a_result_has_its_heading_trail_and_the_line_in_the_file(project):
    text = (
        "---\ndescription: Money\n---\n# Billing\nIntro.\n## Refunds\nSlow.\nStripe takes days.\n"
    )
    project.edit_notes({"billing.md": text})
    assert project.run("search", "stripe", "zanzibar").splitlines() == [
        "billing.md  Billing > Refunds",
        "    8: Stripe takes days.",
        "",
        "No note has: zanzibar.",
    ]
    [result] = project.json("search", "stripe")["results"]
    assert (result["repo"], result["heading"]) == ("my-service", "Refunds")
    assert result["score"] > 0
    assert paths(project, "money") == ["billing.md"]


def test_a_long_line_is_cut_around_the_match(project):
    project.edit_notes({"a.md": f"{'word ' * 200}zanzibar{' word' * 200}\n"})
    shown = project.run("search", "zanzibar")
    assert "zanzibar" in shown
    assert len(shown) < 250


def test_two_notes_are_enough_to_rank(project):
    project.edit_notes(
        {
            "a.md": "# Deploys\nA deploy clears the cache.\n",
            "b.md": "# Storage\n## Cache\nThe cache lasts until a deploy. Warm the cache first.\n",
        }
    )
    assert paths(project, "cache") == ["b.md", "a.md"]
    assert paths(project, "deploy") == ["a.md", "b.md"]


def test_the_limit_counts_notes(project):
    project.edit_notes({f"n{n}.md": "# A\nkiwi\n# B\nkiwi\n" for n in range(45)})
    assert len(paths(project, "kiwi")) == 10
    assert len(set(paths(project, "kiwi", "--limit", 40))) == 40
    assert len(paths(project, "kiwi", "--limit", 10**30)) == 45
    project.run("search", "kiwi", "--limit", 0, status=2, cause="'--limit': 0 is not in the range")
    project.run("search", status=2, cause="Missing argument 'QUERY")


@pytest.mark.parametrize("folder", ["my-service", "_personal"])
def test_the_archive_is_searched_only_on_request(project, folder):
    write_files(project.root / folder, {"archive/old-2020-01-01.md": "kiwi\n", "new.md": "kiwi\n"})
    assert paths(project, "kiwi") == ["new.md"]
    assert sorted(paths(project, "kiwi", "--archive")) == ["archive/old-2020-01-01.md", "new.md"]


def test_all_ranks_every_repo_together_from_any_folder(project, tmp_path, home):
    other = Project.create(tmp_path / "other", home)
    other.run("init")
    project.edit_notes({"a.md": "# Fruit\nA kiwi once.\n"})
    other.edit_notes({"kiwi.md": "# Kiwi\nPeel the kiwi.\n"})
    assert paths(project, "kiwi") == ["a.md"]
    shutil.rmtree(other.path / ".git")
    results = project.json("search", "kiwi", "--all", cwd="..")["results"]
    assert [(r["repo"], r["path"]) for r in results] == [
        ("other", "kiwi.md"),
        ("my-service", "a.md"),
    ]
    assert project.run("search", "kiwi", "--all").startswith("other/kiwi.md")
