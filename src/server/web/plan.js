// A deep run's plan, shown for the user to edit before anything is researched.

import { events, get, post, remove } from "./api.js";
import { button, fill, h, submitting } from "./dom.js";

/** The plan is made by a mission of its own, which is of no use afterwards. */
async function made(request, signal) {
  const { id } = await post("missions", { ...request, plan_only: true });
  for await (const batch of events(id, 0, signal)) if (batch.some(({ type }) => type === "final")) break;
  try {
    const { state } = await get(`missions/${id}`, signal);
    if (state !== "completed") throw new Error((await get(`missions/${id}/pane`, signal)).trouble ?? "The plan could not be made.");
    return (await get(`missions/${id}/report`, signal)).data;
  } finally {
    await remove(`missions/${id}`);
  }
}

function partEditor({ question = "", searches = [] }, onremove) {
  const element = h("li.part", {},
    h("label", {}, "Question", h("input", { required: true, value: question })),
    h("label", {}, "Searches, one on each line", h("textarea", { rows: Math.max(1, searches.length) }, searches.join("\n"))),
    button("Remove", () => onremove(element)));
  return element;
}

/** Fills `place` with the editor. `start` is given the request with the edited plan. */
export async function editPlan(request, place, start, signal) {
  fill(place, h("p.about", { role: "status" }, "Making a plan…"));
  const { plan, estimated_usd: cost } = await made(request, signal).finally(() => fill(place));
  const add = button("Add a question", () => parts.appendChild(partEditor({}, onremove)).querySelector("input").focus());
  const onremove = (part) => {
    part.remove();
    add.focus();
  };
  const [parts, error] = [h("ol.parts", {}, plan.parts.map((part) => partEditor(part, onremove))), h("p.error", { role: "alert" })];
  const edited = (part) => ({ question: part.querySelector("input").value, searches: part.querySelector("textarea").value.split("\n").filter((line) => line.trim()) });
  const onsubmit = submitting(error, () => start({ ...request, plan: { ...plan, parts: [...parts.children].map(edited) } }));
  fill(place, h("form.card.plan", { onsubmit },
    h("h2", { tabindex: -1 }, "The plan"),
    h("p.about", {}, "Change it as you like. Nothing has been searched yet.", cost > 0 && ` The model is estimated to cost about $${cost.toFixed(2)}.`),
    parts, error,
    h("div.row", {}, h("button.primary", {}, "Start the research"), add, button("Discard", () => fill(place)))));
  place.querySelector("h2").focus();
}
