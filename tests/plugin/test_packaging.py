import json
import os
import re
import sys
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.plugin.installation import copy_source, offline, succeed
from tests.support import SOURCE, git

PIP = [sys.executable, "-m", "pip"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = copy_source(tmp_path_factory.mktemp("clone"))
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Everything")
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """Built from a git URL, as `pip install git+...` does."""
    folder = tmp_path_factory.mktemp("dist")
    succeed(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, f"git+{clone.as_uri()}")
    return next(folder.glob("*.whl"))


def test_a_wheel_from_a_git_url_runs_outside_the_checkout(wheel, wheels, untracked, tmp_path):
    venv = tmp_path / "venv"
    succeed(sys.executable, "-m", "venv", "--without-pip", venv)
    environment = {"HOME": str(untracked.home), "PATH": os.environ["PATH"], **offline(wheels)}
    succeed(*PIP, "--python", venv / "bin" / "python", "install", wheel, env=environment)

    def run(*args, **options):
        command = venv / "bin" / "repo-notes"
        return succeed(command, *args, cwd=untracked.path, env=environment, **options)

    run("init")
    assert "Draft: " in run("brief", "save")
    changes = {"notes": [{"path": "architecture/auth.md", "write": "Tokens rotate."}]}
    run("save", "--changes", "-", input=json.dumps(changes))
    assert "Tokens rotate." in run("load", "auth")


def test_the_wheel_holds_every_file_of_the_package(wheel, clone):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == set(git(clone, "ls-files", "repo_notes").splitlines())


@pytest.mark.parametrize("platform", ["linux", "win32"])
@pytest.mark.parametrize("minor", [9, 10, 16])
@pytest.mark.parametrize(("lock", "extra"), [("core", ""), ("notion", "notion")])
def test_the_locks_pin_what_the_package_requires(wheel, lock, extra, minor, platform):
    machine = {"python_full_version": f"3.{minor}.0", "sys_platform": platform, "extra": extra}

    def applying(lines):
        requirements = map(Requirement, lines)
        return [r for r in requirements if not r.marker or r.marker.evaluate(machine)]

    text = (SOURCE / "requirements" / f"{lock}.txt").read_text()
    pins = applying(re.findall(r"^(\w.*) \\\n +--hash=sha256:", text, re.MULTILINE))
    versions = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in pins}
    assert len(versions) == len(pins)
    assert ("colorama" in versions) == (platform == "win32" and versions["click"] < "8.5")

    archive = zipfile.ZipFile(wheel)
    [metadata] = [archive.read(n).decode() for n in archive.namelist() if n.endswith("/METADATA")]
    for wanted in applying(re.findall(r"^Requires-Dist: (.*)", metadata, re.MULTILINE)):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier
