// The page from which a mission is started.

import { get, post } from "./api.js";
import { button, fill, h } from "./dom.js";
import { KINDS } from "./kinds.js";

const SAMPLES = ["Is coffee good or bad for heart health?", "Why did the Roman Empire fall?", "What will quantum computing do to cryptography by 2030?"];

function control({ name, label, type, hint, required, options }) {
  const common = { name, required, placeholder: hint, "data-type": type };
  if (type === "checkbox") return h("label.check", {}, h("input", { ...common, type }), label);
  if (type === "select") return h("label", {}, label, h("select", common, options.map((value) => new Option(value || "usual", value))));
  if (type === "lines") return h("label.wide", {}, label, h("textarea", { ...common, rows: 3 }));
  if (type === "textarea" || type === "pasted") {
    // In a question, Enter sends and Shift+Enter breaks the line.
    const onkeydown = (event) => {
      if (type !== "textarea" || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    };
    return h("label.wide", {}, label, h("textarea", { ...common, onkeydown, rows: type === "pasted" ? 10 : 3, "data-first": true }));
  }
  const own = { list: "text", words: "text", numbers: "text", files: "file" }[type] ?? type;
  return h(own === "file" ? "label.wide" : "label", {}, label, h("input", { ...common, type: own, multiple: type === "files", min: type === "number" && 0, step: name === "max_cost" && "any" }));
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: reader.result.slice(reader.result.lastIndexOf(",") + 1) });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}

/** Undefined, if nothing was entered. */
async function valueOf(input) {
  const text = input.value.trim();
  const items = (separator) => text.split(separator).map((item) => item.trim()).filter(Boolean);
  if (input.type === "checkbox") return input.checked || undefined;
  if (!text) return undefined;
  switch (input.dataset.type) {
    case "number": return Number(text);
    case "list": return items(",");
    case "lines": return items("\n");
    case "words": return items(/\s+/);
    case "numbers": return items(/[\s,]+/).map(Number);
    case "pasted": return { name: text.startsWith("<") ? "report.html" : "report.md", text };
    case "file": return encoded(input.files[0]);
    case "files": return Promise.all([...input.files].map(encoded));
    default: return text;
  }
}

async function requestOf(form, kind, setup) {
  const request = { kind, ...KINDS[kind].fixed };
  const bytes = [...form.elements].flatMap((input) => [...(input.files ?? [])]).reduce((sum, file) => sum + file.size, 0);
  if ((bytes * 4) / 3 > setup.most_bytes) throw new Error(`These files are too large. Together they may have ${Math.floor((setup.most_bytes * 0.75) / 2 ** 20)} MB.`);
  for (const input of form.querySelectorAll("[data-type]")) {
    const [value, path] = [await valueOf(input), input.name.split(".")];
    if (value === undefined) continue;
    const parent = path.slice(0, -1).reduce((at, name, place) => (at[name] ??= path[place + 1] === "0" ? [] : {}), request);
    parent[path.at(-1)] = value;
  }
  if (kind === "audit" && !request.report) throw new Error("Paste a report, or choose its file.");
  if (!KINDS[kind].sources) return request;
  request.docs = request.docs ? setup.docs : [];
  if (!(request.web || request.sample || request.files || request.urls || request.docs.length)) throw new Error("Choose something to read.");
  return request;
}

function sources(setup) {
  const folders = setup.docs.map((path) => path.split(/[\\/]/).pop()).join(", ");
  const choices = [["web", "The web", setup.web], ["docs", `Your folders (${folders})`, setup.docs.length], ["sample", "The sample library", setup.sample]];
  const boxes = choices.filter(([name]) => name !== "docs" || folders).map(([name, label, checked]) => {
    const box = control({ name, label, type: "checkbox" });
    box.firstChild.checked = Boolean(checked);
    return box;
  });
  return h("fieldset.wide", {}, h("legend", {}, "Read"), boxes, control({ name: "files", label: "Your own documents", type: "files" }));
}

export async function startPage(name, signal) {
  const kind = Object.hasOwn(KINDS, name) ? name : "ask";
  const [setup, { about, action, fields, more }] = [await get("setup", signal), KINDS[kind]];
  const [error, submit] = [h("p.error", { role: "alert" }), h("button.primary", {}, action)];
  const start = async (request) => {
    if (submit.disabled) return;
    submit.disabled = true;
    try {
      location.hash = `#/missions/${(await post("missions", await request())).id}`;
    } catch (refusal) {
      fill(error, refusal.message);
    }
    submit.disabled = false;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    start(() => requestOf(event.target, kind, setup));
  };
  const model = setup.model ? `Writing with ${setup.model}.` : "No language model is set, so reports are made of quotes.";
  return h("div.page", {},
    h("h1", {}, "Research you can check"),
    h("nav.kinds", { "aria-label": "Kind of mission" }, Object.entries(KINDS).map(([own, { label }]) => h("a", { href: `#/new/${own}`, "aria-current": own === kind && "page" }, label))),
    h("form.card", { onsubmit },
      h("p.about", {}, about),
      h("div.fields", {}, fields.map(control), KINDS[kind].sources && sources(setup)),
      more && h("details", {}, h("summary", {}, "More options"), h("div.fields", {}, more.map(control))),
      error,
      h("div.row", {}, submit, KINDS[kind].sources && h("small", {}, model))),
    kind === "ask" && h("section.samples", {}, h("small", {}, "Or try the sample library, which needs no connection:"),
      SAMPLES.map((question) => button(question, () => start(() => ({ question, sample: true }))))));
}
