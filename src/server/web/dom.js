// Building elements. A child that is a string becomes a text node, so no text is ever read as markup.

/** `spec` is a tag with any classes, as in "p.error". An attribute named on... is a listener. */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter(Boolean));
  return element;
}

export function button(label, onclick, attributes = {}) {
  return h("button.plain", { type: "button", onclick, ...attributes }, label);
}

const STATES = { queued: "waiting", running: "working", failed_retryable: "failed", success: "done", partial: "done, with gaps", no_evidence: "no answer" };

/** Of a mission's state, or of its report's status. */
export function badge(state) {
  return h(`span.badge.${state}`, {}, STATES[state] ?? state);
}

/** A button with a list of choices, each `{ label, hint, choose }`. Esc, Tab and a click elsewhere close it. */
export function menu(label, choices) {
  const summary = h("summary.plain", {}, label);
  const close = () => {
    element.open = false;
    summary.focus();
  };
  const choice = ({ label, hint, choose }) => button([label, hint && h("small", {}, hint)], () => {
    close();
    choose();
  });
  const onkeydown = (event) => {
    if (event.key !== "Escape" || !element.open) return;
    event.stopPropagation();
    close();
  };
  const onfocusout = ({ relatedTarget }) => relatedTarget && !element.contains(relatedTarget) && (element.open = false);
  const element = h("details.menu", { onkeydown, onfocusout }, summary, h("div.card", {}, choices.map(choice)));
  return element;
}

addEventListener("click", ({ target }) => {
  for (const open of document.querySelectorAll(".menu[open]")) open.open = open.contains(target);
});

/** A box for a question. Enter sends it, Shift+Enter breaks the line, and it grows with its text. */
export function questionBox(label, attributes = {}) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  return h("textarea.question", { required: true, rows: 1, "aria-label": label, placeholder: label, onkeydown, ...attributes });
}

/** A listener for a form that runs `work` once at a time, and shows in `error` why it failed. */
export function submitting(error, work) {
  let isBusy = false;
  return async (event) => {
    event?.preventDefault();
    if (isBusy) return;
    isBusy = true;
    fill(error);
    try {
      await work(event);
    } catch (refusal) {
      fill(error, refusal.message).scrollIntoView({ block: "nearest" });
    }
    isBusy = false;
  };
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function empty(title, ...rest) {
  return h("div.empty", {}, h("h2", {}, title), h("p", {}, ...rest));
}

export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function when(time) {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
