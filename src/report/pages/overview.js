// The class at a glance: its figures, what needs a person, its scores, and its failures by cause.
import { button, counted, element, one, prose, tag } from "./dom.js";
import { page, studentButton } from "./state.js";
import { elementsOf } from "./student.js";
/** @import { Attention, Cause, Member } from "./state.js" */

const MOST_NAMED = 12;
const AT_A_TIME = { causes: 8, attention: 50 };
const limits = { ...AT_A_TIME };
/** @type {Record<string, string>} */
const TONES = { "grader fault": "unclear", unclear: "unclear", "to mark": "to-mark", zero: "fail" };

/** @param {Attention} item Lists of identical code all have one cause. */
const nameOf = ({ about, cause, ids }) => (about === "identical" ? `identical to ${ids[0]}` : `${about}: ${cause}`);

/**
 * Those whom a link of this page stands for.
 * @param {string} key
 */
export function groupOf(key) {
  const cause = page.overview.causes.find((its) => its.key === key);
  if (cause) return { ids: cause.members.map(({ id }) => id), told: `with this cause: ${cause.reason}` };
  const item = page.overview.attention.find((its) => nameOf(its) === key);
  return { ids: item?.ids ?? [], told: item ? `listed as ${key}` : "in a list that is now empty" };
}

/** @param {Record<string, string>} filters */
const address = (filters) => `#${new URLSearchParams(filters)}`;

/**
 * @param {Attention} item
 * @param {number} place
 * @param {Attention[]} items Of a run with the same next step, the last tells it.
 */
function attentionItem(item, place, items) {
  const { ids, about, cause, next_step: step } = item;
  const next = items[place + 1]?.next_step === step ? "" : step;
  const who = ids.slice(0, MOST_NAMED).flatMap((id, index) => [index ? ", " : "", studentButton(id)]);
  const all = element("a", { href: address(about === "to mark" ? { status: "to-mark" } : { group: nameOf(item) }) }, counted(ids.length, "student"));
  const told = [...(ids.length > MOST_NAMED ? [all] : who), ids.length ? ": " : "", ...prose(cause)];
  return element("li", {}, tag(TONES[about] ?? "blocked", about), ...told, element("div", { class: "soft" }, ...prose(next)));
}

/**
 * @param {Cause} cause
 * @param {HTMLElement} into
 */
async function showCause(cause, into) {
  const example = page.byId.get(cause.example);
  const details = example && (await page.host.detailsOf(example));
  const block = details?.rules[cause.rule][3]?.blocks[0];
  const { decisionOn } = page.host;
  const boxes = cause.members.map(({ id }) => element("input", { type: "checkbox", checked: "", "aria-label": `Decide for ${id}` }));
  const members = element("ul", { class: "members" });
  cause.members.forEach(({ id, got }, index) => {
    members.append(element("li", {}, decisionOn ? boxes[index] : "", studentButton(id), " ", element("span", { class: "soft" }, ...prose(got ?? ""))));
  });
  const shown = element("div", {}, element("p", { class: "soft" }, "From ", studentButton(cause.example)), ...(block ? elementsOf(block, false) : []));
  /** @returns {Member[]} */
  const chosen = () => cause.members.filter((_, index) => boxes[index].checked);
  into.append(element("div", { class: "pair" }, shown, element("div", {}, decisionOn?.(cause, chosen) ?? "", members)));
}

/** @param {Cause} cause */
function causeItem(cause) {
  const { key, title, reason, members, cost } = cause;
  const isHidden = page.rules.some(({ id, hidden }) => id === cause.rule && hidden);
  const stake = cause.is_unclear ? tag("unclear", "unclear") : tag(cost ? "fail" : "skipped", cost ? `−${cost}` : "optional");
  const got = cause.is_mixed ? " (with different answers)" : members.every(({ got: its }) => its && its !== reason && its === members[0].got) ? ` (${members[0].got})` : "";
  const summary = element(
    "summary",
    {},
    element("a", { href: address({ group: key }) }, counted(members.length, "student")),
    stake,
    ...(title ? [element("b", {}, ...prose(title)), isHidden ? " (hidden): " : ": "] : []),
    ...prose(reason),
    element("span", { class: "soft" }, ...prose(got)),
  );
  const item = element("details", { "data-cause": JSON.stringify([key, members.map(({ id }) => id)]) }, summary);
  item.addEventListener("toggle", () => (item.open ? showCause(cause, item) : item.replaceChildren(summary)));
  return item;
}

/**
 * @param {"causes" | "attention"} list
 * @param {string} noun
 */
function moreOf(list, noun) {
  const left = page.overview[list].length - limits[list];
  const showMore = () => {
    limits[list] += 200;
    drawOverview();
  };
  return left > 0 ? button("link", `Show more (${counted(left, noun)})`, showMore) : "";
}

function drawCauses() {
  const { causes, lost } = page.overview;
  const list = one("#causes");
  // One that is open stays as it is, with whatever is being typed into it.
  const open = [...list.querySelectorAll("details")].filter((item) => item.open);
  const items = causes.slice(0, limits.causes).map(causeItem);
  const wanted = items.map((item) => open.find(({ dataset }) => dataset.cause === item.dataset.cause) ?? item);
  for (const old of Array.from(list.children)) if (!wanted.some((item) => item === old)) old.remove();
  wanted.forEach((item, index) => list.children[index] !== item && list.insertBefore(item, list.children[index] ?? null));
  const parts = [
    `${lost.causes} to these causes`,
    lost.marks ? `${lost.marks} by your marks` : "",
    lost.late ? `${lost.late} to lateness` : "",
    lost.extra ? `less ${lost.extra} won by optional rules` : "",
  ];
  const sum = `The class is ${counted(lost.total, "point")} short of full marks: ${parts.filter(Boolean).join(", ")}.`;
  one("#lost").replaceChildren(moreOf("causes", "cause"), element("p", { class: "soft" }, causes.length || lost.total ? sum : "No mistake cost any points."));
}

export function drawOverview() {
  const { passed, undecided, median, most, bars, attention, is_partial: isPartial } = page.overview;
  one("#count").textContent = `${page.students.length}`;
  one("#median").textContent = `${median ?? "–"} / ${most}`;
  one("#passed").textContent = `${passed}`;
  one("#undecided").textContent = `${undecided}`;
  one("#undecided").parentElement?.classList.toggle("unclear", undecided > 0);
  for (const note of document.querySelectorAll("[data-partial]")) note.toggleAttribute("hidden", !isPartial);
  one("#first").hidden = !attention.length;
  one("#first h2").textContent = `Look at these first (${attention.length})`;
  one("#first ul").replaceChildren(...attention.slice(0, limits.attention).map(attentionItem), element("li", {}, moreOf("attention", "case")));
  const drawn = bars.map(({ label, range, count, length }) => {
    const bar = element("span", {}, element("i", { style: `width: ${length}%` }));
    const named = { href: address({ score: range }), "aria-label": `Score ${label}: ${count}` };
    return element("a", named, element("span", {}, label), bar, element("b", {}, `${count}`));
  });
  one("#bars").replaceChildren(...(drawn.length ? drawn : [element("p", { class: "soft" }, "No points are decided yet.")]));
  drawCauses();
}
