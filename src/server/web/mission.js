// One mission: its feed on the left, and its report as it is written on the right.

import { download, events, get, post, remove } from "./api.js";
import { badge, button, empty, fill, h, when } from "./dom.js";
import { Feed } from "./feed.js";
import { SourcePane } from "./source.js";

const ACTIONS = {
  queued: ["Pause", "Cancel"],
  running: ["Pause", "Cancel"],
  paused: ["Resume", "Cancel"],
  failed_retryable: ["Resume", "Retry"],
  failed: ["Retry"],
  cancelled: ["Retry"],
  completed: ["Refresh", "Retry"],
};
const HINTS = { Refresh: "Ask again, and show what has changed", Retry: "Run it again, keeping the replies that worked" };
const FORMATS = [
  ["Web page, with the text around each quote", "html"],
  ["Web page, quotes only", "html", "&quotes_only=true"],
  ["Word", "docx"],
  ["Markdown", "md"],
  ["Excel", "xlsx"],
  ["CSV", "csv"],
  ["JSON", "json"],
  ["BibTeX", "bib"],
  ["Bundle with its sources", "zip"],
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
  queued: ["Waiting for its turn", "It starts when another mission ends."],
  running: ["Researching", "Sections appear here as they are finished. You can close this tab: the mission goes on."],
  paused: ["Paused", "Resume it to carry on. Nothing is paid for twice."],
  cancelled: ["Cancelled", "Retry runs it again, keeping what it had read."],
};

const DOUBLE_CLICK_MS = 400;

const isActive = ({ state }) => state === "queued" || state === "running";
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class MissionView {
  #seq = 0;
  #html = null;
  #state = null;
  #isFollowing = false;
  #isBusy = false;
  #feed = new Feed();
  #head = h("header.head");
  #notice = h("p.error", { role: "alert" });
  #tally = h("div.tally");
  #report = h("article.report");
  #foot = h("div");

  constructor(mission, signal) {
    Object.assign(this, { mission, signal, path: `missions/${mission.id}` });
    const pane = h("div.document", {}, h("div.sheet", {}, this.#head, this.#notice, this.#tally, this.#report, this.#foot));
    this.element = h("div.mission", {}, pane, this.#feed.element, new SourcePane(mission.id, this.#report, signal).element);
  }

  /** Runs what the user asked for, and shows why if it fails. */
  async #attempt(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      fill(this.#notice);
      await work();
    } catch (error) {
      fill(this.#notice, error.message).scrollIntoView({ block: "nearest" });
    }
    // A quick reply can come between the two clicks of a double click.
    await sleep(DOUBLE_CLICK_MS);
    this.#isBusy = false;
  }

  #act(action) {
    return this.#attempt(async () => {
      const { id } = await post(`${this.path}/${action}`);
      if (id === this.mission.id) this.follow();
      else location.hash = `#/missions/${id}`;
    });
  }

  async #delete() {
    if (!confirm("Delete this mission with its reports, its uploads and its stored sources?")) return;
    await remove(`${this.path}?saved_copies=true`);
    location.hash = "#/library";
  }

  #showHead() {
    const { id, title, state, created_at, refresh_of } = this.mission;
    const hadFocus = this.#head.contains(document.activeElement);
    const formats = FORMATS.map(([label, end, options = ""]) => button(label, () => this.#attempt(() => download(`${this.path}/report?format=${end}${options}`, `${id}.${end}`))));
    fill(this.#head,
      h("h1", {}, title),
      h("div.row", {},
        h("small.grow", { role: "status" }, badge(state), when(created_at), refresh_of && [" · ", h("a", { href: `#/missions/${refresh_of}` }, "the first run")]),
        ACTIONS[state].map((action) => button(action, () => this.#act(action.toLowerCase()), { title: HINTS[action] })),
        state === "completed" && h("details.menu", {}, h("summary.plain", {}, "Download"), h("div.card", { onclick: (event) => event.target.closest("details").removeAttribute("open") }, formats)),
        !isActive(this.mission) && button("Delete", () => this.#attempt(() => this.#delete()))));
    if (hadFocus) this.#head.querySelector("button").focus();
    document.title = `${title} · corrobora`;
  }

  #followUp() {
    const input = h("input", { required: true, placeholder: "Ask a follow-up question", "aria-label": "Ask a follow-up question" });
    const web = h("input", { type: "checkbox" });
    const onsubmit = (event) => {
      event.preventDefault();
      const request = { kind: this.mission.kind === "lead" ? "lead" : "ask", question: input.value, from: [this.mission.id], web: web.checked };
      this.#attempt(async () => (location.hash = `#/missions/${(await post("missions", request)).id}`));
    };
    return h("form.follow.card", { onsubmit }, input, h("label.check", { title: "Otherwise only this report's sources are read" }, web, "Also the web"), h("button.primary", {}, "Ask"));
  }

  #showFoot() {
    const { state, error, remedy } = this.mission;
    if (state === "completed") fill(this.#foot, this.#followUp());
    else fill(this.#foot, error ? h("div.error", {}, h("strong", {}, "The mission failed"), h("p", {}, error), h("p", {}, remedy)) : empty(...(WAITING[state] ?? ["Failed"])));
  }

  #showReport({ html, lang, verdicts }) {
    // The server's renderer has escaped all text, and the page's policy would run no inline script if it had not.
    this.#report.innerHTML = this.#html = html;
    this.#report.lang = lang;
    this.#report.querySelectorAll("a").forEach((link) => (link.protocol === "file:" ? link.removeAttribute("href") : (link.target = "_blank")));
    fill(this.#tally, Object.entries(VERDICTS).map(([verdict, title]) => {
      const marks = [...this.#report.querySelectorAll(`.verdict.${verdict}`)];
      marks.forEach((mark) => (mark.title = `${verdict}: ${title}`));
      let place = 0;
      const next = () => marks[place++ % marks.length].scrollIntoView({ block: "center" });
      return verdicts[verdict] && marks.length && button([h(`span.verdict.${verdict}`), `${verdicts[verdict]} ${verdict}`], next, { title });
    }));
  }

  async update() {
    const pane = await get(`${this.path}/pane`, this.signal);
    this.mission = await get(this.path, this.signal);
    if (pane.html !== this.#html) this.#showReport(pane);
    this.#feed.show(this.mission);
    if (this.#state === this.mission.state) return;
    this.element.dataset.state = this.#state = this.mission.state;
    this.#showHead();
    this.#showFoot();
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
        else isDone = !isActive(this.mission);
      } catch (error) {
        isDone = error.status >= 400 && error.status < 500;
        isCutOff = true;
        fill(this.#notice, isDone ? error.message : "The server does not answer. Trying again…");
        await sleep(1000);
      }
    }
    this.#isFollowing = false;
  }
}

export async function missionPage(id, signal) {
  const view = new MissionView(await get(`missions/${encodeURIComponent(id)}`, signal), signal);
  await view.update();
  view.follow();
  return view.element;
}
