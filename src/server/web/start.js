// The page from which a mission is started: one box, with the other kinds a step away.

import { get, post } from "./api.js";
import { button, counted, fill, h, questionBox, submitting } from "./dom.js";
import { acceptDrops, checkSize, encoded, pickers } from "./files.js";
import { addValues, control } from "./forms.js";
import { KINDS } from "./kinds.js";
import { editPlan } from "./plan.js";
import { splitLinks, whatIsRead } from "./reading.js";

const SAMPLES = ["Is coffee good or bad for heart health?", "Why did the Roman Empire fall?", "What will quantum computing do to cryptography by 2030?"];
const MOST_CHIPS = 8;

/** What has been typed and added. It outlasts a change of kind or of page, until it is sent. */
const blank = () => ({ text: "", files: [], urls: [], collection: "", web: null, folders: null, typed: new Map() });
let draft = blank();

const looksLikeAReport = (text) => text.length > 400 && (text.match(/https?:\/\//g) ?? []).length > 1;

async function start(request) {
  const { id } = await post("missions", request);
  draft = blank();
  location.hash = `#/missions/${id}`;
}

/** The one box, with what has been added to it. */
class Box {
  #chips = h("ul.chips", { "aria-label": "Added" });
  #hint = h("p.about");
  #told = h("small.told", { role: "status" });
  #web = h("input", { type: "checkbox", role: "switch", onchange: () => this.#change({ web: this.#web.checked }) });
  #folders = h("input", { type: "checkbox", onchange: () => this.#change({ folders: this.#folders.checked }) });

  constructor(kind, setup, collections) {
    Object.assign(this, { kind, setup, collections });
    const isAudit = kind === "audit";
    this.input = questionBox(isAudit ? "The report" : "Your question", {
      placeholder: KINDS[kind].box, required: !isAudit, rows: 3, "data-first": true,
      oninput: () => this.#change({ text: this.input.value }),
      onpaste: (event) => this.#paste(event),
      ...(isAudit && { onkeydown: () => {} }),
    });
    this.input.value = draft.text;
    const choices = collections.map(({ id, name }) => new Option(name, id, false, id === draft.collection));
    const onchange = ({ target }) => this.#change({ collection: target.value, ...(target.value && { web: false }) });
    this.tools = [
      pickers((files) => this.add(files)),
      !isAudit && choices.length > 0 && h("select", { "aria-label": "Collection", onchange }, new Option("No collection", ""), choices),
      !isAudit && setup.docs.length > 0 && h("label.check", {}, this.#folders, this.#folderNames()),
      !isAudit && h("label.check", {}, this.#web, "Search the web"),
    ];
    this.top = [this.input, this.#chips, this.#hint];
    this.told = this.#told;
    this.show();
  }

  #folderNames() {
    return this.setup.docs.map((path) => path.split(/[\\/]/).pop()).join(", ");
  }

  /** Adding one's own things switches the web off, so that nothing is sent anywhere by oversight. */
  add(files) {
    const isSame = (a, b) => a.name === b.name && a.file.size === b.file.size && a.file.lastModified === b.file.lastModified;
    const kept = draft.files.filter((old) => !files.some((other) => isSame(old, other)));
    if (files.length) this.#change({ files: [...kept, ...files], web: false });
  }

  #paste(event) {
    const text = event.clipboardData.getData("text/plain").trim();
    if (this.kind === "audit" || !/^https?:\/\/\S+$/.test(text)) return;
    event.preventDefault();
    this.#change({ urls: [...new Set([...draft.urls, text])], web: false });
  }

  #change(changes) {
    Object.assign(draft, changes);
    this.show();
  }

  #chip(name, changes) {
    const onclick = () => {
      this.#change(changes);
      this.input.focus();
    };
    return h("li", {}, h("span", {}, name), h("button", { type: "button", "aria-label": `Remove ${name}`, onclick }, "×"));
  }

  show() {
    const { files, urls, text } = draft;
    const without = (list, item) => list.filter((other) => other !== item);
    fill(this.#chips,
      files.length > MOST_CHIPS ? this.#chip(counted(files.length, "file"), { files: [] }) : files.map((file) => this.#chip(file.name, { files: without(files, file) })),
      this.kind !== "audit" && urls.map((url) => this.#chip(url.replace(/^https?:\/\//, ""), { urls: without(urls, url) })));
    fill(this.#hint, this.kind === "ask" && looksLikeAReport(text) && ["This looks like a report. ", h("a", { href: "#/new/audit" }, "Check its citations instead")]);
    this.#web.checked = draft.web ?? this.setup.web;
    this.#folders.checked = draft.folders ?? this.setup.docs.length > 0;
    if (this.kind === "audit") return this.#showAudit();
    const collection = this.collections.find(({ id }) => id === draft.collection);
    const own = [files.length && counted(files.length, "file"), collection && `the collection ${collection.name}`, this.#folders.checked && this.#folderNames(), this.#readsSample() && "the sample library"];
    const papers = this.kind === "ask" && draft.typed.get("Also search papers");
    fill(this.#told, whatIsRead({ own: own.filter(Boolean), pages: urls.length + splitLinks(text).links.length, web: this.#web.checked, papers }, this.setup));
  }

  #readsSample() {
    return this.setup.sample && !draft.files.length && !draft.urls.length && !draft.collection;
  }

  #showAudit() {
    const { files, text } = draft;
    const copies = files.length - (text.trim() ? 0 : 1);
    fill(this.#told,
      text.trim() ? "Checks the text above. " : files.length > 0 && `Checks ${files[0].name}. `,
      copies > 0 && `${text.trim() ? counted(copies, "file") : `The other ${counted(copies, "file")}`} will serve only as saved copies of what it cites. `,
      "The pages that it cites are fetched from their sites.",
      this.setup.model_is_remote && ` Its sentences go to ${this.setup.model}.`);
  }

  async request() {
    checkSize(draft.files, this.setup, "A collection takes them one at a time.");
    const [files, text] = [await Promise.all(draft.files.map(encoded)), draft.text.trim()];
    if (this.kind === "audit") {
      const report = text ? { name: text.startsWith("<") ? "report.html" : "report.md", text } : files.shift();
      if (!report) throw new Error("Paste a report, or add its file.");
      return { report, files };
    }
    const [web, docs, sample] = [this.#web.checked, this.#folders.checked ? this.setup.docs : [], this.#readsSample()];
    const { question, links } = splitLinks(text);
    const urls = [...new Set([...draft.urls, ...links])];
    if (!(web || sample || files.length || urls.length || docs.length || draft.collection)) throw new Error("There is nothing to read. Add files, or switch the web on.");
    return { question, files, urls, web, docs, sample, ...(draft.collection && { collection: draft.collection }) };
  }
}

/** A kind without the box has a first field, which takes over a short text that was typed there. */
function carryOver(fields, form) {
  const first = form.querySelector("[data-type]");
  if (fields[0].type !== "text") return;
  if (!first.value && draft.text.length < 100) first.value = draft.text;
  first.addEventListener("input", () => (draft.text = first.value));
}

export async function startPage(name, signal) {
  const kind = Object.hasOwn(KINDS, name) ? name : "ask";
  const { about, action, fields = [], more, fixed } = KINDS[kind];
  const [setup, collections] = await Promise.all([get("setup", signal), get("collections", signal)]);
  if (!collections.some(({ id }) => id === draft.collection)) draft.collection = "";
  const box = KINDS[kind].box && new Box(kind, setup, collections);
  const [error, plan] = [h("p.error", { role: "alert" }), h("div")];
  const onsubmit = submitting(error, async () => {
    const request = await addValues({ kind, ...fixed, ...(box && (await box.request())) }, form, setup);
    if (KINDS[kind].inOwnLanguage && navigator.language.startsWith("es")) request.lang ??= "es";
    const hasPlan = kind === "ask" && request.depth === "deep" && !request.per_source && !request.columns;
    await (hasPlan ? editPlan(request, plan, start, signal) : start(request));
  });
  const controls = (list) => h("div.fields", {}, list.map((field) => control(field, draft.typed)));
  const form = h("form.card.composer", { onsubmit, onchange: () => box?.show?.() },
    box?.top,
    fields.length > 0 && controls(fields),
    h("div.row", {}, box?.tools, h("span.grow"), h("button.primary", {}, action)),
    more && h("details", { open: more.some(({ label }) => draft.typed.get(label)) }, h("summary", {}, "Options"), controls(more)),
    error);
  if (box) acceptDrops(form, (files) => box.add(files));
  else carryOver(fields, form);
  const kinds = h("details.menu", {}, h("summary.plain", {}, KINDS[kind].label),
    h("nav.card", { "aria-label": "Kinds of mission" }, Object.entries(KINDS).map(([own, { label }]) => h("a", { href: `#/new/${own}` }, label))));
  kinds.addEventListener("keydown", ({ key }) => key === "Escape" && kinds.removeAttribute("open"));
  const sample = (question) => button(question, submitting(error, () => start({ question, sample: true })));
  return h("div.page.start", {},
    h("h1", {}, "Research you can check"),
    h("div.row.kind", {}, kinds, h("span.about", {}, about)),
    form, box?.told, plan,
    kind === "ask" && h("section.samples", { "aria-label": "Samples" }, h("small", {}, "Or try the sample library, which needs no connection:"), SAMPLES.map(sample)));
}
