"""Talking to a root's remote, without ever waiting for a password or showing one."""

from __future__ import annotations

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from repo_notes.errors import NotesError
from repo_notes.git import GitError, GitTimeout, as_text, config_options, git_bytes
from repo_notes.notes.secrets.finding import mask_secrets
from repo_notes.store.root import root_git
from repo_notes.sync.logins import (
    mask_password,
    with_login_escaped,
    without_login,
    without_password,
)

NEW_REMOTE_FIX = "Make an empty, private git repo, then run: repo-notes sync --remote URL"

_ANSWER_SECONDS = 20
_TRANSFER_SECONDS = 600
_MAX_ERROR_LINES = 12
_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_SETTINGS = ("gc.auto=0", "maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60")
_WANTS_LOGIN = (
    r"could not read (Username|Password)|Authentication failed|Permission denied \(|error: 40[13]"
    r"|Host key verification"
)
_CONTROL_CHARACTER = r"[\0-\x09\x0b-\x1f\x7f]"  # any but a newline


class Tip(NamedTuple):
    """The remote's branch that holds the notes, and its latest commit."""

    branch: str
    commit: str | None  # None until something is pushed


class Remote:
    """The git remote of a root: the one at `url`, or else the one that the root remembers.

    A new `url` replaces the remembered one only once it has answered.
    """

    def __init__(self, root: Path, url: str = "") -> None:
        self._root = root
        self._local_branch = self._ask("symbolic-ref", "-q", "--short", "HEAD")
        if not self._local_branch:
            raise NotesError(f"{root} is on no branch.", "Check one out with git, then sync again.")
        self._name = self._choose_remote()
        url = with_login_escaped(url)
        self.url = url or self._ask("config", f"remote.{self._name}.url")
        if not self.url:
            raise NotesError(f"{root} has no remote yet.", NEW_REMOTE_FIX)

        self.shown_url = without_login(self.url)
        self._must_store_url = bool(url)
        if url:
            self._stored_url = without_password(url)
            self._target = self._stored_url  # what git is told to contact
        else:
            self._stored_url = self.url
            self._target = self._name

    @property
    def forgets_password(self) -> bool:
        """Whether the URL holds a password that is used now, but not stored."""
        return self._stored_url != self.url

    def fetch(self) -> Tip:
        """Download the remote's branch that holds the notes, and return its name and latest commit.

        The commit is None if the remote is empty. Nothing is merged.
        """
        tip = self._find_tip()
        if tip.commit and tip.commit != self._last_seen_commit(tip.branch):
            # `--refmap=` makes the fetch write no ref, so a kill leaves no lock file behind.
            options = ("-q", "--no-tags", "--no-recurse-submodules", "--refmap=")
            command = ("fetch", *options, "--", self._target, f"refs/heads/{tip.branch}")
            self._contact("fetch from", _TRANSFER_SECONDS, *command)
        self._remember(tip)
        return tip

    def push(self, tip: Tip) -> None:
        """Push the local commit `tip.commit` to the remote's branch `tip.branch`.

        No tag or other branch goes along, since nothing has checked those for secrets.
        """
        options = ("-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        refspec = f"{tip.commit}:refs/heads/{tip.branch}"
        self._contact("push to", _TRANSFER_SECONDS, "push", *options, "--", self._target, refspec)
        self._remember(tip)

    def _choose_remote(self) -> str:
        """The name of the remote that the branch tracks, else `origin`, else the first there is."""
        existing = self._ask("remote").split()
        tracked = self._ask("config", f"branch.{self._local_branch}.remote")
        for name in (tracked, "origin", *existing):
            if name in existing:
                return name
        return "origin"

    def _find_tip(self) -> Tip:
        """Ask the remote for its branches, and return the notes' branch with its latest commit.

        That is the first that exists of: the tracked branch, the remote's default, `main`,
        `master`, the local branch's name, and any other. An empty remote gives its default and no
        commit.
        """
        command = ("ls-remote", "--symref", "--", self._target, "HEAD", "refs/heads/*")
        listing = self._contact("reach", _ANSWER_SECONDS, *command)
        commits = {}
        for commit, branch in re.findall(r"^(\w+)\trefs/heads/(.+)", listing, re.M):
            commits[branch] = commit
        default_branches = re.findall(r"^ref: refs/heads/(.+)\tHEAD", listing, re.M)  # one or none
        upstream_ref = self._ask("config", f"branch.{self._local_branch}.merge")
        upstream = upstream_ref.removeprefix("refs/heads/")

        preferred = (upstream, *default_branches, "main", "master", self._local_branch)
        for branch in (*preferred, *commits):
            if branch in commits:
                return Tip(branch, commits[branch])
        return Tip(self._default_branch_when_empty(), None)

    def _default_branch_when_empty(self) -> str:
        """The branch that a clone of the empty remote will check out.

        `ls-remote` does not show a branch that has no commit, so this makes a clone and looks.
        """
        with tempfile.TemporaryDirectory() as folder:
            command = ("clone", "-q", "--template=", "--", self._stored_url, folder)
            self._contact("reach", _ANSWER_SECONDS, *command, in_root=False)
            head = Path(folder, ".git", "HEAD").read_text(encoding="utf-8")
        branch = head.strip().partition("refs/heads/")[2]
        return branch or self._local_branch

    def _remember(self, tip: Tip) -> None:
        """Record a successful fetch or push: set the remote-tracking branch to `tip.commit`.

        If the user gave a new URL, it is now stored in the root's git config, without its password.
        """
        if self._must_store_url:
            exists = self._name in self._ask("remote").split()
            action = "set-url" if exists else "add"
            root_git(self._root, "remote", action, "--", self._name, self._stored_url)
            self._must_store_url = False
        if tip.commit:
            # This may fail: the ref only lets the next sync skip its fetch, and informs plain git.
            with suppress(GitError):
                root_git(self._root, "update-ref", self._tracking_ref(tip.branch), tip.commit)

    def _last_seen_commit(self, branch: str) -> str:
        """The commit that the remote's `branch` had at the last fetch or push; empty if unknown."""
        return self._ask("rev-parse", "-q", "--verify", self._tracking_ref(branch))

    def _tracking_ref(self, branch: str) -> str:
        return f"refs/remotes/{self._name}/{branch}"

    def _ask(self, *args: str) -> str:
        """The output of a local git command in the root.

        Exit status 1 is not an error, so a missing config key or ref gives an empty string.
        """
        return as_text(root_git(self._root, *args, ok=(0, 1)))

    def _contact(self, verb: str, seconds: int, *args: str, in_root: bool = True) -> str:
        """Run a git command that uses the network, and return its output. It may take `seconds`.

        A failure or timeout raises "Cannot <verb> <URL>", with a `verb` such as "push to". Pass
        `in_root=False` for a command that does not act on the root's repo, such as `clone`.
        """
        settings = list(_SETTINGS)
        if self.forgets_password:
            # Git is told the URL without the password, and adds that for this call alone.
            settings.append(f"url.{self.url}.insteadOf={self._stored_url}")
        command = (*config_options(settings), *args)
        run = root_git if in_root else git_bytes
        try:
            output = run(self._root, *command, network=True, timeout=seconds, env=_NO_PROMPTS)
        except GitTimeout:
            reason = f"no answer in {seconds} seconds"
        except GitError as error:
            reason = _safe_to_show(error.stderr, self.url)
        else:
            return as_text(output)
        raise NotesError(
            f"Cannot {verb} {self.shown_url}:\n{reason}",
            f"{_advice(reason)}, then try again. No note was lost.",
        )


def _safe_to_show(stderr: str, url: str) -> str:
    """The first lines of git's error, without hints, control characters or secrets.

    `url` is the remote's URL with its password, which is masked: git may repeat the URL or a piece
    of it, and a server may send anything.
    """
    text = mask_password(stderr, url)
    lines = [line for line in text.splitlines() if not line.startswith("hint:")]
    text = "\n".join(lines[:_MAX_ERROR_LINES])
    return mask_secrets(re.sub(_CONTROL_CHARACTER, " ", text))


def _advice(git_error: str) -> str:
    """What the user should do about this error output from git, as text with no final full stop."""
    if re.search(_WANTS_LOGIN, git_error):
        return "It wants a password or key. Set up a git credential helper or an ssh agent"
    if "rejected" in git_error:
        return "It rejected the push. Check that you may write to that branch"
    return "Check the URL and the network"


def absolute_url(url: str, cwd: Path) -> str:
    """`url`, with a local path made absolute: it is typed in `cwd`, but used from the root."""
    # `https:` or `git@host:`. A single letter before the colon is a Windows drive.
    if re.match(r"[^/\\]{2,}:", url):
        return url
    return os.path.normpath(cwd / os.path.expanduser(url))
