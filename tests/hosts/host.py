"""Claude Code's part, played by sending its events to the commands in hooks.json."""

import json
import re
import subprocess
import time
from pathlib import Path

from tests.support import write_files

REMINDER = "repo-notes: unsaved session work in my-service. /repo-notes save to keep it."
TICK = 0.02  # file times advance in steps of up to 10 ms


def compact(event):
    return json.dumps(event, separators=(",", ":"), ensure_ascii=False)


def draft_in(text):
    return Path(re.findall(r"^Draft: (.+)$", text, re.MULTILINE)[-1])


def configure(project, **settings):
    file = project.home / ".claude" / "repo-notes.json"
    file.write_text(json.dumps({**json.loads(file.read_text()), **settings}))


class Host:
    def __init__(self, plugin, project, session="session-1"):
        self.plugin = plugin
        self.project = project
        self.session = session
        self.cwd = project.path
        self.spell = compact
        self.env = {}

    def environment(self):
        return self.project.environment(CLAUDE_PLUGIN_ROOT=str(self.plugin), **self.env)

    def send(self, name, subject="", **fields):
        """The reply to one event, if any. Stdin stays open, as on some hosts."""
        event = {
            "session_id": self.session,
            "cwd": str(self.cwd),
            "hook_event_name": name,
            **fields,
        }
        groups = json.loads((self.plugin / "hooks" / "hooks.json").read_text())["hooks"][name]
        [command] = [
            hook["command"]
            for group in groups
            if re.fullmatch(group.get("matcher", ""), subject)
            for hook in group["hooks"]
        ]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        folder = self.project.path
        with subprocess.Popen(
            command, shell=True, cwd=folder, env=self.environment(), **pipes
        ) as hook:
            hook.stdin.write(f"{self.spell(event)}\n".encode())
            hook.stdin.flush()
            assert hook.wait(timeout=90) == 0
            assert hook.stderr.read() == b""
            return json.loads(hook.stdout.read() or "null")

    def tool(self, event, tool, mode="default", **arguments):
        fields = {"permission_mode": mode, "tool_name": tool, "tool_input": arguments}
        return self.send(event, tool, **fields)

    def prompt(self):
        time.sleep(TICK)
        assert self.send("UserPromptSubmit", prompt="Go on") is None

    def type(self, words, skill="repo-notes"):
        """What the user is shown at once, or None when the model gets the answer."""
        name = f"repo-notes:{skill}"
        reply = self.send("UserPromptExpansion", name, command_name=name, command_args=words)
        assert reply is None or reply["decision"] == "block"
        return reply and reply["reason"]

    def call_skill(self, words, skill="repo-notes:repo-notes"):
        return self.tool("PreToolUse", "Skill", skill=skill, args=words)

    def answer(self):
        environment = {**self.environment(), "CLAUDE_CODE_SESSION_ID": self.session}
        command = [self.plugin / "bin" / "repo-notes-answer"]
        return subprocess.check_output(command, env=environment, encoding="utf-8")

    def may_write(self, file, tool="Write", **options):
        reply = self.tool("PreToolUse", tool, file_path=str(file), **options)
        return bool(reply) and reply["hookSpecificOutput"]["permissionDecision"] == "allow"

    def write(self, name, content="changed\n"):
        """What the hook then tells the model."""
        file = self.cwd / name
        write_files(file.parent, {file.name: content})
        reply = self.tool("PostToolUse", "Write", file_path=str(file), content=content)
        time.sleep(TICK)
        return reply and reply["hookSpecificOutput"]["additionalContext"]

    def shell(self, command, **response):
        started = time.time()
        identity = 'git() { command git -c user.name=Test -c user.email=test@example.com "$@"; }'
        done = subprocess.run(
            ["sh", "-c", f"{identity}\n{command}"],
            cwd=self.cwd,
            env=self.environment(),
            capture_output=True,
            text=True,
        )
        self.send(
            "PostToolUseFailure" if done.returncode else "PostToolUse",
            "Bash",
            tool_name="Bash",
            tool_input={"command": command},
            tool_response={"stdout": done.stdout, **response},
            duration_ms=round((time.time() - started) * 1000),
        )
        time.sleep(TICK)
        return done.returncode

    def stop(self, **fields):
        return self.send("Stop", **{"stop_hook_active": False, **fields})

    def is_reminded(self):
        reply = self.stop()
        assert reply in (None, {"systemMessage": REMINDER})
        return reply is not None
