import json

import pytest

from tests.hosts.host import Host, compact
from tests.plugin.installation import plugin_cache, script
from tests.support import snapshot


def reverse(value):
    if not isinstance(value, dict):
        return value
    return {key: reverse(value[key]) for key in reversed(value)}


SPELLINGS = {
    "compact": compact,
    "spaces": lambda event: json.dumps(event, separators=(" , ", " : ")),
    "sorted": lambda event: json.dumps(event, sort_keys=True),
    "reversed": lambda event: compact(reverse(event)),
}


@pytest.fixture
def started_python(host, tmp_path):
    marker = tmp_path / "started"
    spy = script(tmp_path / "spy", f"touch '{marker}'")
    (plugin_cache() / "python").write_text(f"{spy}\n")
    return marker.exists


@pytest.mark.parametrize("size", [10, 1_000_000])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_and_size_is_read_and_no_content_is_kept(host, spelling, size):
    host.spell = SPELLINGS[spelling]
    host.write("é.py", "PRIVATE}" * (size // 8))
    host.shell("echo PRIVATE")
    assert not any(b"PRIVATE" in data for data in snapshot(plugin_cache() / "sessions").values())
    assert host.is_reminded()


def test_an_event_may_end_anywhere_near_the_first_block(host):
    for length in range(8189, 8196):
        session = Host(host.plugin, host.project, f"session-{length}")
        session.spell = lambda event, n=length: "{" + compact(event)[1:].rjust(n - 1)
        session.write("README.md")
        assert list((plugin_cache() / "sessions" / session.session).glob("*.call"))


def test_text_that_looks_like_a_field_is_text(host):
    host.spell = SPELLINGS["reversed"]
    host.write("../outside.json", json.dumps({"file_path": str(host.cwd / "a"), "session_id": "x"}))
    assert [folder.name for folder in (plugin_cache() / "sessions").iterdir()] == [host.session]
    assert not host.is_reminded()


@pytest.mark.parametrize("line", ["", "not json", "{}", '{"session_id": "../outside"}'])
def test_an_event_with_no_usable_session_is_ignored(host, line):
    host.spell = lambda _: line
    before = snapshot(host.project.home)
    assert host.write("README.md") is None
    assert host.stop() is None
    assert snapshot(host.project.home) == before


def test_python_starts_only_when_there_is_something_to_decide(host, started_python):
    host.prompt()
    host.stop()
    assert not host.may_write(host.cwd / "README.md")
    host.write("README.md")
    host.shell("ls")
    host.call_skill("load", skill="another-skill")
    assert not started_python()
    host.stop()
    assert started_python()


def test_with_nothing_tracked_the_hooks_keep_nothing(plugin, untracked):
    host = Host(plugin, untracked)
    host.prompt()
    host.write("README.md")
    assert host.stop() is None
    assert list(untracked.home.iterdir()) == []


def test_session_files_are_private(host):
    host.prompt()
    assert (plugin_cache() / "sessions" / host.session).stat().st_mode & 0o077 == 0
