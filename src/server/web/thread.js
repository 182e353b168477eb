// A conversation: its turns, the box for the next question, and the source that is open beside them.

import { get, post } from "./api.js";
import { keepCitationsInCopies, previewCitations } from "./citations.js";
import { fill, h, questionBox, submitting } from "./dom.js";
import { splitLinks, whatIsRead } from "./reading.js";
import { SourcePane } from "./source.js";
import { Turn } from "./turn.js";

class Thread {
  #turns = [];
  #list = h("div.turns");
  #error = h("p.error", { role: "alert" });
  #told = h("small.told");
  #suggestions = h("ul.suggestions", { "aria-label": "Suggested questions" });
  #input = questionBox("Ask a follow-up question");
  #web = h("input", { type: "checkbox", role: "switch", onchange: () => this.#tell() });
  #send = h("button.primary", {}, "Ask");

  constructor(setup, signal) {
    Object.assign(this, { setup, signal });
    this.ask = submitting(this.#error, () => this.#ask());
    const box = h("form.follow", { onsubmit: this.ask }, this.#error,
      h("div.card.composer", {}, this.#input, h("label.check", {}, this.#web, "Web"), this.#send), this.#told);
    const column = h("div.column", {}, this.#list, this.#suggestions, box);
    keepCitationsInCopies(this.#list);
    this.#list.append(previewCitations(this.#list, signal));
    this.element = h("div.thread", {}, column, new SourcePane(this.#list, signal).element);
  }

  async add(mission) {
    const turn = new Turn(mission, !this.#turns.length, this.signal, () => turn === this.#turns.at(-1) && this.#showNext());
    this.#turns.push(turn);
    this.#list.append(turn.element);
    await turn.update();
    turn.follow();
    return turn;
  }

  /** A follow-up builds on the latest turn that has a report. */
  #basis() {
    return this.#turns.findLast(({ mission }) => mission.state === "completed");
  }

  #showNext() {
    const last = this.#turns.at(-1);
    const choose = (question) => {
      // Its words come from the sources, which may be private files, so they never go to a search service.
      [this.#input.value, this.#web.checked] = [question, false];
      this.ask();
    };
    const suggest = (question) => h("li", {}, h("button.plain", { onclick: () => choose(question) }, question));
    fill(this.#suggestions, last.pane.suggestions.map(suggest));
    this.#web.checked = last.pane.web;
    this.#tell();
  }

  #tell() {
    fill(this.#told, whatIsRead({ own: ["this conversation's sources"], web: this.#web.checked }, this.setup));
  }

  async #ask() {
    if (this.#turns.at(-1).isActive) throw new Error("Wait for this answer, and then ask.");
    const basis = this.#basis()?.mission;
    if (!basis) throw new Error("There is no answer yet to follow up. Try it again, or start a new question.");
    const { question, links } = splitLinks(this.#input.value);
    const request = { kind: basis.kind === "lead" ? "lead" : "ask", question, urls: links, from: [basis.id], web: this.#web.checked };
    const { id } = await post("missions", request);
    this.#input.value = "";
    if (history.state?.source) {
      // An open source has its own entry in the history, and the new address belongs to the one beneath.
      history.back();
      await new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
    }
    history.replaceState(history.state, "", `#/missions/${id}`);
    (await this.add(await get(`missions/${id}`, this.signal))).element.scrollIntoView();
  }
}

export async function threadPage(id, signal) {
  const [setup, missions] = await Promise.all([get("setup", signal), get(`missions/${encodeURIComponent(id)}/thread`, signal)]);
  const thread = new Thread(setup, signal);
  const turns = await Promise.all(missions.map((mission) => thread.add(mission)));
  turns.slice(1).find(({ mission }) => mission.id === id)?.element.setAttribute("data-here", "");
  document.title = `${missions[0].title.slice(0, 100)} · corrobora`;
  return thread.element;
}
