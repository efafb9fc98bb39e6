// One note, with its flagged lines and what links to it.

/**
 * Only the letters and digits, in lower case, so that a heading equals GitHub's or Obsidian's
 * anchor to it.
 */
const anchorKey = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function noteBody(note) {
  const body = el("article.prose");
  body.innerHTML = note.html; // the only markup in the data, and escaped when it was rendered
  if (!body.firstElementChild?.matches("h1")) body.prepend(el("h1", withCode(note.title)));
  for (const heading of body.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
    heading.dataset.heading = heading.textContent;
  }
  for (const table of body.querySelectorAll("table")) {
    const scroller = el("div.scroller");
    table.replaceWith(scroller);
    scroller.append(table);
  }
  for (const { line, state, label } of note.flags) {
    const place = body.querySelector(`[data-line="${line}"]`);
    place?.append(el(`span.flag.${state}`, withCode(label)));
    place?.closest("p, tr, h1, h2, h3, h4, h5, h6")?.classList.add("flagged", state);
  }
  for (const line of note.recheck) {
    const place = body.querySelector(`[data-line="${line}"]`);
    if (!place?.querySelector(".flag")) place?.append(el("span.hint.recheck", "to recheck"));
  }
  return body;
}

function notices(note) {
  const flagLine = ({ line, label }) => {
    return el("li", link("a", `${note.address}?line=${line}`, `Line ${line}`), " ", withCode(label));
  };
  const changed = note.changed.map((path, i) => [i > 0 && ", ", el("code", path)]);
  return [
    !isLive(note) && el("p.notice.archived", "Archived, and not checked against the code."),
    note.stale && el("p.notice.stale", `Not ${note.checked ? "checked" : "updated"} for over ${contents.staleDays} days: verify before trusting.`),
    note.flags.length > 0 && el(`ul.notice.${stateOf(note)}`, note.flags.map(flagLine)),
    changed.length > 0 && note.recheck.length > 0 && el("p.notice.recheck", `${plural(note.recheck.length, "line")} to recheck, after changes to `, changed),
  ];
}

function related(note, body) {
  const group = (title, items, item) => items.length > 0 && el("section", el("h2", title), list(items, item, 12));
  const noteLink = (other) => link("a", other.address, plainTitle(other));
  const headingLink = ({ dataset: { heading } }) => {
    return link("a", `${note.address}?heading=${encodeURIComponent(heading)}`, heading);
  };
  const workstream = note.path.match(/^workstreams\/[^/]+\//i)?.[0];
  const siblings = workstream ? note.repo.notes.filter((n) => n !== note && n.path.startsWith(workstream)) : [];
  const changes = contents.changes.filter((change) => change.notes.includes(note.address));
  return el(
    "aside.related",
    group("On this page", [...body.querySelectorAll("h2")], headingLink),
    group("In this workstream", siblings, (n) => link("a", n.address, n.path.slice(workstream.length))),
    group("Linked from", notes.filter((other) => other.links.includes(note.address)), noteLink),
    group("History", changes, ({ day, subject }) => [subject, facts(longDate(day))]),
  );
}

function notePage(note) {
  const body = noteBody(note);
  const about = facts(
    `Updated ${ago(note.updated)}`,
    note.checked && note.checked !== note.updated && `checked ${ago(note.checked)}`,
    note.scope && `scope ${note.scope}`,
    note.schedule ?? [],
    note.lastRun && `last run ${ago(note.lastRun)}`,
    note.due && badge("due"),
  );
  const lead = note.description && el("p.lead", withCode(note.description));
  body.firstElementChild.after(el("header.about", lead, about, notices(note)));
  const trail = el("p.trail", link("a", note.repo.address, note.repo.name), ` / ${note.path}`);
  return [trail, el("div.reading", body, related(note, body))];
}

/**
 * The element in `main` that the URL parameters `query` ask for by `line` or `heading`, if there is
 * one.
 */
function placeIn(main, query) {
  if (query.has("line")) return main.querySelector(`[data-line="${Number(query.get("line"))}"]`);
  if (!query.has("heading")) return null;
  const wanted = anchorKey(query.get("heading"));
  return [...main.querySelectorAll("[data-heading]")].find((h) => anchorKey(h.dataset.heading) === wanted);
}
