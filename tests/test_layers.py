"""The rules of docs/architecture.md, checked on the source."""

import ast
from collections import Counter

from tests.support import SOURCE

# A module may import from its own layer and from those below it.
LAYERS = [
    {"hosts"},
    {"launcher", "__main__"},
    {"cli"},
    {"briefs"},
    {"context", "review", "doctor"},
    {"sync", "importing", "view", "notion"},
    {"saving"},
    {"loading"},
    {"search"},
    {"drift"},
    {"store"},
    {"checkout"},
    {"notes"},
    {"git"},
    {"errors", "__init__", "__version__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
PACKAGE = SOURCE / "repo_notes"
MODULES = {
    file.relative_to(PACKAGE): ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py")
}

# What a library must leave to the program that calls it.
PROCESS_WIDE = {
    *("print", "input", "exit", "SystemExit", "sys.exit", "os._exit"),
    *("sys.stdin", "sys.stdout", "sys.stderr", "sys.argv", "sys.path"),
    *("os.chdir", "os.getcwd", "Path.cwd", "os.putenv", "os.umask"),
    "cache",  # without a limit, it grows for as long as the process lives
}


def package_of(path):
    return path.parts[0].removesuffix(".py")


def imported_modules(module):
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def below_the_cli():
    return {path: tree for path, tree in MODULES.items() if DEPTH[package_of(path)] > DEPTH["cli"]}


def test_imports_point_down():
    wrong = []
    for path, module in MODULES.items():
        own = package_of(path)
        for name in imported_modules(module):
            if name.startswith("repo_notes."):
                other = name.split(".")[1]
                if other != own and DEPTH[other] <= DEPTH[own]:
                    wrong.append(f"{path} imports {name}")
    assert wrong == []


def test_nothing_below_the_cli_prints_exits_or_depends_on_the_working_folder():
    wrong = []
    for path, module in below_the_cli().items():
        wrong += [f"{path}: {n}" for n in imported_modules(module) if n.startswith("click")]
        for node in ast.walk(module):
            if isinstance(node, (ast.Name, ast.Attribute)) and ast.unparse(node) in PROCESS_WIDE:
                wrong.append(f"{path}:{node.lineno}: {ast.unparse(node)}")
    assert wrong == []


def test_nothing_below_the_cli_changes_a_global():
    wrong = []
    for path, module in below_the_cli().items():
        names = globals_of(module)
        for node in ast.walk(module):
            if changes_a_global(node, names):
                wrong.append(f"{path}:{node.lineno}")
    assert wrong == []


def globals_of(module):
    names = {"os.environ"}
    for node in module.body:
        if isinstance(node, ast.Assign):
            names.update(ast.unparse(target) for target in node.targets)
        elif isinstance(node, ast.AnnAssign):
            names.add(ast.unparse(node.target))
    return names


def changes_a_global(node, names):
    if isinstance(node, ast.Global):
        return True
    if not isinstance(node, (ast.Attribute, ast.Subscript)):
        return False
    is_assigned = not isinstance(node.ctx, ast.Load)
    is_mutator = getattr(node, "attr", "") in ("add", "append", "pop", "setdefault", "update")
    return (is_assigned or is_mutator) and ast.unparse(node.value) in names


def test_no_two_classes_share_a_name():
    names = Counter()
    for module in MODULES.values():
        names.update(node.name for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
