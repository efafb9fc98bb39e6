// Shows the screen that the address names, so that Back, bookmarks and new tabs work.

const TIMELINE = "#timeline";

function screenAt(address) {
  const note = noteAt.get(address);
  const repo = repos.find((candidate) => candidate.address === address);
  if (note) return { title: plainTitle(note), place: note.repo.address, parts: notePage(note) };
  if (repo) return { title: repo.name, place: address, parts: repoPage(repo) };
  if (address === TIMELINE) return { title: "Timeline", place: address, parts: timeline() };
  if (address.length <= 2) return { title: "Overview", place: "#/", parts: overview() };
  const parts = masthead("No such note", el("p", "It may have been moved or archived. Try the search."));
  return { title: "No such note", parts };
}

function placeLink(repo) {
  const todo = chores(repo).sort(byUrgency);
  return link("a", repo.address, el("span", repo.name), todo.length > 0 && badge(todo[0].state, `${todo.length}`));
}

function show() {
  const [address, asked] = location.hash.split("?");
  const query = new URLSearchParams(asked);
  const { title, place, parts } = screenAt(address);
  const main = byId("main");
  document.title = `${title} · repo-notes`;
  main.replaceChildren(el("div.screen", parts));
  for (const a of byId("places").querySelectorAll("a")) {
    a.ariaCurrent = a.getAttribute("href") === place ? "page" : null;
  }
  const target = placeIn(main, query) ?? markWords(main, query.get("find") ?? "");
  if (history.state) scrollTo(0, history.state.top);
  else if (target) target.scrollIntoView({ block: query.has("heading") ? "start" : "center" });
  else scrollTo(0, 0);
}

byId("places").append(
  link("a", "#/", "Overview"),
  link("a", TIMELINE, "Timeline"),
  el("h2", repos.length > 0 && "Repos"),
  ...repos.map(placeLink),
);
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
};
// A screen is built after the browser would have put its scroll position back.
history.scrollRestoration = "manual";
addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (address) history.replaceState(address === location.hash ? null : { top: scrollY }, "");
  if (address === location.hash) show();
});
addEventListener("hashchange", () => {
  show();
  byId("main").focus({ preventScroll: true });
});
show();
