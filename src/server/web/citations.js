// What a citation does before it is clicked: it previews its passage, and stays with text that is copied.

import { fill, h } from "./dom.js";

const EDGE = 8;

export function previewCitations(area, signal) {
  const tip = h("div.preview.card", { id: "preview", role: "tooltip", hidden: true });
  let cite = null;
  const hide = () => {
    cite?.removeAttribute("aria-describedby");
    tip.hidden = true;
  };
  const show = ({ target, pointerType }) => {
    if (tip.contains(target)) return;
    hide();
    if (!target.matches(".cite:not(.open)") || pointerType === "touch" || (!pointerType && !target.matches(":focus-visible"))) return;
    (cite = target).setAttribute("aria-describedby", tip.id);
    fill(tip, h("strong", {}, cite.dataset.title), h("q", {}, cite.dataset.quote)).hidden = false;
    const [at, { width, height }] = [cite.getBoundingClientRect(), tip.getBoundingClientRect()];
    tip.style.left = `${Math.max(EDGE, Math.min(at.left, innerWidth - width - EDGE))}px`;
    tip.style.top = `${at.top > height + 60 ? at.top - height : at.bottom}px`;
  };
  for (const type of ["pointerover", "focusin"]) area.addEventListener(type, show);
  for (const type of ["click", "focusout", "pointerleave"]) area.addEventListener(type, hide);
  addEventListener("scroll", () => cite?.matches(":hover, :focus") || hide(), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && hide(), { signal });
  return tip;
}

/** The browser would copy a citation as a bare number, with nothing to say what it stands for. */
export function keepCitationsInCopies(area) {
  area.addEventListener("copy", (event) => {
    const selection = getSelection();
    const copy = h("div.offscreen", {}, selection.rangeCount > 0 && selection.getRangeAt(0).cloneContents());
    const sources = new Map();
    for (const cite of copy.querySelectorAll(".cite")) {
      const { number, title, link } = cite.dataset;
      sources.set(number, `[${number}] ${[title, link.split("#")[0]].filter(Boolean).join(", ")}`);
      cite.replaceWith(`[${cite.textContent}]`);
    }
    if (!sources.size) return;
    copy.append(...[...sources.values()].map((line) => h("p", {}, line)));
    // Only an element on the page has its line breaks in its text.
    document.body.append(copy);
    event.clipboardData.setData("text/plain", copy.innerText);
    event.clipboardData.setData("text/html", copy.innerHTML);
    copy.remove();
    event.preventDefault();
  });
}
