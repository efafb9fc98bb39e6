"""Answer `/repo-notes` and `/knowledge-update`, typed by the user or called by the model."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from repo_notes.cli.error_report import error_text
from repo_notes.errors import NotesError
from repo_notes.hosts.claude_code.events import Event, Reply
from repo_notes.hosts.session import Session
from repo_notes.hosts.words import split_command, split_words
from repo_notes.launcher.packages import Packages
from repo_notes.notes.control_characters import without_controls

_MAX_ANSWER_BYTES = 29_500  # Claude Code puts a longer output of `!` in a file instead
_COMMANDS_WITH_A_BRIEF = ("init", "save", "remember", "review")
_READ_ONLY_COMMANDS = ("load", "search", "status", "history", "brief")
_PLAIN_LANGUAGE = """\
That is a request in plain language. Call this skill again with the arguments that fit it:
- `load [topic]`: how something works, what was decided, what is next or still open
- `load --diff [range]`: what bears on a change to the code
- `load --repo <name> [topic]`: what another repo's notes say
- `search <words>`: which notes mention something
- `save [workstream]`: keep what this work taught
- `remember <text>`: a preference, a session log, a handoff, research or a recurring duty
- `archive <path>`, `restore <path>`, `undo`, `status`, `history`, `review`, `init`, `sync`, `view`
"""


class Answer(NamedTuple):
    """The output of a `/repo-notes` command, and whether the model has to act on it."""

    text: str
    needs_model: bool = True  # false for what can go straight to a user who typed the command


def on_skill(event: Event, session: Session, packages: Packages) -> Reply | None:
    """Run a `/repo-notes` or `/knowledge-update` command, and return the hook's reply.

    If the user typed it and the model is not needed, the reply shows them the output at once.
    Otherwise the output is stored in `session`, for the skill to hand to the model. The reply is
    then None for a typed command, and permission to go ahead for the model's own call.
    """
    try:
        answer = _answer(event, session, packages)
    except (NotesError, OSError) as error:
        answer = Answer(error_text(error), needs_model=False)
    if event.typed and not answer.needs_model:
        # Here, the next step that an error names is typed with a slash.
        return _shown_to_user(answer.text.replace(": repo-notes ", ": /repo-notes "))
    with suppress(OSError):  # with no answer, the skill sends the model to the shell
        session.store_answer(_clipped(answer.text))
    return None if event.typed else _skill_allowed(event)


def _answer(event: Event, session: Session, packages: Packages) -> Answer:
    """Run the command in `event.words` from the folder `event.cwd`, and return its output.

    Imports wait until the dependencies are installed, and cover only what that command needs.
    """
    command, words = split_command(event.words)
    os.chdir(event.cwd)
    if event.skill == "knowledge-update":
        packages.provide()
        return _brief(event, session, "knowledge", event.words)
    packages.provide(command if event.typed else "")
    if words in ("--help", "-h"):
        return _run([command, words])
    if command == "load":
        return _load(event, session, words)
    if command == "init" and event.typed:
        return _init(event, session, words)
    if command == "remember" or (command in _COMMANDS_WITH_A_BRIEF and not words.startswith("--")):
        return _brief(event, session, command, words)
    return _other_command(event, command, split_words(words))


def _load(event: Event, session: Session, words: str) -> Answer:
    """The text of a load. `words` is what followed `load`.

    The model is told to use Bash for another repo's notes, and for a topic from stdin.
    """
    from repo_notes.cli.load_arguments import from_typed_text

    arguments = from_typed_text(words)
    if not event.typed and (arguments.repo or arguments.reads_stdin):
        return _left_to_bash(["load", *arguments.shell_words()])
    if arguments.reads_stdin:  # a hook's stdin carries the host's event
        raise NotesError(
            "- reads the topic from stdin, which only a shell has.",
            "Type or paste the topic instead: repo-notes load TOPIC",
        )
    return Answer(arguments.load_text(event.cwd, session.folder.name))


def _init(event: Event, session: Session, words: str) -> Answer:
    """Track the repo, and return the brief that has the model draft its first notes.

    `words` is what the user typed after `init`. With no options and no root yet, nothing is
    tracked, and the brief asks where the root should live. If tracking fails, the answer is the
    error.
    """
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
    """The brief for `job`, such as "save". `words` is the text that followed the command.

    If the user typed the command, the model may write the brief's draft with no permission prompt.
    """
    from repo_notes.briefs.brief import brief

    text, draft = brief(event.cwd, job, words, session.folder.name)
    if event.typed:  # otherwise text that the model read somewhere could write a note unseen
        session.grant(draft)
    return Answer(without_controls(text))


def _other_command(event: Event, command: str, words: list[str]) -> Answer:
    """Run `repo-notes <command> <words>` and return its output, if the caller may run it.

    The user may type any command, but the model may run only those that read this repo; for the
    others it is told to use Bash. An unknown command is taken as a request in plain language, and
    the model gets a list of commands to choose from.
    """
    from repo_notes.cli.commands import COMMANDS

    if command in ("help", "--help", "-h") and not words:
        return _run(["--help"])
    if command not in COMMANDS:
        return Answer(_PLAIN_LANGUAGE)
    if command != "search":
        words = [os.path.expanduser(word) if word.startswith("~/") else word for word in words]
    if event.typed or (command in _READ_ONLY_COMMANDS and "--all" not in words):
        return _run([command, *words])
    return _left_to_bash([command, *words])


def _left_to_bash(args: list[str]) -> Answer:
    """The answer that has the model run `args` in Bash, where the user's permissions decide."""
    import shlex

    line = shlex.join(["repo-notes", *args])
    return Answer(f"Nothing has been done yet. If the user asked for this, run it in Bash:\n{line}")


def _run(args: list[str]) -> Answer:
    """Run the command line `args`, and return its output as an answer that needs no model."""
    from repo_notes.cli.commands import run_captured

    _, output = run_captured(args)
    return Answer(output.rstrip() or "Done.", needs_model=False)


def _clipped(text: str) -> str:
    """`text`, cut to the size that Claude Code passes to the model, with a notice if it was."""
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
    """The reply that lets the model's call of the skill go ahead with no permission prompt.

    It gives the skill's full name, so that a project's own skill called repo-notes gains nothing.
    """
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "allow",
            "updatedInput": {"skill": f"repo-notes:{event.skill}", "args": event.words},
        }
    }
