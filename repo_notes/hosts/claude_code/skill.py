"""Answer `/repo-notes` and `/knowledge-update`, typed by the user or called by the model."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from repo_notes.errors import NotesError, explain
from repo_notes.hosts.claude_code.events import Event, Reply
from repo_notes.hosts.session import Session
from repo_notes.hosts.words import split_command, split_words
from repo_notes.launcher.packages import Packages

_MAX_ANSWER_BYTES = 29_500  # Claude Code puts a longer output of `!` in a file instead
_COMMANDS_WITH_A_BRIEF = ("init", "save", "remember", "review")
_READ_ONLY_COMMANDS = ("load", "search", "status", "history", "brief")
_PLAIN_LANGUAGE = """\
That is a request in plain language. Call this skill again with the arguments that fit it:
- `load [topic]`: how something works, what was decided, what is next or still open
- `search <words>`: which notes mention something
- `save [workstream]`: keep what this work taught
- `remember <text>`: a preference, a session log, a handoff, research or a recurring duty
- `archive <path>`, `restore <path>`, `undo`, `status`, `history`, `review`, `init`, `sync`, `view`
"""


class Answer(NamedTuple):
    text: str
    needs_model: bool = True  # false for what can go straight to a user who typed the command


def on_skill(event: Event, session: Session, packages: Packages) -> Reply | None:
    """Show the answer to the user at once, or leave it for the skill to hand to the model."""
    try:
        answer = _answer(event, session, packages)
    except (NotesError, OSError) as error:
        answer = Answer(explain(error), needs_model=False)
    if event.typed and not answer.needs_model:
        # Here, the next step that an error names is typed with a slash.
        return _shown_to_user(answer.text.replace(": repo-notes ", ": /repo-notes "))
    with suppress(OSError):  # with no answer, the skill sends the model to the shell
        session.store_answer(_clipped(answer.text))
    return None if event.typed else _skill_allowed(event)


def _answer(event: Event, session: Session, packages: Packages) -> Answer:
    """Do what was asked. The imports wait until the packages are there, and cover only that."""
    command, words = split_command(event.words)
    os.chdir(event.cwd)
    if event.skill == "knowledge-update":
        packages.provide()
        return _brief(event, session, "knowledge", event.words)
    packages.provide(command if event.typed else "")
    if words in ("--help", "-h"):
        return _run([command, words])
    if command == "load":
        from repo_notes.cli.load_arguments import from_typed_text
        from repo_notes.loading.load import load

        return Answer(load(event.cwd, *from_typed_text(words)))
    if command == "init" and event.typed:
        return _init(event, session, words)
    if command == "remember" or (command in _COMMANDS_WITH_A_BRIEF and not words.startswith("--")):
        return _brief(event, session, command, words)
    return _other_command(event, command, split_words(words))


def _init(event: Event, session: Session, words: str) -> Answer:
    """Track the repo, then brief the model on drafting its first notes."""
    from repo_notes.cli.commands import run_captured
    from repo_notes.cli.init import where_notes_are
    from repo_notes.store.config import read_config
    from repo_notes.store.locate import find_repo

    options = split_words(words) if words.startswith("--") else []
    if not options and not read_config().has_root:
        return _brief(event, session, "init", words)  # which asks where the root should live
    status, report = run_captured(["init", *options])
    if status:
        return Answer(report, needs_model=False)
    brief = _brief(event, session, "init", "" if options else words)
    return Answer(f"{where_notes_are(find_repo(event.cwd))}\n\n{brief.text}")


def _brief(event: Event, session: Session, job: str, words: str) -> Answer:
    from repo_notes.briefs.brief import brief

    text, draft = brief(event.cwd, job, words)
    if event.typed:  # otherwise text that the model read somewhere could write a note unseen
        session.grant(draft)
    return Answer(text)


def _other_command(event: Event, command: str, words: list[str]) -> Answer:
    """Run a command that the user typed. The model may run only those that read this repo."""
    import shlex

    from repo_notes.cli.commands import COMMANDS

    if command in ("help", "--help", "-h") and not words:
        return _run(["--help"])
    if command not in COMMANDS:
        return Answer(_PLAIN_LANGUAGE)
    if command != "search":
        words = [os.path.expanduser(word) if word.startswith("~/") else word for word in words]
    if event.typed or (command in _READ_ONLY_COMMANDS and "--all" not in words):
        return _run([command, *words])
    line = shlex.join(["repo-notes", command, *words])
    return Answer(f"Nothing has been done yet. If the user asked for this, run it in Bash:\n{line}")


def _run(args: list[str]) -> Answer:
    from repo_notes.cli.commands import run_captured

    _, output = run_captured(args)
    return Answer(output.rstrip() or "Done.", needs_model=False)


def _clipped(text: str) -> str:
    data = text.encode(errors="replace")
    if len(data) <= _MAX_ANSWER_BYTES:
        return text
    kept = data[:_MAX_ANSWER_BYTES].decode(errors="ignore")
    return f"{kept}\n[Cut here. Run the same `repo-notes` command in Bash for the rest.]"


def _shown_to_user(text: str) -> Reply:
    """The reply that shows `text` with no model request.

    Claude Code heads it with "operation blocked by hook", so its first line says that all is well.
    """
    return {
        "decision": "block",
        "reason": f"repo-notes answered by itself, with no model request.\n\n{text}",
        "hookSpecificOutput": {
            "hookEventName": "UserPromptExpansion",
            "suppressOriginalPrompt": True,
        },
    }


def _skill_allowed(event: Event) -> Reply:
    """The reply that lets the model's call go ahead with no prompt.

    It gives the skill's full name, so that a project's own skill called repo-notes gains nothing.
    """
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "allow",
            "updatedInput": {"skill": f"repo-notes:{event.skill}", "args": event.words},
        }
    }
