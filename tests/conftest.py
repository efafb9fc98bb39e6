"""Every test gets its own home folder, and drives the real command on real git repos."""

import os

import pytest

from tests.support import Project


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "NOTION_", "CLAUDE_CONFIG", "CLAUDE_CODE", "GIT_DIR")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


@pytest.fixture
def untracked(tmp_path, home):
    """A code repo with one commit, which repo-notes does not know yet."""
    return Project.create(tmp_path / "my-service", home)


@pytest.fixture
def project(untracked):
    """A tracked code repo whose notes are in `~/repo-notes/my-service`."""
    untracked.run("init")
    return untracked
