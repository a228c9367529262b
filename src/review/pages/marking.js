// Marking one student: a field for each rule, the total and any line of source, all by keyboard.
import { closeTheStudent, step } from "../../report/pages/class.js";
import { element, one, prose } from "../../report/pages/dom.js";
import { page, view } from "../../report/pages/state.js";
import { dialog, pointAt, showStanding, sourceLine } from "../../report/pages/student.js";
import { Field, slotName } from "./fields.js";
import { playPanel, stopPlaying } from "./play.js";
import { addressOf, ask } from "./server.js";
/** @import { Details, Student } from "../../report/pages/state.js" */
/** @import { Slot, Written } from "./fields.js" */

/**
 * @typedef {{at: string, by: string, told: string}} Change
 * @typedef {Details & {marking: {revision: number, entry: string | null, marks: (Slot & Written & {is_old: boolean})[], changes: Change[]}}} Marked
 */

const WAITING = ["unclear", "to-mark"];
/** @type {{student: Student, revision: number, fields: Map<string, Field>, round: Field[]} | null} */
let current = null;
/** @type {{key: string, shiftKey: boolean}[] | null} Keys that come while Enter is on its way to the next field. */
let typedAhead = null;

/** @param {Slot} slot */
const keyOf = ({ rule, line }) => JSON.stringify([rule, line]);

/**
 * @param {Student} student
 * @returns {Promise<Marked>}
 */
export const markedDetails = (student) => ask(addressOf("student", { id: student.id }));

/** @param {Change} change */
export const changeParts = ({ at, by, told }) => [...prose(told), " ", element("span", { class: "soft" }, `${by}, ${new Date(at).toLocaleString()}`)];

/**
 * @param {Slot} slot
 * @param {string} range
 * @param {(made: HTMLElement) => void} put
 */
function fieldFor(slot, range, put) {
  const known = current?.fields.get(keyOf(slot));
  if (known || !current) return known;
  const field = new Field(current.student.id, slot, range);
  field.show(field.stored, current.revision);
  current.fields.set(keyOf(slot), field);
  put(field.element);
  return field;
}

/** @param {Slot} slot One whose rule or line is gone still gets a field, in which it can be emptied. */
function strayField(slot) {
  const heading = element("h3", {}, `${slotName(slot)}, which this result no longer has`);
  const line = slot.line && sourceLine(...slot.line);
  return fieldFor(slot, "points", (made) => (line ? line.append(made) : one("#others").before(element("section", {}, heading, made))));
}

/** @param {Marked} details */
function showMarks({ marking: { revision, marks, changes } }) {
  if (!current || revision < current.revision) return;
  current.revision = revision;
  const held = new Map(marks.map((mark) => [keyOf(mark), mark]));
  for (const { rule, line, points, comment } of marks) if (points || comment) strayField({ rule, line });
  for (const [key, field] of current.fields) field.show(held.get(key) ?? { points: "", comment: "" }, revision);
  one("#changes").hidden = !changes.length;
  one("#changes ul").replaceChildren(...changes.map((change) => element("li", {}, ...changeParts(change))));
}

export async function refreshTheStudent() {
  const shown = current;
  if (!shown || !dialog.open) return;
  const details = await markedDetails(shown.student);
  if (current !== shown || details.marking.revision < shown.revision) return;
  showStanding(shown.student, details);
  showMarks(details);
}

/** @param {Element | null | undefined} line */
function commentOn(line) {
  const list = line?.parentElement;
  if (line && list) strayField({ rule: null, line: [list.dataset.file ?? "", [...list.children].indexOf(line) + 1] })?.focus();
}

/** @param {HTMLElement} pane */
function takeCommentsIn(pane) {
  pane.addEventListener("click", ({ target }) => target instanceof HTMLLIElement && getSelection()?.isCollapsed && commentOn(target));
  pane.addEventListener("focusout", ({ target }) => {
    const field = [...(current?.fields.values() ?? [])].find(({ comment }) => comment === target);
    if (!field || field.comment.value || field.stored.comment || !document.hasFocus()) return;
    current?.fields.delete(keyOf(field.slot));
    setTimeout(() => field.element.remove());
  });
  pane.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.target !== pane || event.altKey || !(by || event.key === "Enter")) return;
    event.preventDefault();
    const [lines, here] = [[...pane.querySelectorAll("li")], pane.querySelector(".here")];
    if (by) pointAt(lines[lines.findIndex((line) => line === here) + by] ?? here ?? undefined);
    else commentOn(here);
  });
}

/**
 * @param {Student} student
 * @param {Details} plain
 * @param {string | null} rule
 */
export function markStudent(student, plain, rule) {
  const details = /** @type {Marked} */ (plain);
  // One who goes through a rule that is marked by hand expects no other field to come between.
  const status = view().get("status") ?? "";
  const waiting = WAITING.includes(status) ? [status] : WAITING;
  stopPlaying();
  current = { student, revision: details.marking.revision, fields: new Map(), round: [] };
  for (const section of one("#results").querySelectorAll("section")) {
    const column = page.rules.findIndex(({ id }) => id === section.dataset.section);
    const [{ id, worth }, [look]] = [page.rules[column], student.cells[column]];
    const [, most, required] = details.rules[id];
    const open = look === "skipped" && !required ? worth : most;
    const field = open ? fieldFor({ rule: id, line: null }, `0 to ${open}`, (made) => section.firstElementChild?.after(made)) : null;
    if (field && (rule ? id === rule : waiting.includes(look))) current.round.push(field);
  }
  const total = element("section", {}, element("h3", {}, "Add to the total"));
  one("#others").before(total);
  fieldFor({ rule: null, line: null }, "± points", (made) => total.append(made));
  one("#others").after(element("details", { id: "changes" }, element("summary", {}, "Changes to these marks"), element("ul", {})));
  const files = details.sources.map(([name]) => name);
  one("#beside").prepend(playPanel(student.id, details.marking.entry, files));
  takeCommentsIn(one("#source"));
  showMarks(details);
  const old = details.marking.marks.filter((mark) => mark.is_old && !rule && !WAITING.includes(status));
  current.round = [...new Set([...old.flatMap((mark) => strayField(mark) ?? []), ...current.round])];
  if (current.round.length) current.round[0].focus();
  else one("#results").focus();
}

export const hasUnstoredMarks = () => [...(current?.fields.values() ?? [])].some((field) => field.isChanged);

export async function storeAll() {
  const fields = [...(current?.fields.values() ?? [])];
  const stored = await Promise.all(fields.map((field) => field.save(false)));
  fields[stored.indexOf(false)]?.focus();
  return stored.every(Boolean);
}

/**
 * Stores it, and goes on to the next field that waits, of this student or of the next.
 * Returns whether further keys have somewhere to go.
 * @param {Field} field
 */
async function enter(field) {
  const shown = current;
  if (!(await field.save(true)) || !shown) return false;
  if (field.slot.line) {
    pointAt(sourceLine(...field.slot.line));
    one("#source").focus();
  }
  if (!shown.round.includes(field)) return false;
  const next = shown.round[shown.round.indexOf(field) + 1];
  if (next) next.focus();
  else if (!(await step(1))) await closeTheStudent();
  return Boolean(next) || (current !== shown && dialog.open);
}

const focusedField = () => [...(current?.fields.values() ?? [])].find((field) => field.element.contains(document.activeElement));

/** @param {Field} first */
async function enterAndCatchUp(first) {
  typedAhead = [];
  try {
    let goesOn = await enter(first);
    for (let key; goesOn && (key = typedAhead.shift()); ) {
      const [field, input] = [focusedField(), /** @type {HTMLInputElement} */ (document.activeElement)];
      if (!field) break;
      if (key.key === "Enter" && !key.shiftKey) goesOn = await enter(field);
      else if (key.key === "Tab") field.comment.focus();
      else if (key.key === "Backspace") input.value = input.value.slice(0, -1);
      else input.setRangeText(key.key === "Enter" ? "\n" : key.key, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
    }
  } finally {
    typedAhead = null;
  }
}

dialog.addEventListener("keydown", (event) => {
  const { key, shiftKey, target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const field = target instanceof HTMLButtonElement ? undefined : focusedField();
  if (typedAhead && (key.length === 1 || ["Enter", "Tab", "Backspace"].includes(key))) typedAhead.push({ key, shiftKey });
  else if (field && key === "Enter" && !shiftKey) enterAndCatchUp(field);
  else return;
  event.preventDefault();
});
dialog.addEventListener("discard", refreshTheStudent);
dialog.addEventListener("close", () => !dialog.open && stopPlaying());
