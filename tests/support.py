"""A code repo and its notes, as a user would handle them."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "repo_notes"]
CODE = {
    "README.md": "# My service\n",
    "src/auth/tokens.py": "def rotate_token(family):\n    return family\n",
}


def git(cwd, *args, **env):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, *args], cwd=cwd, env={**os.environ, **env}, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def write_files(folder, files):
    """Write each text or bytes exactly; None deletes the file."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def days_ago(days):
    return date.today() - timedelta(days)


def dated(days, body, *fields):
    """A note that was last updated so many days ago."""
    return "\n".join(["---", f"updated: {days_ago(days)}", *fields, "---", body])


def body_of(text):
    return text.replace("\r\n", "\n").partition("\n---\n")[2]


class Project:
    def __init__(self, path, home, name=None):
        self.path = path
        self.home = home
        self.command = COMMAND
        self.root = home / "repo-notes"
        self.notes = self.root / (name or path.name)

    @classmethod
    def create(cls, path, home, files=CODE, origin=None):
        path.mkdir(parents=True)
        home.mkdir(parents=True, exist_ok=True)
        project = cls(path, home)
        project.git("init", "-q", "-b", "main")
        project.commit(files, f"Start {path}")
        if origin:
            project.git("remote", "add", "origin", origin)
        return project

    def git(self, *args, **env):
        return git(self.path, *args, **env)

    def commit(self, files, message="Change the code"):
        write_files(self.path, files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def environment(self, **env):
        return {**os.environ, "HOME": str(self.home), "PYTHONPATH": str(SOURCE), **env}

    def run(self, *args, stdin="", status=0, cause="", cwd=".", **env):
        """Run repo-notes and return all that it printed.

        A status alone fits any error, so a failure also needs `cause`, a part of its message.
        """
        assert bool(cause) == bool(status), "a failure needs a cause, and a success has none"
        done = subprocess.run(
            [*self.command, *map(str, args)],
            cwd=self.path / cwd,
            env=self.environment(**env),
            input=stdin.encode(),
            capture_output=True,
        )
        out, err = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in err, err
        assert done.returncode == status, out + err
        assert cause in out + err, out + err
        return out if "--json" in args else out + err

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options))

    def save(self, changes, *args, **options):
        """Save a change set given as YAML text or as a dict."""
        text = changes if isinstance(changes, str) else json.dumps(changes)
        return self.run("save", *args, "--changes", "-", stdin=text, **options)

    def save_notes(self, notes, **options):
        entries = [{"path": path, "write": text} for path, text in notes.items()]
        return self.save({"notes": entries}, **options)

    def edit_notes(self, files):
        """Change notes by hand, with no save."""
        write_files(self.notes, files)

    def note(self, path):
        return (self.notes / path).read_bytes().decode()

    def draft(self, *job):
        """Ask for a brief, and return the draft file that it names."""
        return Path(re.search(r"^Draft: (.*)$", self.run("brief", *job), re.M).group(1))

    @contextmanager
    def read_only(self):
        """Take write access to the home folder away, also when the tests run as root."""
        subprocess.run(["chmod", "-R", "a-w", self.home], check=True)
        self.command = [*(["unshare", "-U"] if os.geteuid() == 0 else []), *COMMAND]
        try:
            yield
        finally:
            self.command = COMMAND
            subprocess.run(["chmod", "-R", "u+w", self.home], check=True)

    def commits(self):
        return git(self.root, "log", "--format=%s").splitlines()
