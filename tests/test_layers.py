import re

from tests.support import SOURCE

LAYERS = "hook __main__ cli briefs audit exchange saving recall store checkout notes git errors"


def test_imports_point_down():
    depth = {name: number for number, name in enumerate(LAYERS.split())}
    upward = [
        f"{file.relative_to(SOURCE)} imports {imported}"
        for file in (SOURCE / "repo_notes").rglob("*.py")
        for imported in re.findall(r"^\s*from repo_notes\.(\w+)", file.read_text(), re.M)
        if depth[imported] < depth[file.relative_to(SOURCE).parts[1].removesuffix(".py")]
    ]
    assert upward == []
