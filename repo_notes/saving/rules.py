"""Keeping the confirmed rules in CLAUDE.md: the only write to a code repo, and only by consent."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from repo_notes.errors import NotesError, explain
from repo_notes.git import as_text
from repo_notes.notes import domain, learning
from repo_notes.notes.kinds import PERSONAL, is_kind
from repo_notes.notes.names import stem
from repo_notes.notes.note import Note, parse_note
from repo_notes.notes.rules_block import rule_key, rules_in, with_block, without_blocks
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.saving.edits import Edits
from repo_notes.saving.routed_entries import domain_note
from repo_notes.store.locate import Repo
from repo_notes.store.own_files import replace_file
from repo_notes.store.reader import Unreadable
from repo_notes.store.root import root_git, root_head

SHARED, LOCAL = "shared", "local"
_FILES = {SHARED: (".claude/CLAUDE.md", "CLAUDE.md"), LOCAL: ("CLAUDE.local.md",)}


def confirmed_rules(*folders: Edits) -> dict[str, list[str]]:
    """The rules by domain."""
    rules: dict[str, list[str]] = {}
    for note in _domains(*folders):
        for rule in domain.bullets(note.outline, domain.RULES).values():
            rules.setdefault(stem(note.path), []).append(rule)
    return rules


class RulesBlock:
    """`mode` is what the user consented to; with any other value, nothing is read or written."""

    def __init__(self, repo: Repo, mode: str | None) -> None:
        self._repo = repo
        self._mode = mode
        self._leaving: list[Path] = []  # files that are to lose their block
        self._is_safe = True

    def switch(self, mode: str | None) -> None:
        """Install the block in another place or, with None, remove it."""
        self._leaving = self._files(self._mode)
        self._mode = mode
        self._held()  # a file that cannot take a block is refused before consent is recorded

    def target(self) -> Path | None:
        if self._mode not in _FILES:
            return None
        return next(iter(self._files(self._mode)), self._repo.checkout.top / _FILES[self._mode][0])

    def adopt(self, notes: Edits, personal: Edits, remarks: list[str]) -> None:
        """Rules that someone typed into a block join their domain before the block is rewritten."""
        try:
            held = self._held()
            domains = _domains(notes, personal) if held else []
            known = {
                rule_key(c) for note in domains for c in learning.claims(note.outline).values()
            }
            strangers = [(heading, rule) for heading, rule in held if rule_key(rule) not in known]
            once_held = self._rules_in_history() if strangers else set()
            for heading, rule in strangers:
                if find_secrets(rule):
                    raise NotesError("a rule in it holds a secret. Remove that.")
                if rule_key(rule) not in once_held:
                    path, document = domain_note(notes, heading or "project")
                    body = learning.add_bullet(document.body, domain.RULES, rule)
                    notes.revise(path, document._replace(body=body))
                    once_held.add(rule_key(rule))
                    remarks.append(f'Adopted into {path}: "{rule}"')
        except NotesError as error:
            self._is_safe = False
            remarks.append(f"The rules block was left as it is: {error}")

    def refresh(self, notes: Edits, personal: Edits) -> list[str]:
        """Says which rules entered or left. The notes are saved by now, so this never raises."""
        target = self.target()
        if not self._is_safe or not (target or self._leaving):
            return []
        # Teammates read the shared files, so personal rules stay out of them.
        rules = confirmed_rules(notes, personal) if self._mode == LOCAL else confirmed_rules(notes)
        before = {rule_key(rule): rule for _, rule in self._held()}
        after = {rule_key(rule): rule for held in rules.values() for rule in held} if target else {}
        try:
            if target:
                _write(target, with_block(_read(target), rules))
            for file in self._all_files():
                if not target or file.resolve() != target.resolve():
                    _write(file, without_blocks(_read(file)))
        except OSError as error:
            return [f"The rules block was not refreshed. {explain(error)}"]
        name = target.name if target else "the block"
        entered = [f'Rule entered {name}: "{after[key]}"' for key in after if key not in before]
        return entered + [
            f'Rule left {name}: "{before[key]}"' for key in before if key not in after
        ]

    def _files(self, mode: str | None) -> list[Path]:
        names = _FILES.get(mode or "", ())
        return [file for name in names if (file := self._repo.checkout.top / name).is_file()]

    def _all_files(self) -> list[Path]:
        return [*self._files(self._mode), *self._leaving]

    def _held(self) -> list[tuple[str, str]]:
        held = []
        for file in self._all_files():
            try:
                held += rules_in(_read(file))
                if file == self.target():
                    with_block(_read(file), {})
            except (NotesError, OSError, UnicodeDecodeError) as error:
                raise NotesError(f"{file}: {error}") from None
        return held

    def _rules_in_history(self) -> set[str]:
        root = self._repo.root
        folders = [f"{name}/domains" for name in (self._repo.name, PERSONAL)]
        patch = ("log", "-p", "-U0", "--format=", "--no-ext-diff", "--no-textconv", "--")
        lines = as_text(root_git(root, *patch, *folders)).split("\n") if root_head(root) else []
        return {rule_key(line[3:]) for line in lines if line[:3] in ("+- ", "+* ")}


def _domains(*folders: Edits) -> list[Note]:
    notes = []
    for edits in folders:
        for path in (path for path in edits.paths() if is_kind(path, "domain")):
            with suppress(Unreadable):
                notes.append(parse_note(path, mask_secrets(edits.read(path) or "")))
    return notes


def _read(file: Path) -> str:
    return file.read_bytes().decode() if file.exists() else ""


def _write(file: Path, text: str) -> None:
    if text == _read(file):
        return
    if text or file.is_symlink():
        replace_file(file, text.encode())
    else:
        file.unlink()
