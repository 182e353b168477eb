// The live feed: phases, progress, cost, narration, and each call with its outcome.

import { counted, fill, h } from "./dom.js";

const MOST_LINES = 2000;

export class Feed {
  #calls = new Map();
  /** By phase: its steps that are under way. */
  #phases = new Map();
  #bar = h("progress", { max: 100, value: 0, "aria-label": "Progress" });
  #figures = h("small.figures");
  #chips = h("ol.phases", { "aria-label": "Phases" });
  #lines = h("ol.lines", { tabindex: 0, "aria-label": "What it did" });
  #now = h("span", {}, "Starting");
  element = h("details.feed", {}, h("summary", {}, this.#now, this.#figures), this.#bar, this.#chips, this.#lines);

  /** Once the work has stopped, it folds away. */
  setActive(isActive) {
    this.element.open = isActive;
    this.#bar.hidden = !isActive;
    fill(this.#now, isActive ? "What it is doing" : "How this was researched");
  }

  show({ percent, spend }) {
    this.#bar.value = percent;
    const parts = [spend.calls && counted(spend.calls, "request"), spend.tokens && counted(spend.tokens, "token"), spend.usd && `$${spend.usd.toFixed(spend.usd && spend.usd < 0.1 ? 3 : 2)}`];
    fill(this.#figures, parts.filter(Boolean).join(" · "));
  }

  add(events) {
    const lines = this.#lines;
    const isAtEnd = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 60;
    events.forEach((event) => this.#add(event));
    while (lines.childElementCount > MOST_LINES) lines.firstChild.remove();
    fill(this.#chips, [...this.#phases].map(([name, steps]) => h(steps.size ? "li.now" : "li", {}, name)));
    if (isAtEnd) lines.scrollTop = lines.scrollHeight;
  }

  #add(event) {
    const key = `${event.step} ${event.call}`;
    switch (event.type) {
      case "progress":
        return this.show(event);
      case "narration":
        return this.#lines.append(h("li.said", {}, event.text));
      case "section":
        return this.#lines.append(h("li.wrote", {}, `Wrote “${event.section.title}”`));
      case "step": {
        const steps = this.#phases.get(event.phase) ?? new Set();
        return this.#phases.set(event.phase, event.status ? (steps.delete(event.step), steps) : steps.add(event.step));
      }
      case "tool_call":
        if (event.capability === "robots") return;
        this.#calls.set(key, h("li.call.pending", {}, h("b", {}, event.provider), h("span", { title: event.target }, event.target.replace(/^https?:\/\/(www\.)?/, ""))));
        return this.#lines.append(this.#calls.get(key));
      case "tool_result": {
        const line = this.#calls.get(key);
        this.#calls.delete(key);
        line?.classList.replace("pending", event.status);
        return line?.append(h(event.detail ? "em.detail" : "em", {}, event.detail ?? (event.cached ? "cached" : "ok")));
      }
      case "final":
        this.#calls.forEach((line) => line.classList.remove("pending"));
        return this.#phases.forEach((steps) => steps.clear());
    }
  }
}
