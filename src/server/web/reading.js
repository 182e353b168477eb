// Tells the user what a question will read, and what will leave the machine.

import { counted } from "./dom.js";

/** `own` names the user's own things that are read, and `pages` counts the pages that are fetched. */
export function whatIsRead({ own, pages = 0, web, papers }, setup) {
  const read = [...own, pages && counted(pages, "page"), web && "the web", papers && "indexes of papers"].filter(Boolean);
  if (!read.length) return "Nothing to read yet. Add files, or switch the web on.";
  const leaves = [
    (web || papers) && `Your question goes to search services${own.length ? "; the text of your files does not" : ""}.`,
    pages && !web && "The pages are fetched from their sites.",
    setup.model_is_remote && `Your question and the passages found go to ${setup.model}.`,
  ].filter(Boolean);
  const here = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) ? "this machine" : "this server";
  return `Reads ${new Intl.ListFormat("en").format(read)}. ${leaves.join(" ") || `Nothing leaves ${here}.`}`;
}

const LINK = /https?:\/\/\S*[^\s.,;:!?)"'”’]/g;

/** A link within a question is a page to read, and no part of what is asked. */
export function splitLinks(text) {
  return { question: text.replace(LINK, "").trim() || text, links: text.match(LINK) ?? [] };
}
