// A stored text, set out as its headings, lists, code and tables, with the quoted words marked.

import { h } from "./dom.js";

const SEPARATOR = " | ";
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

const columnNumber = (letters) => [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
const columnName = (number) => (number ? columnName(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26)) : "");
const isRow = ({ kind }) => kind === "table_row" || kind === "table_head";

class Layout {
  /** `quote` and the offsets of the parts count UTF-8 bytes. */
  constructor(source, quote) {
    Object.assign(this, { source, quote, bytes: new TextEncoder().encode(source.text) });
  }

  text(from, to) {
    return decoder.decode(this.bytes.subarray(from, to));
  }

  marked(from, to) {
    const [start, end] = [Math.max(from, this.quote.start), Math.min(to, this.quote.end)];
    return start < end ? [this.text(from, start), h("mark", {}, this.text(start, end)), this.text(end, to)] : this.text(from, to);
  }

  row(part, isInSheet) {
    let at = part.start;
    const cells = this.text(part.start, part.end).split(SEPARATOR).map((cell) => {
      const end = at + new TextEncoder().encode(cell).length;
      const element = h(part.kind === "table_head" ? "th" : "td", {}, this.marked(at, end));
      at = end + SEPARATOR.length;
      return element;
    });
    return h("tr", {}, isInSheet && h("td.ruler", {}, String(part.line ?? "")), cells);
  }

  /** A sheet's table has its rows' numbers and its columns' letters, by which a citation names a cell. */
  table(parts) {
    const place = this.source.locations.findLast(({ start }) => start <= parts[0].start);
    const [first, last] = (place?.sheet && place.cells?.split(":").map(columnNumber)) || [];
    const letters = first && Array.from({ length: Math.min(last - first + 1, 200) }, (_, offset) => h("td.ruler", {}, columnName(first + offset)));
    return h("div.table", { tabindex: 0 }, h("table", {}, letters && h("tr", {}, h("td.ruler"), letters), parts.map((part) => this.row(part, Boolean(letters)))));
  }

  group(parts) {
    const [first] = parts;
    const content = (part) => this.marked(part.start, part.end);
    if (isRow(first)) return this.table(parts);
    if (first.kind === "item") return h(first.rank ? "ol" : "ul", {}, parts.map((part) => h("li", { value: part.rank }, content(part))));
    const tag = { heading: "h3", code: "pre", term: "p.term", apparatus: "p.aside", note: "p.aside" }[first.kind] ?? "p";
    return h(tag, {}, content(first));
  }
}

function goesOn(before, part) {
  if (before.page !== part.page) return false;
  if (isRow(before)) return part.kind === "table_row";
  return before.kind === "item" && part.kind === "item" && Boolean(before.rank) === Boolean(part.rank);
}

/** Only the parts within `reach` bytes of the quote are set out. `isCut` says whether there are others. */
export function structured(source, quote, reach) {
  const layout = new Layout(source, quote);
  const near = source.parts.filter(({ start, end }) => end > quote.start - reach && start < quote.end + reach);
  const head = near.length > 0 && near[0].kind === "table_row" && source.parts.findLast((part) => part.start < near[0].start && part.kind !== "table_row");
  const groups = [];
  for (const part of head?.kind === "table_head" ? [head, ...near] : near) {
    const last = groups.at(-1);
    if (last && goesOn(last.at(-1), part)) last.push(part);
    else groups.push([part]);
  }
  const elements = groups.map((parts, place) => {
    const { page } = parts[0];
    return [page && page !== groups[place - 1]?.[0].page && h("p.folio", {}, `Page ${page}`), layout.group(parts)];
  });
  return { elements, isCut: near.length < source.parts.length };
}
