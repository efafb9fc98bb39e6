"""Lists of paths that state each folder once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping


def names_by_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    """The file names in each folder: `{"src/": ["a.py"]}`. The checkout's top is ""."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        folder, slash, name = path.rpartition("/")
        by_folder.setdefault(folder + slash, []).append(name)
    return by_folder


def braced(paths: Iterable[str], max_names: int) -> list[str]:
    """One entry for each folder of `paths`, such as `src/{a.py, b.py}` or `docs/a.md`.

    An entry holds the first `max_names` files, and counts the rest.
    """
    entries = []
    for folder, names in names_by_folder(paths).items():
        shown = names[:max_names]
        if len(names) > max_names:
            shown.append(f"{len(names) - max_names:,} more")
        text = ", ".join(shown)
        entries.append(f"{folder}{{{text}}}" if folder and len(names) > 1 else folder + text)
    return entries


def braced_by_name(paths: Iterable[str]) -> list[str]:
    """Entries such as `src/{api, web}/AGENTS.md`, for files of one name in folders side by side."""
    folders_of_name: dict[str, list[str]] = {}
    entries = []
    for path in paths:
        if path.count("/") > 1:
            folder, _, name = path.rpartition("/")
            folders_of_name.setdefault(name, []).append(folder)
        else:
            entries.append(path)
    for name, folders in folders_of_name.items():
        entries += [f"{entry}/{name}" for entry in braced(folders, len(folders))]
    return entries


def tree_lines(text_after: Mapping[str, str]) -> list[str]:
    """A line for each path, followed by its text in `text_after`, indented under its folder.

    A folder is in turn indented under the nearest one above it that is listed.
    """
    lines = []
    above: list[str] = []
    for folder, names in sorted(names_by_folder(text_after).items()):
        above = [other for other in above if folder.startswith(other)]
        if folder:
            parent = above[-1] if above else ""
            lines.append(" " * len(above) + folder.removeprefix(parent))
            above.append(folder)
        for name in names:
            lines.append(" " * len(above) + name + text_after[folder + name])
    return lines


def shortest_ending(path: str, all_paths: Iterable[str]) -> str:
    """The fewest last parts of `path` that no other of `all_paths` ends in."""
    parts = path.split("/")
    rivals = [f"/{other}" for other in all_paths if other.endswith(parts[-1]) and other != path]
    for start in reversed(range(len(parts))):
        ending = "/".join(parts[start:])
        if not any(rival.endswith(f"/{ending}") for rival in rivals):
            return ending
    return path
