// One student's results beside their source.
import { button, element, one, prose, tag } from "./dom.js";
import { page } from "./state.js";
/** @import { Block, Details, Line, Student } from "./state.js" */

export const dialog = /** @type {HTMLDialogElement} */ (one("dialog"));
/** What waits for a person comes first. */
const SECTION_ORDER = [["unclear"], ["to-mark", "marked"], ["fail", "blocked", "advice"]];

/**
 * @param {string} file A crash names a file without its folder.
 * @param {number} number
 */
export function sourceLine(file, number) {
  const lists = [...dialog.querySelectorAll("ol")];
  const list = lists.find(({ dataset }) => dataset.file === file) ?? lists.find(({ dataset }) => dataset.file?.endsWith(`/${file}`));
  return /** @type {HTMLElement | undefined} */ (list?.children[number - 1]);
}

/** @param {HTMLElement | undefined} line */
export function pointAt(line) {
  dialog.querySelector(".here")?.classList.remove("here");
  line?.classList.add("here");
  const pane = one("#source");
  const [top, height] = [(line?.offsetTop ?? 0) - pane.scrollTop, pane.clientHeight];
  if (line && (top < 0 || top > height - 60)) pane.scrollTop = line.offsetTop - height / 3;
}

/**
 * @param {string} file
 * @param {number} number
 * @param {string} text
 */
const sourceLink = (file, number, text) => button("link", text, () => pointAt(sourceLine(file, number)));

/**
 * @param {Block} block
 * @param {boolean} isBesideItsSource
 */
export function elementsOf({ code, transcript, comparison, facts, quote, settle }, isBesideItsSource) {
  /** @param {Line} line */
  const parts = ({ printed, typed, place }) => [
    place && isBesideItsSource ? element("span", { class: "from" }, sourceLink(place.file, place.line, `line ${place.line}`)) : "",
    printed,
    typed === null ? "" : element("kbd", {}, `«${typed}»`),
    "\n",
  ];
  const lines = transcript.flatMap(parts);
  /** @param {[string, string][]} some */
  const listed = (some) => element("dl", {}, ...some.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, ...prose(text))]));
  const named = quote?.lines.filter((line) => line.is_named || !isBesideItsSource).map(({ line, text }) => `${line}  ${text}`) ?? [];
  const quoted = quote ? [element("b", {}, quote.heading), element("pre", {}, [...named, ...quote.notes].join("\n"))] : [];
  return [
    code.length ? element("pre", {}, code.join("\n")) : "",
    lines.length ? element("pre", {}, ...lines) : "",
    comparison.length ? element("pre", { class: "columns" }, comparison.join("\n")) : "",
    listed(facts.slice(0, quote?.after)),
    ...quoted,
    quote ? listed(facts.slice(quote.after)) : "",
    settle.length ? element("pre", {}, settle.join("\n")) : "",
  ];
}

/**
 * @param {Details} details
 * @param {number} column
 */
function ruleSection(details, column) {
  const { id, title, hidden } = page.rules[column];
  const told = details.rules[id][3];
  const named = [" ", ...prose(title), " ", element("span", { class: "id" }, title === id ? "" : id)];
  return element(
    "section",
    { "data-section": id },
    element("h3", {}, tag("figure", ""), ...named, ...(hidden ? [" ", tag("skipped", "hidden from students")] : [])),
    element("p", { class: "soft remark" }),
    told?.place ? element("p", {}, sourceLink(...told.place, `${told.place[0]} line ${told.place[1]}`)) : "",
    ...(told?.blocks ?? []).flatMap((block) => elementsOf(block, true)),
  );
}

/** @param {Details} details */
function sourcePane({ sources }) {
  const files = sources.flatMap(([name, text]) => {
    const list = element("ol", { class: "source", "data-file": name });
    for (const line of text.trimEnd().split("\n")) list.append(element("li", {}, line || " "));
    return [element("h3", {}, name), list];
  });
  const none = element("p", { class: "soft" }, "No source file was found to show.");
  return element("div", { id: "source", tabindex: "0", role: "region", "aria-label": "Source" }, ...(files.length ? files : [none]));
}

/**
 * Draws all that a mark can change, and leaves the rest in place.
 * @param {Student} student
 * @param {Details} details
 */
export function showStanding(student, details) {
  one("#score").replaceChildren(element("b", {}, details.score), " · ", element("a", { href: page.host.feedbackOf(student), target: "_blank" }, "Feedback page"));
  const doubts = details.doubts.map((doubt) => element("p", {}, tag("blocked", "look"), " ", ...prose(doubt)));
  one("#standing").replaceChildren(...doubts, ...details.lines.map((line) => element("p", { class: "soft comment" }, line)));
  for (const section of dialog.querySelectorAll("section")) {
    const column = page.rules.findIndex(({ id }) => id === section.dataset.section);
    if (column < 0) continue;
    const [[look], [points, most, , told]] = [student.cells[column], details.rules[page.rules[column].id]];
    const figure = most ? `${["unclear", "to-mark"].includes(look) ? "?" : points}/${most}` : look;
    section.querySelector(".figure")?.replaceWith(tag(`figure ${look}`, figure));
    section.querySelector(".remark")?.replaceChildren(told?.remark ?? "");
  }
}

/**
 * @param {Student} student
 * @param {Details} details
 * @param {string | null} rule The one to start at.
 */
export function showStudent(student, details, rule) {
  const columns = [...page.rules.keys()].filter((column) => Object.hasOwn(details.rules, page.rules[column].id));
  /** @param {string[]} looks */
  const sections = (looks) => columns.filter((column) => looks.includes(student.cells[column][0])).map((column) => ruleSection(details, column));
  const others = element("details", { id: "others" }, element("summary", {}, "The other rules"), ...sections(["pass", "skipped"]));
  const results = element("div", { id: "results", tabindex: "-1" }, element("div", { id: "standing" }), ...SECTION_ORDER.flatMap(sections), others);
  const place = page.shown.findIndex(({ id }) => id === student.id);
  one("#who").textContent = `${student.id} ${student.name ?? ""}`;
  one("#place").textContent = place < 0 ? "" : `${place + 1} of ${page.shown.length}`;
  one("#detail").replaceChildren(results, element("div", { id: "beside" }, sourcePane(details)));
  showStanding(student, details);
  if (!dialog.open) dialog.showModal();
  const section = [...results.querySelectorAll("section")].find(({ dataset }) => dataset.section === rule);
  others.open = others.contains(section ?? null);
  if (page.host.onStudent) page.host.onStudent(student, details, rule);
  else for (const [file, number, comment] of details.comments) sourceLine(file, number)?.append(element("p", { class: "on-a-line" }, comment));
  if (section && section.offsetTop > results.clientHeight / 3) results.scrollTop = section.offsetTop;
  const shownRules = [...results.querySelectorAll("section")].map(({ dataset }) => dataset.section ?? "");
  const places = (rule ? [rule] : shownRules).map((id) => (Object.hasOwn(details.rules, id) ? details.rules[id][3]?.place : null));
  const first = places.find(Boolean);
  pointAt(first ? sourceLine(...first) : undefined);
}
