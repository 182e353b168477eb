// Chooses the page by the address's fragment, and asks for the token when the server wants one.

import { token } from "./api.js";
import { collectionsPage } from "./collections.js";
import { empty, fill, h } from "./dom.js";
import { libraryPage } from "./library.js";
import { startPage } from "./start.js";
import { threadPage } from "./thread.js";

const PAGES = { missions: threadPage, library: libraryPage, collections: collectionsPage };
const view = document.getElementById("view");
const signOut = document.getElementById("sign-out");
let leaving = new AbortController();

function leave() {
  leaving.abort();
  leaving = new AbortController();
  signOut.hidden = !token.get();
  document.title = "corrobora";
  return leaving.signal;
}

function askForToken() {
  if (view.querySelector("input[type=password]") && !token.get()) return;
  const wasRefused = Boolean(token.get());
  token.forget();
  leave();
  const input = h("input", { type: "password", required: true, autocomplete: "current-password", pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value);
    show();
  };
  fill(view, h("form.page.card", { onsubmit },
    h("h1", {}, "Sign in"),
    h("label", {}, "Access token", input),
    h("small", {}, "Whoever runs this server can give you one. This browser keeps it until you sign out."),
    wasRefused && h("p.error", { role: "alert" }, "That token is wrong, or is no longer in use."),
    h("button.primary", {}, "Continue")));
  input.focus();
}

async function show() {
  const signal = leave();
  const [, page, name = ""] = location.hash.split("/");
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === (Object.hasOwn(PAGES, page) ? `#/${page}` : "#/") ? "page" : null;
  }
  let content;
  try {
    content = await (Object.hasOwn(PAGES, page) ? PAGES[page] : startPage)(decodeURIComponent(name), signal);
  } catch (error) {
    const isGone = error.status === 404;
    content = empty(isGone ? "It is not here" : "This page could not be shown", isGone ? h("a", { href: "#/library" }, "See the library") : error.message);
  }
  if (signal.aborted) return;
  fill(view, content);
  scrollTo(0, 0);
  view.querySelector("[data-here]")?.scrollIntoView();
  (view.querySelector("[data-first]") ?? view).focus({ preventScroll: true });
}

signOut.addEventListener("click", () => {
  token.forget();
  askForToken();
});
addEventListener("unauthorized", askForToken);
// Another tab has signed in or out.
addEventListener("storage", ({ key }) => key === "token" && show());
addEventListener("hashchange", show);
// A file that is dropped beside its place must not take the place of the app.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
show();
