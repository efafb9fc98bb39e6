"""Keeping the confirmed rules in CLAUDE.md: the only write to a code repo, and only by consent."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from repo_notes.errors import NotesError, problem_of
from repo_notes.git import as_text
from repo_notes.notes import domain, learning
from repo_notes.notes.kinds import PERSONAL, is_kind
from repo_notes.notes.names import stem
from repo_notes.notes.note import Note
from repo_notes.notes.parsing import parse_note
from repo_notes.notes.remarks import visible_text
from repo_notes.notes.rules_block import rule_key, rules_in, with_block, without_blocks
from repo_notes.notes.secrets.finding import find_secrets, mask_secrets
from repo_notes.saving.edits import Edits
from repo_notes.saving.entries.knowledge import domain_note
from repo_notes.store.locate import Repo
from repo_notes.store.own_files import replace_file
from repo_notes.store.reader import Unreadable
from repo_notes.store.root import root_git, root_head

SHARED, LOCAL = "shared", "local"
_FILES = {SHARED: (".claude/CLAUDE.md", "CLAUDE.md"), LOCAL: ("CLAUDE.local.md",)}


def confirmed_rules(*folders: Edits) -> dict[str, list[str]]:
    """The rules in these folders' domain notes, by the name of the domain."""
    rules: dict[str, list[str]] = {}
    for note in _domain_notes(*folders):
        for rule in domain.bullets(note.outline, domain.RULES).values():
            rules.setdefault(stem(note.path), []).append(rule)
    return rules


def list_rules(repo: Repo) -> dict[str, list[str]]:
    """The repo's confirmed rules and the personal ones, by the name of the domain."""
    return confirmed_rules(Edits(repo.folder), Edits(repo.personal))


class RulesBlock:
    """Reads and rewrites the rules block of one checkout.

    `mode` is where the user agreed to have it: SHARED for CLAUDE.md, or LOCAL for CLAUDE.local.md.
    With any other value the block is off, and no file is read or written.
    """

    def __init__(self, repo: Repo, mode: str | None) -> None:
        self._repo = repo
        self._mode = mode
        self._old_files: list[Path] = []  # those of an earlier mode, which are to lose their block
        self._may_rewrite = True

    def switch(self, mode: str | None) -> None:
        """Set where the next `refresh` puts the block: SHARED, LOCAL, or None to remove it.

        Nothing is written yet. Raises `NotesError` if a file is unreadable or cannot take a block.
        """
        self._old_files = self._existing_files()
        self._mode = mode
        self._rules_in_blocks()  # so that a file which cannot take a block is refused at once

    def target(self) -> Path | None:
        """The file that holds the block or is to get it; None while the block is off."""
        if self._mode not in _FILES:
            return None
        existing = self._existing_files()
        return existing[0] if existing else self._repo.checkout.top / _FILES[self._mode][0]

    def adopt(self, notes: Edits, personal: Edits, notices: list[str]) -> None:
        """Copy rules that someone typed into the block into domain notes, so a refresh keeps them.

        They go into `notes`, unless it or `personal` has them or once had them. A sentence on each
        is added to `notices`. If the block is unreadable or a new rule holds a secret, the notice
        says so, and the next refresh leaves the block alone.
        """
        try:
            unknown = self._rules_not_in(notes, personal)
            # A rule that the notes once had was taken out on purpose, and must not come back.
            passed_over = self._rules_in_history() if unknown else set()
            for heading, rule in unknown:
                if find_secrets(rule):
                    raise NotesError("a rule in it holds a secret.", "Remove that.")
                if rule_key(rule) not in passed_over:
                    path, document = domain_note(notes, heading or "project")
                    body = learning.add_bullet(document.body, domain.RULES, rule)
                    notes.revise(path, document._replace(body=body))
                    passed_over.add(rule_key(rule))
                    notices.append(f'Adopted into {path}: "{visible_text(rule)}"')
        except NotesError as error:
            self._may_rewrite = False
            notices.append(f"The rules block was left as it is: {error}")

    def refresh(self, notes: Edits, personal: Edits) -> list[str]:
        """Rewrite the block on disk from the domain notes in `notes` and, if LOCAL, `personal`.

        Returns a sentence for each rule that entered or left it. The notes are committed by now, so
        a file that cannot be written gives a sentence too, and not an error.
        """
        target = self.target()
        if not self._may_rewrite or not (target or self._old_files):
            return []
        rules = self._rules_wanted(notes, personal)
        before = [visible_text(rule) for _, rule in self._rules_in_blocks()]
        after = [rule for of_domain in rules.values() for rule in of_domain]
        try:
            self._write_blocks(target, rules)
        except OSError as error:
            return [f"The rules block was not refreshed: {problem_of(error)}"]
        name = target.name if target else "the block"
        entered = [f'Rule entered {name}: "{rule}"' for rule in _only_in(after, before)]
        left = [f'Rule left {name}: "{rule}"' for rule in _only_in(before, after)]
        return entered + left

    def _rules_wanted(self, notes: Edits, personal: Edits) -> dict[str, list[str]]:
        """The rules that the block should hold, by domain. Only a LOCAL one gets personal rules."""
        if self._mode == LOCAL:
            return confirmed_rules(notes, personal)
        if self._mode == SHARED:
            return confirmed_rules(notes)  # teammates read this file, so personal rules stay out
        return {}

    def _write_blocks(self, target: Path | None, rules: dict[str, list[str]]) -> None:
        """Write `rules`, by domain, as the block in `target`, and remove it from the other files.

        Those are the CLAUDE.md files of the present mode and of the one before a switch. With no
        `target`, the block is only removed.
        """
        if target:
            _write(target, with_block(_read(target), rules))
        for file in self._all_files():
            if not target or file.resolve() != target.resolve():
                _write(file, without_blocks(_read(file)))

    def _existing_files(self) -> list[Path]:
        """The CLAUDE.md or CLAUDE.local.md files that the mode may use, and that exist."""
        files = [self._repo.checkout.top / name for name in _FILES.get(self._mode or "", ())]
        return [file for file in files if file.is_file()]

    def _all_files(self) -> list[Path]:
        """The existing files that may hold a block, in the present mode or before a switch."""
        return [*self._existing_files(), *self._old_files]

    def _rules_in_blocks(self) -> list[tuple[str, str]]:
        """The rules that the checkout's block holds on disk, each as (heading above it, text).

        Raises `NotesError` for a file that cannot be read, or cannot take a block.
        """
        rules = []
        for file in self._all_files():
            try:
                rules += rules_in(_read(file))
                if file == self.target():
                    with_block(_read(file), {})  # only to learn whether it can take one
            except NotesError as error:
                cause, fix = error.problem.cause, error.problem.fix
                raise NotesError(f"{file}: {cause}", fix, str(file)) from None
            except (OSError, UnicodeDecodeError) as error:
                fix = "Make it a readable file in UTF-8."
                raise NotesError(f"{file}: {error}.", fix, str(file)) from None
        return rules

    def _rules_not_in(self, notes: Edits, personal: Edits) -> list[tuple[str, str]]:
        """The rules in the block that no domain note has, as a fact, a hypothesis or a rule.

        Each is a pair of the heading above it and its text.
        """
        in_blocks = self._rules_in_blocks()
        if not in_blocks:
            return []
        known: set[str] = set()
        for note in _domain_notes(notes, personal):
            known.update(rule_key(claim) for claim in learning.claims(note.outline).values())
        return [(heading, rule) for heading, rule in in_blocks if rule_key(rule) not in known]

    def _rules_in_history(self) -> set[str]:
        """The `rule_key` (normalised text) of every bullet ever committed to a domain note.

        That covers this repo's domain notes and the personal ones.
        """
        root = self._repo.root
        if not root_head(root):
            return set()
        folders = [f"{name}/domains" for name in (self._repo.name, PERSONAL)]
        options = ("-p", "-U0", "--format=", "--no-ext-diff", "--no-textconv")
        patch = as_text(root_git(root, "log", *options, "--", *folders))
        return {rule_key(line[3:]) for line in patch.split("\n") if line[:3] in ("+- ", "+* ")}


def _only_in(rules: list[str], others: list[str]) -> list[str]:
    """Each of `rules` that is not among `others`, once."""
    other_keys = {rule_key(rule) for rule in others}
    by_key = {rule_key(rule): rule for rule in rules}
    return [rule for key, rule in by_key.items() if key not in other_keys]


def _domain_notes(*folders: Edits) -> list[Note]:
    notes = []
    for edits in folders:
        for path in edits.paths():
            if is_kind(path, "domain"):
                with suppress(Unreadable):
                    notes.append(parse_note(path, mask_secrets(edits.read(path) or "")))
    return notes


def _read(file: Path) -> str:
    return file.read_bytes().decode() if file.exists() else ""


def _write(file: Path, text: str) -> None:
    """Write `text` to `file` if it differs. Empty text removes the file, unless it is a symlink.

    So a file that held nothing but the rules block is removed with it.
    """
    if text == _read(file):
        return
    if text or file.is_symlink():
        replace_file(file, text.encode())
    else:
        file.unlink()
