"""The page as one private file: the template, with its styles, scripts and data inlined."""

from __future__ import annotations

import json
import subprocess
import sys
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from string import Template

from repo_notes.errors import NotesError
from repo_notes.store.own_files import cache_dir, private_dir
from repo_notes.view.contents import Json

_STYLES = ("frame.css", "dashboard.css", "note.css")
_SCRIPTS = ("elements.js", "dashboard.js", "note.js", "search.js", "routes.js")
_DOCTYPE = b"<!doctype html>"
_OWNER_ONLY = 0o600


def build_page(contents: Json) -> str:
    """The whole web page as HTML that needs no other file. `contents` is from `page_contents`."""
    style = _read_assets(*_STYLES)
    script = _read_assets(*_SCRIPTS)
    data = json.dumps(contents, ensure_ascii=False, separators=(",", ":"))
    return Template(_read_assets("template.html")).substitute(
        style=style,
        style_hash=_policy_hash(style),
        script=script,
        script_hash=_policy_hash(script),
        data=data.replace("<", "\\u003c"),  # so that no text can end the element that holds it
    )


def default_file() -> Path:
    """The file that `view` writes when it is given no `--out`: view.html in the cache folder.

    This call also creates that folder, closed to other users.
    """
    with suppress(OSError):  # writing the page fails next, and says what to do
        private_dir(cache_dir())
    return cache_dir() / "view.html"


def write_page(file: Path, page: str) -> None:
    """Write the HTML `page` to `file`, which is closed to other users before any note is in it.

    Raises NotesError if the file cannot be written, or exists and is not a web page.
    """
    if _is_other_document(file):
        raise NotesError(f"{file} exists and is not a web page.", "Give --out another name.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=_OWNER_ONLY)
        if file.is_file():  # and not a pipe or a device
            file.chmod(_OWNER_ONLY)
        file.write_bytes(page.encode(errors="replace"))
    except OSError as error:
        raise NotesError(
            f"{file} cannot be written: {error.strerror}.",
            "Put the page elsewhere: repo-notes view --out FILE",
        ) from None


def open_in_browser(file: Path) -> None:
    """Open the file in the user's browser, and return at once.

    It takes a process of its own, because `webbrowser` waits for some browsers to exit.
    """
    subprocess.Popen(
        # -I, or a webbrowser.py in the user's folder would run instead.
        [sys.executable, "-I", "-m", "webbrowser", "-t", file.absolute().as_uri()],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _is_other_document(file: Path) -> bool:
    """Whether writing to `file` would destroy something that is not a web page."""
    if not file.is_file() or file.suffix.lower() in (".html", ".htm"):
        return False
    with file.open("rb") as opened:
        return opened.read(len(_DOCTYPE)) not in (b"", _DOCTYPE)


def _read_assets(*names: str) -> str:
    """The text of these files, which lie beside this module, joined together."""
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


def _policy_hash(text: str) -> str:
    """The `sha256-…` value by which a Content-Security-Policy allows the inline style or script."""
    digest = sha256(text.encode()).digest()
    return f"sha256-{b64encode(digest).decode()}"
