// The form with which a market brief's size is worked out again, from what it has already read.

import { post } from "./api.js";
import { h, submitting } from "./dom.js";

const INPUTS = [
  { name: "customers", label: "Possible customers", hint: "400,000" },
  { name: "share", label: "Share who buy", hint: "2% or 1%..3%" },
  { name: "price", label: "Price", hint: "30 EUR" },
  { name: "purchases", label: "Purchases a year", hint: "12" },
];

/** `assumed` has the text of each input that the user gave. */
export function assumptionsForm(mission, assumed) {
  const error = h("p.error", { role: "alert" });
  const onsubmit = submitting(error, async () => {
    // The price goes last, since one such as "300/year" also sets the purchases.
    const assume = INPUTS.toSorted((a, b) => (a.name === "price") - (b.name === "price")).map(({ name }) => `${name}=${form.elements[name].value}`);
    const { id } = await post("missions", { kind: "market", question: mission.title, recalculate: mission.id, assume });
    location.hash = `#/missions/${id}`;
  });
  const fields = INPUTS.map(({ name, label, hint }) => h("label", {}, label, h("input", { name, placeholder: hint, value: assumed[name] ?? "" })));
  const form = h("form", { onsubmit }, h("div.fields", {}, fields), error,
    h("div.row", {}, h("button.primary", {}, "Work it out again"), h("small", {}, "Nothing is searched. An empty field is filled from the evidence, if there is any.")));
  return h("details.whole", {}, h("summary", {}, "Change the assumptions"), form);
}
