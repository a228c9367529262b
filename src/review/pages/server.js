// Requests to `homeplate review`, and the bar that says how they went.
import { button, element, prose } from "../../report/pages/dom.js";
import { dialog } from "../../report/pages/student.js";

const OWN = new URLSearchParams(location.search);
const PLACE = { key: OWN.get("key") ?? "", homework: OWN.get("homework") ?? "" };
export const GONE = "`homeplate review` does not answer. Start it again, and open the new address";

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
export const addressOf = (path, query = {}) => `${path}?${new URLSearchParams({ ...PLACE, ...query })}`;

export class Refused extends Error {
  /**
   * @param {string} why
   * @param {number} status 0 if there was no answer.
   */
  constructor(why, status) {
    super(why);
    this.status = status;
  }
}

/**
 * @param {string} address
 * @param {object} [body] With one, the request is a POST.
 * @returns {Promise<any>}
 */
export async function ask(address, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const gone = () => Promise.reject(new Refused(GONE, 0));
  const response = await fetch(address, options).catch(gone);
  if (!response.ok) throw new Refused(await response.text(), response.status);
  return response.json().catch(gone);
}

/** @param {unknown} error */
export const whyOf = (error) => (error instanceof Error ? error.message : `${error}`);

/** A modal dialog covers the page, so it has a bar of its own. */
const bars = [document.body, dialog].map((place) => {
  const parts = { said: element("span", { class: "said" }), files: element("span", { class: "files" }) };
  place.append(element("div", { class: "bar", role: "status" }, parts.said, parts.files));
  return parts;
});

/**
 * @param {"pass" | "fail"} tone
 * @param {string} text
 * @param {() => unknown} [undo]
 */
export function say(tone, text, undo) {
  for (const { said } of bars) said.replaceChildren(element("span", { class: tone }, ...prose(text)), " ", undo ? button("link", "Undo", undo) : "");
}

/**
 * @param {"soft" | "fail"} tone
 * @param {string} text
 */
export function sayOfTheFiles(tone, text) {
  for (const { files } of bars) {
    if (files.dataset.text !== text) files.replaceChildren(element("span", { class: tone }, ...prose(text)));
    files.dataset.text = text;
  }
}

/** What the page does once marks may have changed. */
export const server = { catchUp: async () => {} };

/** @param {number} number The entry's. */
export async function undo(number) {
  try {
    const { revision, staying } = await ask(addressOf("undo"), { number });
    say("pass", staying ? `Undone, but for ${staying} that had been changed since.` : "Undone.", () => undo(revision));
  } catch (error) {
    say("fail", `Not undone: ${whyOf(error)}.`);
  }
  await server.catchUp();
}

/**
 * Returns the revision that holds the marks.
 * @param {number} seen The revision that was on the screen.
 * @param {object[]} marks
 * @param {string} told
 * @returns {Promise<number>}
 */
export async function store(seen, marks, told) {
  const { revision, has_changed: hasChanged } = await ask(addressOf("mark"), { seen, marks });
  if (hasChanged) say("pass", `Stored: ${told}.`, () => undo(revision));
  server.catchUp();
  return revision;
}
