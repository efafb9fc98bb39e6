import os
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from repo_notes.notes.cites import Place
from repo_notes.search.index import open_index
from repo_notes.store.own_files import cache_dir
from repo_notes.store.reader import read_note
from tests.search.in_process import searched
from tests.support import COMMAND, write_files

NOTES = {f"n{n}.md": f"# Note {n}\n{'kiwi ' * (n % 3)}{'padding ' * 300}\n" for n in range(40)}


def settle():
    """A note that was written this instant is read again next time, in case it changes again."""
    time.sleep(0.05)


def cache_file():
    [file] = (cache_dir() / "index").iterdir()
    return file


def test_edits_renames_and_deletions_show_at_once(project):
    project.edit_notes({"a.md": "kiwi\n"})
    settle()
    assert "a.md" in searched(project, "kiwi")
    before = (project.notes / "a.md").stat()
    project.edit_notes({"a.md": "plum\n"})
    os.utime(project.notes / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Nothing matches" in searched(project, "kiwi")
    (project.notes / "a.md").rename(project.notes / "b.md")
    assert searched(project, "plum").split() == ["b.md", "1:", "plum"]
    project.edit_notes({"b.md": None})
    assert "Nothing matches" in searched(project, "plum")


def test_edits_within_one_tick_of_the_clock_show(tmp_path):
    for number in range(10, 40):
        write_files(tmp_path / "notes", {"a.md": f"{number}\n"})
        with open_index(tmp_path / "notes") as index:
            assert index.note("a.md").outline.lines == [f"{number}"]


def test_a_cached_note_is_the_note(tmp_path):
    text = "---\nscope: ./api/\ncites:\n  a.py: src/a.py\n---\n# Tïtle\n- item\n"
    write_files(tmp_path / "notes", {"a.md": text, "empty.md": ""})
    settle()
    for _ in ("cold", "warm"):
        with open_index(tmp_path / "notes") as index:
            assert index.paths == ["a.md", "empty.md"]
            assert index.note("a.md") == read_note(tmp_path / "notes", "a.md")
            assert index.scopes() == {"a.md": "api"}
            assert list(index.citations()) == [("a.md", "a.py", Place("src/a.py"))]


def test_a_missing_folder_is_empty(tmp_path):
    with open_index(tmp_path / "absent") as index:
        assert (index.paths, index.skipped) == ([], [])


def scribble(file):
    with file.open("r+b") as opened:
        opened.seek(file.stat().st_size // 4)
        opened.write(b"\x07" * (file.stat().st_size // 2))


def rot(file):
    """Damage that leaves the file's time alone."""
    before = file.stat()
    scribble(file)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def block_folder(file):
    shutil.rmtree(cache_dir())
    cache_dir().write_text("a file, so nothing can be written below it")


def block_file(file):
    file.unlink()
    file.mkdir()


@pytest.mark.parametrize(
    "damage",
    [os.unlink, lambda file: os.truncate(file, 5000), scribble, rot, block_folder, block_file],
)
def test_a_damaged_cache_changes_no_answer(project, damage):
    project.edit_notes(NOTES)
    settle()
    answer = searched(project, "kiwi")
    damage(cache_file())
    assert [searched(project, "kiwi") for _ in range(2)] == [answer, answer]


def test_an_updated_cache_answers_as_a_new_one_does(project):
    project.edit_notes(NOTES)
    searched(project, "kiwi")
    project.edit_notes({"n1.md": None, "n2.md": NOTES["n5.md"], "a.md": NOTES["n8.md"]})
    updated = project.run("search", "kiwi padding", "--json")
    shutil.rmtree(cache_dir())
    assert project.run("search", "kiwi padding", "--json") == updated


def test_parallel_readers_agree_while_the_cache_is_locked(project):
    project.edit_notes(NOTES)
    searched(project, "kiwi")
    project.edit_notes({"new.md": "plum\n"})
    with closing(sqlite3.connect(cache_file())) as db, ThreadPoolExecutor(6) as pool:
        db.execute("BEGIN EXCLUSIVE")
        answers = set(pool.map(lambda _: project.run("search", "plum"), range(6)))
    assert [answer.split()[0] for answer in answers] == ["new.md"]
    assert cache_file().suffix == ".sqlite"


def test_unusable_notes_are_named_each_time_and_the_rest_work(project, tmp_path):
    write_files(tmp_path, {"outside.md": "kiwi outside\n"})
    project.edit_notes({"a.md": "kiwi\n", "latin.md": b"kiwi \xe9", "big.md": "kiwi " * 500_000})
    (project.notes / "link.md").symlink_to(tmp_path / "outside.md")
    for _ in ("cold", "warm"):
        found = project.json("search", "kiwi")
        assert [result["path"] for result in found["results"]] == ["a.md"]
        assert [why.split()[0] for why in found["skipped"]] == ["big.md", "latin.md", "link.md"]


def test_the_cache_is_private_and_holds_no_secret(project):
    value = "r8Kq2Lm9Xw4Zt7Vb1Nc6Hy3Jd5Fg0PsAeUiO"
    project.edit_notes({"a.md": f"The kiwi token is ghp_{value}\n"})
    assert value not in project.run("search", "kiwi")
    stored = cache_file().read_bytes().lower()
    assert b"kiwi" in stored
    assert value[:12].lower().encode() not in stored
    if os.name == "posix":
        assert (
            cache_file().stat().st_mode & 0o077 == cache_file().parent.stat().st_mode & 0o077 == 0
        )


@pytest.mark.parametrize("command", ["load", "search"])
def test_a_warm_command_parses_nothing_and_leaves_the_cache_alone(project, command):
    project.edit_notes({"a.md": "kiwi\n", "latin.md": b"\xe9"})
    settle()
    project.run(command, "kiwi")
    before = cache_file().stat()
    environment = project.environment(PYTHONPROFILEIMPORTTIME="1")
    done = subprocess.run(
        [*COMMAND, command, "kiwi"], cwd=project.path, env=environment, capture_output=True
    )
    assert b"sqlite3" in done.stderr
    assert not [name for name in (b"mistune", b"ruamel", b"click") if name in done.stderr]
    assert cache_file().stat().st_ino == before.st_ino
