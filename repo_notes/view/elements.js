// The page's data, and the small pieces that every screen is made of.

const byId = (id) => document.getElementById(id);
const contents = JSON.parse(byId("contents").textContent);
const { repos } = contents;
const notes = repos.flatMap((repo) => repo.notes.map((note) => Object.assign(note, { repo })));
const noteAt = new Map(notes.map((note) => [note.address, note]));
const isLive = (note) => note.kind !== "archived";

/**
 * A new element, named as "tag.class". String children become text, never markup; empty ones are
 * left out.
 */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const link = (name, href, ...children) => Object.assign(el(name, children), { href });
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const facts = (...parts) => el("span.facts", parts.flat().map((part) => part && el("span", part)));
const badge = (state, text = state) => el(`span.badge.${state}`, text);
const withCode = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? el("code", part) : part));
const plainTitle = (note) => note.title.replaceAll("`", "");

function longDate(day) {
  return new Date(day).toLocaleDateString("en", { dateStyle: "medium", timeZone: "UTC" });
}

/**
 * A YYYY-MM-DD day as "3 days ago" or "on Jan 5, 2025", counted from the day on which the page was
 * built.
 */
function ago(day) {
  const days = (Date.parse(contents.today) - Date.parse(day)) / 86400000;
  if (days < 0 || days > 365) return `on ${longDate(day)}`;
  return ["today", "yesterday"][days] ?? `${days} days ago`;
}

/** A list of the `first` items, each drawn by `row(item)`, and a button that shows any others. */
function list(items, row, first = 6) {
  const rows = (some) => some.map((item) => el("li", row(item)));
  const shown = el("ul.rows", rows(items.slice(0, first)));
  if (items.length <= first) return shown;
  const more = el("button.more", `Show ${(items.length - first).toLocaleString("en")} more`);
  more.onclick = () => {
    for (const item of rows(items.slice(first))) shown.append(item);
    shown.children[first].querySelector("a")?.focus({ preventScroll: true });
    more.remove();
  };
  return [shown, more];
}

function panel(title, items, row, first) {
  const heading = el("h2", title, el("span.count", items.length.toLocaleString("en")));
  return items.length > 0 && el("section.panel", heading, el("div.card", list(items, row, first)));
}

/** The states of a line that need attention, the most serious first. */
const FLAG_STATES = ["broken", "clash", "suspect"];

/** The most serious state that a note is in: one of those, "stale", "recheck", or else "fresh". */
function stateOf(note) {
  const flagged = FLAG_STATES.find((state) => note.flags.some((f) => f.state === state));
  return flagged ?? (note.stale ? "stale" : note.recheck.length ? "recheck" : "fresh");
}

function noteBadge(note) {
  const state = isLive(note) ? stateOf(note) : "archived";
  return state !== "fresh" && badge(state);
}
