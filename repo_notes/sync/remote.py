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
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.store.root import root_git

_ANSWER_SECONDS = 20
_TRANSFER_SECONDS = 600
_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_SETTINGS = ("gc.auto=0", "maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60")
_WANTS_LOGIN = (
    r"could not read (Username|Password)|Authentication failed|Permission denied \(|error: 40[13]"
    r"|Host key verification"
)
_LOGIN = re.compile(r"(?<=://)(\S*)@")


class Tip(NamedTuple):
    branch: str
    commit: str | None  # None until something is pushed


class Remote:
    """`url` is for this run, and replaces the remembered one only once it has answered."""

    def __init__(self, root: Path, url: str = "") -> None:
        self._root = root
        self._branch = self._ask("symbolic-ref", "-q", "--short", "HEAD")
        if not self._branch:
            raise NotesError(f"{root} is on no branch. Check one out with git, then sync again.")
        names = self._ask("remote").split()
        tracked = self._ask("config", f"branch.{self._branch}.remote")
        self._name = next((n for n in (tracked, "origin", *names) if n in names), "origin")
        self._is_new = bool(url)
        self.url = url or self._ask("config", f"remote.{self._name}.url")
        if not self.url:
            raise NotesError(
                f"{root} has no remote yet.\n"
                "Make an empty, private git repo, then run: repo-notes sync --remote URL"
            )
        self.shown = _LOGIN.sub("", self.url)
        self._kept = _without_password(self.url) if url else self.url
        self._target = self._kept if url else self._name

    @property
    def forgets_password(self) -> bool:
        return self._kept != self.url

    def fetch(self) -> Tip:
        """The branch that holds the notes, with its commits now in this root."""
        asked = ("--", self._target, "HEAD", "refs/heads/*")
        listing = self._call("reach", _ANSWER_SECONDS, "ls-remote", "--symref", *asked)
        heads = {name: at for at, name in re.findall(r"^(\w+)\trefs/heads/(.+)", listing, re.M)}
        default = re.findall(r"^ref: refs/heads/(.+)\tHEAD", listing, re.M)
        upstream = self._ask("config", f"branch.{self._branch}.merge").removeprefix("refs/heads/")
        wanted = (upstream, *default, "main", "master", self._branch, *heads)
        branch = next((name for name in wanted if name in heads), None)
        tip = Tip(branch, heads[branch]) if branch else Tip(self._unborn_branch(), None)
        if tip.commit and tip.commit != self._ask("rev-parse", "-q", "--verify", self._ref(tip)):
            # With no ref to write, a kill leaves no lock file behind.
            plain = ("-q", "--no-tags", "--no-recurse-submodules", "--refmap=", "--")
            source = (self._target, f"refs/heads/{tip.branch}")
            self._call("fetch from", _TRANSFER_SECONDS, "fetch", *plain, *source)
        self._remember(tip)
        return tip

    def push(self, tip: Tip) -> None:
        """Only this commit: no tag or other branch, which nothing has checked for secrets."""
        plain = ("-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--")
        update = f"{tip.commit}:refs/heads/{tip.branch}"
        self._call("push to", _TRANSFER_SECONDS, "push", *plain, self._target, update)
        self._remember(tip)

    def _unborn_branch(self) -> str:
        """The branch that a clone of the empty remote will check out. Only `clone` is told."""
        with tempfile.TemporaryDirectory() as folder:
            clone = ("clone", "-q", "--template=", "--", self._kept, folder)
            self._call("reach", _ANSWER_SECONDS, *clone, in_root=False)
            head = Path(folder, ".git", "HEAD").read_text(encoding="utf-8")
        return head.strip().partition("refs/heads/")[2] or self._branch

    def _remember(self, tip: Tip) -> None:
        if self._is_new:
            verb = "set-url" if self._name in self._ask("remote").split() else "add"
            root_git(self._root, "remote", verb, "--", self._name, self._kept)
            self._is_new = False
        with suppress(GitError):  # it only spares the next fetch, and informs plain git
            if tip.commit:
                root_git(self._root, "update-ref", self._ref(tip), tip.commit)

    def _ref(self, tip: Tip) -> str:
        return f"refs/remotes/{self._name}/{tip.branch}"

    def _ask(self, *args: str) -> str:
        return as_text(root_git(self._root, *args, ok=(0, 1)))

    def _call(self, verb: str, seconds: int, *args: str, in_root: bool = True) -> str:
        login = [f"url.{self.url}.insteadOf={self._kept}"] if self.forgets_password else []
        settings = config_options([*_SETTINGS, *login])
        run = root_git if in_root else git_bytes
        try:
            return as_text(
                run(self._root, *settings, *args, network=True, timeout=seconds, env=_NO_PROMPTS)
            )
        except GitTimeout:
            cause = f"no answer in {seconds} seconds"
        except GitError as error:
            cause = self._cleaned(error.stderr)
        if re.search(_WANTS_LOGIN, cause):
            advice = "It wants a password or key. Set up a git credential helper or an ssh agent"
        elif "rejected" in cause:
            advice = "It rejected the push. Check that you may write to that branch"
        else:
            advice = "Check the URL and the network"
        raise NotesError(
            f"Cannot {verb} {self.shown}:\n{cause}\n{advice}, then try again. No note was lost."
        )

    def _cleaned(self, stderr: str) -> str:
        """Git may repeat the URL or a piece of it, and a server may send anything."""
        login = _LOGIN.search(self.url)
        text = _LOGIN.sub("", stderr)
        for piece in re.findall(r"[^/@]{4,}", login[1].partition(":")[2] if login else ""):
            text = text.replace(piece, "***")
        lines = [line for line in text.splitlines() if not line.startswith("hint:")][:12]
        return mask_secrets(re.sub(r"[\0-\x09\x0b-\x1f\x7f]", " ", "\n".join(lines)))


def absolute_url(url: str, cwd: Path) -> str:
    """`url`, with a local path made absolute: it is typed in `cwd`, but used from the root."""
    is_path = not re.match(r"[^/\\]{2,}:", url)
    return os.path.normpath(cwd / os.path.expanduser(url)) if is_path else url


def _without_password(url: str) -> str:
    def user(login: re.Match[str]) -> str:
        name = login[1].partition(":")[0]
        return f"{name}@" if name and not find_secrets(f"https://{name}@host") else ""

    return _LOGIN.sub(user, url)
