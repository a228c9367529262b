// The class page's grid of students by rules, and the way from one view to another.
import { element, one, tag } from "./dom.js";
import { drawOverview, groupOf } from "./overview.js";
import { page, studentButton, view } from "./state.js";
import { dialog, showStudent } from "./student.js";
/** @import { Host, Overview, Rule, Student } from "./state.js" */

/** @type {Record<string, string>} Worst first, which is also the order of sorting. */
const SIGNS = { unclear: "?", "to-mark": "…", fail: "✗", blocked: "○", advice: "!", marked: "✎", skipped: "–", pass: "✓" };
const FILTERS = ["search", "rule", "status", "group", "score"];
const ROWS_AT_A_TIME = 50;

const controls = ["search", "rule", "status"].map((id) => /** @type {HTMLInputElement} */ (one(`#${id}`)));
/** The view that the grid shows. Empty once it is out of date. */
let drawnFor = "";

/** @param {Student} student */
function rowOf(student) {
  const cells = student.cells.map(([look, lost], column) => {
    const { id } = page.rules[column];
    const label = `${student.id}, ${id}: ${look.replace("-", " ")}${lost ? `, ${lost} lost` : ""}`;
    const named = { class: look, title: label, "aria-label": label };
    const isFine = look === "pass" || look === "skipped";
    const attributes = isFine ? { ...named, role: "img" } : { ...named, "data-student": student.id, "data-rule": id };
    return element("td", { class: "cell" }, element(isFine ? "span" : "button", attributes, `${SIGNS[look]}${lost || ""}`));
  });
  const tags = student.tags.flatMap((name) => [" ", tag(["late", "old mark"].includes(name) ? "blocked" : "marked", name)]);
  const own = student.own === null || student.own === student.decided ? "" : `(grader: ${student.own}) `;
  const soFar = student.grade === null && student.decided !== null ? "so far " : "";
  return element(
    "tr",
    {},
    element("td", { title: student.id }, studentButton(student.id)),
    element("td", {}, element("span", { class: "name", title: student.name ?? "" }, student.name ?? ""), ...tags),
    element("td", { class: "number" }, element("span", { class: "soft" }, own, soFar), `${student.decided ?? "?"}/${student.most}`),
    ...cells,
  );
}

/**
 * The closest kind of match that anyone has: whole words, then a part of one text, then loose words.
 * @param {string} wanted
 */
function found(wanted) {
  /** @param {string} text */
  const plain = (text) => text.normalize().toLowerCase().replace(/[\s,_]+/g, " ").trim();
  const phrase = plain(wanted);
  if (!phrase) return page.students;
  const texts = page.students.map(({ id, name, members, tags }) => [id, name ?? "", ...members, ...tags].map(plain));
  /** @type {((text: string) => boolean)[]} */
  const ways = [
    (text) => ` ${text} `.includes(` ${phrase} `),
    (text) => text.includes(phrase),
    (text) => phrase.split(" ").every((word) => ` ${text}`.includes(` ${word}`)),
  ];
  const way = ways.find((fits) => texts.some((theirs) => theirs.some(fits)));
  return page.students.filter((_, index) => way && texts[index].some(way));
}

/** @param {URLSearchParams} wanted */
function chosen(wanted) {
  const column = page.rules.findIndex(({ id }) => id === wanted.get("rule"));
  const [status, group, score] = ["status", "group", "score"].map((key) => wanted.get(key));
  const [from, to] = (score ?? "").split("_").map(Number);
  const members = group && new Set(groupOf(group).ids);
  /** @param {[string, number]} cell */
  const fits = ([look, lost]) => {
    if (status) return status === "lost" ? lost > 0 : look === status;
    return column < 0 || !["pass", "skipped"].includes(look);
  };
  return found(wanted.get("search") ?? "").filter(
    ({ id, cells, decided }) =>
      (column < 0 ? cells.some(fits) : fits(cells[column])) &&
      (!members || members.has(id)) &&
      (!score || (decided !== null && from <= decided && decided <= to)),
  );
}

/** @param {string} key */
function orderBy(key) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  /** @param {Student} student */
  const rank = (student) => {
    if (key === "grade") return student.decided ?? -1;
    const [look, lost] = student.cells[Number(key)] ?? ["pass", 0];
    return Object.keys(SIGNS).indexOf(look) - lost / 1e5;
  };
  /** @type {(a: Student, b: Student) => number} */
  return (a, b) => (key === "id" || key === "name" ? compare(a[key] ?? "", b[key] ?? "") : rank(a) - rank(b));
}

function drawMoreRows(count = ROWS_AT_A_TIME) {
  const body = one("#grid tbody");
  body.append(...page.shown.slice(body.children.length, body.children.length + count).map(rowOf));
  one("#more").hidden = body.children.length === page.shown.length;
}

/** @param {URLSearchParams} wanted */
function drawGrid(wanted) {
  for (const control of controls) control.value = wanted.get(control.id) ?? "";
  const [key, isDown] = [wanted.get("sort") ?? "id", wanted.has("down")];
  const order = orderBy(key);
  page.shown = chosen(wanted).sort((a, b) => (isDown ? order(b, a) : order(a, b)));
  for (const header of document.querySelectorAll("#grid th")) {
    const isKey = header.firstElementChild?.getAttribute("data-sort") === key;
    if (isKey) header.setAttribute("aria-sort", isDown ? "descending" : "ascending");
    else header.removeAttribute("aria-sort");
  }
  const only = [
    wanted.has("group") ? `, ${groupOf(wanted.get("group") ?? "").told.replaceAll("`", "")}` : "",
    wanted.has("score") ? `, with a score of ${[...new Set(wanted.get("score")?.split("_"))].join(" to ")}` : "",
    wanted.has("rule") && !wanted.has("status") ? `, who did not simply pass ${wanted.get("rule")}` : "",
  ];
  one("#shown").textContent = `${page.shown.length} of ${page.students.length}${only.join("")}.`;
  one("#everyone").hidden = FILTERS.every((name) => !wanted.has(name));
  // After a mark, the rows that were scrolled to stay.
  const count = drawnFor ? 0 : one("#grid tbody").children.length;
  one("#grid tbody").replaceChildren();
  drawMoreRows(Math.max(count, ROWS_AT_A_TIME));
}

async function draw() {
  const [wanted, asked] = [view(), location.hash];
  const [student, rule] = [page.byId.get(wanted.get("student") ?? ""), wanted.get("at") ?? wanted.get("rule")];
  ["student", "at"].forEach((key) => wanted.delete(key));
  // While the instructor goes from student to student, a mark takes nobody out of the list.
  if (`#${wanted}` !== drawnFor && !(student && dialog.open)) {
    drawGrid(wanted);
    drawnFor = `#${wanted}`;
  }
  if (!student) return dialog.close();
  const details = await page.host.detailsOf(student);
  if (location.hash === asked) showStudent(student, details, rule);
}

/**
 * @param {Record<string, string | undefined>} changes An empty value takes its key out.
 * @param {boolean} isAStep Back then undoes it.
 */
export async function go(changes, isAStep) {
  if (dialog.open && page.host.mayLeave && !(await page.host.mayLeave())) return;
  const wanted = view();
  for (const [key, value] of Object.entries(changes)) {
    if (value) wanted.set(key, value);
    else wanted.delete(key);
  }
  history[isAStep ? "pushState" : "replaceState"](null, "", `#${wanted}`);
  await draw();
}

export const closeTheStudent = () => go({ student: "", at: "" }, false);
export const NO_FILTER = Object.fromEntries(FILTERS.map((key) => [key, ""]));

/**
 * Whether there was a student to go to.
 * @param {number} by
 */
export async function step(by) {
  const next = page.shown[page.shown.findIndex(({ id }) => id === view().get("student")) + by];
  if (next) await go({ student: next.id }, false);
  return Boolean(next);
}

/** @param {Student[]} rows Newer ones. */
export function updateRows(rows) {
  for (const row of rows) Object.assign(page.students[row.index], row);
  if (rows.length) drawnFor = "";
  if (rows.length && !dialog.open && !view().has("student")) draw();
}

/** @param {MouseEvent} event */
async function onClick(event) {
  const target = event.target instanceof Element ? event.target.closest("button, a[href^='#']") : null;
  if (!(target instanceof HTMLElement)) return;
  const { sort, student, rule, by } = target.dataset;
  const wanted = view();
  if (target instanceof HTMLAnchorElement) {
    event.preventDefault();
    await go({ ...NO_FILTER, ...Object.fromEntries(new URLSearchParams(target.hash.slice(1))) }, true);
    one("#students").scrollIntoView();
  }
  if (sort) go({ sort, down: (wanted.get("sort") ?? "id") === sort && !wanted.has("down") ? "1" : "" }, false);
  if (student) go({ student, at: rule }, true);
  if (by) step(Number(by));
  if (target.id === "close") closeTheStudent();
  if (target.id === "more") drawMoreRows();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const by = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!dialog.open || event.defaultPrevented || event.isComposing || !(by || event.key === "Escape")) return;
  event.preventDefault();
  if (by) step(by);
  else closeTheStudent();
}

/**
 * @param {Host} host
 * @param {Rule[]} rules
 * @param {Student[]} students
 * @param {Overview} overview
 */
export function start(host, rules, students, overview) {
  Object.assign(page, { host, rules, students, overview, byId: new Map(students.map((student) => [student.id, student])) });
  rules.forEach(({ id, title, hidden }, column) => {
    const named = hidden ? `${id} (hidden)` : id;
    one("#rule").append(element("option", { value: id }, named));
    one("#grid thead tr").append(element("th", { class: "rule" }, element("button", { "data-sort": `${column}`, title }, named)));
  });
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  dialog.addEventListener("cancel", closeTheStudent);
  for (const control of controls) {
    control.addEventListener("input", () => go({ [control.id]: control.value }, control.id !== "search"));
  }
  addEventListener("popstate", () => Promise.resolve(host.mayLeave?.()).then(draw));
  new IntersectionObserver(([more]) => more.isIntersecting && drawMoreRows()).observe(one("#more"));
  drawOverview();
  return draw();
}
