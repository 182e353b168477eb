// A stored source beside the report, opened at the words that a citation quotes.

import { download, get } from "./api.js";
import { button, fill, h, when } from "./dom.js";
import { structured } from "./structure.js";

/** Of a long source, this many bytes are shown on each side until the reader asks for more. */
const AROUND = 30_000;
/** In pixels, the width at which a page's usual print can be read. */
const SMALLEST_READABLE = 620;

export class SourcePane {
  #sources = new Map();
  /** The citation or the card that is open. */
  #opener = null;
  #showsText = false;
  /** Counts what has been asked for, so that a slow reply cannot replace a later one. */
  #turn = 0;
  element = h("aside.source", { hidden: true, "aria-label": "Source" });

  /** Within `area`, whatever has `data-source` opens it. */
  constructor(area, signal) {
    Object.assign(this, { area, signal });
    area.addEventListener("click", ({ target }) => target.closest("[data-source]") && this.#open(target.closest("[data-source]")));
    addEventListener("keydown", (event) => this.#key(event), { signal });
    addEventListener("popstate", () => history.state?.source || this.#hide(), { signal });
    if (history.state?.source) history.replaceState(null, "");
  }

  #key(event) {
    if (event.key === "Escape" && this.#opener) return history.back();
    if (event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { j: 1, k: -1 }[event.key];
    if (step) this.#step(step);
  }

  #citations() {
    return [...this.area.querySelectorAll(".cite")];
  }

  #step(by) {
    const all = this.#citations();
    const at = all.indexOf(this.#opener ?? document.activeElement);
    all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length)?.click();
  }

  #select(opener) {
    this.#opener?.classList.remove("open");
    this.#opener = opener;
    opener?.classList.add("open");
    this.element.hidden = !opener;
  }

  #hide() {
    const opener = this.#opener;
    this.#turn++;
    this.#select(null);
    fill(this.element);
    opener?.focus();
  }

  #open(opener) {
    // An entry of its own in the history lets Back close the source and stay with the report.
    if (!this.#opener) history.pushState({ source: true }, "");
    this.#select(opener);
    // On a phone the source covers the lower part of the screen, and the claim must stay above it.
    const isSheet = this.element.offsetLeft === 0;
    const { top, bottom } = opener.getBoundingClientRect();
    const limit = isSheet ? this.element.offsetTop : innerHeight - 120;
    if (isSheet || top < 60 || bottom > limit) scrollBy(0, bottom - limit * (isSheet ? 0.9 : 0.5));
    return this.#show();
  }

  /** `page` is of a PDF, if it is not the quote's own. */
  async #show({ page, reach = AROUND } = {}) {
    const [opener, turn] = [this.#opener, ++this.#turn];
    const path = `missions/${opener.closest("[data-mission]").dataset.mission}/sources/${opener.dataset.source}`;
    const quote = { start: Number(opener.dataset.start ?? 0), end: Number(opener.dataset.end ?? 0) };
    let [source, picture, trouble] = [this.#sources.get(path)];
    this.element.ariaBusy = true;
    try {
      source ??= await get(path, this.signal);
      this.#sources.set(path, source);
      if (source.format === "pdf" && source.has_original && !this.#showsText) {
        picture = await get(`${path}/page?${new URLSearchParams({ ...quote, ...(page && { page }) })}`, this.signal);
      }
    } catch (error) {
      trouble = error.message;
    }
    if (turn !== this.#turn) return;
    this.element.ariaBusy = false;
    if (picture && !page && quote.end && !picture.marks.length) [picture, trouble] = [null, "The words could not be found on the page's picture, so its text is shown."];
    const focused = this.element.contains(document.activeElement) && document.activeElement.dataset.name;
    const body = h("div.text", { tabindex: 0, role: "region", "aria-label": "Its text" }, picture ? this.#picture(picture) : source && this.#text(source, quote, reach));
    fill(this.element, this.#head(source, picture), trouble && h("p.error", { role: "alert" }, trouble), body, source && this.#foot(source, path));
    const mark = body.querySelector("mark, .highlight");
    if (mark) body.scrollTop = mark.getBoundingClientRect().top - body.getBoundingClientRect().top - body.clientHeight / 3;
    const lefts = [...body.querySelectorAll(".highlight")].map((line) => line.getBoundingClientRect().left);
    if (lefts.length) body.scrollLeft = Math.min(...lefts) - body.getBoundingClientRect().left - 16;
    ((focused && this.element.querySelector(`[data-name=${focused}]:enabled`)) || body).focus({ preventScroll: true });
  }

  #picture({ image, page, width, height, marks }) {
    const highlight = ({ left, top, right, bottom }) => {
      const element = h("span.highlight");
      element.style.inset = [top / height, 1 - right / width, 1 - bottom / height, left / width].map((share) => `${100 * share}%`).join(" ");
      return element;
    };
    const sheet = h("div.paper", {}, h("img", { src: image, alt: `Page ${page}. Its words are under “Text”.` }), marks.map(highlight));
    sheet.style.aspectRatio = width / height;
    // In a narrow pane the page is enlarged, until the quoted lines just fill its width.
    const lines = Math.max(width / 2, ...marks.map(({ right }) => right - Math.min(...marks.map(({ left }) => left))));
    sheet.style.minWidth = `${Math.min(SMALLEST_READABLE, ((this.element.clientWidth - 32) * width) / lines)}px`;
    return sheet;
  }

  #text(source, quote, reach) {
    const { elements, isCut } = structured(source, quote, reach);
    return [elements, isCut && h("p", {}, button("Show more of it", () => this.#show({ reach: reach * 10 })))];
  }

  #head(source, picture) {
    const all = this.#citations();
    const at = all.indexOf(this.#opener);
    const control = (name, label, onclick, attributes) => button(label, onclick, { "data-name": name, ...attributes });
    const turnTo = (name, label, page) => control(name, label, () => this.#show({ page }), { disabled: page < 1 || page > picture.pages, "aria-label": `${name} page` });
    const switchView = () => {
      this.#showsText = Boolean(picture);
      this.#show();
    };
    const place = source && (source.origin === "file" ? source.uri.split(/[\\/]/).pop() : URL.parse(source.uri)?.host);
    return h("header", {},
      h("div.row", {},
        h("div.grow", {}, h("h2", {}, source?.title ?? "Source"), h("small", {}, [source?.author, source?.published, place !== source?.title && place].filter(Boolean).join(" · "))),
        control("close", "Close", () => history.back(), { "aria-keyshortcuts": "Escape" })),
      h("div.row", {},
        at >= 0 && [control("earlier", "←", () => this.#step(-1), { "aria-label": "Previous citation" }), h("small", {}, `Citation ${at + 1} of ${all.length}`), control("later", "→", () => this.#step(1), { "aria-label": "Next citation" })],
        h("span.grow"),
        picture && [turnTo("Previous", "‹", picture.page - 1), h("small", {}, `Page ${picture.page} of ${picture.pages}`), turnTo("Next", "›", picture.page + 1)],
        source?.format === "pdf" && source.has_original && control("view", picture ? "Text" : "Page", switchView)));
  }

  #foot(source, path) {
    const link = this.#opener.dataset.link || (/^https?:/.test(source.uri) && source.uri);
    const stamp = h("small.grow", { title: `SHA-256 ${source.sha256}`, role: "status" }, `As read on ${when(source.retrieved_at)}`, source.origin === "file" && !source.has_original && ". The file has changed or gone since");
    const save = () => download(`${path}/original`, source.uri.split(/[\\/]/).pop()).catch((error) => fill(stamp, error.message));
    return h("div.stamp", {}, stamp,
      source.has_original && button("Download the original", save),
      link && h("a", { href: link, target: "_blank", rel: "noopener noreferrer" }, "Open the original ↗"));
  }
}
