// Collections: the list of them, and one with its items and its box.

import { get, post, remove } from "./api.js";
import { button, counted, empty, fill, h, questionBox, sleep, submitting } from "./dom.js";
import { acceptDrops, checkSize, encoded, pickers } from "./files.js";
import { whatIsRead } from "./reading.js";

const STATES = { reading: "reading…", ready: "ready", failed: "not read" };
const POLL_MS = 700;

const pathOf = (name) => `collections/${encodeURIComponent(name.replaceAll("/", " "))}`;

async function listPage(signal) {
  const [all, error, name] = [await get("collections", signal), h("p.error", { role: "alert" }), h("input", { required: true, maxlength: 60, "data-first": true })];
  const onsubmit = submitting(error, async () => (location.hash = `#/collections/${encodeURIComponent((await post(pathOf(name.value))).id)}`));
  const entry = ({ id, name, items }) => h("li", {}, h("a.card", { href: `#/collections/${encodeURIComponent(id)}` }, h("strong", {}, name), h("small", {}, counted(items.length, "item"))));
  document.title = "Collections · corrobora";
  return h("div.page", {},
    h("h1", {}, "Collections"),
    h("form.row.bottom", { onsubmit }, h("label.grow", {}, "Name of a new collection", name), h("button.primary", {}, "Create")),
    error,
    all.length ? h("ul.library", {}, all.map(entry)) : empty("No collections yet", "A collection keeps files, pages and reports together, to be asked again and again."));
}

class CollectionView {
  #unticked = new Set();
  #items = h("ul.items", { "aria-label": "Items" });
  #error = h("p.error", { role: "alert" });
  #told = h("small.told", { role: "status" });
  #sending = h("small", { role: "status" });
  #isPolling = false;

  constructor(collection, setup, reports, signal) {
    Object.assign(this, { setup, signal, path: pathOf(collection.id) });
    const take = (files) => submitting(this.#error, () => this.#upload(files))();
    const sources = h("section.card", { "aria-label": "Sources" }, h("div.row", {}, pickers(take), this.#reportPicker(reports), this.#sending), this.#pageForm(), this.#items);
    acceptDrops(sources, take);
    this.element = h("div.page", {},
      h("div.row", {}, h("h1.grow", {}, collection.name), button("Delete the collection", submitting(this.#error, () => this.#delete()))),
      this.#askForm(), this.#told, this.#error, sources);
    this.#show(collection);
  }

  #ticked() {
    return this.collection.items.filter(({ id, state }) => state !== "failed" && !this.#unticked.has(id));
  }

  #askForm() {
    const input = questionBox("Ask the ticked sources", { "data-first": true, rows: 2 });
    const asTable = h("input", { type: "checkbox" });
    const onsubmit = submitting(this.#error, async () => {
      const [items, lines] = [this.#ticked().map(({ id }) => id), input.value.split("\n").filter((line) => line.trim())];
      if (!items.length) throw new Error("Add something to the collection, and tick it.");
      const asked = asTable.checked ? { question: lines[0], columns: lines.slice(1), per_source: true } : { question: input.value };
      location.hash = `#/missions/${(await post("missions", { ...asked, collection: this.collection.id, items, web: false })).id}`;
    });
    // In a table each line is a question, so Enter must then break the line.
    const onkeydown = (event) => event.key === "Enter" && asTable.checked && event.target === input && event.stopPropagation();
    const form = h("form.card.composer", { onsubmit }, input, h("div.row", {}, h("label.check.grow", {}, asTable, "As a table: a row for each source, and a question on each line"), h("button.primary", {}, "Ask")));
    form.addEventListener("keydown", onkeydown, { capture: true });
    return form;
  }

  #pageForm() {
    const address = h("input", { type: "url", required: true, placeholder: "https://…", "aria-label": "A page's address" });
    const onsubmit = submitting(this.#error, async () => {
      this.#show(await post(this.path, { urls: [address.value] }));
      address.value = "";
    });
    return h("form.row.address", { onsubmit }, address, h("button.plain", {}, "Add the page"));
  }

  #reportPicker(reports) {
    const add = ({ id, title }) => button(title, submitting(this.#error, async () => this.#show(await post(this.path, { reports: [id] }))));
    return reports.length > 0 && h("details.menu", { onkeydown: ({ key, currentTarget }) => key === "Escape" && (currentTarget.open = false) },
      h("summary.plain", {}, "Add a report"), h("div.card", { onclick: ({ currentTarget }) => (currentTarget.parentNode.open = false) }, reports.map(add)));
  }

  /** One at a time, so that a large folder passes the limit on a request. One that is refused does not stop the rest. */
  async #upload(files) {
    const refused = [];
    for (const [place, file] of files.entries()) {
      fill(this.#sending, `Sending ${place + 1} of ${files.length}…`);
      try {
        checkSize([file], this.setup, "Split it.");
        await this.#send(await encoded(file));
      } catch (error) {
        refused.push(error.message);
        if (error.status === 0 || error.status === 401) break;
      }
    }
    fill(this.#sending);
    if (refused.length) throw new Error([...new Set(refused)].join("\n"));
  }

  async #send(file) {
    for (;;) {
      try {
        return this.#show(await post(this.path, { files: [file] }));
      } catch (error) {
        if (error.status !== 429) throw error;
        await sleep(10_000);
      }
    }
  }

  async #delete() {
    if (!confirm("Delete this collection, with its copies of your files? Reports that were made from it stay.")) return;
    await remove(this.path);
    location.hash = "#/collections";
  }

  #row({ id, kind, name, state, problem }) {
    const onchange = ({ target }) => {
      this.#unticked[target.checked ? "delete" : "add"](id);
      this.#tell();
    };
    const takeOut = submitting(this.#error, async () => {
      this.#show(await (await remove(`${this.path}/items/${id}`)).json());
      this.#items.parentNode.querySelector("button").focus();
    });
    return h("li", {},
      h("label.check", {}, h("input", { type: "checkbox", id: `item-${id}`, checked: state !== "failed" && !this.#unticked.has(id), disabled: state === "failed", onchange }), name),
      h("small", {}, kind), h(`span.badge.${state}`, {}, STATES[state]),
      button("Remove", takeOut, { id: `remove-${id}`, "aria-label": `Remove ${name}` }),
      problem && h("small.problem", {}, problem));
  }

  #tell() {
    const count = (kind) => this.#ticked().filter((item) => item.kind === kind).length;
    const own = ["file", "report"].filter(count).map((kind) => counted(count(kind), kind));
    fill(this.#told, this.#ticked().length ? whatIsRead({ own, pages: count("page") }, this.setup) : "Nothing is ticked.");
  }

  #show(collection) {
    const focused = this.#items.contains(document.activeElement) && document.activeElement.id;
    this.collection = collection;
    fill(this.#items, collection.items.length ? collection.items.map((item) => this.#row(item)) : h("li.about", {}, "Drop files or folders here."));
    if (focused) document.getElementById(focused)?.focus();
    this.#tell();
    this.#poll();
  }

  async #poll() {
    if (this.#isPolling || !this.collection.items.some(({ state }) => state === "reading")) return;
    this.#isPolling = true;
    await sleep(POLL_MS);
    const now = await get(this.path, this.signal).catch(() => this.collection);
    this.#isPolling = false;
    if (!this.signal.aborted) this.#show(now);
  }
}

export async function collectionsPage(name, signal) {
  if (!name) return listPage(signal);
  const [collection, setup, reports] = await Promise.all([pathOf(name), "setup", "missions?state=completed&limit=20"].map((path) => get(path, signal)));
  document.title = `${collection.name} · corrobora`;
  return new CollectionView(collection, setup, reports, signal).element;
}
