"""A copy of the plugin, and a machine on which its launcher has already run once."""

import os
import shutil
import subprocess
import sys

import platformdirs
import pytest

from tests.support import SOURCE, git


def succeed(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_source(target):
    """What a clone would hold, with the changes that are not committed yet."""
    names = git(SOURCE, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in names:
        if name and os.path.lexists(SOURCE / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, target / name, follow_symlinks=False)
    return target


def plugin_cache():
    return platformdirs.user_cache_path("repo-notes", appauthor=False) / "plugin"


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    return copy_source(tmp_path_factory.mktemp("plugin") / "John Doe" / "plug in")


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """The locked wheels, downloaded once, so that no install under test needs a network."""
    folder = tmp_path_factory.mktemp("wheels")
    lock = SOURCE / "requirements" / "notion.txt"
    succeed(sys.executable, "-m", "pip", "download", "--dest", folder, "--requirement", lock)
    return folder


def offline(wheels):
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_CONFIG_FILE": os.devnull}


@pytest.fixture(scope="session")
def first_run(plugin, wheels, tmp_path_factory):
    """The home folder that a first run leaves."""
    home = tmp_path_factory.mktemp("first-run")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = {"HOME": str(home), "PATH": path, **offline(wheels)}
    succeed(plugin / "bin" / "repo-notes", "load", "--help", env=environment)
    return home


@pytest.fixture
def warm(first_run, home):
    shutil.copytree(first_run, home, dirs_exist_ok=True)
