"""The `knowledge`, `session`, `memory` and `orders` parts of a change set."""

from __future__ import annotations

from datetime import date, datetime, timezone
from typing import Any

from repo_notes.errors import NotesError
from repo_notes.notes import domain, learning, orders, sessions
from repo_notes.notes.dates import read_date
from repo_notes.notes.document import Document
from repo_notes.notes.editing import append, one_line, pick, spliced, write_section
from repo_notes.notes.kinds import MEMORY
from repo_notes.notes.markdown import parse_outline
from repo_notes.notes.names import first_free, fold, same_text, slug
from repo_notes.saving.edits import Edits, WriteGuard

MEMORY_HEADINGS = ("Preferences", "Constraints", "Routing", "Stable facts")


def domain_note(edits: Edits, name: str) -> tuple[str, Document]:
    """The note on that domain, or the start of one."""
    path, name = _path(edits, "domains", name), one_line(name)
    if edits.read(path) is not None:
        return path, edits.document(path)
    fields = {"name": name, "description": f"How {name} behaves", "type": "domain", "domain": name}
    return path, edits.document(path).with_fields(fields)._replace(body=learning.empty_domain(name))


def apply_knowledge(edits: Edits, entry: dict[str, Any], counted: set[object]) -> list[str]:
    """`counted` holds the claims that this change set has already given their one confirmation."""
    path, document = domain_note(edits, entry["domain"])
    body, today, remarks = document.body, date.today(), []
    action = next(key for key in ("fact", "hypothesis", "confirm", "contradict") if key in entry)
    claim = one_line(entry[action]).removeprefix("- ")
    if action in ("fact", "hypothesis") and learning.holds(body, claim):
        return [f'Already in {path}: "{claim}"']
    if action == "fact":
        body = learning.add_bullet(body, domain.FACTS, claim)
    elif action == "hypothesis":
        body = learning.add_hypothesis(body, claim, today)
    else:
        outline = parse_outline(body)
        claims = learning.claims(outline)
        place = pick(claims, domain.without_reason(claim), f"entry in {path}")
        claim = claims[place]
        row = next((row for row in domain.hypotheses(outline) if row.line == place), None)
        if action == "contradict":
            body = learning.contradict(body, place, one_line(entry["why"]), today)
            remarks = [f'A hypothesis again, at 1 of {domain.RULE_AT}: "{claim}"']
        elif row is None or (edits.folder, path, same_text(claim)) in counted:
            return [f'{"Counted once" if row else "Already a fact or rule"}: "{claim}"']
        else:
            count = row.confirmations + 1
            body = learning.set_confirmations(body, row, count, today)
            state = "Now a rule" if count >= domain.RULE_AT else f"At {count} of {domain.RULE_AT}"
            remarks = [f'{state}: "{claim}"']
    counted.add((edits.folder, path, same_text(claim)))
    edits.revise(path, document._replace(body=body))
    return remarks


def apply_session(edits: Edits, entry: dict[str, Any], branch: str | None) -> list[str]:
    if len(entry.get("decisions", ())) > sessions.MAX_DECISIONS:
        raise NotesError(
            f"a log holds at most {sessions.MAX_DECISIONS} decisions. Keep the main ones, and "
            "put the rest in the workstream."
        )
    topic = one_line(entry["topic"])
    parts = [f"# {topic}", entry.get("summary", "").strip()]
    for key, heading in sessions.HEADINGS.items():
        items = "".join(f"\n- {one_line(item)}" for item in entry.get(key, ()))
        parts.append(f"## {heading}{items}" if items else "")
    body = "\n\n".join(filter(None, parts)) + "\n"
    name = f"sessions/{date.today()}-{slug(topic) or 'session'}"
    if edits.document(edits.spelling(f"{name}.md")).body == body:
        return [f"Already logged: {name}.md"]
    path = edits.spelling(first_free(lambda number: f"{name}{number}.md", edits))
    fields = {
        "logged": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
        "status": "open" if entry.get("next") or entry.get("open") else "closed",
        "branches": [branch] if branch else [],
    }
    edits.revise(path, edits.document(path).with_fields(fields)._replace(body=body))
    return []


def apply_memory(edits: Edits, entry: dict[str, Any]) -> list[str]:
    path = edits.spelling(MEMORY)
    document = edits.document(path)
    outline = parse_outline(document.body)
    bullets = {block: outline.item_text(block) for block in outline.blocks if block.kind == "item"}
    if "remove" in entry:
        bullet = pick(bullets, entry["remove"], "bullet in memory")
        # A heading goes with its last bullet.
        above = [heading for heading in outline.headings() if heading.start < bullet.start][-1:]
        emptied = above and above[0].level > 1 and outline.under(above[0].title) == [bullet]
        span = (above[0].start, outline.end_of(above[0])) if emptied else (bullet.start, bullet.end)
        body = spliced(outline.lines, *span, []).rstrip("\n") + "\n"
        edits.revise(path, document._replace(body=body))
        return [f'Removed from memory: "{bullets[bullet]}"']
    text = one_line(entry["add"]).removeprefix("- ")
    under = fold(entry["under"]).removesuffix("s")
    heading = next((h for h in MEMORY_HEADINGS if fold(h).removesuffix("s") == under), None)
    if heading is None:
        raise NotesError(f"under must be one of {', '.join(MEMORY_HEADINGS)}.")
    if same_text(text) in map(same_text, bullets.values()):
        return [f'Already in memory: "{text}"']
    body = append(document.body or "# Memory\n", f"- {text}", heading)
    edits.revise(path, document._replace(body=body))
    return []


def apply_order(edits: Edits, entry: dict[str, Any], guard: WriteGuard | None) -> list[str]:
    path, today = _path(edits, "orders", entry["name"]), date.today()
    document = edits.document(path)
    if edits.read(path) is None and not {"cadence", "output"} <= entry.keys():
        raise NotesError("there is no such order, and a new one needs a cadence and an output.")
    cadence = orders.read_cadence(entry.get("cadence") or str(document.get("cadence")))
    status = slug(str(entry.get("status") or document.get("status") or "active"))
    if cadence is None:
        raise NotesError(
            "cadence must be daily, weekly, monthly, a weekday such as Monday, or event."
        )
    if status not in orders.STATUSES:
        raise NotesError(f"status must be one of {', '.join(orders.STATUSES)}.")
    body = document.body or f"# {one_line(entry['name'])}\n"
    for key in (key for key in ("purpose", "output") if key in entry):
        if guard:
            guard(edits, path, key.title())
        body = write_section(body, key.title(), entry[key])
    fields = {"status": status, "cadence": cadence}
    if entry.keys() & {"ran", "cadence"}:
        last_run = today if "ran" in entry else read_date(str(document.get("last_run")))
        next_run = orders.next_run(cadence, last_run, today)
        fields |= {"last_run": str(last_run or ""), "next_run": str(next_run or "")}
    edits.revise(path, document.with_fields(fields)._replace(body=body))
    return [f"{path} is next due on {fields['next_run']}."] if fields.get("next_run") else []


def _path(edits: Edits, folder: str, name: str) -> str:
    if not slug(name):
        raise NotesError("the name needs a letter or digit.")
    as_typed = edits.spelling(f"{folder}/{one_line(name).replace('/', ' ')[:60].lstrip('.')}.md")
    return as_typed if as_typed in edits else edits.spelling(f"{folder}/{slug(name)}.md")
