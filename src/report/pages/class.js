// The class grid: sorting, searching, and a dialogue for each cell.
// Student text is only ever set as text, never as markup.
"use strict";

/**
 * @typedef {{printed: string, typed: string | null}} Line
 * @typedef {{transcript: Line[], facts: [string, string][], settle: string[]}} Block
 * @typedef {string | {look: string, remark: string | null, blocks: Block[]}} Cell
 * @typedef {{id: string, name: string | null, late: boolean, grade: number | null, most: number,
 *   feedback: string, cells: Cell[]}} Student
 */

/** @type {Record<string, string>} Worst first, which is also the order of sorting. */
const MARKS = { unclear: "?", fail: "✗", blocked: "○", advice: "!", skipped: "–", pass: "✓" };

/** @param {string} selector */
const one = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {Student[]} */
const students = JSON.parse(one("#students").textContent ?? "[]");
const rules = [...document.querySelectorAll("th.rule button")].map((button) => ({
  id: button.textContent ?? "",
  title: button.getAttribute("title") ?? "",
}));
const search = /** @type {HTMLInputElement} */ (one("#search"));

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {Cell} cell */
const lookOf = (cell) => (typeof cell === "string" ? cell : cell.look);

/** @param {Student} student */
const pageOf = (student) => student.feedback.split("/").map(encodeURIComponent).join("/");

/**
 * @param {Student} student
 * @param {number} index
 */
function rowOf(student, index) {
  const cells = student.cells.map((cell, column) => {
    const look = lookOf(cell);
    const { id } = rules[column];
    const attributes = { class: look, title: `${id}: ${look}`, "data-student": `${index}`, "data-rule": id };
    return element("td", { class: "cell" }, element(typeof cell === "string" ? "span" : "button", attributes, MARKS[look]));
  });
  const late = student.late ? [" ", element("span", { class: "tag blocked" }, "late")] : [];
  return element(
    "tr",
    {},
    element("td", {}, element("a", { href: pageOf(student) }, student.id), ...late),
    element("td", {}, student.name ?? ""),
    element("td", { class: "number" }, `${student.grade ?? "?"}/${student.most}`),
    ...cells,
  );
}

const rows = students.map((student, index) => {
  const failed = rules.filter((_, column) => ["fail", "unclear"].includes(lookOf(student.cells[column])));
  const words = [student.id, student.name ?? "", student.late ? "late" : "", ...failed.map((rule) => rule.id)];
  return { student, row: rowOf(student, index), words: words.join(" ").toLowerCase() };
});

function draw() {
  const wanted = search.value.normalize().toLowerCase().split(/\s+/);
  const shown = rows.filter(({ words }) => wanted.every((word) => words.includes(word)));
  one("#grid tbody").replaceChildren(...shown.map(({ row }) => row));
  one("#shown").textContent = `${shown.length} of ${rows.length}`;
}

/**
 * @param {HTMLElement} header
 * @param {string} key
 */
function sortBy(header, key) {
  const descending = header.getAttribute("aria-sort") === "ascending";
  document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  /** @param {Student} student */
  const rank = (student) =>
    key === "grade" ? (student.grade ?? -1) : Object.keys(MARKS).indexOf(lookOf(student.cells[Number(key)]));
  rows.sort(({ student: a }, { student: b }) => {
    const order = key === "id" || key === "name" ? compare(a[key] ?? "", b[key] ?? "") : rank(a) - rank(b);
    return descending ? -order : order;
  });
  draw();
}

/** @param {Block} block */
function elementsOf(block) {
  const lines = block.transcript.flatMap((line) => [
    line.printed,
    line.typed === null ? "" : element("kbd", {}, `«${line.typed}»`),
    "\n",
  ]);
  const facts = block.facts.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, text)]);
  return [
    lines.length ? element("pre", {}, ...lines) : "",
    element("dl", {}, ...facts),
    block.settle.length ? element("pre", {}, block.settle.join("\n")) : "",
  ];
}

/**
 * @param {Student} student
 * @param {string} ruleId
 */
function show(student, ruleId) {
  const column = rules.findIndex((rule) => rule.id === ruleId);
  const cell = student.cells[column];
  if (typeof cell !== "object") return;
  one("#detail").replaceChildren(
    element("h2", {}, element("span", { class: `tag ${cell.look}` }, cell.look), ` ${rules[column].title}`),
    element("a", { href: pageOf(student) }, `${student.id} ${student.name ?? ""}`),
    element("p", { class: "soft" }, cell.remark ?? ""),
    ...cell.blocks.flatMap(elementsOf),
  );
  /** @type {HTMLDialogElement} */ (one("dialog")).showModal();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  const { sort, student, rule } = target.dataset;
  if (sort && target.parentElement) sortBy(target.parentElement, sort);
  if (student && rule) show(students[Number(student)], rule);
});
search.addEventListener("input", draw);
draw();
