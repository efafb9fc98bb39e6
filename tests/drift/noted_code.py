"""A file of code and a note on it, for the tests of evidence and rechecks."""

import re

from tests.support import write_files

NOTE = "architecture/auth.md"
TOKENS = "src/auth/tokens.py"
CODE = """\
import log

MAX_AGE = 5


class Tokens:
    def rotate_token(self, token):
        if token.used:
            self.revoke(token.family)
        return self.issue(token.user)

    def revoke(self, family):
        self.store.delete(family)


def describe(token):
    return log.format(token)
"""
REVOKES = f"- `rotate_token` in `{TOKENS}` revokes the whole family on reuse."
EVIDENCE = "self.revoke(token.family)"
REMARKS = f" <!-- evidence: {EVIDENCE} --> <!-- search: logged out everywhere -->"
LOGS_INSTEAD = CODE.replace(EVIDENCE, "log.warn(token.family)")


def note_code(project, *lines, code=CODE):
    """Commit the code, and save a note on it. By default it has one line, with evidence."""
    project.commit({TOKENS: code})
    return save_lines(project, *lines)


def change_long_ago(project):
    """Take the evidence out in a commit that is no part of the work since the last save."""
    write_files(project.path, {TOKENS: LOGS_INSTEAD})
    long_ago = "2020-01-01T12:00:00"
    project.git("commit", "-qam", "Warn", GIT_AUTHOR_DATE=long_ago, GIT_COMMITTER_DATE=long_ago)


def save_lines(project, *lines):
    return project.save_notes({NOTE: "\n".join(["# Auth", *(lines or [REVOKES + REMARKS])])})


def edit(project, **entry):
    return project.save({"notes": [{"path": NOTE, **entry}]})


def state(project, path=NOTE):
    return next(n for n in project.json("status")["repos"][0]["notes"] if n["path"] == path)


def suspect(project):
    return [entry["evidence"] for entry in state(project)["suspect"]]


def to_recheck(project):
    """The visible text of each line in the note's `recheck`, in that order."""
    lines = project.note(NOTE).split("\n")
    return [lines[number - 1].split(" <!--")[0] for number in state(project)["recheck"]]


def review_ids(project, *topic):
    """The id of each line that the review brief lists, by the line's text without marks."""
    listed = re.findall(r"^\[(\w{8})\] \S+\n(.*)", project.run("brief", "review", *topic), re.M)
    return {text.split("  [")[0]: claim_id for claim_id, text in listed}
