"""The page as a user meets it: built by the command, and read in headless Chromium."""

import os
import shutil
import socketserver
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from repo_notes.notes.kinds import CLASH_MARK
from tests.plugin.harness import require
from tests.support import Project, dated, git, snapshot, write_files

TOKEN = "ghp_" + "Zq8Lm2Xv7Rt4Nb9Kc3Wd6Hy1Pf5Gs0JaUe2T"
TOKENS = """# Refresh tokens
## Rotation
- The code is in `src/auth/tokens.py`.
- On reuse, `rotate_token` revokes the family.
  - A grace period covers two tabs.

| Step | Call |
|---|--:|
| Renew | `rotate_token` |
| Expire | none |
"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "chromium is not on PATH")
    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def view(browser, project, tmp_path):
    """Builds the page and opens it. Any error, or any request but for the page, fails the test."""
    file, troubles, pages = tmp_path / "page.html", [], []

    def opened(address="", quiet=True, **options):
        project.run("view", "--out", file)
        page = browser.new_page(**options)
        pages.append(page)
        if quiet:
            page.on("request", lambda r: r.url == file.as_uri() or troubles.append(r.url))
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("console", lambda message: troubles.append(message.text))
        page.goto(file.as_uri() + address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture
def server():
    """Stands in for the web, and remembers every connection."""

    class Visit(socketserver.BaseRequestHandler):
        def handle(self):
            self.server.visits.append(self.client_address)

    with socketserver.TCPServer(("127.0.0.1", 0), Visit) as server:
        server.visits, server.url = [], f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def panel(page, title):
    return page.locator(".panel", has=page.get_by_role("heading", name=title))


def search(page, words):
    page.get_by_role("combobox").fill(words)
    return page.locator("#results .title").all_text_contents()


def test_the_first_screen_lists_what_needs_attention_in_every_repo(project, view, tmp_path):
    order = {"name": "Audit", "cadence": "daily", "purpose": "Stay safe", "output": "A list"}
    project.save({"notes": [{"path": "tokens.md", "write": TOKENS}], "orders": [order]})
    project.commit({"src/auth/tokens.py": "pass\n"})
    billing = Project.create(tmp_path / "billing", project.home)
    billing.run("init")
    billing.edit_notes(
        {
            "tax.md": dated(120, "# Tax"),
            "fees.md": f"# Fees\n{CLASH_MARK}\n- 1%\n- 2%\n",
            "latin.md": b"caf\xe9",
            "sessions/2020-01-01-old.md": dated(400, "# Logs never go stale"),
            "workstreams/refunds/checklist.md": dated(100, "# Refund steps"),
        }
    )
    shutil.rmtree(billing.path)
    page = view()
    expect(page.locator("h1")).to_have_text("7 things need your attention")
    page.get_by_role("button", name="Show 1 more").first.click()
    states = ["broken", "clash", "skipped", "due", "stale", "stale", "idle"]
    expect(page.locator(".chore .badge")).to_have_text(states)
    expect(page.locator(".chore").first).to_contain_text("rotate_token is gone")
    expect(panel(page, "Freshness").locator(".key")).to_have_text(
        ["1 clash", "2 stale", "2 unchecked", "1 broken", "2 fresh"]
    )


def test_progress_hypotheses_open_loops_and_the_timeline_are_shown(project, view):
    project.save(
        {
            "message": "Plan the refresh",
            "notes": [{"path": "workstreams/refresh/checklist.md", "write": "- [x] a\n- [ ] b\n"}],
            "knowledge": [{"domain": "mail", "hypothesis": "Bounces come late."}],
            "session": {"topic": "Refresh", "summary": "Began.", "open": ["Keep the old route?"]},
        }
    )
    project.save({"message": "Confirm", "knowledge": [{"domain": "mail", "confirm": "Bounces"}]})
    page = view()
    expect(page.locator("h1")).to_have_text("Nothing needs your attention")
    expect(panel(page, "Workstreams")).to_contain_text("1 of 2 done")
    expect(panel(page, "On the way to rules")).to_contain_text("2 of 5 confirmations")
    expect(panel(page, "Left open")).to_contain_text("Keep the old route?")
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".day .line")).to_have_text(
        ["Confirm", "Plan the refresh", "Track my-service"]
    )
    page.get_by_role("link", name="checklist").click()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(1)


def test_only_the_broken_lines_are_marked(project, view):
    project.save_notes({"tokens.md": TOKENS})
    project.commit({"src/auth/tokens.py": "pass\n"})
    page = view()
    page.locator(".chore").click()
    expect(page.locator(".flagged.broken")).to_contain_text(["On reuse", "Renew"])
    expect(page.locator(".flag")).to_have_text(["broken: rotate_token is gone"] * 2)
    expect(page.locator("tr")).to_have_count(3)
    expect(page.locator("p.flagged")).not_to_contain_text("grace")
    line = project.note("tokens.md").split("\n").index(TOKENS.split("\n")[3]) + 1
    expect(page.locator(".notice.broken a").first).to_have_text(f"Line {line}")


def test_suspect_lines_and_lines_to_recheck_are_shown(project, view):
    lines = [
        "- `rotate_token` hands it back. <!-- evidence: return family -->",
        "- `tokens.py` is short.",
    ]
    project.save_notes({"a.md": "\n".join(["# A", *lines, "- No code."])})
    project.commit({"src/auth/tokens.py": "def rotate_token(family):\n    return None\n"})
    page = view()
    expect(page.locator(".chore .badge")).to_have_text("suspect")
    page.locator(".chore").click()
    expect(page.locator(".flag.suspect")).to_have_text(
        "suspect: the nearest code is now return None"
    )
    expect(page.locator(".prose li:has(.hint)")).to_contain_text(["is short"])
    expect(page.locator(".notice.recheck")).to_contain_text("2 lines to recheck")


def test_a_moved_file_is_marked_in_a_heading_a_paragraph_and_a_code_block(project, view):
    path = "src/auth/tokens.py"
    text = f"# A\n## In `{path}`\nSee [it]({path})\nfirst.\n```sh\npython {path}\nmake\n```\n"
    project.save_notes({"a.md": text})
    project.git("mv", path, "src/keys.py")
    project.commit({})
    page = view("#/my-service/a.md")
    for block in ("h2", "p", "pre"):
        expect(page.locator(f".prose > {block} .flag")).to_contain_text("moved to src/keys.py")


def test_search_works_from_the_keyboard_alone(project, view):
    project.edit_notes({"a.md": "# Sessions\nEach holds a refresh token.\n", "b.md": TOKENS})
    page = view()
    page.keyboard.press("/")
    page.keyboard.type("refresh tok")
    expect(page.locator("#results .title")).to_have_text(["Refresh tokens", "Sessions"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Sessions")
    expect(page.locator(".prose mark")).to_have_text(["refresh", "tok"])
    page.keyboard.press("Control+k")
    expect(page.get_by_role("listbox")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_any_text_is_a_query(project, view):
    project.edit_notes(
        {
            "a.md": "# Build\nDon't use c++ or `Vec<T>` (yet).\n",
            "b.md": "# Terms\n中文合約轉換 for the build\n",
            "archive/build-2020-01-01.md": "# Build of the old build\n",
        }
    )
    page = view()
    for words in ("don't", "C++", "vec<t>", "(yet", "use yet zebra", '"use"'):
        assert search(page, words) == ["Build"], words
    assert search(page, "合約") == ["Terms"]
    assert search(page, "build")[-1] == "Build of the old build"
    for words in ("\\", "[", ".*", "<p>", "zebra"):
        assert search(page, words) == [], words
    expect(page.get_by_role("status")).to_have_text("No note matches.")


def test_links_lead_to_notes_and_back(project, view, tmp_path):
    billing = Project.create(tmp_path / "billing", project.home)
    billing.run("init")
    billing.edit_notes({"summary.md": "# Billing\n"})
    links = {
        "[one](../caf%C3%A9%20%231%3F.md)": "Café",
        "[[Long Read#The end|two]]": "Long",
        "[[nickname|three]]": "Named",
        "[four](../../billing/summary.md)": "Billing",
        "[[billing/summary|five]]": "Billing",
        "[six](../archive/old-2020-01-01.md)": "Old",
    }
    project.edit_notes(
        {
            "pages/start.md": "# Start\n" + " ".join(links) + " [[nowhere]] `[[code]]`\n",
            "café #1?.md": "# Café\n",
            "long-read.md": "# Long\n" + "Text.\n\n" * 80 + "## The end\n",
            "x.md": dated(0, "# Named", "name: nickname"),
            "archive/old-2020-01-01.md": "# Old\n",
        }
    )
    page = view("#/my-service/pages/start.md")
    expect(page.locator(".dead")).to_have_text(["nowhere"])
    for number, title in enumerate(links.values()):
        page.locator(".prose a").nth(number).click()
        expect(page.locator("h1")).to_have_text(title)
        expect(page.locator(".related").get_by_role("link", name="Start")).to_be_attached()
        if title == "Long":
            expect(page.get_by_role("heading", name="The end")).to_be_in_viewport()
        page.go_back()
        expect(page.locator("h1")).to_have_text("Start")


def test_folders_of_one_name_in_two_roots_stay_apart(project, view, tmp_path):
    other = Project.create(tmp_path / "work" / "my-service", project.home)
    other.run("init", "--root", tmp_path / "work-notes")
    other.save_notes({"a.md": "# At work\n"})
    project.save_notes({"a.md": "# At home\n"})
    page = view()
    for title in ("At work", "At home"):
        search(page, title)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(title)


def test_markup_stays_text_even_without_the_policy(project, view, server):
    tag = "<img src=x onerror=window.ran=1>"
    script = "</script><script>window.ran=1</script><!--<script>"
    body = [
        f"# {tag}",
        script,
        f"Inline {tag} &lt;b&gt; $data [[{tag}]] [[summary|{tag}]] \ufdd07\ufdd1",
        f"![remote]({server.url}/a.png) ![](data:image/png;base64,AAAA) [web]({server.url}/b)",
        "[a](javascript:window.ran=1) [b](JAVA&#115;CRIPT:window.ran=1) <javascript:window.ran=1>",
        f"[c](data:text/html,x) [d](file:///x) [e](summary.md#\"{tag.replace(' ', '/')} '{tag}')",
        f'<iframe src="{server.url}"></iframe><link rel="stylesheet" href="{server.url}">',
        f'```"{tag}\n{script}\n```',
    ]
    project.edit_notes(
        {
            f"{tag}.md": dated(200, "\n\n".join(body), f"description: {script}"),
            f"workstreams/{tag}/checklist.md": f"- [ ] {tag}\n",
            "domains/d.md": f"## Hypotheses\n| {tag} | 2 | |\n",
        }
    )
    project.run("save", "-m", script)
    page = view(bypass_csp=True)

    def assert_harmless(heading):
        expect(page.locator("h1")).to_contain_text(heading)
        expect(page.locator("body")).to_contain_text(tag)
        assert page.locator("img, iframe, link, b, [data-line], #main script").count() == 0
        for href in page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))"):
            assert href.startswith(("#", server.url))

    assert_harmless("attention")
    for place in ("Timeline", "my-service"):
        page.locator("#places").get_by_text(place).click()
        assert_harmless(place)
    assert search(page, "onerror inline") == [tag]
    page.keyboard.press("Enter")
    assert_harmless(tag)
    expect(page.locator(".prose > p").first).to_have_text(script)
    assert page.evaluate("window.ran") is None
    assert server.visits == []


def test_the_policy_stops_what_escaping_might_miss(view, server):
    page = view(quiet=False)
    attempt = """async (url) => {
        document.body.append(Object.assign(document.createElement("script"), {text: "ran = 1"}));
        await Promise.allSettled([fetch(url), Object.assign(new Image(), {src: url}).decode()]);
        return window.ran;
    }"""
    assert page.evaluate(attempt, server.url) is None
    assert server.visits == []


def test_both_themes_fit_a_phone(project, view):
    wide = "x" * 200
    text = f"# {wide}\n`{wide}`\n```\n{wide}\n```\n| a |\n|---|\n| {wide} |\n"
    project.edit_notes({f"{wide[:90]}.md": dated(100, text)})
    page = view(viewport={"width": 360, "height": 700}, color_scheme="dark")
    paper = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(paper)
    page.emulate_media(color_scheme="light")
    assert page.evaluate(paper) != dark
    page.get_by_role("button", name="light and dark").click()
    assert page.evaluate(paper) == dark
    for place, title in ((".chore", wide), (".trail a", "my-service"), ("#brand", "attention")):
        page.locator(place).click()
        expect(page.locator("h1")).to_contain_text(title)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_secrets_and_linked_files_stay_off_the_page(project, tmp_path):
    write_files(tmp_path, {"outside.md": "not a note"})
    project.edit_notes(
        {
            "a.md": dated(0, f"# Key {TOKEN}\nUse {TOKEN} here.", f"description: {TOKEN}"),
            f"workstreams/{TOKEN}/{TOKEN}.md": "Named after a key.\n",
            f"{TOKEN}.md": b"\xff",
            "archive/b-2020-01-01.md": TOKEN,
        }
    )
    git(project.root, "add", "-A")
    git(project.root, "commit", "-m", f"Add {TOKEN}")
    (project.notes / "link.md").symlink_to(tmp_path / "outside.md")
    printed = project.run("view", "--out", tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text()
    assert "Use (masked) here." in text and "link.md is a symlink" in printed
    assert TOKEN[4:] not in text + printed and "not a note" not in text


def test_the_default_page_is_private_and_the_browser_is_not_waited_for(project, tmp_path):
    """The stand-in browser cannot finish until the test reads what it was given."""
    pipe, opener = tmp_path / "opened", tmp_path / "browser"
    os.mkfifo(pipe)
    opener.write_text(f'#!/bin/sh\nprintf %s "$1" > "{pipe}"\n')
    opener.chmod(0o700)
    write_files(tmp_path, {"elsewhere/README": "Not a repo, and not tracked."})
    before = snapshot(project.path), snapshot(project.root)
    if shutil.which("timeout"):  # so that waiting fails the test instead of hanging it
        project.command = ["timeout", "60", *project.command]
    printed = project.run("view", cwd="../elsewhere", BROWSER=str(opener))
    [file] = project.home.rglob("view.html")
    assert file.as_uri() in printed and pipe.read_text() == file.as_uri()
    assert "cache" in str(file.relative_to(project.home)).lower()
    assert file.stat().st_mode & 0o777 == 0o600
    assert (snapshot(project.path), snapshot(project.root)) == before


def test_out_replaces_a_page_but_no_other_file(project, tmp_path):
    file, summary = tmp_path / "page.html", project.note("summary.md")
    file.write_text("old")
    file.chmod(0o644)
    assert "browser" not in project.run("view", "--out", file).replace(str(file), "")
    assert file.stat().st_mode & 0o777 == 0o600 and "my-service" in file.read_text()
    project.run("view", "--out", project.notes / "summary.md", status=1, cause="not a web page")
    assert project.note("summary.md") == summary
    project.run("view", "--out", tmp_path, status=2, cause="is a directory")


def test_reading_needs_no_write_access_to_home(project, tmp_path):
    with project.read_only():
        assert "Wrote 1 note" in project.run("view", "--out", tmp_path / "new" / "page.html")
        refusal = project.run("view", status=1, cause="view.html cannot be written", BROWSER="true")
        assert "--out" in refusal


def test_with_no_repo_the_page_says_how_to_start(untracked, browser, tmp_path):
    assert "repo-notes init" in untracked.run("view", "--out", tmp_path / "page.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.locator("main")).to_contain_text("repo-notes init")
