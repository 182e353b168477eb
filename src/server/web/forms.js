// The fields that `kinds.js` describes, and the request that their values make.

import { h } from "./dom.js";
import { checkSize, encoded } from "./files.js";

/** `typed` keeps each field's text by its label, so that it is still there in another kind's form. */
export function control({ name, label, type, hint, required, options }, typed) {
  const common = { name, required, placeholder: hint, "data-type": type };
  const own = { list: "text", numbers: "text" }[type] ?? type;
  let input;
  if (type === "select") input = h("select", common, Object.entries(options).map(([value, text]) => new Option(text, value)));
  else if (type === "lines") input = h("textarea", { ...common, rows: 3 });
  else input = h("input", { ...common, type: own, min: type === "number" && 0, step: name === "max_cost" && "any" });
  const property = { checkbox: "checked", file: "files" }[type] ?? "value";
  if (typed.has(label)) input[property] = typed.get(label);
  input.addEventListener("input", () => typed.set(label, input[property]));
  if (type === "checkbox") return h("label.check", {}, input, label);
  return h(type === "lines" || type === "file" ? "label.wide" : "label", {}, label, input);
}

/** Undefined, if nothing was entered. */
async function valueOf(input, setup) {
  const text = input.value.trim();
  const items = (separator) => text.split(separator).map((item) => item.trim()).filter(Boolean);
  if (input.type === "checkbox") return input.checked || undefined;
  if (!text) return undefined;
  switch (input.dataset.type) {
    case "number": return Number(text);
    case "list": return items(",");
    case "lines": return items("\n");
    case "numbers": return items(/[\s,]+/).map(Number);
    case "file": {
      const chosen = { name: input.files[0].name, file: input.files[0] };
      checkSize([chosen], setup, "Split it.");
      return encoded(chosen);
    }
    default: return text;
  }
}

export async function addValues(request, form, setup) {
  for (const input of form.querySelectorAll("[data-type]")) {
    const [value, path] = [await valueOf(input, setup), input.name.split(".")];
    if (value === undefined) continue;
    const parent = path.slice(0, -1).reduce((at, name, place) => (at[name] ??= path[place + 1] === "0" ? [] : {}), request);
    parent[path.at(-1)] = value;
  }
  return request;
}
