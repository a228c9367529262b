// The page as a file: its data lies in it, and it changes nothing.
import { start } from "./class.js";
import { one } from "./dom.js";

/** @param {string} id */
const read = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

const written = read("class");
one("#offline").hidden = false;
start(
  {
    detailsOf: async ({ index }) => read(`details-${index}`),
    feedbackOf: ({ feedback }) => feedback.split("/").map(encodeURIComponent).join("/"),
  },
  written.rules,
  Array.from({ length: written.count }, (_, index) => read(`row-${index}`)),
  written.overview,
);
