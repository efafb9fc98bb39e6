import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.plugin.harness import require
from tests.plugin.installation import copy_source, offline, plugin_cache, script, succeed
from tests.support import write_files

PYTHON = os.path.realpath(sys.executable)


@pytest.fixture
def tools(tmp_path):
    """A folder for PATH with no Python in it."""
    folder = tmp_path / "tools"
    folder.mkdir()
    for name in ("git", "mkdir", "readlink"):
        (folder / name).symlink_to(shutil.which(name))
    return folder


@pytest.fixture
def launch(plugin, wheels, tools, untracked):
    own_launcher = plugin / "bin" / "repo-notes"

    def run(*args, status=0, cause="", launcher=own_launcher, stdin="", under=(), **env):
        assert bool(cause) == bool(status), "a failure needs a cause, and a success has none"
        done = subprocess.run(
            [*under, launcher, *args],
            cwd=untracked.path,
            env={"HOME": str(untracked.home), "PATH": str(tools), **offline(wheels), **env},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        assert cause in done.stdout + done.stderr, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def python(tools):
    (tools / "python").symlink_to(PYTHON)


def installed():
    return sorted(folder.name.split("-")[0] for folder in (plugin_cache() / "packages").iterdir())


def test_the_loop_runs_from_a_new_home_whose_name_has_a_space(launch, python, tmp_path):
    home = {"HOME": str(tmp_path / "John Doe")}
    os.mkdir(home["HOME"])
    launch("init", **home)
    changes = "notes:\n  - path: architecture/auth.md\n    write: Tokens rotate, 合約.\n"
    launch("save", "--changes", "-", stdin=changes, **home)
    assert "Tokens rotate, 合約." in launch("load", "auth", PIP_FIND_LINKS="", **home)
    launch("archive", "missing", status=1, cause='is named "missing"', **home)
    launch("nonsense", status=2, cause="No such command 'nonsense'", **home)


def test_a_python_that_only_fails_is_passed_over_and_not_asked_again(launch, python, tools, warm):
    (plugin_cache() / "python").write_text("/removed/python\n")
    script(tools / "python3", f"echo asked >> '{tools}/log'; exit 9")
    launch("init")
    launch("status")
    assert (tools / "log").read_text() == "asked\n"


def test_no_python_is_a_clear_error(launch):
    launch("status", status=1, cause="no Python 3.9 or newer")


def test_nothing_in_the_working_folder_is_imported_or_run(launch, python, tools, untracked):
    trap = "open('sprung', 'w')\nraise SystemExit(7)\n"
    names = ["json.py", "sqlite3.py", "pip.py", "click.py", "repo_notes/__init__.py"]
    write_files(untracked.path, dict.fromkeys(names, trap))
    script(untracked.path / "python3", "echo > sprung")
    launch("init", PYTHONPATH=str(untracked.path), PATH=f".::{tools}")
    assert not (untracked.path / "sprung").exists()


def test_a_symlink_to_the_launcher_works(launch, python, warm, plugin, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(os.path.relpath(plugin / "bin" / "repo-notes", tmp_path))
    assert "Usage: repo-notes" in launch("load", "--help", launcher=link)


def test_first_runs_at_once_all_work(launch, python):
    with ThreadPoolExecutor() as pool:
        assert all("Usage" in text for text in pool.map(launch, ["load"] * 3, ["--help"] * 3))
    assert installed() == ["core"]


def test_the_notion_client_is_installed_only_for_notion(launch, python, warm):
    launch("init")
    assert installed() == ["core"]
    launch("notion", "--help")
    assert installed() == ["core", "notion"]
    [folder] = (plugin_cache() / "packages").glob("notion-*")
    succeed(PYTHON, "-S", "-c", "import notion_client", cwd=folder)


def test_a_wheel_that_does_not_match_the_lock_is_refused(launch, python, wheels, tmp_path):
    changed = shutil.copytree(wheels, tmp_path / "changed")
    with next(changed.glob("click-*")).open("ab") as wheel:
        wheel.write(b"\0")
    error = launch(
        "load", "--help", status=1, cause="DO NOT MATCH THE HASHES", PIP_FIND_LINKS=str(changed)
    )
    assert "could not install" in error
    assert installed() == []


def unshare(flags):
    command = shutil.which("unshare")
    require(command and subprocess.call([command, flags, "true"]) == 0, "`unshare` fails here")
    return [command, flags]


def test_a_first_run_with_no_network_gives_the_cause_and_the_fix(launch, python, plugin):
    online = {"PIP_NO_INDEX": "0", "PIP_FIND_LINKS": ""}
    error = launch("init", status=1, cause="could not install", under=unshare("-rn"), **online)
    assert "connection" in error.split("With a network")[0]
    assert installed() == []
    launcher, *args = shlex.split(error.splitlines()[-1])
    launch(*args, launcher=launcher)
    launch("init", under=unshare("-rn"), **online)


def test_bytecode_is_cached_when_the_plugin_is_read_only(launch, python, warm, tmp_path):
    copy = copy_source(tmp_path / "read-only")
    mount = f'{shutil.which("mount")} --bind -o ro "$0" "$0" && exec "$@"'
    under = [*unshare("-rm"), "/bin/sh", "-c", mount, copy]
    launch("init", launcher=copy / "bin" / "repo-notes", under=under)
    assert not list(copy.rglob("*.pyc"))
    assert list((plugin_cache() / "bytecode").rglob("repo_notes/store/locate.*.pyc"))


@pytest.fixture
def python_without_pip(tmp_path, tools):
    """The launcher remembers it as it would any other."""
    succeed(PYTHON, "-m", "venv", "--without-pip", tmp_path / "bare")
    write_files(plugin_cache(), {"python": f"{tmp_path}/bare/bin/python\n"})


def test_without_pip_a_temporary_venv_installs(launch, python_without_pip):
    launch("init")
    assert installed() == ["core"]


def test_without_pip_uv_installs(launch, python_without_pip, tools, wheels):
    require(shutil.which("uv"), "uv is not on PATH")
    (tools / "uv").symlink_to(shutil.which("uv"))
    launch("init", UV_FIND_LINKS=str(wheels), UV_OFFLINE="1", PIP_FIND_LINKS="")
    assert installed() == ["core"]
