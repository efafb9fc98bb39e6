// Search as you type. Words match anywhere, also inside code names and text without spaces.

const MOST_RESULTS = 30;
const MOST_WORDS = 40;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };
const queryBox = byId("query");
const results = byId("results");
const searchable = [];

const folded = (text) => text.normalize("NFC").toLowerCase();
const wordsOf = (query) => [...new Set(folded(query).match(/[^\s`"]+/g))].slice(0, MOST_WORDS);

function searchEntry(note) {
  const text = note.html
    .replace(/^<h1>.*<\/h1>/, (heading) => (heading === `<h1>${note.title}</h1>` ? "" : heading))
    .replace(/<[^>]*>/g, "")
    .replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
  const fields = [[note.title, 8], [`${note.repo.name}/${note.path}`, 4], [note.description, 3], [text, 1]];
  return { note, text, fields: fields.map(([field, weight]) => [folded(field), weight]) };
}

function prepare(count) {
  for (const note of notes.slice(searchable.length, count)) searchable.push(searchEntry(note));
}

/**
 * Makes the notes searchable, a few at a time, so that neither the first screen nor the first key
 * waits.
 */
function prepareAhead() {
  prepare(searchable.length + 50);
  if (searchable.length < notes.length) setTimeout(prepareAhead);
}

/**
 * A score for `word` in `text`. Up to three mentions count, and one that starts a word counts
 * double.
 */
function mentions(text, word) {
  let score = 0;
  for (let n = 1, at = text.indexOf(word); at >= 0 && n <= 3; n++, at = text.indexOf(word, at + 1)) {
    score += (/[a-z]/.test(text[at - 1] ?? "") ? 1 : 2) / n;
  }
  return score;
}

/** The notes that hold the most of these words, best first and the archive last. */
function search(words) {
  prepare(notes.length);
  const hits = searchable.map((entry) => {
    const scores = words.map((word) => {
      return entry.fields.reduce((sum, [text, weight]) => sum + weight * mentions(text, word), 0);
    });
    const score = scores.reduce((a, b) => a + b);
    return { note: entry.note, text: entry.text, held: scores.filter(Boolean).length, score };
  });
  const most = hits.reduce((best, hit) => Math.max(best, hit.held), 1);
  return hits
    .filter((hit) => hit.held === most)
    .sort((a, b) => isLive(b.note) - isLive(a.note) || b.score - a.score);
}

function anyOf(words) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`, "iu");
}

const marked = (text, pattern) => text.split(pattern).map((part, i) => (i % 2 ? el("mark", part) : part));

function excerpt({ note, text }, pattern) {
  const at = text.search(pattern);
  if (at < 0 && note.description) return note.description;
  const lineStart = text.lastIndexOf("\n", at) + 1;
  if (at - lineStart <= 30) return text.slice(lineStart, lineStart + 200);
  return `…${text.slice(at - 30, at).replace(/^\S*\s/, "")}${text.slice(at, at + 170)}`;
}

function resultRow(hit, number, pattern) {
  const { note } = hit;
  const option = row(
    `${note.address}?find=${encodeURIComponent(queryBox.value)}`,
    marked(plainTitle(note), pattern),
    noteBadge(note),
    el("span.detail", marked(excerpt(hit, pattern), pattern)),
    facts(note.repo.name, note.path),
  );
  return Object.assign(option, { id: `result-${number}`, role: "option", tabIndex: -1 });
}

function showResults(isShown) {
  byId("found").hidden = !isShown;
  queryBox.ariaExpanded = isShown;
}

const selected = () => results.querySelector('[aria-selected="true"]');

function select(option) {
  if (!option) return;
  selected()?.removeAttribute("aria-selected");
  option.ariaSelected = true;
  option.scrollIntoView({ block: "nearest" });
  queryBox.setAttribute("aria-activedescendant", option.id);
}

function tally(hits, words) {
  if (!hits.length) return "No note matches.";
  const held = hits[0].held < words.length ? ` with ${hits[0].held} of the ${words.length} words` : "";
  return plural(hits.length, "note") + held + (hits.length > MOST_RESULTS ? `, the best ${MOST_RESULTS} shown` : "");
}

function runSearch() {
  const words = wordsOf(queryBox.value);
  const hits = words.length ? search(words) : [];
  const pattern = anyOf(words);
  results.replaceChildren(...hits.slice(0, MOST_RESULTS).map((hit, i) => resultRow(hit, i, pattern)));
  byId("tally").textContent = tally(hits, words);
  showResults(words.length > 0);
  select(results.firstElementChild);
}

/**
 * Highlights the words of the search text `query` in the note in `main`. Returns the first
 * highlight or null.
 */
function markWords(main, query) {
  const words = wordsOf(query);
  if (!words.length) return null;
  const pattern = anyOf(words);
  for (const element of main.querySelectorAll(".prose > :not(h1, .about), .prose > :not(h1, .about) *")) {
    for (const node of [...element.childNodes]) {
      if (node instanceof Text && pattern.test(node.data)) node.replaceWith(el("span", marked(node.data, pattern)));
    }
  }
  return main.querySelector("mark");
}

function leaveSearch() {
  showResults(false);
  byId("main").focus({ preventScroll: true });
}

const SEARCH_KEYS = {
  ArrowDown: () => select(selected()?.nextElementSibling),
  ArrowUp: () => select(selected()?.previousElementSibling),
  Enter: () => selected()?.click(),
  Escape: leaveSearch,
};

setTimeout(prepareAhead);
queryBox.oninput = queryBox.onfocus = runSearch;
queryBox.onblur = () => showResults(false);
queryBox.onkeydown = (event) => {
  if (event.isComposing || !SEARCH_KEYS[event.key]) return;
  event.preventDefault();
  SEARCH_KEYS[event.key]();
};
byId("found").onmousedown = (event) => event.preventDefault(); // or the list would close before the click
results.onclick = leaveSearch;
document.onkeydown = (event) => {
  const isShortcut = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/";
  if (!isShortcut || event.target === queryBox) return;
  event.preventDefault();
  queryBox.focus();
  queryBox.select();
};
