// The searchable list of missions.

import { get } from "./api.js";
import { badge, empty, fill, h, when } from "./dom.js";

const SHOWN = 100;

function entry({ id, title, summary, kind, state, created_at }) {
  return h("li", {}, h("a.card", { href: `#/missions/${id}` },
    h("strong", {}, title),
    h("span.gist", {}, summary),
    h("small", {}, state !== "completed" && badge(state), when(created_at), kind !== "ask" && ` · ${kind}`)));
}

export async function libraryPage(query, signal) {
  const [results, input] = [h("div", { "aria-live": "polite" }), h("input", { type: "search", value: query, placeholder: "Search reports, file names and titles of sources", "aria-label": "Search every report", "data-first": true })];
  const search = async () => {
    const words = input.value;
    const missions = await get(`missions?limit=${SHOWN}&q=${encodeURIComponent(words)}`, signal);
    if (words !== input.value) return;
    // In the address, the search is still there when the user comes back.
    history.replaceState(null, "", words ? `#/library/${encodeURIComponent(words)}` : "#/library");
    const none = words ? empty("No report has all those words", "Try fewer.") : empty("No reports yet", h("a", { href: "#/" }, "Ask your first question"));
    fill(results, missions.length ? h("ul.library", {}, missions.map(entry)) : none, missions.length === SHOWN && h("small", {}, "Search to find older ones."));
  };
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => search().catch((error) => signal.aborted || fill(results, h("p.error", {}, error.message))), 150);
  });
  await search();
  document.title = "Library · corrobora";
  return h("div.page", {}, h("h1", {}, "Library"), input, results);
}
