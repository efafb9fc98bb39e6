"""Which lines of the notes a save brief quotes as touched by the work, and in what order."""

STORE = """\
def open_store():
    return 1


def close_store():
    return None
"""


def test_the_lines_closest_to_a_change_are_quoted_first(project):
    closest_first = [
        "`open_store` is the function that changed.",
        "`src/lib/store.py` is the file that changed.",
        "`rotate_token` is called by the new code.",
        "`close_store` is elsewhere in the changed file.",
        "`src/lib/` is the folder of the changed file.",
    ]
    unrelated = ["`README.md` has nothing to do with it.", "`src/` is only a top folder."]
    lines = [*unrelated, *reversed(closest_first)]
    project.commit({"src/lib/store.py": STORE})
    project.save_notes({"architecture/store.md": "\n\n".join(lines)})

    project.git("checkout", "-q", "-b", "feature")
    changed = STORE.replace("return 1", "return rotate_token(1)")
    project.commit({"src/lib/store.py": changed, "src/main.py": ""})
    brief = project.run("brief", "save")

    quoted = [line for line in lines if line in brief]
    assert sorted(quoted, key=brief.index) == closest_first
