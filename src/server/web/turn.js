// One question and its answer: the work as it goes on, the sources, the report, and what can be done with it.

import { download, events, get, post, remove, text } from "./api.js";
import { badge, button, counted, fill, h, menu, sleep, submitting, when } from "./dom.js";
import { assumptionsForm } from "./assumptions.js";
import { Feed } from "./feed.js";

/** Each is offered in its `states`, as a button or with a `hint` under More. */
const ACTIONS = [
  { action: "pause", label: "Pause", doing: "Pausing…", states: ["queued", "running"] },
  { action: "resume", label: "Resume", doing: "Resuming…", states: ["paused", "failed_retryable"] },
  { action: "cancel", label: "Cancel", doing: "Cancelling…", states: ["queued", "running", "paused"] },
  { action: "retry", label: "Try again", doing: "Starting…", states: ["failed", "cancelled"] },
  { action: "retry", label: "Retry what failed", hint: "Keeps what was read, and replaces this report", states: ["completed", "failed_retryable"] },
  { action: "refresh", label: "Ask again", hint: "Reads everything anew, and makes a second report that says what changed", states: ["completed"] },
];
const FORMATS = [
  { label: "PDF", end: "pdf" },
  { label: "Word", end: "docx" },
  { label: "Web page", hint: "With the text around each quote", end: "html" },
  { label: "Web page, quotes only", end: "html", options: "&quotes_only=true" },
  { label: "Markdown", end: "md" },
  { label: "Excel", end: "xlsx" },
  { label: "CSV", end: "csv" },
  { label: "JSON", end: "json" },
  { label: "BibTeX", end: "bib" },
  { label: "Bundle", hint: "With its sources, so that others can check it", end: "zip" },
];
const VERDICTS = {
  quoted: "The source's own words",
  computed: "Made by code from the cited data",
  supported: "Reworded, and backed by the cited passage",
  opinion: "A model's own judgement",
  unchecked: "Its source could not be read, or it cites none",
  unconfirmed: "The cited passage was not found to back it",
  contradicted: "The cited passage says otherwise",
};
const WAITING = {
  queued: "It starts when another question is done.",
  running: "The answer appears here as it is written. You can close this tab, and the work goes on.",
  paused: "Resume it to carry on. Nothing is paid for twice.",
  cancelled: "If you try again, what had been read is kept.",
};
const LONGEST_HEADING = 160;
const CARDS_SHOWN = 6;
const DOUBLE_CLICK_MS = 400;

export class Turn {
  #seq = 0;
  #shown = null;
  #isFollowing = false;
  #feed = new Feed();
  #tools = h("div.row.tools");
  #notice = h("p.error", { role: "alert" });
  #cards = h("div");
  #tally = h("div.tally");
  #assumptions = h("div");
  #report = h("div.report");
  #foot = h("div");

  /** `onchange` is called whenever the mission's state has changed. */
  constructor(mission, isFirst, signal, onchange) {
    Object.assign(this, { mission, signal, onchange, path: `missions/${mission.id}` });
    const { title } = mission;
    const isLong = title.length > LONGEST_HEADING;
    this.element = h("article.turn", { "data-mission": mission.id },
      h(isFirst ? "h1.asked" : "h2.asked", {}, isLong ? `${title.slice(0, LONGEST_HEADING).replace(/\s+\S*$/, "")}…` : title),
      isLong && h("details.whole", {}, h("summary", {}, "The whole question"), h("p", {}, title)),
      this.#tools, this.#notice, this.#feed.element, this.#cards, this.#assumptions, this.#report, this.#tally, this.#foot);
    this.attempt = submitting(this.#notice, async ({ work }) => {
      await work();
      // A quick reply can come between the two clicks of a double click.
      await sleep(DOUBLE_CLICK_MS);
    });
  }

  get isActive() {
    return this.mission.state === "queued" || this.mission.state === "running";
  }

  #doing(work) {
    return (event) => this.attempt({ preventDefault() {}, work: () => work(event?.currentTarget) });
  }

  async #act({ action, label, doing }, control) {
    if (control) fill(control, doing);
    try {
      const { id } = await post(`${this.path}/${action}`);
      if (id === this.mission.id) this.follow();
      else location.hash = `#/missions/${id}`;
    } catch (error) {
      if (control) fill(control, label);
      throw error;
    }
  }

  async #delete() {
    if (!confirm("Delete this question with its reports, its uploads and its stored sources? What a follow-up still uses is kept until you delete that too.")) return;
    await remove(`${this.path}?saved_copies=true`);
    location.hash = "#/library";
  }

  async #copy(control) {
    if (!navigator.clipboard) throw new Error("This browser lets only a secure page copy. Select the text and copy it; the citations are kept.");
    await navigator.clipboard.writeText(await text(`${this.path}/report?format=md`));
    fill(control, "Copied");
    setTimeout(() => fill(control, "Copy"), 2000);
  }

  #showTools() {
    const { state, created_at, refresh_of } = this.mission;
    const hadFocus = this.#tools.contains(document.activeElement);
    const actions = ACTIONS.filter(({ states }) => states.includes(state));
    const save = ({ end, options = "" }) => download(`${this.path}/report?format=${end}${options}`, `${this.pane.file_name}.${end}`);
    const more = actions.filter(({ hint }) => hint).map((action) => ({ ...action, choose: this.#doing(() => this.#act(action)) }));
    fill(this.#tools,
      h("small.grow", { role: "status" }, badge(this.pane.status ?? state), when(created_at), refresh_of && [" · ", h("a", { href: `#/missions/${refresh_of}` }, "the first run")]),
      actions.filter(({ hint }) => !hint).map((action) => button(action.label, this.#doing((control) => this.#act(action, control)))),
      state === "completed" && [button("Copy", this.#doing((control) => this.#copy(control))), menu("Download", FORMATS.map((format) => ({ ...format, choose: this.#doing(() => save(format)) })))],
      !this.isActive && menu("More", [...more, { label: "Delete", choose: this.#doing(() => this.#delete()) }]));
    if (hadFocus) this.#tools.querySelector("button, summary").focus();
  }

  #showCards(limit) {
    const { sources, is_whole } = this.pane;
    const card = ({ id, number, title, place }) => h("li", {}, h("button.card", { "data-source": id }, h("strong", {}, title), h("small", {}, number && h("b", {}, String(number)), place === title ? "" : place, !number && " · not cited")));
    const showAll = () => {
      this.#showCards(Infinity);
      this.#cards.querySelectorAll("button")[limit].focus();
    };
    fill(this.#cards, is_whole && sources.length > 0 && h("ul.cards", { "aria-label": "Sources that were read" },
      sources.slice(0, limit).map(card),
      sources.length > limit && h("li", {}, h("button.card", { onclick: showAll }, h("strong", {}, counted(sources.length - limit, "more source"))))));
  }

  #showReport({ html, lang, verdicts }) {
    // The server's renderer has escaped all text, and the page's policy would run no inline script if it had not.
    this.#report.innerHTML = html;
    this.#report.lang = lang;
    this.#report.querySelectorAll("a").forEach((link) => (link.target = "_blank"));
    fill(this.#tally, Object.entries(VERDICTS).map(([verdict, title]) => {
      const marks = [...this.#report.querySelectorAll(`.verdict.${verdict}`)];
      marks.forEach((mark) => (mark.title = `${verdict}: ${title}`));
      let place = 0;
      const next = () => marks[place++ % marks.length].scrollIntoView({ block: "center" });
      return verdicts[verdict] && marks.length && button([h(`span.verdict.${verdict}`), `${verdicts[verdict]} ${verdict}`], next, { title });
    }));
    this.#report.before(this.#tally);
  }

  async update() {
    // In this order, a mission that has completed is never shown with an unfinished report.
    const mission = await get(this.path, this.signal);
    const pane = await get(`${this.path}/pane`, this.signal);
    if (pane.html !== this.pane?.html) this.#showReport(pane);
    Object.assign(this, { mission, pane });
    this.#feed.show(mission);
    const standing = `${mission.state} ${pane.status} ${mission.state === "completed" && mission.updated_at}`;
    if (this.#shown === standing) return;
    this.#shown = standing;
    this.element.dataset.state = mission.state;
    this.#feed.setActive(this.isActive);
    this.#showTools();
    this.#showCards(pane.sources.length > CARDS_SHOWN ? CARDS_SHOWN - 1 : CARDS_SHOWN);
    fill(this.#assumptions, pane.assumed && assumptionsForm(mission, pane.assumed));
    const hasFailed = mission.state.startsWith("failed");
    fill(this.#foot, hasFailed ? h("div.error", {}, h("strong", {}, "It could not be finished"), h("p", {}, pane.trouble)) : WAITING[mission.state] && h("p.about", {}, WAITING[mission.state]));
    this.onchange();
  }

  /** Until the mission stops or the page is left, through restarts of the server. */
  async follow() {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    for (let isCutOff = false, isDone = false; !isDone && !this.signal.aborted; ) {
      try {
        for await (const batch of events(this.mission.id, this.#seq, this.signal)) {
          this.#seq = batch.at(-1)?.seq ?? this.#seq;
          this.#feed.add(batch);
          if (batch.some(({ type }) => type === "section" || type === "state")) await this.update();
          if (isCutOff) fill(this.#notice);
          isCutOff = false;
        }
        await this.update();
        if (isCutOff) fill(this.#notice);
        isCutOff = false;
        // A server that is stopping pauses its missions, and resumes them when it is back.
        if (this.mission.state === "paused") await sleep(1000);
        else isDone = !this.isActive;
      } catch (error) {
        isDone = error.status >= 400 && error.status < 500 && error.status !== 429;
        isCutOff = true;
        fill(this.#notice, isDone ? error.message : "The server does not answer. Trying again…");
        await sleep(1000);
      }
    }
    this.#isFollowing = false;
  }
}
