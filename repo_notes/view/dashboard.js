// The overview, a repo's page and the timeline.

const URGENCY = ["broken", "clash", "suspect", "skipped", "due", "stale", "idle"];
const FRESHNESS = ["broken", "clash", "suspect", "stale", "recheck", "fresh"];
const GROUP_TITLES = {
  summary: "Start here",
  memory: "Start here",
  architecture: "Architecture",
  packages: "Packages",
  workstreams: "Workstream notes",
  domains: "Domains",
  orders: "Standing orders",
  pages: "Pages",
  sessions: "Session logs",
  other: "Other notes",
  archive: "Archive",
};

function noteChores(note) {
  const chore = (state, detail, query = "") => {
    return { state, detail, title: plainTitle(note), address: note.address + query };
  };
  const flagged = FLAG_STATES.flatMap((state) => {
    const [first, ...rest] = note.flags.filter((flag) => flag.state === state);
    if (!first) return [];
    const more = rest.length ? ` (+${rest.length} more)` : "";
    return chore(state, first.label.replace(`${state}: `, "") + more, `?line=${first.line}`);
  });
  return [
    ...flagged,
    note.due && chore("due", `Fell due ${ago(note.due)}`),
    note.stale && !flagged.length && chore("stale", note.checked ? `Last checked ${ago(note.checked)}` : `Last updated ${ago(note.updated)}`),
  ].filter(Boolean);
}

/**
 * What needs attention in a repo: broken, clashing, suspect, stale or unreadable notes, due orders,
 * idle workstreams.
 */
function chores(repo) {
  const idle = repo.workstreams.filter((workstream) => workstream.idle);
  return [
    ...repo.notes.flatMap(noteChores),
    ...repo.skipped.map((detail) => {
      return { state: "skipped", title: "Not on this page", detail, address: repo.address };
    }),
    ...idle.map(({ name, address, saved }) => {
      return { state: "idle", title: name, address, detail: `Last saved ${ago(saved)}. Archive it?` };
    }),
  ].map((chore) => ({ ...chore, repo }));
}

const byUrgency = (a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state);

/**
 * A list row that links to `address`: `title`, with `aside` at its right and `below` under both.
 */
function row(address, title, aside, ...below) {
  return link("a.row", address, el("span.line", el("span.title", title), aside), below);
}

function choreRow({ state, title, detail, address, repo }, named) {
  const line = el("span.line", el("span.title", title), named && el("span.aside", repo.name));
  return link("a.row.chore", address, badge(state), line, el("span.detail", withCode(detail)));
}

/** A bar with the CSS class `name`. `parts` has a [CSS class, relative width] for each segment. */
function meter(name, parts) {
  const segments = parts.map(([state, size]) => {
    const segment = el(`span.${state}`);
    segment.style.flexGrow = size;
    return size > 0 && segment;
  });
  return Object.assign(el(`span.meter.${name}`, segments), { ariaHidden: "true" });
}

function repoRow(repo) {
  const states = repo.notes.filter(isLive).map(stateOf);
  const counts = FRESHNESS.map((state) => [state, states.filter((s) => s === state).length]);
  // Without the code, a recent note may be broken for all we know.
  if (!repo.checked) counts.at(-1)[0] = "unchecked";
  const legend = counts.map(([state, n]) => n > 0 && el(`span.key.${state}`, `${n} ${state}`));
  const total = el("span.aside", plural(states.length, "note"));
  return row(repo.address, repo.name, total, meter("freshness", counts), el("span.legend", legend));
}

function workstreamRow({ name, address, done, total, openBugs, saved, goneBranches, repo }, named) {
  return row(
    address,
    name,
    total > 0 && el("span.aside", `${done} of ${total} done`),
    total > 0 && meter("progress", [["done", done], ["left", total - done]]),
    facts(
      named && repo.name,
      `saved ${ago(saved)}`,
      openBugs > 0 && plural(openBugs, "open bug"),
      goneBranches.map((branch) => `branch ${branch} is gone`),
    ),
  );
}

function hypothesisRow({ text, confirmations, note }, named) {
  const steps = Array.from({ length: contents.ruleAt }, (_, i) => [i < confirmations ? "done" : "left", 1]);
  const count = `${confirmations} of ${contents.ruleAt} confirmations`;
  return link(
    "a.row",
    `${note.address}?heading=Hypotheses`,
    el("span.line", el("span", withCode(text)), meter("steps", steps)),
    facts(named && note.repo.name, plainTitle(note), count),
  );
}

function changeRow({ day, repo, subject, notes: touched }, named, dated = true) {
  const links = touched.slice(0, 3).map((at) => link("a", at, plainTitle(noteAt.get(at))));
  return el(
    "div.row",
    el("span.line", el("span", withCode(subject)), dated && el("span.aside", ago(day))),
    facts(named && repo, links, touched.length > 3 && `${touched.length - 3} more`),
  );
}

function noteRow(note) {
  const aside = el("span.aside", noteBadge(note), ago(note.updated));
  return row(note.address, plainTitle(note), aside, el("span.detail", note.description || note.path));
}

/**
 * The panels of the overview or a repo's page, for the repos `some`. With `named`, each row names
 * its repo.
 */
function panels(some, named) {
  const of = (noteKey, item) => {
    const all = some.flatMap((repo) => repo.notes);
    return all.flatMap((note) => (note[noteKey] ?? []).map((value) => item(value, note)));
  };
  const workstreams = some
    .flatMap((repo) => repo.workstreams.map((workstream) => ({ ...workstream, repo })))
    .sort((a, b) => b.saved.localeCompare(a.saved));
  const hypotheses = of("hypotheses", (hypothesis, note) => ({ ...hypothesis, note }));
  hypotheses.sort((a, b) => b.confirmations - a.confirmations);
  const open = of("open", (text, note) => ({ text, note }));
  open.sort((a, b) => b.note.path.localeCompare(a.note.path));
  const openRow = ({ text, note }) => {
    const source = facts(named && note.repo.name, plainTitle(note), ago(note.updated));
    return link("a.row", note.address, el("span", withCode(text)), source);
  };
  const changes = contents.changes.filter((change) => some.some((r) => r.name === change.repo));
  const todo = some.flatMap(chores).sort(byUrgency);
  return {
    attention: panel("Needs attention", todo, (chore) => choreRow(chore, named)),
    workstreams: panel("Workstreams", workstreams, (entry) => workstreamRow(entry, named), 4),
    hypotheses: panel("On the way to rules", hypotheses, (entry) => hypothesisRow(entry, named), 4),
    open: panel("Left open", open, openRow, 4),
    changes: panel("Recent changes", changes, (entry) => changeRow(entry, named), 5),
  };
}

const columns = (...sides) => el("div.columns", sides.map((side) => el("div", side)));
const masthead = (title, ...below) => el("header.masthead", el("h1", title), below);

function overview() {
  if (!repos.length) {
    return masthead("No notes yet", el("p", withCode("Run `repo-notes init` in a code repo to start.")));
  }
  const count = repos.flatMap(chores).length;
  const title = count
    ? `${plural(count, "thing")} ${count === 1 ? "needs" : "need"} your attention`
    : "Nothing needs your attention";
  const unchecked = repos.filter((repo) => !repo.checked).length;
  const { attention, workstreams, hypotheses, open, changes } = panels(repos, true);
  const summary = facts(
    `${plural(notes.filter(isLive).length, "note")} in ${plural(repos.filter((r) => !r.personal).length, "repo")}`,
    unchecked > 0 && `${plural(unchecked, "repo")} not checked against the code`,
    `as of ${longDate(contents.today)}`,
  );
  return [
    masthead(title, summary),
    columns(
      [attention, el("div.later", hypotheses, changes)],
      [panel("Freshness", repos, repoRow, 8), workstreams, open],
    ),
  ];
}

function noteGroups(repo) {
  const groups = new Map(Object.values(GROUP_TITLES).map((title) => [title, []]));
  for (const note of repo.notes) {
    const top = note.path.toLowerCase().split("/")[0].replace(/\.md$/, "");
    groups.get(Object.hasOwn(GROUP_TITLES, top) ? GROUP_TITLES[top] : GROUP_TITLES.other).push(note);
  }
  // The summary comes before the memory, and the latest log first.
  for (const title of [GROUP_TITLES.summary, GROUP_TITLES.sessions]) groups.get(title).reverse();
  return [...groups].map(([title, some]) => panel(title, some, noteRow, 8));
}

function repoPage(repo) {
  const { attention, workstreams, hypotheses, open, changes } = panels([repo], false);
  const unchecked = "Citations are unchecked: this machine has no known checkout. Run `repo-notes init` in one.";
  return [
    masthead(repo.name, facts(plural(repo.notes.filter(isLive).length, "note"), repo.folder)),
    !repo.checked && el("p.notice.unchecked", withCode(unchecked)),
    columns([attention, noteGroups(repo)], [workstreams, open, hypotheses, changes]),
  ];
}

function timeline() {
  const days = new Map(contents.changes.map((change) => [change.day, []]));
  for (const change of contents.changes) days.get(change.day).push(change);
  const dayRow = ([day, changes]) => {
    const rows = list(changes, (change) => changeRow(change, true, false), 12);
    return el("section.day", el("h2", longDate(day)), el("div.card", rows));
  };
  return [
    masthead("Timeline", facts(`${plural(contents.changes.length, "change")}, newest first`)),
    el("div.timeline", list([...days], dayRow, 30)),
  ];
}
